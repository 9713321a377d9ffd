// The C library redefines assert each time. A kernel's also takes a message, and stops the kernel
// and not the process, so it is put back.
#pragma GCC system_header
#undef assert
#include_next <assert.h>

#ifdef OPWRIGHT_HAS_KERNEL_ASSERT
#include "opwright_ascendc/assert_macro.h"
#endif
