// The library's elementwise functions. Each is one native instruction here, and needs no scratch.
#pragma once

#include "opwright_ascendc/elementwise.h"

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

#define OW_FUNCTION_OF_TWO(Name, entry, set, Operand)                            \
  OW_MATH_FORMS(Name, entry, set, lowering::second(other), const Operand& other) \
  OW_MATH_FORMS(Name, entry, set, lowering::second(other), const Operand& other, OW_SCRATCH)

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
OW_FUNCTION(Frac, ow_frac)
OW_FUNCTION(Asin, ow_asin)
OW_FUNCTION(Acos, ow_acos)
OW_FUNCTION(Sinh, ow_sinh)
OW_FUNCTION(Cosh, ow_cosh)
OW_FUNCTION(Asinh, ow_asinh)
OW_FUNCTION(Acosh, ow_acosh)
OW_FUNCTION(Atanh, ow_atanh)
OW_FUNCTION(Erfc, ow_erfc)
OW_FUNCTION(Log2, ow_log2)
OW_FUNCTION(Log10, ow_log10)
OW_FUNCTION(Digamma, ow_digamma)
OW_FUNCTION(Lgamma, ow_log_gamma)
OW_FUNCTION_OF_TWO(Fmod, ow_fmod, kReals, LocalTensor<T>)
OW_FUNCTION_OF_TWO(Xor, ow_bit_xor, kShortIntegers, LocalTensor<T>)
OW_FUNCTION_OF_TWO(Power, ow_power, kRealsAndInt32, LocalTensor<T>)
OW_FUNCTION_OF_TWO(Power, ow_power, kRealsAndInt32, lowering::Scalar<T>)
OW_CLAMP(ClampMin, ow_max)
OW_CLAMP(ClampMax, ow_min)

// A number to the power of each element.
#define OW_POWER_OF_NUMBER(count, ...)                                                       \
  template <typename T, bool kReusesSource = false>                                          \
  void Power(const LocalTensor<T>& dst, lowering::Scalar<T> base, const LocalTensor<T>& src, \
             ##__VA_ARGS__) {                                                                \
    OW_REQUIRE(Power, T, kRealsAndInt32);                                                    \
    lowering::issue<ow_power_of>("Power", dst, src, lowering::second(base),                  \
                                 lowering::counted<T>(count));                               \
  }
OW_POWER_OF_NUMBER(src.GetSize())
OW_POWER_OF_NUMBER(src.GetSize(), OW_SCRATCH)
OW_POWER_OF_NUMBER(count, uint32_t count)
OW_POWER_OF_NUMBER(count, OW_SCRATCH, uint32_t count)
#undef OW_POWER_OF_NUMBER

// The library's forms of two vector calls. On the chip they trade speed for precision.
template <typename T, uint8_t kTaylorTerms, bool kReusesSource = false>
void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, OW_SCRATCH, uint32_t count) {
  AscendC::Exp<T, true>(dst, src, static_cast<int32_t>(count));
}

template <typename T, uint8_t kTaylorTerms, bool kReusesSource>
void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  AscendC::Exp<T, true>(dst, src, static_cast<int32_t>(count));
}

template <typename T, typename U, bool kReusesSource = false>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, lowering::Scalar<U> factor,
          OW_SCRATCH, uint32_t count) {
  AscendC::Axpy(dst, src, factor, static_cast<int32_t>(count));
}

}  // namespace AscendC

#undef OW_MATH_FORMS
#undef OW_SCRATCH
#undef OW_FUNCTION
#undef OW_FUNCTION_OF_TWO
#undef OW_CLAMP
