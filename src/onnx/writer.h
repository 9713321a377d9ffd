// Builds the graph of a model, and works out on the way what follows from constants and shapes.
#pragma once

#include <set>
#include <unordered_map>

#include "ir/builder.h"

namespace opwright::onnx {

using ir::Dims;

class Writer;

// A tensor, a sequence of them, or nothing.
struct Value {
  explicit operator bool() const { return writer != nullptr || items != nullptr; }

  ir::Type type() const;
  int32_t dtype() const { return type().dtype; }
  Dims dims() const { return type().dims; }
  int64_t rank() const;
  // From zero on. Throws if there is none.
  int64_t axis(int64_t axis) const;
  int64_t size(int64_t axis) const;
  bool is_constant() const;

  // What the structure of a graph depends on. These may throw Unsettled.
  ir::Array known() const;
  Dims wholes() const;
  int64_t whole() const;
  double real() const;
  int64_t fixed_size(int64_t axis) const;
  Dims fixed_dims() const;

  // Constants: a number of this one's type, a list of int64, and any other.
  Value like(double number) const;
  Value list(const Dims& wholes) const;
  Value constant(ir::Array array) const;

  Writer* writer = nullptr;
  ir::ValueId id = 0;
  std::shared_ptr<const std::vector<Value>> items;
};

using Values = std::vector<Value>;

// The graph can be built only once the shapes of the model's inputs are known, and perhaps the
// values of some.
struct Unsettled {
  std::set<std::string> inputs;
  std::string origin;
};

// Nodes go to the innermost writer that exists, which takes the outer values that they read as
// further inputs.
class Writer {
 public:
  explicit Writer(const std::string& name, Writer* outer = nullptr);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer();

  Writer& innermost() const { return *root_.innermost_; }
  // For errors: the ONNX node that the next nodes come from.
  std::string& origin() const { return root_.origin_; }
  // Throws once a model has taken absurdly many.
  void count_step();

  Value input(const std::string& name, ir::Type type);
  Value constant(ir::Array array);
  Values add(std::shared_ptr<const ir::OpDef> op, const std::vector<Values>& ports,
             ir::Settings settings);
  ir::Graph build(const Values& outputs);
  // The outer values behind the inputs that it has added.
  const Values& captured() const { return captured_; }

  const ir::Value& operator[](ir::ValueId id) const { return builder_.graph().values[id]; }
  // Of a short list of int64, with kUnknownElement where an element is not known yet.
  Dims elements_of(ir::ValueId id) const;
  static constexpr int64_t kUnknownElement = INT64_MIN + 0x0DD;
  // Throws Unsettled unless constants alone give its values, or else its shape.
  ir::Array settle(ir::ValueId id, bool needs_values) const;

 private:
  ir::ValueId local(const Value& value);
  std::vector<ir::Array> foreseen(const ir::Node& node);
  ir::Array partly_known(ir::ValueId id) const;

  ir::Builder builder_;
  Writer* const outer_;
  Writer& root_;
  Writer* innermost_ = this;
  std::string origin_;
  size_t steps_ = 0;
  Values captured_;
  std::map<std::pair<const Writer*, ir::ValueId>, ir::ValueId> locals_;
  std::unordered_map<ir::ValueId, Value> sources_;  // of the inputs that are captured
  std::unordered_map<ir::ValueId, ir::Array> partial_;
};

}  // namespace opwright::onnx
