#include "torchify/trace.h"

#include <algorithm>

#include "base/error.h"

namespace opwright::torchify {
namespace {

constexpr int kDeepestCall = 12;
constexpr double kMostTurns = 32;

bool is_memory_call(std::string_view name) {
  return name.starts_with("aclrtMalloc") || name.starts_with("aclrtMemcpy") ||
         name.starts_with("aclrtMemset");
}

// A name with members and subscripts, its address, or a string.
bool is_path(const Code& expression) {
  const Code code = without_casts(expression);
  size_t i = code[0].is_any({"&", "*"}) ? 1 : 0;
  if (!code[i].is_name() && !code[i].text.starts_with('"')) return false;
  for (++i; code[i].is_any({".", "->", "["}) ||
            (code[i] == "(" && code[i + 1] == ")" && code[i - 2] == ".");)
    i = code[i].is_any({"[", "("}) ? code.closing(i) + 1 : i + 2;
  return i >= code.size();
}

Code initializer_of(const Code& value) { return Code("= " + value.text()); }

// The names of one function, each with what it stands for in the straight program.
struct Frame {
  std::map<std::string, Code, std::less<>> names;
  const Source* source;
  const Source* unit;
  int depth = 0;
  std::optional<Code> result;
};

struct Lambda {
  Function function;
  Frame frame;
};

class Tracer {
 public:
  Tracer(const Project& project, const Definition& kernel)
      : project_(project), kernel_(kernel), trace_{HostProgram(project)} {}

  Trace run(const Definition& main, const Names& fixed) {
    for (const Global& global : project_.globals()) declare_global(global, fixed);
    Frame frame{.source = main.source, .unit = main.unit};
    trace_.units = {main.unit};
    place_ = project_.place(*main.source, main.body);
    // As if it were run with no arguments.
    if (main.parameters.size() >= 2) {
      frame.names[main.parameters[0].name] = Code("1");
      frame.names[main.parameters[1].name] = Code("argv");
    }
    follow_block(main.body, frame);
    if (!has_launched_) {
      fail(OW_UNSUPPORTED,
           "no launch of {} can be followed from main. It must use <<<>>> or ACLRT_LAUNCH_KERNEL, "
           "outside macros",
           kernel_.name);
    }
    return std::move(trace_);
  }

 private:
  HostProgram& program() { return trace_.program; }

  void declare_global(const Global& global, const Names& fixed) {
    if (fixed.contains(global.name) || global.is_in_named_namespace ||
        program().variable(global.name) != nullptr || !program().is_number(global) ||
        (global.is_macro && !program().value(global.value()).number))
      return;
    program().declare(global, project_.relative(global.source->path), &global);
  }

  bool launches(const Code& code) const { return mentions(code, false); }
  bool touches_device(const Code& code) const { return mentions(code, true); }

  bool mentions(const Code& code, bool counts_memory) const {
    return std::ranges::any_of(
               project_.reached_names(code),
               [&](const std::string& name) {
                 const auto lambda = lambdas_.find(name);
                 return name == kernel_.name || name == "aclrtlaunch_" + kernel_.name ||
                        (lambda != lambdas_.end() &&
                         lambda->second.function.body.has(kernel_.name)) ||
                        (counts_memory && (is_memory_call(name) || lambda != lambdas_.end()));
               }) ||
           (counts_memory && calls_object(code));
  }

  bool calls_object(const Code& code) const {
    return std::ranges::any_of(code,
                               [&](const Word& word) { return objects_.contains(word.text); });
  }

  // Puts the code in the straight program's names.
  Code renamed(const Code& original, const Frame& frame) {
    Code code;
    for (size_t i = 0; i < original.size(); ++i) {
      if (original[i] == "this" && original[i + 1] == "->") i += 2;
      const auto found = frame.names.find(original[i].text);
      const bool is_ours =
          found != frame.names.end() && (original.is_plain_name(i) || original[i - 2] == "this");
      code +=
          is_ours ? original.part(i, i + 1).replaced(0, 1, found->second) : original.part(i, i + 1);
    }
    for (size_t i = 0; i < code.size(); ++i) {
      if (!code.is_plain_name(i)) continue;
      if (const auto object = objects_.find(code[i].text);
          object != objects_.end() && code[i + 1].is_any({".", "->"})) {
        const auto field = object->second.names.find(code[i + 2].text);
        if (field != object->second.names.end()) code = code.replaced(i, i + 3, field->second);
      }
      while (successors_.contains(code[i].text))
        code = code.replaced(i, i + 1, Code(successors_[code[i].text]));
      code = with_plain_size(code, i);
    }
    return code;
  }

  // `v.size()` and `sizeof(array)` must not need the data.
  Code with_plain_size(const Code& code, size_t at) {
    if (code[at] == "sizeof" && code[at + 1] == "(") {
      const Code operand = code.inside(at + 1);
      const Variable* array = program().variable(operand[0].text);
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

  std::string declare_number(const std::string& name, const Code& type, const Code& value) {
    const Variable variable{type, program().unused_name(name), {}, initializer_of(value)};
    program().declare(variable, place_);
    return variable.name;
  }

  void set_length(const std::string& vector, const Code& length) {
    // Vectors that are made with the same literal have one size.
    const bool is_literal = length.names().empty();
    if (is_literal && literal_lengths_.contains(length.text())) {
      lengths_[vector] = literal_lengths_[length.text()];
      return;
    }
    lengths_[vector] = declare_number(vector + "_size", Code("const size_t"), length);
    if (is_literal) literal_lengths_[length.text()] = lengths_[vector];
  }

  void note_length(const Variable& variable) {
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
  Code named_field_value(const Variable& field, const Code& value) {
    const Code type("const " + field.element_type().text());
    const bool is_literal = value.names().empty() && program().value(value).number;
    return is_literal && program().is_number(field) ? Code(declare_number(field.name, type, value))
                                                    : value;
  }

  void name_field_values(Variable& variable) {
    const Class* type = project_.find_class(variable.element_type().back().text);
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

  // Its initializer is in the program's names already.
  void declare(Variable variable, Frame& frame) {
    const std::string name = variable.name;
    const std::string value = without_casts(variable.value()).text();
    if (objects_.contains(value) || (returned_vectors_.erase(value) > 0)) {
      frame.names[name] = Code(value);
      return;
    }
    variable.name = program().unused_name(name);
    frame.names[name] = Code(variable.name);
    const Class* type =
        project_.find_class(Code(variable.type.part(0, variable.type.find("<"))).back().text);
    if (type != nullptr && touches_device(Code(type->name)))
      return construct(variable, *type, frame);
    name_field_values(variable);
    note_length(variable);
    program().declare(variable, place_);
  }

  // Each field of an object that holds device memory becomes a variable.
  void construct(const Variable& object, const Class& type, const Frame& caller) {
    program().add({}, place_, {object.name});
    Frame members{.source = caller.source, .unit = caller.unit};
    const std::vector<Code> types = object.type.inside(object.type.find("<")).split();
    for (size_t i = 0; i < std::min(types.size(), type.template_parameters.size()); ++i)
      members.names[type.template_parameters[i]] = types[i];
    for (const Variable& field : type.fields) {
      declare({renamed(field.type, members), object.name + "_" + field.name, field.extents,
               renamed(field.initializer, members)},
              members);
      members.names[field.name] = members.names[object.name + "_" + field.name];
      if (field.is_pointer()) pointers_.try_emplace(object.name, members.names[field.name]);
    }
    objects_[object.name] = members;
    classes_[object.name] = type.name;
    const std::vector<Code> arguments = object.arguments();
    if (const Definition* constructor = project_.function(type.name, arguments.size(), type.name))
      call(*constructor, {}, arguments, members, caller);
  }

  // A plain assignment makes a new variable, so that each has one value.
  bool reassign(const std::string& name, const Code& value) {
    const Variable* old = program().variable(name);
    if (old == nullptr || old->type.has_any({"auto", "&", "<"}) || !old->extents.empty() ||
        !(old->is_pointer() || program().is_number(*old)))
      return false;
    Variable next{old->type, name, {}, initializer_of(value)};
    const bool is_global = program().steps()[program().step_of(name)].global != nullptr;
    if (is_global || value.has(name) || !program().withdraw(name))
      next.name = successors_[name] = program().unused_name(name);
    program().declare(next, place_);
    return true;
  }

  void add_expression(Code code) {
    const Variable* target = program().variable(code[0].text);
    // One variable often takes the status of every call, and must not tie them together.
    if (code[1] == "=" && (code[2] == "aclInit" || code[2].text.starts_with("aclrt")) &&
        code[2] != "aclrtGetSocName")
      return add_expression(code.part(2));
    if (code[1] == "=" && reassign(code[0].text, code.part(2))) return;
    if (target != nullptr && code[1] == "." && code[2].is_any({"resize", "assign"}) &&
        target->type.has("vector") && code[4] != ")")
      set_length(code[0].text, code.inside(3).split()[0]);
    const Class* type =
        target == nullptr ? nullptr : project_.find_class(target->element_type().back().text);
    if (type != nullptr && code[1].is_any({".", "->"}) && code[3] == "=") {
      const auto field = std::ranges::find(type->fields, code[2].text, &Variable::name);
      if (field != type->fields.end())
        code = code.replaced(4, code.size(), named_field_value(*field, code.part(4)));
    }
    add_statement(Code(code.text() + ";"));
  }

  void add_statement(const Code& code) {
    program().add(code, place_);
    for (size_t i = 0; i < code.size(); ++i) {
      if (code[i + 1] == "." && code[i + 2].is_any({"push_back", "emplace_back", "insert"}))
        lengths_.erase(code[i].text);
    }
  }

  void record(Transfer::Kind kind, const Code& device, const Code& host, const Code& bytes) {
    const auto earlier = std::ranges::count(trace_.transfers, kind, &Transfer::kind);
    trace_.transfers.push_back({kind, program().origin(as_pointer(device)), host, bytes,
                                has_launched_, static_cast<size_t>(earlier)});
  }

  // An object stands for the pointer that it holds.
  Code as_pointer(const Code& code) const {
    const auto pointer = pointers_.find(without_casts(code).text());
    return pointer == pointers_.end() ? code : pointer->second;
  }

  void memory_call(const Word& name, const std::vector<Code>& arguments) {
    if (name == "aclrtMallocHost" && arguments.size() == 2) {
      Code target = without_casts(arguments[0]);
      target =
          target[0] == "&" ? without_casts(target.part(1)) : Code("*" + target.grouped().text());
      const Variable* pointer = program().variable(target.text());
      const std::string type = pointer != nullptr ? pointer->type.text()
                                                  : "std::decay_t<decltype(" + target.text() + ")>";
      add_expression(Code(fmt::format("{} = static_cast<{}>(malloc({}))", target.text(), type,
                                      arguments[1].text())));
    } else if (name.text.starts_with("aclrtMalloc") && arguments.size() >= 2) {
      record(Transfer::Kind::kAllocation, arguments[0], {}, arguments[1]);
    } else if (name.text.starts_with("aclrtMemset") && arguments.size() >= 4) {
      record(Transfer::Kind::kFill, arguments[0], arguments[2], arguments[3]);
    } else if (name.is_any({"aclrtMemcpy", "aclrtMemcpyAsync"}) && arguments.size() >= 5) {
      if (arguments[4].has("ACL_MEMCPY_HOST_TO_DEVICE"))
        record(Transfer::Kind::kCopyIn, arguments[0], arguments[2], arguments[3]);
      if (arguments[4].has("ACL_MEMCPY_DEVICE_TO_HOST"))
        record(Transfer::Kind::kCopyOut, arguments[2], arguments[0], arguments[3]);
      if (arguments[4].has("ACL_MEMCPY_HOST_TO_HOST"))
        add_expression(Code(fmt::format("std::memcpy({}, {}, {})", arguments[0].text(),
                                        arguments[2].text(), arguments[3].text())));
    }
  }

  void note_launch(Launch launch, const Frame& frame) {
    if (has_launched_) return;
    for (Launch::Argument& argument : launch.arguments) {
      argument.code = as_pointer(expanded(argument.code, frame));
      // So that a literal can become an argument of the operator too.
      if (argument.parameter != nullptr && program().is_number(*argument.parameter) &&
          program().variable(without_casts(argument.code).text()) == nullptr) {
        argument.code = Code(declare_number(
            argument.parameter->name, Code("const " + argument.parameter->element_type().text()),
            argument.code));
      }
    }
    has_launched_ = true;
    trace_.launch = std::move(launch);
    trace_.launch_step = program().steps().size();
    trace_.launch_place = place_;
  }

  void deduce(const Variable& parameter, const Code& argument, const Function& function,
              Frame& frame) {
    const std::string wanted = parameter.element_type().text();
    const Variable* passed = program().variable(Code(program().origin(argument))[0].text);
    if (passed != nullptr && std::ranges::find(function.template_parameters, wanted) !=
                                 function.template_parameters.end())
      frame.names.try_emplace(wanted, passed->element_type());
  }

  void bind(const Variable& parameter, const Code& argument, Frame& frame) {
    Variable copy{renamed(parameter.type, frame), parameter.name, {}, initializer_of(argument)};
    const bool is_shared = parameter.type.has("&") && !parameter.type.has("const");
    copy.type = copy.type.without({"&", "&&"});
    if (is_path(argument) &&
        (is_shared || !program().is_number(copy) || objects_.contains(argument.text()))) {
      const bool is_bare =
          argument[0].is_name() && without_casts(argument).size() == argument.size();
      frame.names[parameter.name] = is_bare ? argument : argument.grouped();
    } else if (!parameter.name.empty()) {
      declare(copy, frame);
    }
  }

  // Gives what it returns.
  Code call(const Function& function, const std::vector<Code>& types, std::vector<Code> arguments,
            Frame frame, const Frame& caller) {
    frame.depth = caller.depth + 1;
    frame.result.reset();
    if (frame.depth > kDeepestCall)
      fail(OW_UNSUPPORTED, "{}: the calls of {} nest too deeply to follow", place_, function.name);
    for (Code& argument : arguments) argument = expanded(argument, caller);
    for (size_t i = arguments.size(); i < function.parameters.size(); ++i)
      arguments.push_back(function.parameters[i].initializer.part(1));
    for (size_t i = 0; i < std::min(types.size(), function.template_parameters.size()); ++i)
      frame.names[function.template_parameters[i]] = types[i];
    for (size_t i = 0; i < function.parameters.size(); ++i)
      deduce(function.parameters[i], arguments[i], function, frame);
    const Frame members = frame;
    for (size_t i = 0; i < function.parameters.size(); ++i)
      bind(function.parameters[i], arguments[i], frame);
    for (const Code& member : function.member_initializers.split())
      reassign(renamed(member.part(0, 1), members).text(), renamed(member.inside(1), frame));

    const std::string place = place_;
    follow_block(function.body, frame);
    place_ = place;
    const Code result = frame.result.value_or(Code());
    if (lengths_.contains(result.text())) returned_vectors_.insert(result.text());
    return result.empty() ? Code("0") : result.grouped();
  }

  Frame frame_of(const Definition& function) {
    if (std::ranges::find(trace_.units, function.unit) == trace_.units.end())
      trace_.units.push_back(function.unit);
    if (!function.scope.empty()) trace_.scopes.insert(function.scope);
    return {.source = function.source, .unit = function.unit};
  }

  // For the call whose name is at `at`: does what it does, and gives its result, if it is followed.
  std::optional<Code> follow_call(const Code& code, size_t at, const Frame& frame) {
    const std::vector<Code> types =
        code[at + 1] == "<" ? code.inside(at + 1).split() : std::vector<Code>{};
    std::vector<Code> arguments = code.inside(code.after_name(at)).split();
    if (code[at - 1].is_any({".", "->"})) {
      const auto object = objects_.find(code[at - 2].text);
      const Definition* method =
          object == objects_.end()
              ? nullptr
              : project_.function(code[at].text, arguments.size(), classes_[object->first]);
      if (method == nullptr) return std::nullopt;
      return call(*method, types, arguments, object->second, frame);
    }
    if (is_memory_call(code[at].text)) {
      for (Code& argument : arguments) argument = expanded(argument, frame);
      memory_call(code[at], arguments);
      return Code("0");
    }
    if (const auto lambda = lambdas_.find(code[at].text); lambda != lambdas_.end()) {
      const Lambda own = lambda->second;
      if (arguments.size() > own.function.parameters.size()) return std::nullopt;
      return call(own.function, types, arguments, own.frame, frame);
    }
    const Definition* function = project_.function(code[at].text, arguments.size());
    if (function == nullptr || function->is_kernel()) return std::nullopt;
    const bool makes_data = function->specifiers.has("vector") && function->unit == frame.unit &&
                            !name_has(function->name, {"tiling"});
    if (!makes_data && !touches_device(function->body)) return std::nullopt;
    // A kernel's own file cannot be compiled with the host's, so its function stays a call.
    if (function->unit != frame.unit &&
        std::ranges::none_of(project_.reached_names(function->body), is_memory_call)) {
      if (auto launch = parse_wrapper_call(code, at, *function, kernel_)) {
        note_launch(std::move(*launch), frame);
        return Code("0");
      }
    }
    return call(*function, types, arguments, frame_of(*function), frame);
  }

  // Replaces each call that is followed with its result.
  Code expanded(Code code, const Frame& frame) {
    for (size_t i = 0; i < code.size(); ++i) {
      size_t end = 0;
      std::optional<Code> result;
      if (auto launch = parse_launch(code, i, kernel_)) {
        end = launch->end;
        note_launch(std::move(*launch), frame);
        result = Code("0");
      } else if (code[i].is_name() && code[code.after_name(i)] == "(") {
        end = code.closing(code.after_name(i)) + 1;
        result = follow_call(code, i, frame);
      }
      if (!result) continue;
      while (code[i - 1].is_any({"::", ".", "->"}) && i >= 2) i -= 2;
      code = code.replaced(i, end, *result);
      i += result->size() - 1;
    }
    return code;
  }

  Code followed(const Code& original, const Frame& frame) {
    return expanded(renamed(original, frame), frame);
  }

  void follow_block(const Code& block, Frame& frame) {
    for (size_t i = 0; i < block.size() && !frame.result;) {
      const Code statement = block.part(i, end_of_statement(block, i));
      i += statement.size();
      place_ = project_.place(*frame.source, statement);
      follow_statement(statement, frame);
    }
  }

  // A branch or a loop's body, which need not be the end of its function.
  void follow_part(const Code& statement, Frame frame) { follow_block(statement, frame); }

  bool is_flag(const std::string& name) {
    const Variable* variable = program().variable(name);
    return variable != nullptr && variable->type.has("bool") &&
           variable->value()[0].is_any({"true", "false"});
  }

  void follow_if(const Code& statement, Frame& frame) {
    const size_t head = statement.find("(");
    const size_t first = statement.closing(head) + 1;
    const size_t end = end_of_statement(statement, first);
    const Code taken = statement.part(first, end);
    const Code other = statement.part(end + 1);
    const Code condition = followed(statement.inside(head), frame);
    const std::optional<double> holds = program().value(condition).number;
    // A flag that guards a transfer is the same for every call, which a size is not.
    Names open = program().variables_in(condition);
    if (touches_device(statement))
      std::erase_if(open, [&](const std::string& name) { return is_flag(name); });
    const bool is_settled = holds && program().value(condition, open).number;
    const bool chooses_launch = !has_launched_ && launches(taken) && launches(other);
    if (chooses_launch && !holds) {
      fail(OW_UNSUPPORTED, "{}: the host chooses between launches of {} as it runs", place_,
           kernel_.name);
    }
    if (chooses_launch) trace_.conditions += condition;
    // The program may want arguments. What it does without them is then not what it is for.
    if (is_settled && *holds != 0 && other.empty() && taken.has_any({"return", "exit"}) &&
        !touches_device(taken))
      return;
    if (holds && (is_settled || chooses_launch))
      return follow_block(*holds != 0 ? taken : other, frame);
    if (!touches_device(renamed(taken, frame)) && !touches_device(renamed(other, frame)))
      return add_statement(
          Code("if (" + condition.text() + ") " + renamed(statement.part(first), frame).text()));
    for (const Code& branch : {taken, other}) {
      if (touches_device(renamed(branch, frame))) follow_part(branch, frame);
    }
  }

  std::vector<Code> elements_of(const Code& range) {
    if (range[0] == "{") return range.inside(0).split();
    const Variable* list = program().variable(range.text());
    if (list == nullptr) list = project_.global(range.text());
    return list == nullptr || list->initializer[0] == "(" ? std::vector<Code>{} : list->arguments();
  }

  // A loop that launches is followed once, and one that only moves memory for each turn.
  void follow_for(const Code& statement, Frame frame) {
    const Code head = statement.inside(1);
    const Code body = statement.part(statement.closing(1) + 1);
    const bool is_once = launches(body);
    if (const size_t colon = head.find_outside(":"); !head.has(";")) {
      const Code range = renamed(head.part(colon + 1), frame);
      std::vector<Code> elements = elements_of(range);
      if (elements.empty()) elements = {Code("*std::begin(" + range.text() + ")")};
      for (Variable item : parse_parameters(head.part(0, colon))) {
        const Variable* list = program().variable(range.text());
        if (list == nullptr) list = project_.global(range.text());
        if (list != nullptr && item.type.has("auto") && !list->type.has_any({"*", "auto"}))
          item.type = list->element_type();
        for (size_t i = 0; i < (is_once ? 1 : elements.size()); ++i) {
          bind(item, elements[i], frame);
          follow_part(body, frame);
        }
      }
      return;
    }
    const std::vector<Code> clauses = head.split(";");
    const std::vector<Variable> counters = parse_variables(clauses[0]);
    if (!is_once && counters.size() == 1 && clauses.size() == 3 && clauses[1][1] == "<" &&
        clauses[2].has("++")) {
      const auto first = program().value(renamed(counters[0].value(), frame)).number;
      const auto end = program().value(renamed(clauses[1].part(2), frame)).number;
      if (first && end && *end - *first <= kMostTurns) {
        for (auto turn = static_cast<int64_t>(*first); turn < static_cast<int64_t>(*end); ++turn) {
          frame.names[counters[0].name] = Code(std::to_string(turn));
          follow_part(body, frame);
        }
        return;
      }
    }
    follow_block(clauses[0], frame);
    follow_part(body, frame);
  }

  void follow_declaration(const Variable& variable, Frame& frame) {
    const Code value = variable.value();
    if (value[0] == "[" && touches_device(renamed(value, frame))) {
      const size_t open = value.closing(0) + 1;
      const std::string name = program().unused_name(variable.name);
      program().add({}, place_, {name});
      lambdas_[name] = {
          {.name = name,
           .parameters = parse_parameters(value[open] == "(" ? value.inside(open) : Code()),
           .body = value.inside(value.find_outside("{"))},
          frame};
      frame.names[variable.name] = Code(name);
      return;
    }
    const Code initializer = value[0] == "[" ? renamed(variable.initializer, frame)
                                             : followed(variable.initializer, frame);
    declare({renamed(variable.type, frame), variable.name, renamed(variable.extents, frame),
             initializer},
            frame);
  }

  void follow_statement(const Code& statement, Frame& frame) {
    const Word& word = statement[0];
    const Code bare = statement.back() == ";" ? statement.part(0, statement.size() - 1) : statement;
    if (word == "{") {
      const auto names = frame.names;
      follow_block(statement.inside(0), frame);
      frame.names = names;
    } else if (word == "if") {
      follow_if(statement, frame);
    } else if (word.is_any({"for", "while", "do", "try", "switch"})) {
      if (word == "try" || touches_device(renamed(statement, frame)))
        return follow_control(statement, frame);
      add_statement(renamed(statement, frame));
    } else if (word == "return") {
      frame.result = followed(bare.part(1), frame);
    } else if (word == "using" && statement[1] == "namespace") {
      trace_.scopes.insert(bare.part(2).text());
    } else if (word.is_any({"using", "typedef"}) && !statement.has("{")) {
      for (const std::string& name : declared_names(statement))
        frame.names[name] = renamed(aliased_type(statement, name), frame);
      if (word == "using" && statement[2] != "=") frame.names[bare.back().text] = bare.part(1);
    } else if (word.is_any({"struct", "class", "enum", "typedef"}) && statement.has("{") &&
               !statement.part(0, statement.find("{")).has("=")) {
      const std::vector<std::string> names = declared_names(statement);
      program().add(statement, place_, {names.begin(), names.end()});
    } else if (const auto variables = parse_variables(statement); !variables.empty()) {
      for (const Variable& variable : variables) follow_declaration(variable, frame);
    } else if (const size_t open = statement.find("["); statement.part(0, open).has("auto")) {
      program().add(followed(statement, frame), place_, statement.inside(open).names());
    } else if (!bare.empty()) {
      add_expression(followed(bare, frame));
    }
  }

  void follow_control(const Code& statement, Frame& frame) {
    if (statement[0] == "for") return follow_for(statement, frame);
    if (statement[0] == "switch")
      fail(OW_UNSUPPORTED, "{}: the host chooses what to do on the device with a switch", place_);
    const size_t body = statement[0] == "while" ? statement.closing(1) + 1 : 1;
    follow_block(statement.part(body, end_of_statement(statement, body)), frame);
  }

  const Project& project_;
  const Definition& kernel_;
  Trace trace_;
  bool has_launched_ = false;
  std::string place_;
  std::map<std::string, std::string> successors_;
  std::map<std::string, std::string> lengths_;  // of vectors
  std::map<std::string, std::string> literal_lengths_;
  Names returned_vectors_;
  std::map<std::string, Lambda> lambdas_;
  std::map<std::string, Frame> objects_;
  std::map<std::string, std::string> classes_;  // of the objects
  std::map<std::string, Code> pointers_;        // and the first pointer in each
};

}  // namespace

Trace trace_main(const Project& project, const Definition& main, const Definition& kernel,
                 const Names& fixed) {
  return Tracer(project, kernel).run(main, fixed);
}

}  // namespace opwright::torchify
