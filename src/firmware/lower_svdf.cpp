#include "firmware/filter.h"
#include "firmware/kernels/recurrent.h"
#include "firmware/layer_lowerings.h"

namespace opwright::firmware {

void lower_svdf(Operation& operation) {
  const Tensor& input = operation.input(0);
  const Tensor& features = operation.input(1);
  const Tensor& times = operation.input(2);
  const Tensor& bias = operation.optional_input(3);
  const Tensor& state = operation.input(4);
  const Tensor& output = operation.output();
  with_type<int8_t, float>(input.dtype(), []<typename> {});
  require_rank(input, 2);
  require_rank(times, 2);
  const int64_t batches = input.dim(0);
  const int64_t filters = times.dim(0);
  const int64_t rank = operation.whole("rank");
  require(times.count() > 0, "its weights are empty");
  require(rank > 0 && filters % rank == 0, "its rank {} does not divide its {} filters", rank,
          filters);
  check_filter(input, features, bias, filters / rank);
  require_dtype(features, input.dtype());
  require_dims(features, {filters, input.dim(1)});
  require_dtype(output, input.dtype());
  require_dims(output, {batches, filters / rank});
  require_dtype(state, times.dtype());
  require_state(state, batches * times.count());
  if (batches == 0) return;

  ow_svdf_layer layer = {};
  layer.units = filters / rank;
  layer.rank = rank;
  layer.memory = times.dim(1);
  layer.filter.depth = input.dim(1);
  Kernel kernel;
  Tensor scales;
  if (input.dtype() == OW_DTYPE_FLOAT32) {
    require_dtype(state, OW_DTYPE_FLOAT32);
    layer.feature = result_of(kNoActivation, state, 0);
    layer.result = result_of(operation.whole("fused_activation_function"), output, 0);
    kernel = OW_KERNEL((ow_svdf_step<float, float, float, ow_finish_real>));
  } else {
    with_type<int8_t, int16_t>(state.dtype(), [&]<typename State> {
      kernel = OW_KERNEL((ow_svdf_step<int8_t, State, uint32_t, ow_finish>), State);
    });
    // As in TFLite Micro, the activation is ignored, and features are clamped before they are
    // moved.
    layer.filter.input_zero_point = input.zero_point();
    layer.feature = result_of(kNoActivation, state, 0);
    layer.feature.zero_point = layer.state_zero_point = state.zero_point();
    layer.result = result_of(kNoActivation, output, output.zero_point());
    scales = scale_table(operation,
                         {fixed_scale(input.scale() * features.scale() / state.scale()),
                          fixed_scale(state.scale() * times.scale() / output.scale())},
                         layer.result);
  }
  operation.call(kernel, layer,
                 {in_parts(input, batches), in(features), in(times), in(bias), in(scales),
                  out_parts(state, batches), out_parts(output, batches)},
                 {batches});
  operation.count_multiplies(batches * (features.count() + times.count()));
}

}  // namespace opwright::firmware
