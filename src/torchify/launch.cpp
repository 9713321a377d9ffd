#include "torchify/launch.h"

#include <algorithm>

namespace opwright::torchify {
namespace {

using Kind = Launch::Argument::Kind;

// With its namespaces.
Code callee_at(const Code& code, size_t at, size_t end) {
  while (code[at - 1] == "::" && code[at - 2].is_name()) at -= 2;
  return code.part(at, end);
}

}  // namespace

std::optional<Launch> parse_launch(const Code& code, size_t at, const Definition& kernel) {
  const bool is_macro = code[at] == "ACLRT_LAUNCH_KERNEL" && code[at + 2] == kernel.name;
  const bool is_entry_point = is_macro || code[at] == "aclrtlaunch_" + kernel.name;
  if (!is_entry_point && code[at] != kernel.name) return std::nullopt;

  size_t open = is_macro ? at + 4 : code.after_name(at);
  Launch launch{.callee = callee_at(code, at, open), .has_chevrons = code[open] == "<<<"};
  if (code[at + 1] == "<") launch.template_arguments = code.inside(at + 1).split();
  std::vector<Code> arguments;
  if (launch.has_chevrons) {
    const size_t first = open + 1;
    while (open < code.size() &&
           !(code[open] == "(" && code[open - 1] == ">" && code[open - 3] == ">"))
      ++open;
    arguments = code.part(first, open - 3).split();
    arguments.resize(3, Code("nullptr"));
  }
  if (code[open] != "(") return std::nullopt;
  for (Code& argument : code.inside(open).split()) arguments.push_back(std::move(argument));
  launch.end = code.closing(open) + 1;

  const size_t leading = is_entry_point ? 2 : 3;
  if (arguments.size() != leading + kernel.parameters.size()) return std::nullopt;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Variable* parameter = i < leading ? nullptr : &kernel.parameters[i - leading];
    const Kind control = i == 0 ? Kind::kBlocks : i + 1 == leading ? Kind::kStream : Kind::kOther;
    launch.arguments.push_back(
        {i < leading ? control : Kind::kParameter, arguments[i], parameter, parameter});
  }
  return launch;
}

std::optional<Launch> parse_wrapper_call(const Code& code, size_t at, const Definition& wrapper,
                                         const Definition& kernel) {
  std::optional<Launch> inner;
  for (size_t i = 0; i < wrapper.body.size() && !inner; ++i)
    inner = parse_launch(wrapper.body, i, kernel);
  if (!inner) return std::nullopt;

  const size_t open = code.after_name(at);
  Launch launch{.callee = callee_at(code, at, open),
                .template_arguments = inner->template_arguments,
                .end = code.closing(open) + 1};
  const std::vector<Code> arguments = code.inside(open).split();
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Variable& own = wrapper.parameters[i];
    const auto passed =
        std::ranges::find_if(inner->arguments, [&](const Launch::Argument& argument) {
          return without_casts(argument.code).text() == own.name;
        });
    launch.arguments.push_back(
        passed == inner->arguments.end()
            ? Launch::Argument{Kind::kOther, arguments[i]}
            : Launch::Argument{passed->kind, arguments[i], passed->parameter, &own});
  }
  return launch;
}

}  // namespace opwright::torchify
