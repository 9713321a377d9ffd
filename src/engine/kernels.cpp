#include "engine/kernels.h"

#include <algorithm>
#include <map>

namespace opwright::engine {
namespace {

using Prepare = Kernel (*)(const KernelRequest&);

Prepare fast_form_of(const ir::OpDef& op) {
  static const auto* const kByName = new std::map<std::string, Prepare>{
      {"MatMul", prepare_product},   {"Conv", prepare_convolution},
      {"Softmax", prepare_softmax},  {"LayerNorm", prepare_layer_norm},
      {"RmsNorm", prepare_rms_norm}, {"ReduceSum", prepare_sum},
      {"ReduceMean", prepare_mean}};
  if (op.has(ir::kFromLibrary)) return prepare_users_operator;
  if (op.has(ir::kElementwise)) return prepare_elementwise;
  const auto found = kByName->find(op.name);
  return found != kByName->end() ? found->second : nullptr;
}

Kernel prepare_reference(const KernelRequest& request) {
  constexpr uint64_t kCostOfElement = 8;
  uint64_t cost = 0;
  for (const ow_tensor& tensor : request.tensors) cost += kCostOfElement * ops::size_of(tensor);
  const auto run = [&node = request.node, tensors = request.tensors](void* const* data) {
    node.op->reference(ir::NodeCall(node, with_data(tensors, data)).call());
  };
  return {run, cost};
}

}  // namespace

std::vector<ow_tensor> with_data(std::vector<ow_tensor> tensors, void* const* data) {
  for (ow_tensor& tensor : tensors) {
    tensor.data = *data++;
    tensor.flags = 0;
  }
  return tensors;
}

Kernel prepare_kernel(const KernelRequest& request) {
  if (std::ranges::none_of(std::span(request.tensors).last(request.node.outputs.size()),
                           ops::size_of))
    return {[](void* const* /*data*/) {}};
  const Prepare prepare = fast_form_of(*request.node.op);
  Kernel fast = prepare != nullptr ? prepare(request) : Kernel();
  return fast.run ? fast : prepare_reference(request);
}

}  // namespace opwright::engine
