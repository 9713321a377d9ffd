#include "torchify/element_types.h"

#include <algorithm>

namespace opwright::torchify {
namespace {

constexpr size_t kMostSteps = 8;

// What the template parameters stand for in a function, and the class that it belongs to.
struct Context {
  const Function* function;
  std::map<std::string, Code> types;
  size_t depth;
};

void bind_types(const std::vector<std::string>& names, const std::vector<Code>& types,
                Context& context) {
  for (size_t i = 0; i < std::min(names.size(), types.size()); ++i)
    context.types[names[i]] = types[i];
}

// The bracket that encloses the word at `at`.
size_t enclosing(const Code& code, size_t at) {
  for (size_t i = at; i-- > 0 && code[i] != ";";) {
    if (code[i].is_any({"(", "{", "["})) return i;
    if (code[i].is_any({")", "}", "]"})) i = code.opening(i);
    if (i >= code.size()) break;
  }
  return code.size();
}

// The name whose template arguments, if it has any, end before `end`.
size_t name_before(const Code& code, size_t end) {
  for (size_t i = end; i-- > 0 && code[i] != ";";) {
    if (code[i].is_name() && code.after_name(i) == end) return i;
  }
  return code.size();
}

// T, where `(__gm__ T*)` or a named cast to it stands before the word at `at`.
Code cast_before(const Code& code, size_t at) {
  if (code[at - 1] == "->" && code[at - 2] == "this") at -= 2;
  while (code[at - 1] == "(") --at;
  const size_t star = at - 2;
  if (!code[at - 1].is_any({")", ">"}) || code[star] != "*") return {};
  size_t first = star;
  while (first > 0 && !code[first - 1].is_any({"(", "<"})) --first;
  return code.part(first, star).without({"__gm__", "const", "typename"});
}

class Follower {
 public:
  explicit Follower(const Project& project) : project_(project) {}

  PointerUse use;

  void follow_parameter(const Variable& parameter, const Context& context) {
    const Code element = parameter.element_type();
    if (parameter.type.has("*") && !element.has_any({"uint8_t", "void"}) && note(element, context))
      return;
    follow(parameter.name, context);
    for (const Code& member : context.function->member_initializers.split()) {
      const size_t at = member.find(parameter.name, 1);
      if (at < member.size() && !note(cast_before(member, at), context))
        follow_member(member[0].text, context);
    }
  }

 private:
  Code resolved(Code type, const Context& context) const {
    const Class* owner = project_.find_class(context.function->owner);
    for (size_t step = 0; step < kMostSteps && type.size() == 1; ++step) {
      const auto bound = context.types.find(type[0].text);
      Code next = bound != context.types.end() ? bound->second
                                               : aliased_type(context.function->body, type[0].text);
      if (next.empty() && owner != nullptr) next = aliased_type(owner->body, type[0].text);
      if (next.empty()) break;
      type = next;
    }
    return type;
  }

  std::vector<Code> type_arguments(const Code& code, size_t name, const Context& context) const {
    std::vector<Code> types;
    if (code[name + 1] != "<") return types;
    for (const Code& type : code.inside(name + 1).split()) types.push_back(resolved(type, context));
    return types;
  }

  bool note(const Code& type, const Context& context) {
    const Code plain = resolved(type, context);
    if (const NumberType* number = project_.number_type(plain)) {
      use.numbers.insert(number);
      return true;
    }
    use.is_structure |= project_.find_class(plain.back().text) != nullptr;
    return project_.find_class(plain.back().text) != nullptr;
  }

  void follow_member(const std::string& name, const Context& context) {
    for (const Definition& method : project_.functions()) {
      if (!method.owner.empty() && method.owner == context.function->owner)
        follow(name, {&method, context.types, context.depth + 1});
    }
  }

  void follow(const std::string& name, const Context& context) {
    if (context.depth > kMostSteps) return;
    const Code& body = context.function->body;
    for (size_t i = body.find(name); i < body.size(); i = body.find(name, i + 1)) {
      if (!body.is_plain_name(i) && body[i - 2] != "this") continue;
      if (note(cast_before(body, i), context)) continue;
      if (body[i - 1] == "=" && body[i + 1].is_any({";", "+"})) {
        if (body[i - 2] != name)
          follow(body[i - 2].text, {context.function, context.types, context.depth + 1});
        if (!body[i - 3].is_name() && body[i - 3] != "*" &&
            seen_members_.insert(body[i - 2].text).second)
          follow_member(body[i - 2].text, context);
      } else if (body[i - 1].is_any({"(", "{", ","}) && body[i + 1].is_any({")", "}", ",", "+"})) {
        follow_call(body, i, context);
      }
    }
  }

  // The place of the class's name in the nearest declaration of the object at `object`.
  size_t class_of(const Code& body, size_t object) const {
    for (size_t i = object + 1; i-- > 0;) {
      const size_t type = body[i] == body[object].text ? name_before(body, i) : body.size();
      if (type < body.size() && project_.declares(body[type].text)) return type;
    }
    return body.size();
  }

  void follow_call(const Code& body, size_t argument, const Context& context) {
    const size_t open = enclosing(body, argument);
    const size_t name = name_before(body, open);
    if (name == body.size()) return;
    const size_t count = body.inside(open).split().size();
    const size_t index = body.part(open + 1, argument + 1).split().size() - 1;

    const size_t dot = body[name - 1] == "template" ? name - 2 : name - 1;
    const bool is_method = body[dot].is_any({".", "->"}) && body[dot - 1] != "this";
    size_t type = class_of(body, is_method ? dot - 1 : name);
    if (project_.find_class(body[name].text) != nullptr) type = name;
    Context inner{project_.function(body[name].text, count, context.function->owner), context.types,
                  context.depth + 1};
    if (type < body.size()) {
      // It may be an alias of a template's instance.
      Code spelled = resolved(body.part(type, body.after_name(type)), context);
      for (const Piece* piece : project_.reached_pieces(spelled.part(0, 1))) {
        if (const Code alias = aliased_type(piece->code, spelled[0].text); !alias.empty())
          spelled = alias;
      }
      const size_t own = name_before(spelled, spelled.size());
      const Class* owner = project_.find_class(spelled[own].text);
      if (owner == nullptr) return;
      inner.function =
          project_.function(is_method ? body[name].text : owner->name, count, owner->name);
      bind_types(owner->template_parameters, type_arguments(spelled, own, context), inner);
      if (inner.function != nullptr && type == name)
        return follow_parameter(inner.function->parameters[index], inner);
      if (inner.function != nullptr &&
          inner.function->template_parameters.size() == owner->template_parameters.size())
        bind_types(inner.function->template_parameters, type_arguments(spelled, own, context),
                   inner);
    }
    if (inner.function == nullptr && !is_method)
      inner.function = project_.function(body[name].text, count);
    if (inner.function == nullptr) return;
    bind_types(inner.function->template_parameters, type_arguments(body, name, context), inner);
    follow_parameter(inner.function->parameters[index], inner);
  }

  const Project& project_;
  Names seen_members_;
};

}  // namespace

PointerUse use_of(const Project& project, const Definition& kernel, const Launch& launch,
                  const Variable& parameter) {
  Context context{&kernel, {}, 0};
  bind_types(kernel.template_parameters, launch.template_arguments, context);
  Follower follower(project);
  follower.follow_parameter(parameter, context);
  return follower.use;
}

}  // namespace opwright::torchify
