// Operators on whole tensors. They compute nothing until they are assigned to one.
#pragma once

#include "opwright_ascendc/compare.h"
#include "opwright_ascendc/elementwise.h"

#define OW_OPERATOR(symbol, Name, ...)                                                          \
  namespace opwright::ascendc {                                                                 \
  struct Name##Operation {                                                                      \
    template <typename Result, typename Operand>                                                \
    static void compute(const Result& dst, const Operand& a, const Operand& b, int32_t count) { \
      __VA_ARGS__;                                                                              \
    }                                                                                           \
  };                                                                                            \
  }                                                                                             \
  namespace AscendC {                                                                           \
  template <typename T>                                                                         \
  lowering::Expression<LocalTensor<T>, lowering::Name##Operation> operator symbol(              \
      const LocalTensor<T>& a, const LocalTensor<T>& b) {                                       \
    return {a, b};                                                                              \
  }                                                                                             \
  }

#define OW_ARITHMETIC(symbol, Name) OW_OPERATOR(symbol, Name, AscendC::Name(dst, a, b, count))
// A comparison covers its operands, as far as the result has bits.
#define OW_COMPARISON(symbol, Mode)                                     \
  OW_OPERATOR(symbol, Mode, static_cast<void>(count); AscendC::Compare( \
                  dst, a, b, AscendC::CMPMODE::Mode,                    \
                  a.GetSize() < 8 * dst.GetLength() ? a.GetSize() : 8 * dst.GetLength()))

OW_ARITHMETIC(+, Add)
OW_ARITHMETIC(-, Sub)
OW_ARITHMETIC(*, Mul)
OW_ARITHMETIC(/, Div)
OW_ARITHMETIC(&, And)
OW_ARITHMETIC(|, Or)
OW_COMPARISON(<, LT)
OW_COMPARISON(>, GT)
OW_COMPARISON(<=, LE)
OW_COMPARISON(>=, GE)
OW_COMPARISON(==, EQ)
OW_COMPARISON(!=, NE)

#undef OW_OPERATOR
#undef OW_ARITHMETIC
#undef OW_COMPARISON
