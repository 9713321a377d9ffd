#include "torchify/host_program.h"

#include <algorithm>

namespace opwright::torchify {
namespace {

constexpr int kDeepestDefinition = 32;

bool is_assignment(const Word& word) {
  return word.is_any({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", "++", "--"});
}

bool changes_nothing(const Word& callee) {
  return callee.is_any({"if", "for", "while", "switch", "return", "sizeof", "decltype", "min",
                        "max", "free", "assert", "static_assert", "size", "strcmp"}) ||
         callee.text.ends_with("_cast") || callee.text.starts_with("aclrtFree") ||
         name_has(callee.text, {"print", "_log", "log_", "write", "atoi", "atof", "atol", "strto"});
}

bool only_looks(const Word& method) {
  return method.is_any({"size", "data", "c_str", "begin", "end", "empty", "front", "back", "at"}) ||
         method.text.starts_with("Get") || method.text.starts_with("get");
}

// What stands to the left of the operator at `assignment`, without its members and subscripts.
Code assigned(const Code& code, size_t assignment) {
  size_t i = assignment - 1;
  while (i < code.size() && (code[i] == "]" || code[i - 1].is_any({".", "->"})))
    i = code[i] == "]" ? code.opening(i) - 1 : i - 2;
  if (code[i] == ")") return code.inside(code.opening(i));
  return code[i].is_name() ? code.part(i, i + 1) : Code();
}

// `&a`, `*a`, `a.data()` and `&a[0]` all lead to `a`.
Code pointee(Code code) {
  code = without_casts(code);
  const bool is_address = code[0] == "&";
  while (code[0].is_any({"&", "*"})) code = without_casts(code.part(1));
  const std::string tail = code.size() > 3 ? code.part(code.size() - 3).text() : "";
  if (tail == "data()" || tail == "get()") return without_casts(code.part(0, code.size() - 4));
  return is_address && tail == "[0]" && code.size() == 4 ? code.part(0, 1) : code;
}

}  // namespace

bool reads_file(const Project& project, const Code& code) {
  const Names names = project.reached_names(code);
  return names.contains("ifstream") || names.contains("fread") || names.contains("read");
}

std::string HostProgram::unused_name(const std::string& wanted) const {
  const auto is_taken = [&](const std::string& name) {
    return variables_.contains(name) || project_->declares(name) ||
           Word{name}.is_any({"call", "given", "stream"});
  };
  std::string name = wanted;
  for (int number = 2; is_taken(name); ++number) name = wanted + "_" + std::to_string(number);
  return name;
}

void HostProgram::add(const Code& statement, const std::string& place, Names declared) {
  Names changed = changed_by(statement, declared);
  for (const std::string& name : declared) variables_.try_emplace(name, Variable{.name = name});
  steps_.push_back({statement, place, std::move(declared), std::move(changed)});
}

void HostProgram::declare(const Variable& variable, const std::string& place,
                          const Global* global) {
  variables_[variable.name] = variable;
  add(Code(variable.declaration().text() + ";"), place, {variable.name});
  steps_.back().global = global;
}

void HostProgram::insert(const Variable& variable, const std::string& place, size_t position) {
  declare(variable, place);
  std::rotate(steps_.begin() + static_cast<ptrdiff_t>(position), steps_.end() - 1, steps_.end());
}

bool HostProgram::withdraw(const std::string& name) {
  const size_t first = step_of(name);
  for (size_t i = first + 1; i < steps_.size(); ++i) {
    if (steps_[i].code.has(name)) return false;
  }
  steps_[first] = {};
  return true;
}

const Variable* HostProgram::variable(std::string_view name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? nullptr : &found->second;
}

bool HostProgram::is_number(const Variable& variable) const {
  if (variable.type.has("auto")) {
    const Variable* same = this->variable(variable.value().text());
    return same != nullptr && same != &variable ? is_number(*same) : variable.is_number();
  }
  return variable.extents.empty() && project_->number_type(variable.type) != nullptr;
}

size_t HostProgram::step_of(std::string_view name) const {
  return std::ranges::find_if(steps_,
                              [&](const Step& step) { return step.declared.contains(name); }) -
         steps_.begin();
}

bool HostProgram::is_changed(std::string_view name) const {
  return std::ranges::any_of(steps_, [&](const Step& step) { return step.changed.contains(name); });
}

bool HostProgram::is_mutable_global(std::string_view name) const {
  const Global* global = project_->global(name);
  return global != nullptr && !global->type.has_any({"const", "constexpr"});
}

Names HostProgram::variables_in(const Code& code) const {
  Names names;
  for (size_t i = 0; i < code.size(); ++i) {
    if (code.is_plain_name(i) && variables_.contains(code[i].text)) names.insert(code[i].text);
  }
  for (const std::string& name : project_->reached_names(code)) {
    if (is_mutable_global(name) && !variables_.contains(name)) names.insert(name);
  }
  return names;
}

std::string HostProgram::first_variable(const Code& code) const {
  for (size_t i = 0; i < code.size(); ++i) {
    const Variable* found = variable(code[i].text);
    if (code.is_plain_name(i) && (found != nullptr || is_mutable_global(code[i].text)))
      return code[i].text;
  }
  return {};
}

bool HostProgram::changes_argument(const Code& statement, size_t callee, size_t index) const {
  const std::vector<Code> arguments = statement.inside(statement.after_name(callee)).split();
  const Code argument = without_casts(arguments[index]);
  const Code target = pointee(argument);
  if (target[0] != first_variable(target) || !target[1].is_any({"", ".", "->", "["})) return false;
  const Variable* passed = variable(target[0].text);
  const bool is_number = passed != nullptr && this->is_number(*passed);

  const Definition* function = project_->function(statement[callee].text, arguments.size());
  if (function == nullptr || statement[callee - 1].is_any({".", "->"})) {
    if (statement[callee].text.starts_with("mem")) return index == 0;
    // A member that is passed as it is, is a number more often than not.
    return argument[0] == "&" || (!is_number && target.size() == 1) ||
           (statement[callee].text.starts_with("Get") && statement[callee - 1].is_any({".", "->"}));
  }
  const Variable& parameter = function->parameters[index];
  // A file has the size that the program expects of it.
  const bool is_count =
      is_number || project_->number_type(parameter.type.without({"&"})) != nullptr;
  if (is_count && reads_file(*project_, Code(function->name))) return false;
  return !parameter.type.has("const") &&
         (parameter.is_pointer() || parameter.type.has("&") || !parameter.extents.empty());
}

Names HostProgram::changed_by(const Code& statement, const Names& declared) const {
  const auto is_defined = [&](const std::string& name) {
    return std::ranges::count(project_->functions(), name, &Definition::name) > 0;
  };
  Names changed;
  for (size_t i = 0; i < statement.size(); ++i) {
    if (is_assignment(statement[i])) changed.insert(first_variable(assigned(statement, i)));
    if (statement[i].is_any({"++", "--"}))
      changed.insert(first_variable(statement.part(i + 1, i + 2)));
    if (statement[i] == ">" && statement.has("cin"))
      changed.insert(first_variable(statement.part(i, i + 2)));
    const size_t open = statement.after_name(i);
    if (!statement[i].is_name() || statement[open] != "(" ||
        (changes_nothing(statement[i]) && !is_defined(statement[i].text)) ||
        declared.contains(statement[i].text))
      continue;
    if (statement[i - 1].is_any({".", "->"}) && !only_looks(statement[i]))
      changed.insert(first_variable(assigned(statement, i - 1)));
    const std::vector<Code> arguments = statement.inside(open).split();
    for (size_t index = 0; index < arguments.size(); ++index) {
      if (changes_argument(statement, i, index)) changed.insert(pointee(arguments[index])[0].text);
    }
    if (statement.is_plain_name(i) && variable(statement[i].text) == nullptr)
      changed.merge(variables_in(statement.part(i, i + 1)));
    // A lambda changes what its body does.
    if (const size_t lambda = step_of(statement[i].text); lambda < steps_.size())
      changed.insert(steps_[lambda].changed.begin(), steps_[lambda].changed.end());
  }
  changed.erase("");
  for (const std::string& name : declared) changed.erase(name);
  for (const std::string& name : Names(changed)) changed.insert(Code(origin(Code(name)))[0].text);
  return changed;
}

std::string HostProgram::origin(const Code& expression) const {
  Code path = pointee(expression);
  for (int depth = 0; depth < kDeepestDefinition && path.size() == 1; ++depth) {
    const Variable* alias = variable(path[0].text);
    if (alias == nullptr || is_number(*alias) || alias->arguments().empty()) break;
    const bool is_plain_auto = alias->type.has("auto") && alias->value().size() == 1;
    if (!alias->is_pointer() && !alias->type.has_any({"&", "unique_ptr", "shared_ptr"}) &&
        (!alias->type.has("auto") || is_plain_auto))
      break;
    const Code target = pointee(alias->arguments()[0]);
    if (target[0] != first_variable(target) || !target[1].is_any({"", ".", "->", "["})) break;
    path = target;
  }
  std::string text;
  for (const Word& word : path) text += word.text;
  // `&a[0]` and `a[0]` must agree where `a` holds pointers.
  const Variable* array = variable(path[0].text);
  const bool holds_pointers = array != nullptr && array->type.has_any({"*", "GM_ADDR"}) &&
                              (!array->extents.empty() || array->type.has("<"));
  return holds_pointers && path.size() == 1 && expression.has("[") ? text + "[0]" : text;
}

Code HostProgram::field_definition(const Variable& object, const std::string& field) const {
  std::vector<Code> assigned_values;
  for (const Step& step : steps_) {
    if (!step.changed.contains(object.name)) continue;
    const Code& code = step.code;
    if (code[0] != object.name || !code[1].is_any({".", "->"}) || !is_assignment(code[3]))
      return {};
    if (code[2] == field)
      assigned_values.push_back(code[3] == "=" ? code.part(4, code.size() - 1) : Code());
  }
  if (!assigned_values.empty()) return assigned_values.size() == 1 ? assigned_values[0] : Code();

  const Class* type = project_->find_class(object.element_type().back().text);
  if (type == nullptr || !(object.initializer[0] == "{" || object.initializer[1] == "{")) return {};
  const std::vector<Code> arguments = object.arguments();
  for (size_t i = 0; i < std::min(arguments.size(), type->fields.size()); ++i) {
    if (arguments[i][0] == "." && arguments[i][1] == field) return arguments[i].part(3);
    if (arguments[i][0] != "." && type->fields[i].name == field) return arguments[i];
  }
  return {};
}

Code HostProgram::definition(const Code& path) const {
  const Variable* found = variable(path[0].text);
  if (found == nullptr) found = project_->global(path[0].text);
  if (found == nullptr) return {};
  if (path.size() == 3 && path[1].is_any({".", "->"}))
    return field_definition(*found, path[2].text);
  if (is_changed(found->name)) return {};
  if (path.size() == 1)
    return found->extents.empty() && !found->type.has("<") ? found->value() : Code();
  if (path[1] != "[" || path.closing(1) + 1 != path.size()) return {};
  const double index = value(path.inside(1)).number.value_or(-1);
  const std::vector<Code> elements = found->arguments();
  return index >= 0 && index < static_cast<double>(elements.size()) && found->initializer[0] != "("
             ? elements[static_cast<size_t>(index)]
             : Code();
}

Value HostProgram::value(const Code& expression, const Names& sizes) const {
  return value(expression, sizes, 0);
}

Value HostProgram::value(const Code& expression, const Names& sizes, int depth) const {
  return evaluate(expression, [&](const Code& path) -> Value {
    if (path[0] == "sizeof") {
      const NumberType* type = project_->number_type(path.inside(1));
      return type == nullptr ? Value{} : Value::of(static_cast<double>(type->bytes));
    }
    if (sizes.contains(path.text())) return {.formula = "sizes." + path.text()};
    if (depth == kDeepestDefinition) return {};
    Value result = value(definition(path), sizes, depth + 1);
    const Variable* found = variable(path.text());
    if (found == nullptr) found = project_->global(path.text());
    const NumberType* type = found == nullptr ? nullptr : project_->number_type(found->type);
    if (type == nullptr) return result;
    if (result.number) return Value::of(*result.number, !type->is_floating());
    return type->is_floating() ? Value{} : result;
  });
}

Slice HostProgram::slice(const Code& wanted, size_t end, const Names& given) const {
  Slice slice{.variables = variables_in(wanted)};
  for (size_t before = steps_.size() + 1; slice.steps.size() != before;) {
    before = slice.steps.size();
    for (size_t i = end; i-- > 0;) {
      const Step& step = steps_[i];
      const auto is_needed = [&](const std::string& name) {
        return slice.variables.contains(name);
      };
      const auto is_given = [&](const std::string& name) { return given.contains(name); };
      const auto must_change = [&](const std::string& name) {
        return is_needed(name) && !is_given(name);
      };
      if (!std::ranges::any_of(step.declared, is_needed) &&
          !std::ranges::any_of(step.changed, must_change))
        continue;
      if (slice.steps.insert(i).second && !std::ranges::any_of(step.declared, is_given))
        slice.variables.merge(variables_in(step.code));
    }
  }
  return slice;
}

}  // namespace opwright::torchify
