#include "oplib/graph_operator.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/tensor.h"
#include "device/buffer_pool.h"
#include "device/memory.h"
#include "device/observer.h"
#include "oplib/execute.h"
#include "oplib/inference.h"

namespace opwright::oplib {
namespace {

struct GraphOperator : ir::OpDef {
  Operator behind;
};

// Users' arithmetic on a size of -1 gives anything, so only the rank of such a result is sure,
// unless it is a copy of an input's shape.
std::vector<ir::Type> infer_types(const Operator& op, const ow_call& call) {
  const ir::OpDef& definition = *op.definition;
  std::vector<ir::Type> inputs;
  bool is_sure = true;
  for (size_t port = 0; port < definition.inputs.size(); ++port) {
    for (const ow_tensor& tensor : span_of(call.inputs[port])) {
      is_sure &= inputs.emplace_back(ir::Type::of(tensor)).is_static();
      is_sure &= tensor.data != nullptr || !definition.inputs[port].has(OW_PORT_INFERENCE_READS);
    }
  }
  std::vector<ow_tensor_type> inferred(definition.outputs.size());
  infer(definition, *op.host, call, inferred, is_sure ? Sizes::kKnown : Sizes::kMayBeUnknown);
  std::vector<ir::Type> types;
  for (const ow_tensor_type& each : inferred) {
    ir::Dims dims(each.shape.dims, each.shape.dims + each.shape.rank);
    const bool is_copy = std::ranges::count(dims, ir::kUnknown) > 0 &&
                         std::ranges::count(inputs, dims, &ir::Type::dims) > 0;
    if (!is_sure && !is_copy) std::ranges::fill(dims, ir::kUnknown);
    types.push_back({each.dtype, std::move(dims)});
  }
  return types;
}

// Under an observer every operand is an allocation of its own, so that its bounds are exact.
uint32_t place_of(const ow_tensor& tensor) {
  if (device::current_observer != nullptr) return OW_TENSOR_ON_HOST | OW_TENSOR_COPIED;
  return device::find_allocation(tensor.data) ? 0 : uint32_t{OW_TENSOR_ON_HOST};
}

}  // namespace

std::shared_ptr<const ir::OpDef> for_graphs(const Operator& op) {
  auto added = std::make_shared<GraphOperator>(GraphOperator{*op.definition, op});
  const Operator* behind = &added->behind;
  added->traits = ir::kFromLibrary;
  added->infer_types = [behind](const ow_call& call) { return infer_types(*behind, call); };
  added->reference = [behind](const ow_call& call) {
    launch_node(*behind, call, tile(*behind, call, MissingAxes::kRefusedIfUsed), nullptr);
  };
  return added;
}

const Operator* operator_behind(const ir::OpDef& op) {
  return op.has(ir::kFromLibrary) ? &static_cast<const GraphOperator&>(op).behind : nullptr;
}

void launch_node(const Operator& op, const ow_call& call, const Tiling& tiling, void* workspace) {
  const ir::OpDef& definition = *op.definition;
  const size_t inputs = definition.inputs.size();
  std::vector<std::vector<ow_tensor>> tensors;
  std::vector<ow_tensors> ports;
  for (size_t port = 0; port < definition.port_count(); ++port) {
    const std::span<const ow_tensor> given = span_of(definition.tensors(call, port));
    ports.push_back({tensors.emplace_back(given.begin(), given.end()).data(), given.size()});
    for (ow_tensor& tensor : tensors.back())
      tensor.flags = place_of(tensor) | (port < inputs ? OW_TENSOR_READ_ONLY : OW_TENSOR_FRESH);
    const std::optional<size_t> updated = definition.port(port).updated_input;
    if (!updated || tensors[*updated].empty()) continue;
    ow_tensor& output = tensors.back()[0];
    gather(tensors[*updated][0], output.data);
    output.flags = place_of(output);
    tensors[*updated][0] = output;
  }

  std::optional<device::WorkScope> scope;
  if (device::current_work == 0) scope.emplace();
  std::optional<device::PooledBuffer> own_workspace;
  if (tiling.workspace_bytes > 0 && (workspace == nullptr || device::current_observer != nullptr))
    workspace = own_workspace.emplace(tiling.workspace_bytes).data();
  clear_workspace(tiling, workspace);
  execute(definition, {.inputs = ports.data(), .outputs = ports.data() + inputs}, tiling,
          workspace);
}

}  // namespace opwright::oplib
