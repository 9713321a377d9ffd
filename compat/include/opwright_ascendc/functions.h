// The library's elementwise functions. Each is one native instruction here, and needs no scratch.
#pragma once

#include "opwright_ascendc/vector.h"

// With or without a scratch tensor; with a count, or over the whole source.
#define OW_MATH_FORMS(Name, entry, set, second_input, ...)                                         \
  template <typename T, bool kReusesSource = false>                                                \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ##__VA_ARGS__, uint32_t count) { \
    OW_REQUIRE(Name, T, set);                                                                      \
    lowering::issue<entry>(#Name, dst, src, second_input, lowering::counted<T>(count));            \
  }                                                                                                \
  template <typename T, bool kReusesSource = false>                                                \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ##__VA_ARGS__) {                 \
    OW_REQUIRE(Name, T, set);                                                                      \
    lowering::issue<entry>(#Name, dst, src, second_input, lowering::counted<T>(src.GetSize()));    \
  }
#define OW_SCRATCH [[maybe_unused]] const LocalTensor<uint8_t>& scratch

#define OW_FUNCTION(Name, entry)         \
  OW_MATH_FORMS(Name, entry, kReals, {}) \
  OW_MATH_FORMS(Name, entry, kReals, {}, OW_SCRATCH)

#define OW_FUNCTION_OF_TWO(Name, entry, Operand)                                    \
  OW_MATH_FORMS(Name, entry, kReals, lowering::second(other), const Operand& other) \
  OW_MATH_FORMS(Name, entry, kReals, lowering::second(other), const Operand& other, OW_SCRATCH)

#define OW_CLAMP(Name, entry)                                                              \
  OW_MATH_FORMS(Name, entry, kNumbers, lowering::second(bound), lowering::Scalar<T> bound) \
  OW_MATH_FORMS(Name, entry, kNumbers, lowering::second(bound), OW_SCRATCH,                \
                lowering::Scalar<T> bound)

namespace AscendC {

OW_FUNCTION(Sin, ow_sin)
OW_FUNCTION(Cos, ow_cos)
OW_FUNCTION(Tan, ow_tan)
OW_FUNCTION(Atan, ow_atan)
OW_FUNCTION(Tanh, ow_tanh)
OW_FUNCTION(Erf, ow_erf)
OW_FUNCTION(Sigmoid, ow_sigmoid)
OW_FUNCTION(Log, ow_ln)
OW_FUNCTION(Sign, ow_sign)
OW_FUNCTION(Floor, ow_floor)
OW_FUNCTION(Ceil, ow_ceil)
OW_FUNCTION(Round, ow_rint)
OW_FUNCTION(Trunc, ow_trunc)
OW_FUNCTION_OF_TWO(Fmod, ow_fmod, LocalTensor<T>)
OW_FUNCTION_OF_TWO(Power, ow_power, LocalTensor<T>)
OW_FUNCTION_OF_TWO(Power, ow_power, lowering::Scalar<T>)
OW_CLAMP(ClampMin, ow_max)
OW_CLAMP(ClampMax, ow_min)

}  // namespace AscendC

#undef OW_MATH_FORMS
#undef OW_SCRATCH
#undef OW_FUNCTION
#undef OW_FUNCTION_OF_TWO
#undef OW_CLAMP
