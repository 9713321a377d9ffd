#include "torchify/syntax.h"

#include <algorithm>

#include "toolchain/declarator.h"
#include "torchify/number_types.h"

namespace opwright::torchify {
namespace {

bool is_qualifier(const Word& word) {
  return word.is_any({"const", "constexpr", "static", "inline", "volatile", "extern", "struct",
                      "typename", "thread_local", "mutable"}) ||
         (word.text.starts_with("__") && word.text.ends_with("__")) || word == "__restrict";
}

bool has_parentheses(const Word& word) {
  return word.is_any({"__attribute__", "__mix__", "__launch_bounds__", "alignas", "decltype"});
}

size_t after_qualifiers(const Code& code, size_t i) {
  for (;; ++i) {
    if (code[i] == "[" && code[i + 1] == "[") {
      i = code.closing(i);
    } else if (has_parentheses(code[i]) && code[i] != "decltype") {
      i = code.closing(i + 1);
    } else if (!is_qualifier(code[i])) {
      return i;
    }
  }
}

// Zero if the code starts with no type.
size_t after_type(const Code& code) {
  size_t i = after_qualifiers(code, 0);
  if (code[i] == "::") ++i;
  if (!code[i].is_name() ||
      code[i].is_any({"return", "delete", "using", "typedef", "throw", "goto", "else", "do", "new",
                      "case", "class", "enum", "union", "namespace", "template", "friend"}))
    return 0;
  if (code[i] == "decltype") return code.closing(i + 1) + 1;
  if (toolchain::is_arithmetic_word(code[i].text)) {
    while (toolchain::is_arithmetic_word(code[i].text)) ++i;
    return after_qualifiers(code, i);
  }
  i = code.after_name(i);
  while (code[i] == "::") i = code.after_name(i + 1);
  return after_qualifiers(code, i);
}

Variable parse_declarator(Code type, const Code& code) {
  size_t name = 0;
  while (code[name].is_any({"*", "&", "&&"}) || is_qualifier(code[name])) ++name;
  type += code.part(0, name);
  if (!code[name].is_name()) return {.type = type};
  size_t rest = name + 1;
  while (code[rest] == "[") rest = code.closing(rest) + 1;
  return {type, code[name].text, code.part(name + 1, rest), code.part(rest)};
}

// Takes the template headers off the front, and gives the names of their parameters.
std::vector<std::string> take_template_parameters(Code& code) {
  std::vector<std::string> names;
  while (code[0] == "template" && code[1] == "<") {
    for (const Code& parameter : code.inside(1).split())
      names.push_back(parameter[parameter.find("=") - 1].text);
    code = code.part(code.closing_angle(1) + 1);
  }
  return names;
}

// The parenthesis of a function's parameters.
size_t find_parameters(const Code& code, size_t first) {
  for (size_t i = first; i < code.size(); ++i) {
    if (code[i] == "operator") return code.find("(", i + 2);
    if (code[i].is_any({";", "=", "{"})) break;
    if (code[i] == "(" && !has_parentheses(code[i - 1])) return i;
    if (code[i].is_any({"(", "["})) i = code.closing(i);
    if (code[i].is_name()) i = code.after_name(i) - 1;
  }
  return code.size();
}

size_t find_body(const Code& code, size_t parameters) {
  bool has_initializers = false;
  for (size_t i = code.closing(parameters) + 1; i < code.size(); ++i) {
    if (code[i].is_any({";", "="})) break;
    has_initializers |= code[i] == ":";
    if (code[i] == "{" && !(has_initializers && code[i - 1].is_name())) return i;
    if (code[i].is_any({"(", "{"})) i = code.closing(i);
  }
  return code.size();
}

// The name before the template arguments that end at `last`, or `last` itself.
size_t name_ending_at(const Code& code, size_t last) {
  if (code[last] != ">") return last;
  size_t name = last;
  while (name > 0 && !(code[name].is_name() && code.after_name(name) == last + 1)) --name;
  return name;
}

}  // namespace

bool Variable::is_pointer() const {
  const size_t open = type.find("<");
  return type.replaced(open, type.closing_angle(open) + 1, {}).has_any({"*", "GM_ADDR"});
}

bool Variable::is_number() const {
  if (!extents.empty() || type.has_any({"*", "&"})) return false;
  if (!type.has("auto")) return find_number_type(type) != nullptr;
  // What `auto` stands for is a number unless it may come from a call or an address.
  const Code start = without_casts(value());
  for (size_t i = 0; i < start.size(); ++i) {
    const bool is_call = start[i].is_name() && start[start.after_name(i)].is_any({"(", "{"});
    if (is_call && !start[i].is_any({"sizeof", "static_cast", "min", "max"})) return false;
  }
  return !start.empty() && !start[0].is_any({"&", "*", "[", "{", "new"}) &&
         !value().has("reinterpret_cast") && !start[0].text.starts_with('"');
}

std::vector<Code> Variable::arguments() const {
  if (initializer.empty()) return {};
  if (initializer[0] != "=") return initializer.inside(0).split();
  return initializer[1] == "{" ? initializer.inside(1).split() : std::vector{initializer.part(1)};
}

Code Variable::value() const {
  const std::vector<Code> all = arguments();
  return all.size() == 1 ? all[0] : Code();
}

Code Variable::element_type() const {
  const size_t open = type.find("<");
  const std::vector<Code> arguments = type.inside(open).split();
  return (arguments.empty() ? type : arguments[0])
      .without({"*", "&", "&&", "const", "constexpr", "static", "__gm__", "__restrict__"});
}

Code Variable::declaration() const {
  Code code = type;
  code += Code(name);
  code += extents;
  return code += initializer;
}

std::vector<Variable> parse_variables(const Code& statement) {
  const size_t type_end = after_type(statement);
  if (type_end == 0) return {};
  std::vector<Variable> variables;
  for (const Code& code : statement.part(type_end, statement.find_outside(";")).split()) {
    Variable variable = parse_declarator(statement.part(0, type_end), code);
    if (variable.name.empty() || !variable.initializer[0].is_any({"", "=", "(", "{"})) return {};
    variables.push_back(std::move(variable));
  }
  return variables;
}

std::vector<Variable> parse_parameters(const Code& list) {
  std::vector<Variable> parameters;
  if (list.text() == "void") return parameters;
  for (const Code& code : list.split())
    parameters.push_back(
        parse_declarator(code.part(0, after_type(code)), code.part(after_type(code))));
  return parameters;
}

std::optional<Function> parse_function(const Code& declaration) {
  Code code = declaration;
  Function function{.template_parameters = take_template_parameters(code)};
  const size_t open = find_parameters(code, 0);
  const size_t body = find_body(code, open);
  if (body == code.size()) return std::nullopt;
  const size_t name = name_ending_at(code, open - 1);
  function.name = (code[name - 1] == "~" ? "~" : "") + code[name].text;
  if (code.part(0, open).has("operator")) function.name = "operator";
  if (code[name - 1] == "::") function.owner = code[name_ending_at(code, name - 2)].text;
  function.specifiers = code.part(0, name);
  function.parameters = parse_parameters(code.inside(open));
  function.member_initializers = code.part(code.find(":", code.closing(open)) + 1, body);
  function.body = code.inside(body);
  return function;
}

std::optional<Class> parse_class(const Code& declaration) {
  Code code = declaration;
  Class type{.template_parameters = take_template_parameters(code)};
  const size_t key = code[0] == "typedef" ? 1 : 0;
  const size_t open = code.find("{");
  if (!code[key].is_any({"struct", "class", "union"}) || open == code.size() ||
      find_parameters(code, 0) < open)
    return std::nullopt;
  type.name = code[key == 1 ? code.size() - 2 : after_qualifiers(code, 1)].text;
  type.body = code.inside(open);
  for (size_t i = 0; i < type.body.size();) {
    if (type.body[i + 1] == ":") {
      i += 2;
      continue;
    }
    const Code member = type.body.part(i, end_of_declaration(type.body, i));
    i += member.size();
    if (auto method = parse_function(member)) {
      method->owner = type.name;
      type.methods.push_back(std::move(*method));
    } else if (find_parameters(member, 0) == member.size()) {
      for (Variable& field : parse_variables(member)) type.fields.push_back(std::move(field));
    }
  }
  return type;
}

std::vector<std::string> declared_names(const Code& declaration) {
  if (const auto function = parse_function(declaration))
    return {function->owner.empty() ? function->name : function->owner};
  Code code = declaration;
  take_template_parameters(code);
  std::vector<std::string> names;
  if (const auto type = parse_class(declaration)) names.push_back(type->name);
  if (code[0] == "using" && code[2] == "=") names.push_back(code[1].text);
  if ((code[0] == "typedef" || code[code.size() - 3] == "}") && code[code.size() - 2].is_name())
    names.push_back(code[code.size() - 2].text);
  if (const size_t key = code.find("enum"); key < 2) {
    const Word& name = code[key + (code[key + 1].is_any({"class", "struct"}) ? 2 : 1)];
    if (name.is_name()) names.push_back(name.text);
    for (const Code& item : code.inside(code.find("{")).split()) names.push_back(item[0].text);
  }
  if (!names.empty()) return names;
  for (const Variable& variable : parse_variables(code)) names.push_back(variable.name);
  if (const size_t open = find_parameters(code, 0); names.empty() && open < code.size())
    names.push_back(code[open - 1].text);
  return names;
}

size_t end_of_declaration(const Code& code, size_t first) {
  const size_t body = find_body(code, find_parameters(code, first));
  const size_t last = body < code.size() ? code.closing(body) : code.find_outside(";", first);
  return std::min(last + 1, code.size());
}

size_t end_of_statement(const Code& code, size_t first) {
  const Word& word = code[first];
  size_t end = code.find_outside(";", first) + 1;
  if (word == "{") {
    end = code.closing(first) + 1;
  } else if (word.is_any({"if", "for", "while", "switch", "catch"})) {
    end = end_of_statement(code, code.closing(code.find("(", first)) + 1);
    if (word == "if" && code[end] == "else") end = end_of_statement(code, end + 1);
  } else if (word == "do") {
    end = code.find_outside(";", end_of_statement(code, first + 1)) + 1;
  } else if (word == "try") {
    end = end_of_statement(code, first + 1);
    while (code[end] == "catch") end = end_of_statement(code, end);
  } else if (code[first + 1] == "(" && code[code.closing(first + 1) + 1].is_name()) {
    // A macro that brings its own semicolon.
    if (!has_parentheses(word) && word != "return") end = code.closing(first + 1) + 1;
  }
  return std::min(end, code.size());
}

}  // namespace opwright::torchify
