#include "firmware/operation.h"

#include <algorithm>

#include "base/tensor.h"
#include "firmware/assembler.h"

namespace opwright::firmware {

const std::string& Operation::step_name() const { return assembler_->step().name; }

const Tensor& Operation::input(size_t index) const {
  require(optional_input(index).is_present(), "its input {} is missing", index);
  return inputs_[index];
}

const Tensor& Operation::output(size_t index) const {
  require(index < outputs_.size(), "its output {} is missing", index);
  return outputs_[index];
}

const Tensor& Operation::optional_input(size_t index) const {
  static const Tensor absent;
  return index < inputs_.size() ? inputs_[index] : absent;
}

bool Operation::has(std::string_view attribute) const {
  const std::vector<ir::Attribute>& declared = node_->op->attributes;
  const auto found = std::ranges::find(declared, attribute, &ir::Attribute::name);
  return found != declared.end() &&
         node_->attributes[found - declared.begin()].view().kind != OW_VALUE_ABSENT;
}

const ow_value& Operation::attribute(std::string_view name) const {
  const std::vector<ir::Attribute>& declared = node_->op->attributes;
  const auto found = std::ranges::find(declared, name, &ir::Attribute::name);
  if (found == declared.end()) fail(OW_INTERNAL_ERROR, "{} has no attribute {}", key(), name);
  return node_->attributes[found - declared.begin()].view();
}

int64_t Operation::whole(std::string_view attribute) const {
  const ow_value& value = this->attribute(attribute);
  if (value.kind == OW_VALUE_BOOL) return *static_cast<const uint8_t*>(value.data);
  require(value.kind == OW_VALUE_INT, "its option {} is no integer", attribute);
  return *static_cast<const int64_t*>(value.data);
}

double Operation::real(std::string_view attribute) const {
  const ow_value& value = this->attribute(attribute);
  if (value.kind != OW_VALUE_FLOAT) return static_cast<double>(whole(attribute));
  return *static_cast<const double*>(value.data);
}

ir::Dims Operation::wholes(std::string_view attribute) const {
  const ow_value& value = this->attribute(attribute);
  require(value.kind == OW_VALUE_INTS, "its option {} is no list of integers", attribute);
  const auto* first = static_cast<const int64_t*>(value.data);
  return {first, first + value.count};
}

std::string_view Operation::text(std::string_view attribute) const {
  const ow_value& value = this->attribute(attribute);
  require(value.kind == OW_VALUE_TEXT, "its option {} is no text", attribute);
  return {static_cast<const char*>(value.data), value.count};
}

Tensor Operation::constant(std::string_view purpose, ir::Array array) {
  return assembler_->constant(fmt::format("{} {}", assembler_->step().name, purpose),
                              std::move(array));
}

Tensor Operation::scratch(size_t bytes) { return assembler_->own(Role::kScratch, bytes); }

Tensor Operation::state(size_t bytes) { return assembler_->own(Role::kState, bytes); }

void Operation::add(Call call) { assembler_->add(std::move(call)); }

void Operation::define(std::string source) { assembler_->define(std::move(source)); }

void Operation::call_external(bool has_init) { assembler_->call_external(*this, has_init); }

void Operation::view() {
  require(input(0).bytes() == output().bytes() && input(0).dtype() == output().dtype(),
          "its input is {}, but its output {}", describe(input(0).type), describe(output().type));
  assembler_->view(*this);
}

void Operation::may_overwrite(const Tensor& input) {
  assembler_->step().overwritable.push_back(input.buffer);
}

void Operation::may_trail(const Tensor& input, size_t lead) {
  assembler_->step().trails.push_back({input.buffer, lead});
}

void Operation::count_multiplies(uint64_t count) { assembler_->step().multiplies += count; }

Operation* Operation::follower() { return assembler_->follower(*node_); }

void Operation::absorb_follower() { assembler_->absorb_follower(*node_); }

void require_dims(const Tensor& tensor, const ir::Dims& dims) {
  require(tensor.dims() == dims, "the tensor {} has the shape {}, but must have {}", tensor.name,
          describe_dims(tensor.dims()), describe_dims(dims));
}

void require_rank(const Tensor& tensor, int64_t rank) {
  require(tensor.rank() == rank, "the tensor {} has the shape {}, but must have {} axes",
          tensor.name, describe_dims(tensor.dims()), rank);
}

void require_dtype(const Tensor& tensor, int32_t dtype) {
  require(tensor.dtype() == dtype, "the tensor {} is {}, but must be {}", tensor.name,
          describe(tensor.type), ow_dtype_name(dtype));
}

}  // namespace opwright::firmware
