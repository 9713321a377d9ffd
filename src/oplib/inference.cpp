#include "oplib/inference.h"

#include <algorithm>

#include "base/error.h"
#include "base/tensor.h"
#include "ir/check_call.h"
#include "ir/describe.h"
#include "oplib/host_call.h"

namespace opwright::oplib {
namespace {

constexpr const char* kRole = "InferShape";

std::span<const int64_t> dims_of(const ow_shape& shape) { return {shape.dims, shape.rank}; }

// The input whose shape the output has by definition, if the call has it.
const ow_tensor* model_of(const ir::Port& output, const ow_call& call) {
  const auto input = output.updated_input ? output.updated_input : output.input_of_same_shape;
  return input && call.inputs[*input].count > 0 ? call.inputs[*input].tensors : nullptr;
}

bool needs_shape(const ir::OpDef& op, const ow_call& call, size_t output) {
  return call.outputs[output].count == 0 && !op.outputs[output].updated_input &&
         model_of(op.outputs[output], call) == nullptr;
}

void infer_shapes(const ir::OpDef& op, const ow_operator_def& host, const ow_call& call,
                  const ir::Signature& signature, HostCall& inferred) {
  inferred.invoke(host.infer_shapes, host.state, kRole);
  if (!inferred.has_read_missing_axis()) return;
  HostCall twin(op, call, signature, HostCall::Outputs::kOneForEachMissing, 1);
  twin.invoke(host.infer_shapes, host.state, kRole);
  for (size_t i = 0; i < op.outputs.size(); ++i) {
    if (!std::ranges::equal(dims_of(inferred.output(i).shape), dims_of(twin.output(i).shape)))
      inferred.fail_on_rank(kRole);
  }
}

ow_shape checked_shape(const ir::OpDef& op, const ow_call& call, size_t output, ow_shape shape,
                       Sizes sizes) {
  const std::string& name = op.outputs[output].name;
  if (shape.input_number == HostCall::kUnset) {
    fail(OW_INVALID_ARGUMENT,
         "{}: no InferShape sets the shape of the output {}, so pass that output", op.name, name);
  }
  if (sizes == Sizes::kKnown &&
      std::ranges::any_of(dims_of(shape), [](int64_t size) { return size < 0; })) {
    fail(
        OW_INVALID_ARGUMENT,
        "{}: InferShape gives the output {} the shape {} for {}. If it depends on the values, pass "
        "that output",
        op.name, name, describe_dims(dims_of(shape)), ir::describe(op, call));
  }
  shape.input_number = 0;
  return shape;
}

// Projects often leave InferDataType as a stub. It counts where the inputs leave a choice.
void require_wanted_types(const ir::OpDef& op, const ow_call& call, const ir::Signature& chosen,
                          std::vector<int32_t> wanted) {
  for (size_t i = 0; i < wanted.size(); ++i) {
    const size_t port = op.inputs.size() + i;
    const int32_t asked = wanted[i];
    if (asked == chosen[port].dtype || call.outputs[i].count > 0) continue;
    for (const ir::Signature& other : op.signatures) {
      wanted[i] = other[port].dtype;
      if (op.signatures[ir::choose_signature(op, call, wanted)][port].dtype == chosen[port].dtype)
        continue;
      fail(OW_INVALID_ARGUMENT,
           "{}: InferDataType makes the output {} {}, which the OpDef does not declare for {}",
           op.name, op.outputs[i].name, ow_dtype_name(asked), ir::describe(op, call));
    }
    wanted[i] = asked;
  }
}

}  // namespace

void infer(const ir::OpDef& op, const ow_operator_def& host, const ow_call& call,
           std::span<ow_tensor_type> types, Sizes sizes) {
  ir::check_call(op, call, ir::Outputs::kMayBeMissing);
  const ir::Signature* signature = &op.signatures[ir::choose_signature(op, call)];
  HostCall inferred(op, call, *signature, HostCall::Outputs::kOneForEachMissing);

  bool needs_any = false;
  for (size_t i = 0; i < op.outputs.size(); ++i) {
    if (!needs_shape(op, call, i)) continue;
    needs_any = true;
    if (op.outputs[i].arity != OW_LIST) continue;
    fail(OW_INVALID_ARGUMENT, "{}: the output {} is a list of any length, so pass that output",
         op.name, op.outputs[i].name);
  }
  if (needs_any && host.infer_shapes != nullptr) infer_shapes(op, host, call, *signature, inferred);
  // Only the declared signatures have kernels, so InferDataType can but choose among them.
  if (op.signatures.size() > 1 && host.infer_dtypes != nullptr) {
    inferred.invoke(host.infer_dtypes, host.state, "InferDataType");
    std::vector<int32_t> wanted(op.outputs.size());
    for (size_t i = 0; i < wanted.size(); ++i) wanted[i] = inferred.output(i).dtype;
    signature = &op.signatures[ir::choose_signature(op, call, wanted)];
    require_wanted_types(op, call, *signature, wanted);
  }

  for (size_t i = 0; i < op.outputs.size(); ++i) {
    const auto [dtype, format] = (*signature)[op.inputs.size() + i];
    const std::optional<size_t> updated = op.outputs[i].updated_input;
    ow_shape& shape = inferred.output(i).shape;
    if (const ow_tensor* model = model_of(op.outputs[i], call)) {
      shape.rank = model->rank;
      std::copy_n(model->dims, model->rank, shape.dims);
    }
    types[i] = {dtype, format,
                needs_shape(op, call, i) ? checked_shape(op, call, i, shape, sizes) : shape,
                updated ? static_cast<int32_t>(*updated) : -1};
  }
}

}  // namespace opwright::oplib
