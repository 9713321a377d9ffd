#include "operator_call.h"

#include <ATen/ops/empty.h>

#include <cstring>

#include "status.h"

namespace opwright::bridge {
namespace {

constexpr std::pair<c10::ScalarType, ow_dtype> kDtypes[] = {
    {c10::kFloat, OW_DTYPE_FLOAT32},
    {c10::kHalf, OW_DTYPE_FLOAT16},
    {c10::kBFloat16, OW_DTYPE_BFLOAT16},
    {c10::kDouble, OW_DTYPE_FLOAT64},
    {c10::kChar, OW_DTYPE_INT8},
    {c10::kByte, OW_DTYPE_UINT8},
    {c10::kShort, OW_DTYPE_INT16},
    {c10::kUInt16, OW_DTYPE_UINT16},
    {c10::kInt, OW_DTYPE_INT32},
    {c10::kUInt32, OW_DTYPE_UINT32},
    {c10::kLong, OW_DTYPE_INT64},
    {c10::kUInt64, OW_DTYPE_UINT64},
    {c10::kComplexFloat, OW_DTYPE_COMPLEX64},
    {c10::kComplexDouble, OW_DTYPE_COMPLEX128},
    {c10::kBool, OW_DTYPE_BOOL}};

int32_t dtype_of(c10::ScalarType type, const char* op) {
  for (const auto& [theirs, ours] : kDtypes) {
    if (theirs == type) return ours;
  }
  C10_THROW_ERROR(TypeError, c10::str(op, ": operator projects have no data type for ", type));
}

}  // namespace

c10::ScalarType scalar_type_of(int32_t dtype) {
  for (const auto& [theirs, ours] : kDtypes) {
    if (ours == dtype) return theirs;
  }
  C10_THROW_ERROR(TypeError, c10::str("PyTorch has no tensors of ", ow_dtype_name(dtype)));
}

std::optional<size_t> updated_input(const ow_operator_def& definition, size_t output) {
  for (size_t i = 0; i < definition.input_count; ++i) {
    if (std::strcmp(definition.inputs[i].name, definition.outputs[output].name) == 0) return i;
  }
  return std::nullopt;
}

OperatorCall::OperatorCall(const ow_operator* op, c10::ArrayRef<c10::IValue> arguments, Sizes sizes)
    : op_(op),
      definition_(*ow_operator_definition(op)),
      ports_(definition_.input_count + definition_.output_count) {
  for (size_t i = 0; i < definition_.input_count; ++i) {
    std::vector<ow_tensor> tensors;
    for_each_tensor(arguments[i],
                    [&](const at::Tensor& tensor) { tensors.push_back(describe(tensor, sizes)); });
    ports_[i].count = tensors.size();
    ports_[i].tensors = keep(std::move(tensors));
  }
  for (size_t i = 0; i < definition_.attribute_count; ++i) {
    attributes_.push_back(
        describe(arguments[definition_.input_count + i], definition_.attributes[i].fallback.kind));
  }
}

template <typename T>
const T* OperatorCall::keep(std::vector<T> values) {
  auto kept = std::make_shared<std::vector<T>>(std::move(values));
  kept_.push_back(kept);
  return kept->data();
}

ow_tensor OperatorCall::describe(const at::Tensor& tensor, Sizes sizes) {
  std::vector<int64_t> dims;
  for (const c10::SymInt& size : tensor.sym_sizes())
    dims.push_back(sizes ? sizes(size) : size.expect_int());
  ow_tensor described{};
  described.dtype = dtype_of(tensor.scalar_type(), definition_.name);
  described.format = OW_FORMAT_ANY;
  described.rank = dims.size();
  described.dims = keep(std::move(dims));
  if (sizes) {
    described.flags = OW_TENSOR_UNSET;
    return described;
  }
  described.data = tensor.data_ptr();
  described.strides = tensor.is_contiguous() ? nullptr : tensor.strides().data();
  described.flags = tensor.is_cpu() ? OW_TENSOR_ON_HOST : 0;
  return described;
}

ow_value OperatorCall::describe(const c10::IValue& value, uint32_t kind) {
  if (value.isNone()) return {};
  if (kind == OW_VALUE_TEXT) return {kind, value.toStringRef().size(), value.toStringRef().data()};
  std::vector<int64_t> integers;
  std::vector<double> reals;
  std::vector<uint8_t> flags;
  std::vector<ow_value> lists;
  const auto items = value.isList() ? value.toListRef() : c10::ArrayRef<c10::IValue>(&value, 1);
  for (const c10::IValue& item : items) {
    if (item.isInt()) integers.push_back(item.toInt());
    if (item.isDouble()) reals.push_back(item.toDouble());
    if (item.isBool()) flags.push_back(item.toBool() ? 1 : 0);
    if (item.isList()) lists.push_back(describe(item, OW_VALUE_INTS));
  }
  if (!reals.empty()) return {kind, items.size(), keep(std::move(reals))};
  if (!flags.empty()) return {kind, items.size(), keep(std::move(flags))};
  if (!lists.empty()) return {kind, items.size(), keep(std::move(lists))};
  return {kind, items.size(), keep(std::move(integers))};
}

std::vector<ow_tensor_type> OperatorCall::infer() const {
  std::vector<ow_tensor_type> types(definition_.output_count);
  const ow_call inputs = call();
  check(ow_operator_infer(op_, &inputs, types.data()));
  return types;
}

std::vector<at::Tensor> OperatorCall::make_outputs(c10::Device device) {
  std::vector<at::Tensor> outputs;
  ow_tensors* port = ports_.data() + definition_.input_count;
  for (const ow_tensor_type& type : infer()) {
    if (type.updated_input >= 0) {
      *port++ = ports_[type.updated_input];
      continue;
    }
    outputs.push_back(at::empty({type.shape.dims, type.shape.rank},
                                at::device(device).dtype(scalar_type_of(type.dtype))));
    ow_tensor output = describe(outputs.back());
    output.flags |= OW_TENSOR_FRESH;
    *port++ = {keep(std::vector{output}), 1};
  }
  return outputs;
}

}  // namespace opwright::bridge
