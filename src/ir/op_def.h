// What an operator is, whoever defines it and whatever runs it.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/array.h"

namespace opwright::ir {

struct Node;

// An input or an output.
struct Port {
  std::string name;
  ow_arity arity = OW_REQUIRED;
  uint32_t flags = 0;  // of ow_port_flag
  // For an output, the input that is the same memory, and the one whose shape it has.
  std::optional<size_t> updated_input;
  std::optional<size_t> input_of_same_shape;
  // A graph's builder casts all such inputs to one type.
  bool is_promoted = false;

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

// What passes may rely on.
enum Trait : uint32_t {
  kPure = 1,         // its outputs follow from its inputs, and it does nothing else
  kElementwise = 2,  // with broadcasting
  kCommutative = 4,
  kView = 8,  // its output has the bytes of its first input
  kReadsOnlyShapes = 16,
  kPromotesToReal = 32,
  kFromLibrary = 64,
  kMovesElements = 128,  // its outputs hold only copies of its data inputs' elements
  kHasEffects = 256,     // it runs even where nothing reads its outputs
  kHasStatedTypes = 512  // its outputs' types come from a file, and are not inferred
};

// Runs the graph that is a node's attribute of that index.
using RunBody = std::function<std::vector<Array>(size_t attribute, std::span<const Array> inputs)>;

struct OpDef {
  std::string name;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Attribute> attributes;
  std::vector<Signature> signatures;
  // Gives the type of each output that a call lacks, and checks the call on the way.
  std::function<void(const ow_call&, std::span<ow_tensor_type>)> infer;

  // The rest is for graphs.
  uint32_t traits = 0;
  // The inputs may have unknown sizes, and may lack their data.
  std::function<std::vector<Type>(const ow_call&)> infer_types;
  // Plain and slow, on dense tensors.
  std::function<void(const ow_call&)> reference;
  // In its place, for an operator that runs graphs.
  std::function<std::vector<Array>(const Node&, std::span<const Array>, const RunBody&)> control;

  bool has(Trait trait) const { return (traits & trait) != 0; }
  size_t port_count() const { return inputs.size() + outputs.size(); }
  const Port& port(size_t index) const {
    return index < inputs.size() ? inputs[index] : outputs[index - inputs.size()];
  }
  const ow_tensors& tensors(const ow_call& call, size_t index) const {
    return index < inputs.size() ? call.inputs[index] : call.outputs[index - inputs.size()];
  }
};

}  // namespace opwright::ir
