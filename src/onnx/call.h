// One ONNX node, as the function that translates it sees it.
#pragma once

#include <cmath>

#include "onnx/algebra.h"
#include "onnx/proto.h"
#include "ops/arguments.h"

namespace opwright::onnx {

using ops::refuse;

// What only the importer can do for a node.
class Surroundings {
 public:
  virtual Writer& writer() const = 0;
  virtual ir::Array read(const TensorProto& tensor) = 0;
  // Writes the nodes of a graph, which sees the names around the node.
  virtual Values run(const GraphProto& graph, const Values& inputs) = 0;

 protected:
  ~Surroundings() = default;
};

// Its getters throw if an input or an attribute is of another kind, or is missing and has no
// default.
struct Call {
  bool has(size_t input) const { return input < inputs.size() && static_cast<bool>(inputs[input]); }
  // A tensor.
  Value operator[](size_t input) const;
  Value optional(size_t input) const { return has(input) ? (*this)[input] : Value(); }
  Values tensors() const;
  Values sequence(size_t input) const;
  bool wants(size_t output) const {
    return output < node.outputs.size() && !node.outputs[output].empty();
  }

  const AttributeProto* find(std::string_view name) const;
  bool sets(std::string_view name) const { return find(name) != nullptr; }
  int64_t whole(std::string_view name, std::optional<int64_t> fallback = {}) const;
  bool flag(std::string_view name, bool fallback = false) const {
    return whole(name, fallback ? 1 : 0) != 0;
  }
  double real(std::string_view name, std::optional<double> fallback = {}) const;
  std::string_view text(std::string_view name, std::optional<std::string_view> fallback = {}) const;
  // The place of its text among the choices, of which the first is the default.
  size_t choice(std::string_view name, std::initializer_list<std::string_view> choices) const;
  Dims wholes(std::string_view name, const Dims& fallback = {}) const;
  std::vector<double> reals(std::string_view name) const;
  const GraphProto& graph(std::string_view name) const;
  Value tensor(std::string_view name) const;
  // One of ONNX's types, or the fallback where it is not set.
  int32_t dtype(std::string_view name, int32_t fallback) const;

  // What older opsets give as an attribute, and newer ones as an input. It may be nothing.
  Value setting(size_t input, std::string_view name) const;
  Value constant(ir::Array array) const { return surroundings.writer().constant(std::move(array)); }

  const NodeProto& node;
  int64_t opset;
  Values inputs;
  std::vector<std::pair<std::string_view, const AttributeProto*>> attributes;
  Surroundings& surroundings;

 private:
  const AttributeProto* find(std::string_view name, AttributeProto::Kind kind,
                             bool is_required) const;
};

struct Outputs : Values {
  Outputs(Value one) : Values{std::move(one)} {}
  Outputs(Values all) : Values(std::move(all)) {}
  Outputs(std::initializer_list<Value> all) : Values(all) {}
};

struct Translation {
  const char* op;
  const char* attributes;  // all that it takes, with spaces between them
  Outputs (*translate)(const Call& call);
  const char* limits = "";  // for the docs
};

using Translations = std::vector<Translation>;

// Each of these is a file.
Translations arithmetic_translations();
Translations activation_translations();
Translations shape_translations();
Translations index_translations();
Translations reduction_translations();
Translations norm_translations();
Translations product_translations();
Translations convolution_translations();
Translations pool_translations();
Translations image_translations();
Translations quantisation_translations();
Translations attention_translations();
Translations recurrence_translations();
Translations signal_translations();
Translations control_translations();

// All of them, by name.
const std::map<std::string_view, Translation>& translations();

}  // namespace opwright::onnx
