#include "oplib/host_call.h"

#include <algorithm>

#include "aicore/traps.h"
#include "base/error.h"
#include "base/tensor.h"
#include "device/soc.h"
#include "ir/describe.h"

namespace opwright::oplib {
namespace {

void set_shape(ow_shape& shape, std::span<const int64_t> dims, uint32_t input_number,
               int64_t missing_size) {
  shape.rank = dims.size();
  shape.input_number = input_number;
  std::copy(dims.begin(), dims.end(), shape.dims);
  if (missing_size != 0) std::fill(shape.dims + dims.size(), std::end(shape.dims), missing_size);
}

ow_platform current_platform() {
  // Names are never freed, so their addresses tell them apart.
  thread_local ow_platform known{};
  const char* name = device::soc_name();
  if (name != known.soc_name) known = {name, device::describe_soc(name)};
  return known;
}

}  // namespace

HostCall::HostCall(const ir::OpDef& op, const ow_call& call, const ir::Signature& signature,
                   Outputs outputs, int64_t missing_size)
    : op_(op), call_(call) {
  tensors_.reserve(op.port_count());
  ports_.reserve(op.port_count());
  size_t inputs = 0;
  for (size_t i = 0; i < op.port_count(); ++i) {
    const bool is_output = i >= op.inputs.size();
    const size_t first = tensors_.size();
    for (const ow_tensor& tensor : span_of(op.tensors(call, i)))
      add_tensor(tensor, i, signature[i], missing_size);
    if (is_output && tensors_.size() == first && outputs == Outputs::kOneForEachMissing) {
      tensors_.push_back({.shape = {.input_number = kUnset},
                          .dtype = signature[i].dtype,
                          .format = signature[i].format});
    }
    ports_.push_back({first - (is_output ? inputs : 0), tensors_.size() - first});
    if (!is_output) inputs = tensors_.size();
  }
  attributes_.reserve(op.attributes.size());
  for (size_t i = 0; i < op.attributes.size(); ++i) {
    const bool is_given = call.attributes[i].kind != OW_VALUE_ABSENT;
    attributes_.push_back(keep(is_given ? call.attributes[i] : op.attributes[i].fallback));
  }

  context_.name = op.name.c_str();
  context_.inputs = {tensors_.data(), inputs, ports_.data(), op.inputs.size()};
  context_.outputs = {tensors_.data() + inputs, tensors_.size() - inputs,
                      ports_.data() + op.inputs.size(), op.outputs.size()};
  context_.attributes = {attributes_.size(), attributes_.data()};
  context_.platform = current_platform();
}

void HostCall::add_tensor(const ow_tensor& tensor, size_t port, const ir::ElementType& type,
                          int64_t missing_size) {
  ow_host_tensor& added = tensors_.emplace_back();
  const uint32_t input_number = port < op_.inputs.size() ? tensors_.size() : 0;
  set_shape(added.shape, dims_of(tensor), input_number, missing_size);
  set_shape(added.storage_shape, stored_dims_of(tensor), input_number, missing_size);
  added.dtype = tensor.dtype;
  added.format = tensor.format == OW_FORMAT_ANY ? type.format : tensor.format;
  added.data = tensor.data;
  if (op_.port(port).has(OW_PORT_TILING_READS) && !is_dense(tensor)) {
    added.data = make<unsigned char>(bytes_of(tensor));
    gather(tensor, added.data);
  }
}

// Zeros follow it: they end a text, and projects read a bool as an int.
template <typename Element>
Element* HostCall::make(size_t count) {
  auto& words = storage_.emplace_back(count * sizeof(Element) / sizeof(uint64_t) + 1);
  return reinterpret_cast<Element*>(words.data());
}

const void* HostCall::keep(const ow_value& value) {
  const void* elements = value.data;
  if (value.kind == OW_VALUE_FLOAT || value.kind == OW_VALUE_FLOATS) {
    auto* floats = make<float>(value.count);
    std::copy_n(static_cast<const double*>(value.data), value.count, floats);
    elements = floats;
  } else if (value.kind == OW_VALUE_INT_LISTS) {
    auto* lists = make<ow_host_list>(value.count);
    const auto* given = static_cast<const ow_value*>(value.data);
    for (size_t i = 0; i < value.count; ++i) lists[i] = {given[i].count, given[i].data};
    elements = lists;
  } else if (value.kind != OW_VALUE_INT && value.kind != OW_VALUE_INTS) {
    auto* bytes = make<char>(value.count);
    std::copy_n(static_cast<const char*>(value.data), value.count, bytes);
    elements = bytes;
  }
  if (value.kind <= OW_VALUE_TEXT) return elements;
  auto* list = make<ow_host_list>(1);
  *list = {value.count, elements};
  return list;
}

void HostCall::invoke(ow_host_function function, const void* state, const char* role) {
  struct {
    ow_host_function function;
    const void* state;
    uint32_t status;
  } run{function, state, 0};
  const std::string crash =
      aicore::run_trapped([&run, this] { run.status = run.function(run.state, &context_); });
  if (context_.tiling.bytes > context_.tiling.capacity) {
    fail(OW_INVALID_ARGUMENT,
         "{}: the tiling data is too large: it has {} bytes, and the limit is {}. Pass large "
         "tables as inputs",
         op_.name, context_.tiling.bytes, context_.tiling.capacity);
  }
  if (run.status == 0 && crash.empty()) return;
  if (has_read_missing_axis()) fail_on_rank(role);
  std::string how = "failed";
  if (!crash.empty()) how = fmt::format("crashed ({})", crash);
  if (context_.exception[0] != '\0')
    how = fmt::format("threw an exception ({})", context_.exception);
  fail(OW_INVALID_ARGUMENT, "{}: {} {} for {}", op_.name, role, how, ir::describe(op_, call_));
}

void HostCall::fail_on_rank(const char* role) const {
  const size_t tensor = context_.missing_axis_input - 1;
  size_t port = 0;
  while (tensor >= ports_[port].first + ports_[port].count) ++port;
  const ow_shape& shape = tensors_[tensor].shape;
  fail(OW_INVALID_ARGUMENT,
       "{}: the input {} has rank {} (shape {}), but takes rank {} or more: {} reads its axis {}",
       op_.name, op_.inputs[port].name, shape.rank, describe_dims({shape.dims, shape.rank}),
       context_.missing_axis + 1, role, context_.missing_axis);
}

}  // namespace opwright::oplib
