#include "operator_schema.h"

#include "operator_call.h"

namespace opwright::bridge {
namespace {

struct Parameter {
  std::string text;
  bool is_optional;
};

Parameter parameter_of(const ow_operator_def& definition, size_t input) {
  bool is_updated = definition.output_count == 0;
  for (size_t i = 0; i < definition.output_count; ++i)
    is_updated |= updated_input(definition, i) == input;
  const ow_port_def& port = definition.inputs[input];
  const char* endings[] = {" ", "? ", "[] "};
  return {c10::str("Tensor", is_updated ? c10::str("(a", input, "!)") : "", endings[port.arity],
                   port.name),
          port.arity == OW_OPTIONAL};
}

// None stands for the OpDef's default, which so is written down only once.
Parameter parameter_of(const ow_attribute_def& attribute) {
  const char* types[] = {"",      "int",     "float",  "bool",   "str",
                         "int[]", "float[]", "bool[]", "int[][]"};
  const bool is_optional = attribute.is_required == 0;
  return {c10::str(types[attribute.fallback.kind], is_optional ? "? " : " ", attribute.name),
          is_optional};
}

}  // namespace

std::string schema_of(const ow_operator_def& definition) {
  std::vector<Parameter> parameters;
  for (size_t i = 0; i < definition.input_count; ++i)
    parameters.push_back(parameter_of(definition, i));
  for (size_t i = 0; i < definition.attribute_count; ++i)
    parameters.push_back(parameter_of(definition.attributes[i]));
  for (auto last = parameters.rbegin(); last != parameters.rend() && last->is_optional; ++last)
    last->text += "=None";
  std::vector<std::string> texts(parameters.size());
  for (size_t i = 0; i < texts.size(); ++i) texts[i] = parameters[i].text;

  std::vector<std::string> results;
  for (size_t i = 0; i < definition.output_count; ++i) {
    if (!updated_input(definition, i))
      results.push_back(c10::str("Tensor ", definition.outputs[i].name));
  }
  return c10::str(definition.name, "(", c10::Join(", ", texts), ") -> (", c10::Join(", ", results),
                  ")");
}

}  // namespace opwright::bridge
