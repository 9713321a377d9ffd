#include "ops/define.h"

#include <algorithm>

namespace opwright::ops {

void define(ir::Registry& registry, Definition definition) {
  auto op = std::make_shared<ir::OpDef>(
      ir::OpDef{definition.name, definition.inputs, definition.outputs, definition.attributes});
  op->traits = definition.traits | ir::kPure;
  op->infer_types = [ports = op->inputs.size(),
                     infer = std::move(definition.infer)](const ow_call& call) {
    for (const ow_tensors& port : std::span(call.inputs, ports)) {
      for (const ow_tensor& tensor : span_of(port)) {
        if (kind_of(tensor.dtype) == Kind::kNone)
          fail(OW_UNSUPPORTED, "it does not take {}", ow_dtype_name(tensor.dtype));
      }
    }
    return infer({call});
  };
  op->reference = [reference = std::move(definition.reference)](const ow_call& call) {
    if (std::ranges::any_of(span_of(call.outputs[0]), size_of)) reference({call});
  };
  registry.add(std::move(op));
}

Dims integers_in(const ow_tensor& tensor, const char* role) {
  require_kind(tensor, Kind::kInteger, role);
  if (tensor.rank != 1 || tensor.dims[0] == kUnknown || tensor.dims[0] > OW_MAX_RANK)
    refuse("{} is {}, but takes a list of a known length, up to {}", role, describe(tensor),
           int{OW_MAX_RANK});
  Dims values(tensor.dims[0], kUnknown);
  for (size_t i = 0; i < values.size() && tensor.data != nullptr; ++i)
    values[i] = static_cast<int64_t>(std::min<Whole>(whole_at(tensor, i), INT64_MAX));
  return values;
}

}  // namespace opwright::ops
