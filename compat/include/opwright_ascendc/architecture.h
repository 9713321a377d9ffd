// Every kernel is compiled as for the A2/A3 chips, which are the ones that we model.
#pragma once

#ifndef __CCE_AICORE__
#define __CCE_AICORE__ 220
#endif
#ifndef __NPU_ARCH__
#define __NPU_ARCH__ 2201
#endif
#ifndef __DAV_C220_VEC__
#define __DAV_C220_VEC__ 1
#endif
#ifndef __DAV_VEC__
#define __DAV_VEC__ 1
#endif
// Code for the cube unit behind these would vanish without a word.
#pragma GCC poison __DAV_C220_CUBE__ __DAV_CUBE__
