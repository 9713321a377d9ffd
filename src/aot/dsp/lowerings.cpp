#include "aot/dsp/add.h"
#include "aot/dsp/layer.h"
#include "aot/target.h"
#include "firmware/layer_lowerings.h"
#include "firmware/window.h"

namespace opwright::aot {
namespace {

using firmware::Operation;

bool lower_layer(Operation& operation) {
  std::optional<dsp::Layer> layer = dsp::layer_of(operation);
  return layer && (dsp::lower_depthwise(operation, *layer) ||
                   dsp::lower_convolution(operation, std::move(*layer)));
}

bool lower_max_pool(Operation& operation) {
  const firmware::Tensor& input = operation.input(0);
  const firmware::Tensor& output = operation.output();
  const firmware::ow_window window = firmware::pool_window_of(operation);
  if (input.dtype() != OW_DTYPE_INT8 || output.count() == 0 || window.input_channels % 4 != 0)
    return false;
  const auto [least, most] =
      firmware::quantised_bounds(operation.whole("fused_activation_function"), output);
  operation.call({"ow_dsp_max_pool"}, firmware::ow_dsp_pool{window, least, most},
                 {in(input), out(output)});
  // A pixel is written while its inputs are still read.
  operation.may_trail(input, firmware::lead_of(window, 1) + window.output_channels);
  return true;
}

}  // namespace

void add_dsp_lowerings(firmware::Lowerings& lowerings) {
  for (const char* key : {"CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED"})
    prefer(lowerings[key], lower_layer);
  prefer(lowerings["ADD"], dsp::lower_add);
  prefer(lowerings["MAX_POOL_2D"], lower_max_pool);
}

}  // namespace opwright::aot
