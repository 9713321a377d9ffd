// What a plug-in writes to give firmware an operator: a parser, and a class that emits C.
#pragma once

#include <any>
#include <functional>
#include <map>
#include <optional>
#include <variant>

#include "opwright/convert.h"
#include "opwright/cpp/tensor.h"

namespace ow::aot {

struct Operand {
  explicit Operand(const ow_aot_tensor& tensor)
      : name(tensor.name),
        enumerator(tensor.enumerator),
        c_type(tensor.c_type),
        dtype(tensor.dtype),
        shape(tensor.dims, tensor.dims + tensor.rank),
        bytes(tensor.bytes),
        scales(tensor.scales, tensor.scales + tensor.scale_count),
        zero_points(tensor.zero_points, tensor.zero_points + tensor.scale_count),
        quantised_axis(tensor.quantised_axis) {
    if (tensor.values != nullptr) values.emplace(static_cast<const char*>(tensor.values), bytes);
  }

  bool is_present() const { return dtype != OW_DTYPE_UNDEFINED; }
  // As C, for emit().
  std::string pointer() const {
    if (!is_present()) return "NULL";
    if (enumerator.empty()) throw Error(OW_INVALID_ARGUMENT, "a tensor has no pointer before emit");
    return "ctx->tensor_ptrs[" + enumerator + "]";
  }

  std::string name;  // any text
  std::string enumerator;
  std::string c_type;
  int32_t dtype;
  Shape shape;
  size_t bytes;
  std::optional<std::string> values;  // a constant's bytes
  std::vector<float> scales;
  std::vector<int32_t> zero_points;
  int32_t quantised_axis;
};

using Option =
    std::variant<bool, int64_t, double, std::string, std::vector<int64_t>, std::vector<double>>;

// A copy of an ow_aot_node, where the members are explained.
class Node {
 public:
  explicit Node(const ow_aot_node& node)
      : key(node.key),
        custom_code(node.custom_code),
        custom_options(static_cast<const char*>(node.custom_options), node.custom_options_bytes),
        target(node.target),
        prefix(node.prefix),
        name(node.name),
        inputs(operands_of(node.inputs)),
        outputs(operands_of(node.outputs)),
        scratch(operands_of(node.scratch)),
        state(operands_of(node.state)),
        options_error_(node.options_error) {
    for (size_t i = 0; i < node.option_count; ++i)
      options_.emplace(node.options[i].name, option_of(node.options[i].value));
  }

  // Throws if the custom options are no FlexBuffers map.
  const std::map<std::string, Option>& options() const {
    if (!options_error_.empty()) throw Error(OW_INVALID_ARGUMENT, options_error_);
    return options_;
  }

  // T is one of Option's types. Integers also serve as reals, and 0 and 1 as bools.
  template <typename T>
  T option(const std::string& option_name) const {
    const auto found = options().find(option_name);
    if (found == options_.end()) {
      std::string text = "its option " + option_name + " is missing; it has";
      for (const auto& each : options_) text += " " + each.first;
      throw Error(OW_INVALID_ARGUMENT, text + (options_.empty() ? " none" : ""));
    }
    const Option& given = found->second;
    if (const T* exact = std::get_if<T>(&given)) return *exact;
    [[maybe_unused]] const auto* whole = std::get_if<int64_t>(&given);
    if constexpr (std::is_same_v<T, double>) {
      if (whole != nullptr) return static_cast<double>(*whole);
    } else if constexpr (std::is_same_v<T, bool>) {
      if (whole != nullptr && (*whole == 0 || *whole == 1)) return *whole == 1;
    } else if constexpr (std::is_same_v<T, std::vector<double>>) {
      if (const auto* wholes = std::get_if<Shape>(&given)) return T(wholes->begin(), wholes->end());
    }
    constexpr const char* kKinds[] = {"a bool", "an integer",         "a float",
                                      "a text", "a list of integers", "a list of floats"};
    throw Error(OW_INVALID_ARGUMENT, "its option " + option_name + " is " + kKinds[given.index()] +
                                         ", but must be " + kKinds[Option(T()).index()]);
  }
  template <typename T>
  T option(const std::string& option_name, const std::common_type_t<T>& fallback) const {
    return options().count(option_name) > 0 ? option<T>(option_name) : fallback;
  }

  std::string key;
  std::string custom_code;
  std::string custom_options;
  std::string target;
  std::string prefix;
  std::string name;
  std::vector<Operand> inputs;
  std::vector<Operand> outputs;
  std::vector<Operand> scratch;
  std::vector<Operand> state;

 private:
  static std::vector<Operand> operands_of(const ow_aot_tensors& list) {
    std::vector<Operand> operands;
    operands.reserve(list.count);
    for (size_t i = 0; i < list.count; ++i) operands.emplace_back(*list.tensors[i]);
    return operands;
  }

  static Option option_of(const ow_value& value) {
    const auto* wholes = static_cast<const int64_t*>(value.data);
    const auto* reals = static_cast<const double*>(value.data);
    switch (value.kind) {
      case OW_VALUE_BOOL:
        return *static_cast<const uint8_t*>(value.data) != 0;
      case OW_VALUE_INT:
        return *wholes;
      case OW_VALUE_FLOAT:
        return *reals;
      case OW_VALUE_INTS:
        return std::vector<int64_t>(wholes, wholes + value.count);
      case OW_VALUE_FLOATS:
        return std::vector<double>(reals, reals + value.count);
      default:
        return std::string(static_cast<const char*>(value.data), value.count);
    }
  }

  std::map<std::string, Option> options_;
  std::string options_error_;
};

// What a parser makes of a node.
struct AirOperator {
  std::string op_type;  // the key of its class
  std::any options = {};
};

using Parser = std::function<AirOperator(const Node&)>;

// There is one for each node. It refuses by throwing an Error, with OW_UNSUPPORTED where the node
// is valid.
class AotOperator {
 public:
  virtual ~AotOperator() = default;

  // Whether the module calls <symbol>_init.
  virtual bool has_init() const { return true; }
  // Checks the node, and asks for memory.
  virtual void resolve() {}
  // Writes <symbol>_run. A header that declares the functions is written unless this does so.
  virtual void emit() = 0;

 protected:
  const Node& node() const { return *node_; }
  // The parser's. The first gives null, and the second throws, if they are no T.
  template <typename T>
  const T* find_options() const {
    return std::any_cast<T>(&options_);
  }
  template <typename T>
  const T& options() const {
    if (const T* given = find_options<T>()) return *given;
    throw Error(OW_INVALID_ARGUMENT, "its parser gave other options than its class takes");
  }

  // For resolve(). In emit(), node().scratch and node().state have them in this order.
  void add_scratch(size_t bytes) { ow_aot_add_scratch(reply(false), bytes); }
  void add_state(size_t bytes) { ow_aot_add_state(reply(false), bytes); }
  void may_overwrite(size_t input) { ow_aot_may_overwrite(reply(false), input); }

  // For emit().
  std::string symbol() const { return node().prefix + "_" + node().name; }
  void write_source(const std::string& text) { write_file("src/" + symbol() + ".c", text); }
  void write_file(const std::string& path, const std::string& text) {
    ow_aot_write_file(reply(true), path.c_str(), text.data(), text.size());
  }

 private:
  friend class RegistryContext;

  ow_aot_reply* reply(bool is_for_emit) const {
    if (reply_ == nullptr || node().name.empty() == is_for_emit)
      throw Error(OW_INVALID_ARGUMENT,
                  "memory is asked for in resolve, and files are written in emit");
    return reply_;
  }

  std::unique_ptr<Node> node_;
  std::any options_;
  ow_aot_reply* reply_ = nullptr;
};

}  // namespace ow::aot
