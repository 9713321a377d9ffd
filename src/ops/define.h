// The short form in which built-in operators are written.
#pragma once

#include "ops/arguments.h"
#include "ops/builtins.h"

namespace opwright::ops {

using Types = std::vector<Type>;

struct Definition {
  std::string name;
  std::vector<ir::Port> inputs;
  std::vector<ir::Attribute> attributes;
  std::vector<ir::Port> outputs = {{"y"}};
  uint32_t traits = 0;  // beside kPure
  std::function<Types(const Arguments&)> infer;
  std::function<void(const Arguments&)> reference;  // not called where all outputs are empty
};

void define(ir::Registry& registry, Definition definition);

inline ir::Port promoted(const char* name, ow_arity arity = OW_REQUIRED) {
  return {.name = name, .arity = arity, .is_promoted = true};
}
// The output's shape depends on its values.
inline ir::Port shaping(const char* name) { return {name, OW_REQUIRED, OW_PORT_INFERENCE_READS}; }

inline ir::Attribute required(const char* name, ow_value_kind kind) { return {name, true, {kind}}; }
// An optional list is empty unless it is given.
inline ir::Attribute optional_integers(const char* name) { return {name, false, {OW_VALUE_INTS}}; }

// `text` lasts.
inline ir::Attribute optional_text(const char* name, std::string_view text) {
  return {name, false, {OW_VALUE_TEXT, text.size(), text.data()}};
}

template <auto kValue>
ir::Attribute optional(const char* name) {
  static constexpr int64_t kLasting = kValue;
  static constexpr uint8_t kFlag = kValue != 0 ? 1 : 0;
  if constexpr (std::is_same_v<decltype(kValue), bool>)
    return {name, false, {OW_VALUE_BOOL, 1, &kFlag}};
  return {name, false, {OW_VALUE_INT, 1, &kLasting}};
}

// The values of a list of integers. They are kUnknown while it has no data.
Dims integers_in(const ow_tensor& tensor, const char* role, int64_t longest = OW_MAX_RANK);

}  // namespace opwright::ops
