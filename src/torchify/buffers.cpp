#include "torchify/buffers.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "torchify/element_types.h"

namespace opwright::torchify {
namespace {

using Role = Buffer::Role;

bool lists(const std::vector<std::string>& values, const std::string& name) {
  return std::ranges::find(values, name) != values.end() || setting_for(values, name);
}

class BufferFinder {
 public:
  BufferFinder(Operator& op, const Options& options)
      : op_(op),
        options_(options),
        trace_(op.trace),
        program_(op.trace.program),
        project_(program_.project()) {}

  void run() {
    std::vector<Launch::Argument>& arguments = trace_.launch.arguments;
    if (std::ranges::count(arguments, Launch::Argument::Kind::kStream, &Launch::Argument::kind) ==
        0) {
      fail(OW_UNSUPPORTED, "{}: {} takes no stream, so it cannot launch on PyTorch's",
           trace_.launch_place, trace_.launch.callee.text());
    }
    for (size_t i = 0; i < arguments.size(); ++i) {
      const Variable* parameter = arguments[i].parameter;
      if (parameter == nullptr) continue;
      if (!parameter->is_pointer()) {
        replace_value(arguments[i]);
      } else if (!is_null(arguments[i].code) || given_role(parameter->name)) {
        op_.buffers.push_back(describe(i));
      }
    }
    for (const bool wants_input : {false, true}) {
      if (std::ranges::any_of(op_.buffers, wants_input ? &Buffer::is_input : &Buffer::is_output))
        continue;
      fail(OW_UNSUPPORTED,
           "{}: {} has no {}, and an operator needs one. If one of its pointers is, say which with "
           "--{} NAME",
           trace_.launch_place, op_.kernel->name, wants_input ? "input tensor" : "output tensor",
           wants_input ? "input" : "output");
    }
  }

 private:
  const Transfer* transfer(Transfer::Kind kind, const Code& pointer) const {
    const std::string origin = program_.origin(pointer);
    const Transfer* found = nullptr;
    for (const Transfer& transfer : trace_.transfers) {
      if (transfer.kind != kind || transfer.device != origin ||
          transfer.is_after_launch != (kind == Transfer::Kind::kCopyOut))
        continue;
      if (found == nullptr || !transfer.is_after_launch) found = &transfer;
    }
    return found;
  }

  bool is_null(const Code& pointer) const {
    if (without_casts(pointer)[0].is_any({"nullptr", "NULL", "0"})) return true;
    const Code origin(program_.origin(pointer));
    return transfer(Transfer::Kind::kAllocation, pointer) == nullptr &&
           program_.definition(origin)[0].is_any({"nullptr", "NULL"});
  }

  std::optional<Code> given_tiling(const std::string& name) const {
    const auto text = setting_for(options_.tilings, name);
    if (!text) return std::nullopt;
    const Code code(*text);
    if (code.empty() || code.has_any({";", "#"}) ||
        code.grouped().closing(0) + 1 < code.grouped().size())
      fail(OW_INVALID_ARGUMENT, "--tiling {0} takes one C++ expression, as in {0}='Tiling{{n, 8}}'",
           name);
    return code;
  }

  // Declares it just before the launch.
  Code as_variable(const Code& value) {
    const Variable variable{
        Code("auto"), program_.unused_name("tiling_value"), {}, initializer_of(value)};
    program_.insert(variable, "--tiling", trace_.launch_step++);
    return Code(variable.name);
  }

  void replace_value(Launch::Argument& argument) {
    const auto value = given_tiling(argument.parameter->name);
    if (!value) return;
    const bool is_by_address = trace_.launch.is_entry_point();
    argument.code = Code((is_by_address && !program_.is_number(*argument.parameter) ? "&" : "") +
                         as_variable(*value).text());
  }

  std::optional<Role> given_role(const std::string& name) const {
    const bool is_input = lists(options_.inputs, name);
    const bool is_output = lists(options_.outputs, name);
    const bool is_workspace = lists(options_.workspaces, name);
    const bool is_tiling = lists(options_.tilings, name);
    if (std::ranges::count(std::array{is_input || is_output, is_workspace, is_tiling}, true) > 1)
      fail(OW_INVALID_ARGUMENT, "the options give '{}' two roles", name);
    if (is_input) return is_output ? Role::kUpdated : Role::kInput;
    if (is_output) return Role::kOutput;
    if (is_workspace) return Role::kWorkspace;
    return is_tiling ? std::optional(Role::kUpload) : std::nullopt;
  }

  const Variable* host_variable(const Code& host) const {
    return program_.variable(Code(program_.origin(host))[0].text);
  }

  bool is_zeros(const Code& host) const {
    const Variable* variable = host_variable(host);
    if (variable == nullptr) return false;
    bool is_cleared =
        variable->initializer.has("calloc") ||
        (variable->initializer.back() == "}" &&
         (variable->arguments().empty() || program_.value(variable->value()).number == 0));
    if (variable->type.has("vector") && variable->initializer[0] == "(") {
      const std::vector<Code> arguments = variable->arguments();
      is_cleared = arguments.size() == 2
                       ? program_.value(without_casts(arguments[1])).number == 0
                       : arguments.size() == 1 && program_.value(arguments[0]).is_known();
    }
    for (size_t i = 0; i < trace_.launch_step; ++i) {
      const Step& step = program_.steps()[i];
      if (!step.changed.contains(variable->name)) continue;
      const std::vector<Code> arguments = step.code.inside(step.code.find("(")).split();
      is_cleared = step.code.has("memset") && arguments.size() == 3 && arguments[1].text() == "0";
    }
    return is_cleared;
  }

  bool is_tiling(const Launch::Argument& argument, const Transfer& copy) const {
    const Variable* source = host_variable(copy.host);
    // A local structure and a variable that is declared with it have no type here.
    const bool is_structure = source != nullptr && source->name == program_.origin(copy.host) &&
                              !source->type.has("<") && source->extents.empty() &&
                              (source->type.empty() ||
                               project_.find_class(source->element_type().back().text) != nullptr ||
                               program_.variable(source->element_type().text()) != nullptr);
    return name_has(argument.parameter->name, {"tiling"}) ||
           name_has(program_.origin(copy.host), {"tiling"}) || is_structure ||
           use_of(project_, *op_.kernel, trace_.launch, *argument.parameter).is_structure;
  }

  // Says why nothing is known of a pointer that comes out of an object which was not followed.
  void refuse_if_owned(const Launch::Argument& argument) const {
    for (const std::string& name : program_.slice(argument.code, trace_.launch_step).variables) {
      if (!trace_.owners.contains(name)) continue;
      fail(OW_INVALID_ARGUMENT,
           "{0}: cannot follow '{1}' into '{2}': objects that own device memory are followed only "
           "as plain variables, not in arrays or behind pointers. Give its role, as with --input "
           "{1} or --output {1}, and --shape {1}=SIZE,...",
           trace_.launch_place, argument.parameter->name, name);
    }
  }

  Role role_of(const Launch::Argument& argument, const Transfer* in, const Transfer* out) const {
    const Variable& parameter = *argument.parameter;
    if (const auto role = given_role(parameter.name)) return *role;
    const bool is_scratch =
        parameter.type.has("__kfc_workspace__") ||
        name_has(parameter.name, {"workspace", "work_space", "sync", "scratch"}) ||
        (in == nullptr &&
         (name_has(parameter.name + program_.origin(argument.code), {"work", "tmp", "temp"}) ||
          parameter.name == "ws"));
    if (out != nullptr && (in == nullptr || is_zeros(in->host))) return Role::kOutput;
    if (out == nullptr && is_scratch)
      return in == nullptr || is_zeros(in->host) ? Role::kWorkspace : Role::kUpload;
    if (out == nullptr && in != nullptr)
      return is_tiling(argument, *in) ? Role::kUpload : Role::kInput;
    if (out != nullptr) {
      fail(OW_INVALID_ARGUMENT,
           "{0}: cannot tell whether '{1}' is an input or an output, since the host copies it both "
           "ways. Pass --input {1} or --output {1}, or both if the kernel updates it",
           trace_.launch_place, parameter.name);
    }
    refuse_if_owned(argument);
    fail(OW_INVALID_ARGUMENT,
         "{0}: cannot tell what '{1}' is, since no copy to or from it was found. Pass --input {1}, "
         "--output {1}, --workspace {1} or --tiling {1}=EXPRESSION",
         trace_.launch_place, parameter.name);
  }

  // The expression in terms of what exists at the launch, or nothing.
  Code before_launch(Code code) const {
    for (size_t i = 0; i < code.size();) {
      if (!code.is_plain_name(i) || program_.variable(code[i].text) == nullptr ||
          program_.step_of(code[i].text) < trace_.launch_step) {
        ++i;
        continue;
      }
      const Code definition = program_.definition(code.part(i, i + 1));
      if (definition.empty()) return {};
      code = code.replaced(i, i + 1, definition.grouped());
    }
    return code;
  }

  // The type that the host gives the data, by its size or by its variable.
  const NumberType* host_type(const Code& bytes, const Code& host) const {
    for (const Code& factor : factors_of(bytes)) {
      if (factor[0] == "sizeof") return project_.number_type(factor.inside(1));
      if (factor.size() != 1 || program_.definition(factor).empty()) continue;
      if (const NumberType* type = host_type(program_.definition(factor), {})) return type;
    }
    const Variable* variable = host_variable(host);
    const NumberType* type =
        variable == nullptr ? nullptr : project_.number_type(variable->element_type());
    return type != nullptr && type->bytes == 1 && variable->is_pointer() ? nullptr : type;
  }

  const NumberType* type_of(const Buffer& buffer, const Code& host) const {
    if (const auto given = setting_for(options_.dtypes, buffer.parameter)) {
      const NumberType* type = find_number_type(Code(*given).without({"torch", "."}));
      if (type == nullptr)
        fail(OW_INVALID_ARGUMENT, "--dtype {}: '{}' is no data type, such as float16 or int32",
             buffer.parameter, *given);
      return type;
    }
    const Variable& parameter = *trace_.launch.arguments[buffer.argument].parameter;
    const auto in_kernel = use_of(project_, *op_.kernel, trace_.launch, parameter).numbers;
    const NumberType* on_host = host_type(buffer.bytes, host);
    // Hosts keep half and bfloat16 in integers, and kernels move any data as integers.
    const bool is_sure = on_host != nullptr && (on_host->is_floating() || on_host->bytes > 2);
    if (in_kernel.size() == 1)
      return is_sure && !(*in_kernel.begin())->is_floating() &&
                     (*in_kernel.begin())->bytes != on_host->bytes
                 ? on_host
                 : *in_kernel.begin();
    if (in_kernel.contains(on_host) || (in_kernel.empty() && is_sure)) return on_host;
    Names names;
    for (const NumberType* type : in_kernel) names.emplace(type->name);
    fail(OW_INVALID_ARGUMENT, "{0}: cannot tell the data type of '{1}'{2}. Pass --dtype {1}=TYPE",
         trace_.launch_place, buffer.parameter,
         names.empty() ? ""
                       : fmt::format(", which the kernel takes as {}", fmt::join(names, " or ")));
  }

  Buffer describe(size_t index) {
    const Launch::Argument& argument = trace_.launch.arguments[index];
    const Transfer* allocation = transfer(Transfer::Kind::kAllocation, argument.code);
    const Transfer* in = transfer(Transfer::Kind::kCopyIn, argument.code);
    const Transfer* out = transfer(Transfer::Kind::kCopyOut, argument.code);
    const Transfer* fill = transfer(Transfer::Kind::kFill, argument.code);
    const std::string& name = argument.parameter->name;
    Buffer buffer{name, schema_name(name), index, role_of(argument, in, out)};

    if (allocation != nullptr) buffer.capacity = allocation->bytes;
    if (out != nullptr) buffer.copy_out = out->ordinal;
    if (out != nullptr && buffer.role == Role::kOutput) buffer.bytes = before_launch(out->bytes);
    if (fill != nullptr) buffer.fill = fill->host;
    if (in != nullptr) {
      buffer.copy_in = in->ordinal;
      buffer.host = in->host;
      if (buffer.role == Role::kOutput || buffer.role == Role::kWorkspace) buffer.fill = Code("0");
      if (buffer.role != Role::kOutput && buffer.role != Role::kWorkspace) buffer.bytes = in->bytes;
    }
    if (const auto value = given_tiling(name)) {
      const std::string variable = as_variable(*value).text();
      buffer.host = Code("&" + variable);
      buffer.bytes = buffer.capacity = Code("sizeof(" + variable + ")");
    }
    if (buffer.bytes.empty()) buffer.bytes = buffer.capacity;
    if (buffer.capacity.empty()) buffer.capacity = buffer.bytes;
    if (buffer.role == Role::kUpload && buffer.host.empty())
      fail(OW_INVALID_ARGUMENT,
           "{0}: cannot find the tiling '{1}'. Give it with --tiling {1}=EXPRESSION",
           trace_.launch_place, name);
    if (buffer.bytes.empty() && !setting_for(options_.shapes, name)) {
      refuse_if_owned(argument);
      fail(OW_INVALID_ARGUMENT,
           "{0}: cannot find the size of '{1}'. Give it with --shape {1}=SIZE,...",
           trace_.launch_place, name);
    }
    if (buffer.is_input() || buffer.is_output())
      buffer.type = type_of(buffer, in != nullptr ? in->host : out != nullptr ? out->host : Code());
    return buffer;
  }

  Operator& op_;
  const Options& options_;
  Trace& trace_;
  HostProgram& program_;
  const Project& project_;
};

}  // namespace

void find_buffers(Operator& op, const Options& options) { BufferFinder(op, options).run(); }

}  // namespace opwright::torchify
