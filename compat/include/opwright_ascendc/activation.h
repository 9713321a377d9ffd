// Activation functions, and the gated units built on them.
#pragma once

#include "opwright_ascendc/rows.h"

namespace opwright::ascendc {

template <typename T>
void gate(const char* name, ow_op activation, float parameter, const AscendC::LocalTensor<T>& dst,
          const AscendC::LocalTensor<T>& value, const AscendC::LocalTensor<T>& gate,
          const ow_span* scratch, uint32_t count) {
  const ow_gating instruction = {name,
                                 rows_of(dst, count),
                                 rows_of(value, count),
                                 rows_of(gate, count),
                                 scratch,
                                 count,
                                 activation,
                                 parameter};
  ow_gate(&instruction);
}

}  // namespace opwright::ascendc

// The flags trade precision for speed on the chip. Here all is computed in float.
#define OW_ACTIVATION(Name, entry, parameter, ...)                                                 \
  template <typename T, bool kIsPrecise = false, bool kIsFast = false>                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ##__VA_ARGS__, uint32_t count) { \
    OW_REQUIRE(Name, T, kReals);                                                                   \
    lowering::issue<entry>(#Name, dst, src, parameter, lowering::counted<T>(count));               \
  }

// With a count, or over the whole first source.
#define OW_GATED_UNIT(Name, set, activation, parameter, span, ...)                              \
  template <typename T, bool kReusesSource = false>                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& value, const LocalTensor<T>& gate, \
            ##__VA_ARGS__, uint32_t count) {                                                    \
    OW_REQUIRE(Name, T, set);                                                                   \
    lowering::gate(#Name, activation, parameter, dst, value, gate, span, count);                \
  }                                                                                             \
  template <typename T, bool kReusesSource = false>                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& value, const LocalTensor<T>& gate, \
            ##__VA_ARGS__) {                                                                    \
    OW_REQUIRE(Name, T, set);                                                                   \
    lowering::gate(#Name, activation, parameter, dst, value, gate, span, value.GetSize());      \
  }

#define OW_SCRATCH [[maybe_unused]] const LocalTensor<uint8_t>& scratch
#define OW_ACTIVATIONS(Name, entry, parameter) \
  OW_ACTIVATION(Name, entry, parameter)        \
  OW_ACTIVATION(Name, entry, parameter, OW_SCRATCH)

#define OW_GATED_UNITS(span, ...)                                                   \
  OW_GATED_UNIT(SwiGLU, kReals, OW_OP_SWISH, beta, span, float beta, ##__VA_ARGS__) \
  OW_GATED_UNIT(GeGLU, kReals, OW_OP_GELU, 0, span, ##__VA_ARGS__)                  \
  OW_GATED_UNIT(ReGlu, kAllReals, OW_OP_RELU, 0, span, ##__VA_ARGS__)

namespace AscendC {

OW_ACTIVATIONS(Gelu, ow_gelu, {})
OW_ACTIVATIONS(FasterGelu, ow_sigmoid_gelu, {})
OW_ACTIVATIONS(FasterGeluV2, ow_parabolic_gelu, {})
OW_ACTIVATIONS(Silu, ow_swish, lowering::second(T(1)))
OW_WITH_AND_WITHOUT_SCRATCH(OW_GATED_UNITS)

// x * sigmoid(beta * x).
template <typename T, bool kReusesSource = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count,
           lowering::Scalar<T> beta) {
  OW_REQUIRE(Swish, T, kReals);
  lowering::issue<ow_swish>("Swish", dst, src, lowering::second(beta), lowering::counted<T>(count));
}

}  // namespace AscendC

#undef OW_ACTIVATION
#undef OW_ACTIVATIONS
#undef OW_GATED_UNIT
#undef OW_GATED_UNITS
#undef OW_SCRATCH
