// The language's keywords and built-in types. Needs only C++11, as host code includes it too.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "opwright/isa/float16.h"
#include "opwright/runtime.h"

// Our compiler driver defines the first two as marks for its rewriter.
#ifndef __global__
#define __global__
#endif
#ifndef __aicore__
#define __aicore__
#endif
#define __vector__
#define __aiv__
#define __host__
#define __host_aicore__
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#ifndef __kfc_workspace__
#define __kfc_workspace__
#endif

#ifndef GM_ADDR
#define GM_ADDR __gm__ uint8_t*
#endif

using half = opwright::half;
using bfloat16_t = opwright::bfloat16;

namespace AscendC {}
namespace tik2 = AscendC;  // its name before 2023

#ifdef OPWRIGHT_BUILT_FOR
__attribute__((unused)) static const int opwright_built_for = ow_soc_built_for(OPWRIGHT_BUILT_FOR);
#endif
