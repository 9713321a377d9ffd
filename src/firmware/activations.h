// The activations that TFLite Micro computes in fixed point. Input and output are both int8, or
// both int16. Each gives false where TFLite Micro has no kernel, and the real function is sampled.
#pragma once

#include "firmware/operation.h"

namespace opwright::firmware {

bool lower_quantised_abs(Operation& operation);
bool lower_quantised_elu(Operation& operation);
bool lower_quantised_hard_swish(Operation& operation);
bool lower_quantised_leaky_relu(Operation& operation);
bool lower_quantised_logistic(Operation& operation);
bool lower_quantised_neg(Operation& operation);
bool lower_quantised_relu(Operation& operation);
bool lower_quantised_relu6(Operation& operation);
bool lower_quantised_relu_n1_to_1(Operation& operation);
bool lower_quantised_rsqrt(Operation& operation);
bool lower_quantised_tanh(Operation& operation);

// A table for 8 bits, and interpolation between 513 samples for 16.
void lower_sampled(Operation& operation, const std::function<float(float)>& function);

}  // namespace opwright::firmware
