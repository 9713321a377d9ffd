#include "ops/define.h"

#include <algorithm>

namespace opwright::ops {
namespace {

// A builder has promoted its nodes' inputs, but a file may hold anything.
void check_data_types(const std::vector<ir::Port>& ports, const ow_call& call) {
  const ow_tensor* first_promoted = nullptr;
  for (size_t port = 0; port < ports.size(); ++port) {
    for (const ow_tensor& tensor : span_of(call.inputs[port])) {
      if (kind_of(tensor.dtype) == Kind::kNone)
        fail(OW_UNSUPPORTED, "it does not take {}", ow_dtype_name(tensor.dtype));
      if (!ports[port].is_promoted) continue;
      if (first_promoted == nullptr) first_promoted = &tensor;
      if (tensor.dtype != first_promoted->dtype)
        refuse("{} and {} differ in type", describe(*first_promoted), describe(tensor));
    }
  }
}

}  // namespace

void define(ir::Registry& registry, Definition definition) {
  auto op = std::make_shared<ir::OpDef>(
      ir::OpDef{definition.name, definition.inputs, definition.outputs, definition.attributes});
  op->traits = definition.traits | ir::kPure;
  op->infer_types = [ports = op->inputs, infer = std::move(definition.infer)](const ow_call& call) {
    check_data_types(ports, call);
    return infer({call});
  };
  op->reference = [ports = op->outputs.size(),
                   reference = std::move(definition.reference)](const ow_call& call) {
    const auto has_elements = [](const ow_tensors& port) {
      return std::ranges::any_of(span_of(port), size_of);
    };
    if (std::ranges::any_of(std::span(call.outputs, ports), has_elements)) reference({call});
  };
  registry.add(std::move(op));
}

Dims integers_in(const ow_tensor& tensor, const char* role, int64_t longest) {
  require_kind(tensor, Kind::kInteger, role);
  if (tensor.rank != 1 || tensor.dims[0] == kUnknown || tensor.dims[0] > longest)
    refuse("{} is {}, but takes a list of a known length, up to {}", role, describe(tensor),
           longest);
  Dims values(tensor.dims[0], kUnknown);
  for (size_t i = 0; i < values.size() && tensor.data != nullptr; ++i)
    values[i] = static_cast<int64_t>(std::min<Whole>(whole_at(tensor, i), INT64_MAX));
  return values;
}

}  // namespace opwright::ops
