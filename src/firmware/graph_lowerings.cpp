// The graph engine's operators that LiteRT has nothing like.
#include <algorithm>

#include "firmware/elementwise.h"
#include "firmware/kernels/norms.h"
#include "firmware/kernels/resizing.h"
#include "firmware/lowerings.h"
#include "ir/node_call.h"
#include "ops/resizing.h"

namespace opwright::firmware {
namespace {

void require_reals(const Operation& operation) {
  if (operation.input(0).dtype() != OW_DTYPE_FLOAT32) refuse_type(operation.input(0).dtype());
}

void normalise(Operation& operation, bool is_centred) {
  const Tensor& input = operation.input(0);
  require_reals(operation);
  if (input.count() == 0) return;
  const auto length = static_cast<int32_t>(input.dim(-1));
  const ow_norm norm = {count_of_map(operation) / length, length, is_centred ? 1 : 0,
                        static_cast<float>(operation.real("epsilon"))};
  operation.call(OW_KERNEL((ow_normalise)), norm,
                 {in(input), in(operation.optional_input(1)), in(operation.optional_input(2)),
                  out(operation.output())});
}

ops::Resizing resizing_of(const Operation& operation) {
  operation.input(2).reals();
  std::vector<ow_tensor> tensors;
  for (const Tensor& input : operation.inputs())
    tensors.push_back(input.type.view(input.data.get()));
  tensors.push_back(operation.output().type.view(nullptr));
  return ops::Resizing({ir::NodeCall(operation.node(), tensors).call()});
}

void resize(Operation& operation) {
  require_reals(operation);
  if (operation.output().count() == 0) return;
  const ops::Resizing resizing = resizing_of(operation);
  const size_t most = std::ranges::max(resizing.taps, {}, &std::vector<ops::Tap>::size).size();
  std::vector<int32_t> offsets;
  std::vector<float> weights;
  for (std::vector<ops::Tap> taps : resizing.taps) {
    if (taps.empty() && resizing.filler != 0)
      fail(OW_UNSUPPORTED, "it is not supported with an extrapolation value");
    taps.resize(most, {taps.empty() ? 0 : taps[0].source, 0});
    for (const ops::Tap& tap : taps) {
      offsets.push_back(static_cast<int32_t>(tap.source * resizing.x.inner));
      weights.push_back(static_cast<float>(tap.weight));
    }
  }
  const auto stride_of = [](const ops::AroundAxis& tensor) {
    return ir::Dims{static_cast<int64_t>(tensor.length * tensor.inner * sizeof(float))};
  };
  const ow_blending blending = {static_cast<int32_t>(resizing.y.length), static_cast<int32_t>(most),
                                static_cast<int32_t>(resizing.x.inner)};
  operation.call(
      OW_KERNEL((ow_blend)), blending,
      {in(operation.input(0), 0, stride_of(resizing.x)), in(operation.constant("offsets", offsets)),
       in(operation.constant("weights", weights)),
       out(operation.output(), 0, stride_of(resizing.y))},
      {static_cast<int64_t>(resizing.x.outer)});
}

}  // namespace

void add_graph_lowerings(Lowerings& lowerings) {
  lowerings["LayerNorm"] = [](Operation& operation) { normalise(operation, true); };
  lowerings["RmsNorm"] = [](Operation& operation) { normalise(operation, false); };
  lowerings["Resize"] = resize;
}

}  // namespace opwright::firmware
