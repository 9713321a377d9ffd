#include "firmware/layer_lowerings.h"

#include <algorithm>

#include "firmware/lowerings.h"
#include "firmware/quantisation.h"

namespace opwright::firmware {

ow_result result_of(int64_t activation, const Tensor& output, int32_t zero_point) {
  if (output.dtype() == OW_DTYPE_FLOAT32) {
    const Bounds<float> bounds = real_bounds(activation);
    return {0, 0, 0, 0, bounds.least, bounds.most};
  }
  const Bounds<int32_t> bounds = quantised_bounds(activation, output);
  return {0, zero_point, bounds.least - zero_point, bounds.most - zero_point, 0, 0};
}

Tensor scale_table(Operation& operation, const std::vector<ow_scale>& scales, ow_result& result) {
  if (scales.empty()) return {};
  const bool are_equal = std::ranges::all_of(scales, [&](const ow_scale& each) {
    return each.multiplier == scales[0].multiplier && each.shift == scales[0].shift;
  });
  result.scale_step = are_equal ? 0 : 2;
  std::vector<int32_t> table;
  for (size_t i = 0; i < (are_equal ? 1 : scales.size()); ++i)
    table.insert(table.end(), {scales[i].multiplier, scales[i].shift});
  return operation.constant("scales", table);
}

void require_state(const Tensor& state, int64_t count) {
  require(!state.is_constant() && state.count() == count,
          "its state {} is {}, but must be a variable of {} elements", state.name,
          describe(state.type), count);
}

void add_layer_lowerings(Lowerings& lowerings) {
  lowerings["AVERAGE_POOL_2D"] = lower_pool;
  lowerings["BATCH_MATMUL"] = lower_matrix_product;
  lowerings["CONV_2D"] = lower_convolution;
  lowerings["DEPTHWISE_CONV_2D"] = lower_depthwise;
  lowerings["FULLY_CONNECTED"] = lower_convolution;
  lowerings["L2_NORMALIZATION"] = lower_l2_normalisation;
  lowerings["L2_POOL_2D"] = lower_pool;
  lowerings["LOG_SOFTMAX"] = lower_log_softmax;
  lowerings["MAX_POOL_2D"] = lower_pool;
  lowerings["SOFTMAX"] = lower_softmax;
  lowerings["SVDF"] = lower_svdf;
  lowerings["TRANSPOSE_CONV"] = lower_transposed_convolution;
  lowerings["UNIDIRECTIONAL_SEQUENCE_LSTM"] = lower_lstm;
}

}  // namespace opwright::firmware
