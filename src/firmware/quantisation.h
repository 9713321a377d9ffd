// The integers that stand for real factors and bounds, derived as TFLite Micro derives them.
#pragma once

#include "firmware/kernels/fixed_point.h"
#include "firmware/tensor.h"

namespace opwright::firmware {

// Its shift lies in -31..30. Throws if the factor is not finite, or too large for that.
ow_scale fixed_scale(double factor);

// The values of the option fused_activation_function.
enum Activation : int64_t { kNoActivation, kRelu, kReluMinusOneToOne, kRelu6, kTanh };

template <typename T>
struct Bounds {
  T least;
  T most;
};

Bounds<int32_t> range_of(int32_t dtype);
// These throw for an activation that is no clamp.
Bounds<float> real_bounds(int64_t activation);
Bounds<int32_t> quantised_bounds(int64_t activation, const Tensor& output);

}  // namespace opwright::firmware
