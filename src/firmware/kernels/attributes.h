// Hints for a target's compiler. A module defines them itself, and here they are not needed.
#pragma once

#define OW_NOINLINE
#define OW_ALWAYS_INLINE
