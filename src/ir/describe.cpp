#include "ir/describe.h"

#include <fmt/format.h>

#include "base/tensor.h"

namespace opwright::ir {
namespace {

template <typename Range, typename Describe>
std::string joined(const Range& range, Describe describe_one) {
  std::string text;
  for (const auto& each : range) text += (text.empty() ? "" : ", ") + describe_one(each);
  return text;
}

template <typename Element>
std::span<const Element> elements_of(const ow_value& value) {
  return {static_cast<const Element*>(value.data), value.count};
}

std::string describe_elements(const ow_value& value) {
  switch (value.kind) {
    case OW_VALUE_INT:
    case OW_VALUE_INTS:
      return joined(elements_of<int64_t>(value), [](int64_t each) { return std::to_string(each); });
    case OW_VALUE_FLOAT:
    case OW_VALUE_FLOATS:
      // Operators get them as floats.
      return joined(elements_of<double>(value),
                    [](double each) { return fmt::format("{}", static_cast<float>(each)); });
    case OW_VALUE_INT_LISTS:
      return joined(elements_of<ow_value>(value),
                    [](const ow_value& each) { return describe(each); });
    default:
      return joined(elements_of<uint8_t>(value),
                    [](uint8_t each) { return std::string(each != 0 ? "True" : "False"); });
  }
}

std::string describe_parameter(const Port& port) {
  if (port.arity == OW_LIST) return port.name + ": list";
  return port.name + (port.arity == OW_OPTIONAL ? "=None" : "");
}

std::string describe_parameter(const Attribute& attribute) {
  return fmt::format("{}: {}{}", attribute.name, describe_kind(attribute.fallback.kind),
                     attribute.is_required ? "" : " = " + describe(attribute.fallback));
}

}  // namespace

const char* describe_kind(uint32_t kind) {
  constexpr const char* kNames[] = {
      "None",        "int",        "float",           "bool", "str", "list[int]",
      "list[float]", "list[bool]", "list[list[int]]", "Graph"};
  return kind < std::size(kNames) ? kNames[kind] : "unknown";
}

std::string describe(const ow_value& value) {
  if (value.kind == OW_VALUE_ABSENT) return "None";
  if (value.kind == OW_VALUE_TEXT)
    return '"' + std::string(static_cast<const char*>(value.data), value.count) + '"';
  return value.kind < OW_VALUE_TEXT ? describe_elements(value)
                                    : "[" + describe_elements(value) + "]";
}

std::string describe(const ElementType& type) {
  const std::string dtype = ow_dtype_name(type.dtype);
  return type.format == OW_FORMAT_ND ? dtype : dtype + " " + ow_format_name(type.format);
}

std::string describe(const OpDef& op, const Signature& signature) {
  size_t next = 0;
  const auto typed = [&](const Port& port) {
    return port.name + ": " + describe(signature[next++]);
  };
  const std::string inputs = joined(op.inputs, typed);
  return op.outputs.empty() ? inputs : inputs + " -> " + joined(op.outputs, typed);
}

std::string describe(const OpDef& op, const ow_call& call) {
  size_t next = 0;
  std::string text = joined(op.inputs, [&](const Port& port) {
    const std::string tensors = joined(span_of(call.inputs[next++]), [](const ow_tensor& each) {
      return opwright::describe(each);
    });
    if (port.arity == OW_LIST) return fmt::format("{}: [{}]", port.name, tensors);
    return port.name + ": " + (tensors.empty() ? "None" : tensors);
  });
  for (size_t i = 0; i < op.attributes.size(); ++i) {
    if (call.attributes[i].kind == OW_VALUE_ABSENT) continue;
    text += fmt::format(", {} = {}", op.attributes[i].name, describe(call.attributes[i]));
  }
  return text;
}

std::string describe(const OpDef& op) {
  const auto parameter = [](const auto& each) { return describe_parameter(each); };
  const std::string inputs = joined(op.inputs, parameter);
  const std::string attributes = joined(op.attributes, parameter);
  const std::string outputs = joined(op.outputs, [](const Port& port) {
    return port.name + (port.arity == OW_LIST ? ": list" : "");
  });
  std::string text = fmt::format("{}({}{}{}) -> {}\n\nData types:\n", op.name, inputs,
                                 inputs.empty() || attributes.empty() ? "" : ", ", attributes,
                                 outputs.empty() ? "None" : outputs);
  for (const Signature& signature : op.signatures) text += "    " + describe(op, signature) + "\n";
  for (const Port& port : op.outputs) {
    if (port.updated_input) text += fmt::format("\n{} is updated in place.\n", port.name);
  }
  return text;
}

}  // namespace opwright::ir
