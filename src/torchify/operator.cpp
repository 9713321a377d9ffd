#include "torchify/operator.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "torchify/buffers.h"
#include "torchify/even_split.h"
#include "torchify/sizes.h"

namespace opwright::torchify {
namespace {

using Kind = Launch::Argument::Kind;

bool reaches(const Project& project, const Definition& main, const Definition& kernel) {
  const Names names = project.reached_names(main.body);
  return names.contains(kernel.name) || names.contains("aclrtlaunch_" + kernel.name);
}

const Definition& choose_kernel(const Project& project, const std::string& wanted) {
  std::map<std::string, const Definition*> kernels;
  Names all;
  Names launched;
  for (const Definition& kernel : project.functions()) {
    if (!kernel.is_kernel()) continue;
    kernels.try_emplace(kernel.name, &kernel);
    all.insert(kernel.name);
    for (const Definition& main : project.functions()) {
      if (main.name == "main" && reaches(project, main, kernel)) launched.insert(kernel.name);
    }
  }
  if (all.empty())
    fail(OW_INVALID_ARGUMENT, "{} has no kernel: no function is __global__",
         project.folder().string());
  if (!wanted.empty() && !all.contains(wanted))
    fail(OW_INVALID_ARGUMENT, "there is no kernel '{}'. --kernel takes one of: {}", wanted,
         fmt::format("{}", fmt::join(all, ", ")));
  if (!wanted.empty()) return *kernels[wanted];
  const Names& choices = launched.empty() ? all : launched;
  if (choices.size() > 1)
    fail(OW_INVALID_ARGUMENT, "choose one of the project's kernels with --kernel: {}",
         fmt::format("{}", fmt::join(choices, ", ")));
  return *kernels[*choices.begin()];
}

const Definition& choose_main(const Project& project, const Definition& kernel) {
  const Definition* first = nullptr;
  for (const Definition& main : project.functions()) {
    if (main.name != "main") continue;
    if (main.unit == kernel.unit) return main;
    if (first == nullptr || (!reaches(project, *first, kernel) && reaches(project, main, kernel)))
      first = &main;
  }
  if (first == nullptr) {
    fail(OW_INVALID_ARGUMENT,
         "{} has no main function. torchify takes a direct-call project, whose host code shows how "
         "to launch {}",
         project.folder().string(), kernel.name);
  }
  return *first;
}

// A global that a function of the tiling reads can take no other value.
Names globals_in_functions(const Operator& op) {
  const HostProgram& program = op.trace.program;
  const Code wanted = needed_values(op);
  Code code = wanted;
  for (const size_t index : program.slice(wanted, op.trace.launch_step).steps) {
    if (program.steps()[index].global == nullptr) code += program.steps()[index].code;
  }
  for (const Launch::Argument& argument : op.trace.launch.arguments) code += argument.code;
  code += op.trace.launch.callee;
  std::string outside;
  for (const std::string& name : code.names()) {
    if (program.variable(name) == nullptr) outside += name + " ";
  }
  return program.project().reached_names(Code(outside));
}

// Some kernels take a tiling, and go by their own constants.
bool is_ignored(const Operator& op, const Variable& parameter, const Code& value) {
  const Code& body = op.kernel->body;
  const size_t use = body.find(parameter.name);
  const bool is_discarded =
      body[use - 2] == "void" && body.find(parameter.name, use + 1) == body.size();
  if (use == body.size() || is_discarded) return true;

  const HostProgram& program = op.trace.program;
  const Variable* on_host = program.variable(program.origin(value));
  const Variable& typed = parameter.is_pointer() && on_host != nullptr ? *on_host : parameter;
  const Class* type = program.project().find_class(typed.element_type().back().text);
  if (type == nullptr) return false;
  Code device = body;
  for (const Piece* piece : program.project().reached_pieces(body)) device += piece->code;
  // Through a pointer it may read the structure as plain numbers.
  if (parameter.is_pointer() && !device.has(type->name)) return false;
  for (size_t i = 0; i < device.size(); ++i) {
    const bool is_member = std::ranges::count(type->fields, device[i].text, &Variable::name) +
                               std::ranges::count(type->methods, device[i].text, &Function::name) >
                           0;
    if (is_member && device[i - 1].is_any({".", "->"}) && device[i - 2] != "this") return false;
  }
  return true;
}

Code launch_values(const Operator& op, bool has_ignored) {
  Code code;
  const std::vector<Launch::Argument>& arguments = op.trace.launch.arguments;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Launch::Argument& argument = arguments[i];
    const auto buffer = std::ranges::find(op.buffers, i, &Buffer::argument);
    const bool is_buffer = buffer != op.buffers.end();
    if (argument.kind == Kind::kBlocks || argument.kind == Kind::kStream ||
        (is_buffer && buffer->role != Buffer::Role::kUpload))
      continue;
    const Code& value = is_buffer ? buffer->host : argument.code;
    if (has_ignored || argument.parameter == nullptr || !is_ignored(op, *argument.parameter, value))
      code += Code(value.text() + ";");
  }
  return code;
}

void check_parameter_names(const Definition& kernel, const Options& options) {
  const auto check = [&](const char* option, const std::vector<std::string>& values) {
    for (const std::string& value : values) {
      const std::string name = value.substr(0, value.find('='));
      if (std::ranges::find(kernel.parameters, name, &Variable::name) != kernel.parameters.end())
        continue;
      std::vector<std::string> names;
      names.reserve(kernel.parameters.size());
      for (const Variable& parameter : kernel.parameters) names.push_back(parameter.name);
      fail(OW_INVALID_ARGUMENT, "{} {}: the parameters of {} are {}", option, name, kernel.name,
           fmt::format("{}", fmt::join(names, ", ")));
    }
  };
  check("--input", options.inputs);
  check("--output", options.outputs);
  check("--workspace", options.workspaces);
  check("--tiling", options.tilings);
  check("--dtype", options.dtypes);
  check("--shape", options.shapes);
}

}  // namespace

bool Buffer::has_known_shape() const {
  return std::ranges::all_of(shape,
                             [](const Dimension& dimension) { return dimension.value.is_known(); });
}

Names Operator::given() const {
  Names names;
  for (const Size& size : sizes) names.insert(size.name);
  for (const Scalar& scalar : scalars) names.insert(scalar.variable);
  return names;
}

Operator find_operator(const Project& project, const Options& options) {
  const Definition& kernel = choose_kernel(project, options.kernel);
  const Definition& main = choose_main(project, kernel);
  check_parameter_names(kernel, options);
  constexpr std::string_view kSuffix = "_kernel";
  const bool has_suffix = kernel.name.ends_with(kSuffix) && kernel.name != kSuffix;
  const std::string name =
      kernel.name.substr(0, kernel.name.size() - (has_suffix ? kSuffix.size() : 0));

  const auto follow = [&](const Names& fixed) {
    Operator op{name, &kernel, &main, trace_main(project, main, kernel, fixed)};
    find_buffers(op, options);
    return op;
  };
  Names fixed = project.reached_names(kernel.body);
  fixed.merge(globals_in_functions(follow(fixed)));
  Operator op = follow(fixed);
  find_sizes(op, options);
  find_multiples(op);
  return op;
}

std::optional<std::string> setting_for(const std::vector<std::string>& values,
                                       const std::string& name) {
  for (const std::string& value : values) {
    if (value.starts_with(name + "=")) return value.substr(name.size() + 1);
  }
  return std::nullopt;
}

std::string schema_name(const std::string& name) {
  const bool is_taken = Word{name}.is_any(
      {"as",       "async",   "await", "call",   "def",    "del",   "elif", "except",
       "finally",  "from",    "given", "global", "import", "in",    "is",   "lambda",
       "nonlocal", "outputs", "pass",  "raise",  "self",   "sizes", "with", "yield"});
  return is_taken ? name + "_" : name;
}

Code tiling_values(const Operator& op) { return launch_values(op, false); }

Code block_count(const Operator& op) {
  const auto found =
      std::ranges::find(op.trace.launch.arguments, Kind::kBlocks, &Launch::Argument::kind);
  return found == op.trace.launch.arguments.end() ? Code() : found->code;
}

Code needed_values(const Operator& op) {
  std::string text =
      launch_values(op, true).text() + block_count(op).text() + ";" + op.trace.launch.callee.text();
  for (const Buffer& buffer : op.buffers)
    text += fmt::format("; {}; {}; {}", buffer.bytes.text(), buffer.capacity.text(),
                        buffer.fill.text());
  return Code(text);
}

}  // namespace opwright::torchify
