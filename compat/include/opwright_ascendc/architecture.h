// Every kernel is compiled as for the A2/A3 chips, which are the ones that we model.
#pragma once

#ifndef __CCE_AICORE__
#define __CCE_AICORE__ 220
#endif
#ifndef __NPU_ARCH__
#define __NPU_ARCH__ 2201
#endif
