#include "toolchain/cube_body.h"

#include <fmt/ranges.h>

#include "toolchain/files.h"
#include "toolchain/text.h"

namespace opwright::toolchain {

CubeBody::CubeBody(const Tokens& tokens, const Declarator& kernel, std::string_view suffix)
    : tokens_(tokens),
      kernel_(kernel),
      name_(fmt::format("{}{}", tokens[kernel.name].text, suffix)) {
  if (tokens[kernel.start] != "template") return;
  const size_t close = tokens.closing_angle(kernel.start + 1);
  template_close_ = close;
  std::vector<size_t> separators = tokens.commas_between(kernel.start + 1, close, true);
  separators.push_back(close);
  size_t first = kernel.start + 2;
  for (const size_t separator : separators) {
    size_t end = first;
    while (end < separator && tokens[end] != "=") ++end;
    template_parameters_.push_back({first, end});
    first = separator + 1;
  }
}

std::string CubeBody::head(const std::string& template_head) const {
  std::vector<std::string> parameters;
  parameters.reserve(kernel_.parameters.size());
  for (const Declarator::Parameter& parameter : kernel_.parameters) {
    parameters.push_back(
        replace_all(tokens_.spelling(parameter.first, parameter.end), kSystemWorkspaceMark, ""));
  }
  return fmt::format("extern \"C++\" {} void {}({})", template_head, name_,
                     fmt::join(parameters, ", "));
}

std::string CubeBody::declaration() const {
  return head(template_close_ ? tokens_.spelling(kernel_.start, *template_close_ + 1) : "");
}

std::string CubeBody::definition_head() const {
  if (!template_close_) return head("");
  std::vector<std::string> parameters;
  parameters.reserve(template_parameters_.size());
  for (const auto& [first, end] : template_parameters_)
    parameters.push_back(tokens_.spelling(first, end));
  return head(fmt::format("template <{}>", fmt::join(parameters, ", ")));
}

std::string CubeBody::call() const {
  const auto argument = [&](size_t name) {
    return fmt::format("{}{}", tokens_[name].text, tokens_[name - 1] == "." ? "..." : "");
  };
  std::vector<std::string> types;
  types.reserve(template_parameters_.size());
  for (const TemplateParameter& parameter : template_parameters_)
    types.push_back(argument(parameter.end - 1));
  std::vector<std::string> values;
  values.reserve(kernel_.parameters.size());
  for (const Declarator::Parameter& parameter : kernel_.parameters)
    values.push_back(parameter.name ? argument(*parameter.name) : "{}");
  return fmt::format("{}{}({})", name_,
                     template_close_ ? fmt::format("<{}>", fmt::join(types, ", ")) : "",
                     fmt::join(values, ", "));
}

}  // namespace opwright::toolchain
