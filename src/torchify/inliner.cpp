#include "torchify/inliner.h"

#include <algorithm>

#include "base/error.h"
#include "torchify/memory_calls.h"

namespace opwright::torchify {
namespace {

constexpr int kDeepestCall = 12;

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

std::string class_name_of(const Code& type) { return type.part(0, type.find("<")).back().text; }

// The object whose method it belongs to, or nothing.
std::string this_of(const Frame& frame) {
  const auto found = frame.names.find("this");
  return found == frame.names.end() ? "" : found->second.text();
}

}  // namespace

Inliner::Inliner(Trace& trace, ProgramWriter& writer, const Definition& kernel,
                 FollowBlock follow_block)
    : trace_(trace),
      program_(trace.program),
      project_(program_.project()),
      writer_(writer),
      kernel_(kernel),
      follow_block_(std::move(follow_block)) {}

bool Inliner::mentions(const Code& code, bool counts_memory) const {
  const auto is_wanted = [&](const std::string& name) {
    const auto lambda = lambdas_.find(name);
    return name == kernel_.name || name == "aclrtlaunch_" + kernel_.name ||
           (lambda != lambdas_.end() && lambda->second.function.body.has(kernel_.name)) ||
           (counts_memory && (is_memory_call(name) || lambda != lambdas_.end()));
  };
  const auto is_object = [&](const Word& word) { return objects_.contains(word.text); };
  return std::ranges::any_of(project_.reached_names(code), is_wanted) ||
         (counts_memory && std::ranges::any_of(code, is_object));
}

Code Inliner::renamed(const Code& original, const Frame& frame) const {
  const Object* self = object_named(this_of(frame));
  Code code;
  for (size_t i = 0; i < original.size(); ++i) {
    const Code word = original.part(i, i + 1);
    const auto found = frame.names.find(word[0].text);
    if (original.is_plain_name(i) && found != frame.names.end()) {
      code += word.replaced(0, 1, found->second);
    } else if (self != nullptr && original.is_plain_name(i) &&
               original[original.after_name(i)] == "(" && has_method(*self, word[0].text)) {
      code += word.replaced(0, 1, Code(this_of(frame) + "." + word[0].text));
    } else {
      code += word;
    }
  }
  for (size_t i = 0; i < code.size(); ++i) {
    if (!code.is_plain_name(i)) continue;
    while (auto plain = without_member(code, i, frame.depth)) code = std::move(*plain);
    code = writer_.up_to_date(std::move(code), i);
  }
  return code;
}

// For a field of the object at `at`, or a method that only returns a value. Branches and loops
// that use no more of an object can then stay as they are.
std::optional<Code> Inliner::without_member(const Code& code, size_t at, int depth) const {
  const Object* object = object_named(code[at].text);
  if (object == nullptr || !code[at + 1].is_any({".", "->"})) return std::nullopt;
  Frame frame = object->members;
  if (const auto field = frame.names.find(code[at + 2].text); field != frame.names.end())
    return code.replaced(at, at + 3, field->second);
  const Definition* getter = project_.function(code[at + 2].text, 0, object->type->name);
  if (getter == nullptr || !getter->parameters.empty() || getter->body[0] != "return" ||
      code[at + 3] != "(" || code[at + 4] != ")" || depth > kDeepestCall)
    return std::nullopt;
  frame.depth = depth + 1;
  const Code value = renamed(getter->body.part(1, getter->body.find_outside(";")), frame);
  if (value.empty() || touches_device(value)) return std::nullopt;
  return code.replaced(at, at + 5, value.grouped());
}

Code Inliner::followed(const Code& original, const Frame& frame) {
  return expanded(renamed(original, frame), frame);
}

void Inliner::declare_local(const Variable& variable, Frame& frame) {
  const Code value = variable.value();
  if (value[0] == "[" && touches_device(renamed(value, frame))) {
    const size_t open = value.closing(0) + 1;
    const std::string name = program_.unused_name(variable.name);
    writer_.reserve(name);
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
  declare(
      {renamed(variable.type, frame), variable.name, renamed(variable.extents, frame), initializer},
      frame);
}

void Inliner::bind(const Variable& parameter, const Code& argument, Frame& frame) {
  Variable copy{renamed(parameter.type, frame), parameter.name, {}, initializer_of(argument)};
  const bool is_shared = parameter.type.has("&") && !parameter.type.has("const");
  copy.type = copy.type.without({"&", "&&"});
  if (is_path(argument) &&
      (is_shared || !program_.is_number(copy) || objects_.contains(argument.text()))) {
    const bool is_bare = argument[0].is_name() && without_casts(argument).size() == argument.size();
    frame.names[parameter.name] = is_bare ? argument : argument.grouped();
  } else if (!parameter.name.empty()) {
    declare(copy, frame);
  }
}

// Its initializer is in the program's names already.
void Inliner::declare(Variable variable, Frame& frame) {
  const std::string name = variable.name;
  const std::string value = without_casts(variable.value()).text();
  if (objects_.contains(value) || (returned_vectors_.erase(value) > 0)) {
    frame.names[name] = Code(value);
    return;
  }
  variable.name = program_.unused_name(name);
  frame.names[name] = Code(variable.name);
  if (!holds_owners(variable)) return writer_.declare(variable);

  trace_.owners.insert(variable.name);
  variable = without_temporary(variable);
  const Class* type = owner_class(class_name_of(variable.type));
  if (type == nullptr || !variable.extents.empty()) return writer_.declare(variable);
  add_object(variable, *type, frame);
}

const Class* Inliner::owner_class(std::string_view name) const {
  const Class* type = project_.find_class(name);
  return type != nullptr && touches_device(Code(type->name)) ? type : nullptr;
}

bool Inliner::holds_owners(const Variable& variable) const {
  const Code code = variable.type.has("auto") ? variable.initializer : variable.type;
  for (size_t i = 0; i < code.size(); ++i) {
    if (owner_class(code[i].text) != nullptr && code[code.after_name(i)] != "::") return true;
  }
  return false;
}

// Makes `Memory a(n)` of `auto a = Memory(n)`.
Variable Inliner::without_temporary(Variable variable) const {
  const Code value = without_casts(variable.value());
  size_t name = 0;
  while (value[name + 1] == "::") name += 2;
  const size_t open = value.after_name(name);
  if (variable.extents.empty() && owner_class(value[name].text) != nullptr &&
      (variable.type.has("auto") || value[name] == class_name_of(variable.type)) &&
      value.closing(open) + 1 == value.size()) {
    variable.type = value.part(0, open);
    variable.initializer = value.part(open);
  }
  return variable;
}

const Inliner::Object* Inliner::object_named(const std::string& name) const {
  const auto found = objects_.find(name);
  return found == objects_.end() ? nullptr : &found->second;
}

// Also one that it may have inherited, unless a free function has the name: a class reaches more
// classes than its bases.
bool Inliner::has_method(const Object& object, const std::string& name) const {
  const auto is_defined_in = [&](std::string_view owner) {
    return std::ranges::any_of(project_.functions(), [&](const Definition& function) {
      return function.name == name && function.owner == owner;
    });
  };
  if (is_defined_in("") && !is_defined_in(object.type->name)) return false;
  return std::ranges::any_of(project_.functions(), [&](const Definition& method) {
    return method.name == name && method.owner != name &&
           project_.reached_names(Code(object.type->name)).contains(method.owner);
  });
}

// An object stands for the pointer that it holds.
Code Inliner::as_pointer(const Code& code) const {
  const Object* object = object_named(without_casts(code).text());
  return object == nullptr || object->pointer.empty() ? code : object->pointer;
}

void Inliner::add_object(const Variable& variable, const Class& type, const Frame& caller) {
  writer_.reserve(variable.name);
  Object& object = objects_[variable.name];
  object.type = &type;
  Frame& members = object.members;
  members = {.source = caller.source, .unit = caller.unit, .depth = caller.depth};
  members.names["this"] = Code(variable.name);
  const std::vector<Code> types = variable.type.inside(variable.type.find("<")).split();
  for (size_t i = 0; i < std::min(types.size(), type.template_parameters.size()); ++i)
    members.names[type.template_parameters[i]] = types[i];
  for (const Variable& field : type.fields) {
    const std::string name = variable.name + "_" + field.name;
    declare(
        {renamed(field.type, members), name, field.extents, followed(field.initializer, members)},
        members);
    members.names[field.name] = members.names[name];
    if (field.is_pointer() && object.pointer.empty()) object.pointer = members.names[name];
  }
  construct(object, variable.arguments(), caller);
}

void Inliner::construct(const Object& object, const std::vector<Code>& arguments,
                        const Frame& caller) {
  const Class& type = *object.type;
  call_method(this_of(object.members), type.name, {}, arguments, caller);
  const bool is_aggregate = std::ranges::none_of(
      project_.functions(), [&](const Definition& method) { return method.name == type.name; });
  for (size_t i = 0; is_aggregate && i < std::min(arguments.size(), type.fields.size()); ++i) {
    const bool is_designated = arguments[i][0] == ".";
    const Code field = is_designated ? arguments[i].part(1, 2) : Code(type.fields[i].name);
    writer_.initialize(renamed(field, object.members).text(),
                       Code("{" + arguments[i].part(is_designated ? 3 : 0).text() + "}"));
  }
}

void Inliner::initialize_members(const Function& constructor, const Frame& frame) {
  const Object* self = object_named(this_of(frame));
  if (self == nullptr) return;
  for (const Code& member : constructor.member_initializers.split()) {
    const std::string name = renamed(member.part(0, 1), self->members).text();
    const Code arguments = followed(member.part(1), frame);
    if (const Object* object = member[0] == self->type->name ? self : object_named(name)) {
      construct(*object, arguments.inside(0).split(), frame);
    } else {
      writer_.initialize(name, arguments);
    }
  }
}

void Inliner::note_memory_call(const Word& name, const std::vector<Code>& arguments) {
  for (const auto& [kind, device, host, bytes] : device_effects(name, arguments)) {
    const auto earlier = std::ranges::count(trace_.transfers, kind, &Transfer::kind);
    trace_.transfers.push_back({kind, program_.origin(as_pointer(device)), host, bytes,
                                has_launched_, static_cast<size_t>(earlier)});
  }
  if (const Code plain = host_equivalent(program_, name, arguments); !plain.empty())
    writer_.add_expression(plain);
}

void Inliner::note_launch(Launch launch, const Frame& frame) {
  if (has_launched_) return;
  for (Launch::Argument& argument : launch.arguments) {
    argument.code = as_pointer(expanded(argument.code, frame));
    // So that a literal can become an argument of the operator too.
    if (argument.parameter != nullptr && program_.is_number(*argument.parameter) &&
        program_.variable(without_casts(argument.code).text()) == nullptr) {
      argument.code = Code(writer_.declare_number(
          argument.parameter->name, Code("const " + argument.parameter->element_type().text()),
          argument.code));
    }
  }
  has_launched_ = true;
  trace_.launch = std::move(launch);
  trace_.launch_step = program_.steps().size();
  trace_.launch_place = writer_.place();
}

void Inliner::deduce(const Variable& parameter, const Code& argument, const Function& function,
                     Frame& frame) const {
  const std::string wanted = parameter.element_type().text();
  const Variable* passed = program_.variable(Code(program_.origin(argument))[0].text);
  if (passed != nullptr &&
      std::ranges::find(function.template_parameters, wanted) != function.template_parameters.end())
    frame.names.try_emplace(wanted, passed->element_type());
}

// Gives what it returns.
Code Inliner::call(const Function& function, const std::vector<Code>& types,
                   std::vector<Code> arguments, Frame frame, const Frame& caller) {
  frame.depth = caller.depth + 1;
  frame.result.reset();
  if (frame.depth > kDeepestCall)
    fail(OW_UNSUPPORTED, "{}: the calls of {} nest too deeply to follow", writer_.place(),
         function.name);
  for (Code& argument : arguments) argument = expanded(argument, caller);
  for (size_t i = arguments.size(); i < function.parameters.size(); ++i)
    arguments.push_back(function.parameters[i].initializer.part(1));
  for (size_t i = 0; i < std::min(types.size(), function.template_parameters.size()); ++i)
    frame.names[function.template_parameters[i]] = types[i];
  for (size_t i = 0; i < function.parameters.size(); ++i)
    deduce(function.parameters[i], arguments[i], function, frame);
  for (size_t i = 0; i < function.parameters.size(); ++i)
    bind(function.parameters[i], arguments[i], frame);
  initialize_members(function, frame);

  const std::string place = writer_.place();
  follow_block_(function.body, frame);
  writer_.move_to(place);
  const Code result = frame.result.value_or(Code());
  if (writer_.knows_length(result.text())) returned_vectors_.insert(result.text());
  return result.empty() ? Code("0") : result.grouped();
}

std::optional<Code> Inliner::call_method(const std::string& object_name, const std::string& name,
                                         const std::vector<Code>& types,
                                         const std::vector<Code>& arguments, const Frame& caller) {
  const Object* object = object_named(object_name);
  const Definition* method =
      object == nullptr ? nullptr : project_.function(name, arguments.size(), object->type->name);
  if (method == nullptr) return std::nullopt;
  Frame frame = object->members;
  frame.source = method->source;
  const Code result = call(*method, types, arguments, std::move(frame), caller);
  // Only the last `return` is followed, so a launch that needs this number must be refused.
  const bool chooses_number = project_.number_type(method->specifiers) != nullptr &&
                              std::ranges::count(method->body, "return", &Word::text) > 1;
  return chooses_number ? Code(object_name + "." + name) : result;
}

Frame Inliner::frame_of(const Definition& function) {
  if (std::ranges::find(trace_.units, function.unit) == trace_.units.end())
    trace_.units.push_back(function.unit);
  if (!function.scope.empty()) trace_.scopes.insert(function.scope);
  return {.source = function.source, .unit = function.unit};
}

// For the call whose name is at `at`: does what it does, and gives its result, if it is followed.
std::optional<Code> Inliner::follow_call(const Code& code, size_t at, const Frame& frame) {
  const std::vector<Code> types =
      code[at + 1] == "<" ? code.inside(at + 1).split() : std::vector<Code>{};
  std::vector<Code> arguments = code.inside(code.after_name(at)).split();
  if (code[at - 1].is_any({".", "->"}))
    return call_method(code[at - 2].text, code[at].text, types, arguments, frame);
  if (is_memory_call(code[at].text)) {
    for (Code& argument : arguments) argument = expanded(argument, frame);
    note_memory_call(code[at], arguments);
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
Code Inliner::expanded(Code code, const Frame& frame) {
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

}  // namespace opwright::torchify
