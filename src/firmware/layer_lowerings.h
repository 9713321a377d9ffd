// The portable lowerings that add_layer_lowerings lists, and what they share.
#pragma once

#include "firmware/kernels/dots.h"
#include "firmware/kernels/window.h"
#include "firmware/operation.h"

namespace opwright::firmware {

void lower_convolution(Operation& operation);  // also FULLY_CONNECTED
void lower_depthwise(Operation& operation);
void lower_transposed_convolution(Operation& operation);
void lower_matrix_product(Operation& operation);
void lower_pool(Operation& operation);
void lower_softmax(Operation& operation);
void lower_log_softmax(Operation& operation);
void lower_l2_normalisation(Operation& operation);
void lower_lstm(Operation& operation);
void lower_svdf(Operation& operation);

// It checks the operands too.
ow_window pool_window_of(const Operation& operation);

// The bounds of a fused activation, less the zero point.
ow_result result_of(int64_t activation, const Tensor& output, int32_t zero_point);

// The table for ow_finish, with one entry if all are equal; it sets the step. Absent for no scales.
Tensor scale_table(Operation& operation, const std::vector<ow_scale>& scales, ow_result& result);

// Throws unless a kernel may write `count` elements to it.
void require_state(const Tensor& state, int64_t count);

// For a call in one loop over equal parts of the tensor.
inline Argument in_parts(const Tensor& tensor, int64_t parts) {
  return in(tensor, 0, {static_cast<int64_t>(tensor.bytes()) / parts});
}
inline Argument out_parts(const Tensor& tensor, int64_t parts) {
  return out(tensor, 0, {static_cast<int64_t>(tensor.bytes()) / parts});
}

}  // namespace opwright::firmware
