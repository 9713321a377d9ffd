// What an operator is, whoever defines it and whatever runs it.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "opwright/operators.h"

namespace opwright::ir {

// An input or an output.
struct Port {
  std::string name;
  ow_arity arity = OW_REQUIRED;
  uint32_t flags = 0;  // of ow_port_flag
  // For an output, the input that is the same memory, and the one whose shape it has.
  std::optional<size_t> updated_input;
  std::optional<size_t> input_of_same_shape;

  bool has(ow_port_flag flag) const { return (flags & flag) != 0; }
};

struct Attribute {
  std::string name;
  bool is_required = true;
  ow_value fallback{};  // views memory that lasts; its kind is the attribute's
};

struct ElementType {
  int32_t dtype;
  int32_t format;

  bool operator==(const ElementType&) const = default;
};

// One for each input, then for each output.
using Signature = std::vector<ElementType>;

struct OpDef {
  std::string name;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Attribute> attributes;
  std::vector<Signature> signatures;
  // Gives the type of each output that a call lacks, and checks the call on the way.
  std::function<void(const ow_call&, std::span<ow_tensor_type>)> infer;

  size_t port_count() const { return inputs.size() + outputs.size(); }
  const Port& port(size_t index) const {
    return index < inputs.size() ? inputs[index] : outputs[index - inputs.size()];
  }
  const ow_tensors& tensors(const ow_call& call, size_t index) const {
    return index < inputs.size() ? call.inputs[index] : call.outputs[index - inputs.size()];
  }
};

}  // namespace opwright::ir
