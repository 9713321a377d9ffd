#include "torchify/launch_code.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "toolchain/text.h"
#include "torchify/sample_data.h"

namespace opwright::torchify {
namespace {

using Role = Buffer::Role;
using toolchain::double_quoted;

bool leaves(const Code& code) {
  return code.has_any({"return", "exit", "abort", "throw", "continue"});
}

// One statement to a line.
std::string laid_out(const Code& code) {
  std::string text;
  size_t first = 0;
  size_t depth = 1;
  const auto end_line = [&](size_t end) {
    if (end > first) text += std::string(2 * depth, ' ') + code.part(first, end).text() + "\n";
    first = end;
  };
  for (size_t i = 0; i < code.size(); ++i) {
    if (code[i] == "(" || (code[i] == "{" && !code.inside(i).has(";"))) {
      i = code.closing(i);
    } else if (code[i] == "{") {
      end_line(i + 1);
      ++depth;
    } else if (code[i] == "}") {
      --depth;
      if (!code[i + 1].is_any({"else", "while", ";"})) end_line(i + 1);
    } else if (code[i] == ";") {
      end_line(i + 1);
    }
  }
  end_line(code.size());
  return text;
}

std::string byte_list(const std::string& bytes) {
  constexpr size_t kOnALine = 16;
  std::string text;
  for (size_t i = 0; i < bytes.size(); ++i)
    text += fmt::format("{}{},", i % kOnALine == 0 ? "\n      " : " ",
                        static_cast<unsigned char>(bytes[i]));
  return text;
}

class Writer {
 public:
  explicit Writer(const Operator& op) : op_(op), program_(op.trace.program), given_(op.given()) {}

  LaunchCode run() {
    Code wanted = needed_values(op_);
    slice_ = program_.slice(wanted, op_.trace.launch_step, given_);
    for (size_t i = 0; i < op_.trace.launch_step; ++i) {
      if (!is_guard(i)) continue;
      guards_.insert(i);
      wanted += Code(";" + condition_of(program_.steps()[i].code).text());
    }
    slice_ = program_.slice(wanted, op_.trace.launch_step, given_);
    check_independence(wanted, op_.trace.launch_place);

    for (const std::string& scope : op_.trace.scopes)
      result_.body += fmt::format("  using namespace {};\n", scope);
    for (size_t i = 0; i < op_.trace.launch_step; ++i) {
      if (slice_.steps.contains(i)) {
        write_step(program_.steps()[i]);
      } else if (guards_.contains(i)) {
        write_guard(program_.steps()[i]);
      }
    }
    write_launch();
    for (size_t i = op_.trace.launch_step; i < program_.steps().size(); ++i) {
      if (releases(program_.steps()[i].code)) result_.body += laid_out(program_.steps()[i].code);
    }
    return std::move(result_);
  }

 private:
  bool follows_given(const Code& code) const {
    return std::ranges::any_of(program_.slice(code, op_.trace.launch_step, given_).variables,
                               [&](const std::string& name) { return given_.contains(name); });
  }

  static Code condition_of(const Code& statement) {
    const std::vector<Code> arguments = statement.inside(statement.find("(")).split();
    return arguments.empty() ? Code() : arguments[0];
  }

  // Whether the host checks there what the caller now decides.
  bool is_guard(size_t index) const {
    const Code& code = program_.steps()[index].code;
    if (slice_.steps.contains(index) || !(code[0].is_any({"assert", "static_assert"}) ||
                                          (code[0] == "if" && leaves(code) && !code.has("else"))))
      return false;
    const Code condition = condition_of(code);
    const Slice own = program_.slice(condition, index, given_);
    const auto is_plain = [&](const std::string& name) {
      const Variable* variable = program_.variable(name);
      return slice_.variables.contains(name) ||
             (variable != nullptr && program_.is_number(*variable) &&
              program_.value(Code(name)).number);
    };
    return follows_given(condition) && std::ranges::all_of(own.variables, is_plain) &&
           !condition.has("argv") && !reads_file(program_.project(), condition);
  }

  void write_guard(const Step& step) {
    const Code condition = condition_of(step.code);
    const bool is_failure = step.code[0] == "if";
    const std::string reason =
        fmt::format("{} {} {}", step.place, is_failure ? "refuses" : "requires", condition.text());
    result_.body += fmt::format("  if ({}) call.refuse({});\n",
                                is_failure ? condition.text() : "!" + condition.grouped().text(),
                                double_quoted(reason));
  }

  std::string tiling_option() const {
    std::string name = "NAME";
    for (const Variable& parameter : op_.kernel->parameters) {
      const auto buffer = std::ranges::find(op_.buffers, parameter.name, &Buffer::parameter);
      if (buffer != op_.buffers.end() ? buffer->role == Role::kUpload
                                      : !parameter.is_pointer() && !program_.is_number(parameter))
        name = parameter.name;
    }
    return "--tiling " + name + "=EXPRESSION";
  }

  // The tiling must follow from the sizes and the scalars alone.
  void check_independence(const Code& code, const std::string& place) const {
    const Names used = program_.variables_in(code);
    for (const std::string& owner : op_.trace.owners) {
      if (used.contains(owner))
        fail(OW_UNSUPPORTED,
             "{}: the launch needs a value from '{}', which owns device memory, and cannot be "
             "followed there. Keep that value in a plain variable",
             place, owner);
    }
    for (const Transfer& transfer : op_.trace.transfers) {
      if (transfer.kind == Transfer::Kind::kAllocation && used.contains(transfer.device))
        fail(OW_UNSUPPORTED,
             "{}: the address '{}' is passed inside other data, and an operator's tensors move",
             place, transfer.device);
    }
    for (const Buffer& buffer : op_.buffers) {
      const std::string data = program_.origin(buffer.host);
      if (!buffer.is_input() || !used.contains(data)) continue;
      const size_t at = code.find(data);
      if (code[at + 2] != "size" && program_.step_of(data) < program_.steps().size() &&
          !is_part_of(code, data))
        fail(OW_INVALID_ARGUMENT,
             "{}: the tiling depends on the data of '{}', which an operator has only on the "
             "device. Give the tiling with {}",
             place, buffer.parameter, tiling_option());
    }
    if (code.has_any({"argv", "cin"}))
      fail(OW_INVALID_ARGUMENT,
           "{}: the launch depends on what the program is told when it starts. Make that an "
           "argument with --scalar NAME, or give the tiling with {}",
           place, tiling_option());
  }

  bool is_part_of(const Code& code, const std::string& data) const {
    return std::ranges::any_of(program_.steps(), [&](const Step& step) {
      return &step.code == &code && (step.declared.contains(data) || step.changed.contains(data));
    });
  }

  void write_given(const Step& step, const Variable& variable) {
    const auto scalar = std::ranges::find(op_.scalars, variable.name, &Scalar::variable);
    const bool is_floating = scalar != op_.scalars.end() && scalar->type->is_floating();
    std::string type = variable.type.without({"const", "constexpr", "static", "inline"}).text();
    if (type == "auto" && variable.value().names().empty())
      type = "decltype(" + variable.value().text() + ")";
    if (type == "auto") type = is_floating ? "float" : "size_t";
    const bool is_narrow = is_floating && scalar->type->bytes < sizeof(float);
    const std::string value =
        is_narrow ? "static_cast<float>(given." + variable.name + ")" : "given." + variable.name;
    result_.body += fmt::format("  {0}{1} {2} = static_cast<{1}>({3});\n",
                                variable.type.has_any({"const", "constexpr"}) ? "const " : "", type,
                                variable.name, value);
    if (!is_floating && (scalar == op_.scalars.end() || scalar->type->name != "bool")) {
      result_.body += fmt::format(
          "  if (static_cast<int64_t>({0}) != given.{0}) call.refuse({1});\n", variable.name,
          double_quoted(
              fmt::format("{} does not fit the {} of {}", variable.name, type, step.place)));
    }
  }

  void write_step(const Step& step) {
    const Variable* variable =
        step.declared.size() == 1 ? program_.variable(*step.declared.begin()) : nullptr;
    if (step.global != nullptr) {
      // Where it keeps its value, the project's own declaration serves.
      if (!follows_given(Code(step.global->name)) && !program_.is_changed(step.global->name))
        return;
      if (step.global->is_macro) result_.preamble += "#undef " + step.global->name + "\n";
    }
    if (variable != nullptr && given_.contains(variable->name)) return write_given(step, *variable);
    if (const Value value =
            variable != nullptr ? program_.value(Code(variable->name), given_) : Value{};
        step.code.has("argv") && value.number) {
      result_.body +=
          fmt::format("  {} {} = {};\n", variable->type.text(), variable->name, value.formula);
      return;
    }
    check_independence(step.code, step.place);
    if (reads_file(program_.project(), step.code)) return write_file_contents(step);
    result_.body += laid_out(for_operator(step));
  }

  Code for_operator(const Step& step) const {
    Code code = step.code.without({"static", "inline"});
    const std::string refusal =
        "call.refuse(" + double_quoted(step.place + " gives up on these sizes") + ")";
    // A macro that checks a status may return anything, or print and go on.
    if (code[1] == "(" && code[2].text.starts_with("acl") &&
        code[code.closing(3) + 1].is_any({")", ","}) && program_.project().declares(code[0].text))
      return Code(fmt::format("if ({} != 0) {};", code.inside(1).split()[0].text(), refusal));
    const bool has_own_returns = !step.declared.empty();
    for (size_t i = 0; i < code.size(); ++i) {
      const size_t first = code[i - 1] == "::" ? i - (code[i - 2] == "std" ? 2 : 1) : i;
      if (code[i] == "constexpr" && code[i - 1] != "if" && code[0] != "struct") {
        code =
            code.replaced(i, i + 1, Code(code.part(0, code.find("=")).has("const") ? "" : "const"));
      } else if (code[i] == "malloc") {
        code = code.replaced(first, i + 1, Code("call.host_memory"));
      } else if (code[i].is_any({"return", "exit", "abort"}) && !has_own_returns) {
        code = code.replaced(first, std::min(code.find(";", i), code.find_outside(")", i)),
                             Code(refusal));
      }
    }
    return code;
  }

  void write_file_contents(const Step& step) {
    const Code& code = step.code;
    const auto path = std::ranges::find_if(
        code, [](const Word& word) { return word.text.size() > 2 && word.text.starts_with('"'); });
    size_t open = path - code.begin();
    while (open > 0 && code[open] != "(") --open;
    const std::vector<Code> arguments = code.inside(open).split();
    const auto target = std::ranges::find_if(arguments, [&](const Code& argument) {
      return step.changed.contains(program_.origin(argument));
    });
    if (path == code.end() || target == arguments.end())
      fail(OW_INVALID_ARGUMENT,
           "{}: cannot find the tiling, which the host reads from a file. Give it with {}",
           step.place, tiling_option());

    const std::string name = path->text.substr(1, path->text.size() - 2);
    const auto bytes = sample_file(program_.project().folder(), name);
    if (!bytes) {
      fail(OW_INVALID_ARGUMENT,
           "{}: cannot find the tiling: the host reads it from {}, which is not there, and which "
           "no script of the project wrote. Give it with {}",
           step.place, name, tiling_option());
    }
    const std::string array = program_.unused_name(fmt::format("file_{}", ++files_));
    const bool has_limit =
        &*target != &arguments.back() && !arguments.back()[0].text.starts_with('"');
    result_.body +=
        fmt::format("  // What {} reads from {}.\n  static const uint8_t {}[] = {{{}\n  }};\n",
                    step.place, path->text, array, byte_list(*bytes));
    result_.body += fmt::format(
        "  std::memcpy({}, {}, {});\n", target->text(), array,
        has_limit ? fmt::format("std::min<size_t>(sizeof({}), {})", array, arguments.back().text())
                  : "sizeof(" + array + ")");
    result_.notes.push_back(
        fmt::format("the operator holds the contents of {}, which {} reads", name, step.place));
  }

  bool releases(const Code& code) const {
    const Code freed = code[0] == "delete" ? code.part(code.size() - 2, code.size() - 1)
                       : code[0] == "free" ? code.inside(1)
                                           : Code();
    const Variable* pointer = program_.variable(program_.origin(freed));
    return pointer != nullptr && slice_.variables.contains(freed.text()) &&
           !pointer->initializer.has("malloc");
  }

  // The host's own pointer has the right type, where the kernel wants more than bytes.
  std::string as_passed(const Launch::Argument& argument, const Buffer& buffer,
                        const std::string& address) const {
    const Variable& parameter = *argument.passed_as;
    Code element = parameter.element_type();
    if (!parameter.type.has("*") || element.has_any({"uint8_t", "void"})) return address;
    const std::vector<std::string>& names = op_.kernel->template_parameters;
    if (const size_t index = std::ranges::find(names, element.text()) - names.begin();
        index < names.size()) {
      const std::vector<Code>& types = op_.trace.launch.template_arguments;
      const Variable* own = program_.variable(without_casts(argument.code).text());
      if (index >= types.size() && own == nullptr)
        fail(OW_UNSUPPORTED, "{}: the type of '{}' is deduced; name it in the launch",
             op_.trace.launch_place, buffer.parameter);
      element = index < types.size() ? types[index] : own->element_type();
    }
    return fmt::format("reinterpret_cast<{}*>({})", element.text(), address);
  }

  std::string request_for(const Buffer& buffer, size_t input, size_t output) const {
    const std::string sizes = buffer.bytes.text() + ", " + buffer.capacity.text();
    // What a kernel leaves unwritten must not differ from call to call. One that maps elements to
    // elements leaves nothing.
    const bool is_all_written =
        buffer.role == Role::kWorkspace || (!buffer.like.empty() && follows_given(buffer.bytes));
    const std::string fill = !buffer.fill.empty() ? buffer.fill.text()
                             : is_all_written     ? "TorchCall::kNoFill"
                                                  : "0";
    switch (buffer.role) {
      case Role::kInput:
        return fmt::format("input({}, {})", input, sizes);
      case Role::kOutput:
        return fmt::format("output({}, {}, {})", output, sizes, fill);
      case Role::kUpdated:
        return fmt::format("updated({}, {}, {})", input, output, sizes);
      case Role::kWorkspace:
        return fmt::format("workspace({}, {})", buffer.capacity.text(), fill);
      case Role::kUpload:
        break;
    }
    return fmt::format("upload({}, {})", buffer.host.text(), sizes);
  }

  void write_launch() {
    const Launch& launch = op_.trace.launch;
    std::vector<std::string> arguments;
    for (const Launch::Argument& argument : launch.arguments) {
      const bool is_null = argument.parameter != nullptr && argument.parameter->is_pointer();
      arguments.push_back(argument.kind == Launch::Argument::Kind::kStream ? "stream"
                          : is_null                                        ? "nullptr"
                                                                           : argument.code.text());
    }
    result_.body += "\n";
    size_t inputs = 0;
    size_t outputs = 0;
    for (const Buffer& buffer : op_.buffers) {
      const std::string address = program_.unused_name(buffer.parameter + "_address");
      result_.body +=
          fmt::format("  uint8_t* {} = call.{};\n", address, request_for(buffer, inputs, outputs));
      arguments[buffer.argument] = as_passed(launch.arguments[buffer.argument], buffer, address);
      inputs += buffer.is_input() ? 1 : 0;
      outputs += buffer.is_output() ? 1 : 0;
    }
    const auto rest = arguments.begin() + (launch.has_chevrons ? 3 : 0);
    const std::string configuration =
        launch.has_chevrons ? fmt::format("<<<{}>>>", fmt::join(arguments.begin(), rest, ", "))
                            : "";
    result_.body += fmt::format(
        "  void* stream = nullptr;\n  if (call.is_ready(&stream)) {{\n    {}{}({});\n  }}\n",
        launch.callee.text(), configuration, fmt::join(rest, arguments.end(), ", "));
  }

  const Operator& op_;
  const HostProgram& program_;
  const Names given_;
  Slice slice_;
  std::set<size_t> guards_;
  int files_ = 0;
  LaunchCode result_;
};

}  // namespace

LaunchCode write_launch_code(const Operator& op) { return Writer(op).run(); }

std::string carrier_of(const Scalar& scalar) {
  return scalar.type->is_floating() ? "double" : scalar.type->name == "bool" ? "bool" : "int64_t";
}

}  // namespace opwright::torchify
