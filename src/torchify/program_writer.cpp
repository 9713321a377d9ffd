#include "torchify/program_writer.h"

#include <algorithm>

namespace opwright::torchify {

void ProgramWriter::declare(Variable variable) {
  name_field_values(variable);
  note_length(variable);
  program_.declare(variable, place_);
}

std::string ProgramWriter::declare_number(const std::string& wanted, const Code& type,
                                          const Code& value) {
  const Variable variable{type, program_.unused_name(wanted), {}, initializer_of(value)};
  program_.declare(variable, place_);
  return variable.name;
}

void ProgramWriter::initialize(const std::string& name, const Code& arguments) {
  const Variable* old = program_.variable(name);
  const Code value = arguments.inside(0);
  if (old == nullptr || (!value.empty() && reassign(name, value)) || !program_.withdraw(name))
    return;
  // Empty parentheses would declare a function.
  declare({old->type, name, old->extents, value.empty() ? Code("{}") : arguments});
}

void ProgramWriter::add_expression(Code code) {
  const Variable* target = program_.variable(code[0].text);
  // One variable often takes the status of every call, and must not tie them together.
  if (code[1] == "=" && (code[2] == "aclInit" || code[2].text.starts_with("aclrt")) &&
      code[2] != "aclrtGetSocName")
    return add_expression(code.part(2));
  if (code[1] == "=" && reassign(code[0].text, code.part(2))) return;
  if (target != nullptr && code[1] == "." && code[2].is_any({"resize", "assign"}) &&
      target->type.has("vector") && code[4] != ")")
    set_length(code[0].text, code.inside(3).split()[0]);
  const Class* type = target == nullptr
                          ? nullptr
                          : program_.project().find_class(target->element_type().back().text);
  if (type != nullptr && code[1].is_any({".", "->"}) && code[3] == "=") {
    const auto field = std::ranges::find(type->fields, code[2].text, &Variable::name);
    if (field != type->fields.end())
      code = code.replaced(4, code.size(), named_field_value(*field, code.part(4)));
  }
  add_statement(Code(code.text() + ";"));
}

void ProgramWriter::add_statement(const Code& code) {
  program_.add(code, place_);
  for (size_t i = 0; i < code.size(); ++i) {
    if (code[i + 1] == "." && code[i + 2].is_any({"push_back", "emplace_back", "insert"}))
      lengths_.erase(code[i].text);
  }
}

Code ProgramWriter::up_to_date(Code code, size_t at) const {
  while (successors_.contains(code[at].text))
    code = code.replaced(at, at + 1, Code(successors_.at(code[at].text)));
  return with_plain_size(code, at);
}

// `v.size()` and `sizeof(array)` must not need the data.
Code ProgramWriter::with_plain_size(const Code& code, size_t at) const {
  if (code[at] == "sizeof" && code[at + 1] == "(") {
    const Code operand = code.inside(at + 1);
    const Variable* array = program_.variable(operand[0].text);
    if (array == nullptr || (array->extents.empty() && !array->type.has("vector"))) return code;
    const std::string element = "sizeof(" + array->element_type().text() + ")";
    if (operand[1] == "[") return code.replaced(at, code.closing(at + 1) + 1, Code(element));
    if (array->extents.size() < 3 || array->extents.closing(0) + 1 != array->extents.size())
      return code;
    return code.replaced(
        at, code.closing(at + 1) + 1,
        Code("(" + array->extents.inside(0).grouped().text() + " * " + element + ")"));
  }
  const auto length = lengths_.find(code[at].text);
  if (length == lengths_.end() || code[at + 1] != "." || code[at + 2] != "size") return code;
  return code.replaced(at, at + 5, Code(length->second));
}

void ProgramWriter::set_length(const std::string& vector, const Code& length) {
  // Vectors that are made with the same literal have one size.
  const bool is_literal = length.names().empty();
  if (is_literal && literal_lengths_.contains(length.text())) {
    lengths_[vector] = literal_lengths_[length.text()];
    return;
  }
  lengths_[vector] = declare_number(vector + "_size", Code("const size_t"), length);
  if (is_literal) literal_lengths_[length.text()] = lengths_[vector];
}

void ProgramWriter::note_length(const Variable& variable) {
  const std::vector<Code> arguments = variable.arguments();
  if (variable.type.has("array") && variable.type.has(",")) {
    set_length(variable.name, variable.type.inside(variable.type.find("<")).split().back());
  } else if (!variable.type.has("vector") || arguments.empty()) {
    return;
  } else if (lengths_.contains(arguments[0].text())) {
    lengths_[variable.name] = lengths_[arguments[0].text()];
  } else if (variable.initializer[0] == "{" || variable.initializer[1] == "{") {
    set_length(variable.name, Code(std::to_string(arguments.size())));
  } else if (variable.initializer[0] == "(" && !arguments[0].has_any({"begin", "{"})) {
    set_length(variable.name, arguments[0]);
  }
}

// A number that is written straight into a structure gets a variable, which can then be a size.
Code ProgramWriter::named_field_value(const Variable& field, const Code& value) {
  const Code type("const " + field.element_type().text());
  const bool is_literal = value.names().empty() && program_.value(value).number;
  return is_literal && program_.is_number(field) ? Code(declare_number(field.name, type, value))
                                                 : value;
}

void ProgramWriter::name_field_values(Variable& variable) {
  const Class* type = program_.project().find_class(variable.element_type().back().text);
  const std::vector<Code> arguments = variable.arguments();
  if (type == nullptr || !variable.extents.empty() || variable.type.has("<") ||
      arguments.size() > type->fields.size() ||
      !(variable.initializer[0] == "{" || variable.initializer[1] == "{") ||
      std::ranges::find(type->methods, type->name, &Function::name) != type->methods.end())
    return;
  std::string list;
  for (size_t i = 0; i < arguments.size(); ++i)
    list += (i == 0 ? "" : ", ") + named_field_value(type->fields[i], arguments[i]).text();
  variable.initializer = Code("= {" + list + "}");
}

// A plain assignment makes a new variable, so that each has one value.
bool ProgramWriter::reassign(const std::string& name, const Code& value) {
  const Variable* old = program_.variable(name);
  if (old == nullptr || old->type.has_any({"auto", "&", "<"}) || !old->extents.empty() ||
      !(old->is_pointer() || program_.is_number(*old)))
    return false;
  Variable next{old->type, name, {}, initializer_of(value)};
  const bool is_global = program_.steps()[program_.step_of(name)].global != nullptr;
  if (is_global || value.has(name) || !program_.withdraw(name))
    next.name = successors_[name] = program_.unused_name(name);
  program_.declare(next, place_);
  return true;
}

}  // namespace opwright::torchify
