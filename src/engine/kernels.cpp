#include "engine/kernels.h"

#include <algorithm>
#include <map>

#include "engine/memory.h"
#include "ir/evaluate.h"

namespace opwright::engine {
namespace {

using Prepare = Kernel (*)(const KernelRequest&);

Prepare fast_form_of(const ir::OpDef& op) {
  static const auto* const kByName = new std::map<std::string, Prepare>{
      {"MatMul", prepare_product},       {"ConvNhwc", prepare_convolution},
      {"Linear", prepare_linear},        {"PoolNhwc", prepare_pool},
      {"Attention", prepare_attention},  {"PackWeights", prepare_packing},
      {"Transpose", prepare_transpose},  {"LogSoftmax", prepare_log_softmax},
      {"ReduceMax", prepare_largest},    {"ReduceMin", prepare_smallest},
      {"Resize", prepare_resize},        {"Softmax", prepare_softmax},
      {"LayerNorm", prepare_layer_norm}, {"RmsNorm", prepare_rms_norm},
      {"ReduceSum", prepare_sum},        {"ReduceMean", prepare_mean}};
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

float* scratch_floats(size_t count) {
  thread_local ir::Array scratch;
  if (!scratch.data || static_cast<size_t>(scratch.type.dims[0]) < count)
    scratch = ir::Array::make({OW_DTYPE_FLOAT32, {static_cast<int64_t>(count)}});
  return static_cast<float*>(scratch.data.get());
}

std::vector<ir::Array> evaluate_quickly(const ir::Node& node, std::span<const ir::Array> inputs,
                                        const Options& options) {
  constexpr size_t kSmallBytes = 4096;
  const Prepare prepare = fast_form_of(*node.op);
  const bool packs = prepare == prepare_packing;
  if (prepare == nullptr || std::ranges::all_of(inputs, [](const ir::Array& each) {
        return each.type.bytes() <= kSmallBytes;
      }))
    return evaluate(node, inputs);
  std::vector<ir::Array> arrays;
  arrays.reserve(inputs.size() + node.outputs.size());
  std::vector<ow_tensor> tensors;
  for (const ir::Array& input : inputs)
    tensors.push_back(
        arrays.emplace_back(packs || input.is_aligned() ? input : ir::Array::copy_of(input.view()))
            .view());
  for (ir::Type& type : infer_outputs(node, tensors))
    tensors.push_back(arrays
                          .emplace_back(packs ? allocate_lasting(std::move(type))
                                              : ir::Array::make(std::move(type)))
                          .view());
  const ir::NodeCall call(node, tensors);
  const Kernel kernel = prepare_kernel({node, tensors, {call.call()}, options});
  const ir::Array workspace =
      ir::Array::make({OW_DTYPE_UINT8, {static_cast<int64_t>(kernel.workspace_bytes)}});
  std::vector<void*> data;
  data.reserve(arrays.size() + 1);
  for (const ir::Array& array : arrays) data.push_back(array.data.get());
  data.push_back(workspace.data.get());
  kernel.run(data.data());
  return {arrays.begin() + inputs.size(), arrays.end()};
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
