// Every kernel is compiled as for the A2/A3 chips, which are the ones that we model.
#pragma once

#ifndef __CCE_AICORE__
#define __CCE_AICORE__ 220
#endif
#ifndef __NPU_ARCH__
#define __NPU_ARCH__ 2201
#endif

#if defined(OPWRIGHT_FOR_CUBE_CORES)
#undef __DAV_C220_VEC__
#undef __DAV_VEC__
#define __DAV_C220_CUBE__ 1
#define __DAV_CUBE__ 1
#elif defined(OPWRIGHT_FOR_VECTOR_CORES)
#undef __DAV_C220_CUBE__
#undef __DAV_CUBE__
#define __DAV_C220_VEC__ 1
#define __DAV_VEC__ 1
#elif defined(OPWRIGHT_REWRITES_KERNELS)
// The driver so learns that the source tells the cores apart, and compiles it once for each kind.
#pragma GCC poison __DAV_C220_CUBE__ __DAV_CUBE__ __DAV_C220_VEC__ __DAV_VEC__
#else
#ifndef __DAV_C220_VEC__
#define __DAV_C220_VEC__ 1
#endif
#ifndef __DAV_VEC__
#define __DAV_VEC__ 1
#endif
// Without the driver, code for the cube unit behind these would vanish without a word.
#pragma GCC poison __DAV_C220_CUBE__ __DAV_CUBE__
#endif
