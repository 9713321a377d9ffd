#include "aot/emit/statements.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "firmware/lower.h"

namespace opwright::aot {
namespace {

using firmware::Argument;
using firmware::Buffer;
using firmware::BufferId;
using firmware::Call;
using firmware::Port;
using firmware::Role;
using firmware::Step;
using firmware::StepKind;

class Writer {
 public:
  Writer(const firmware::Program& program, KernelLibrary& library)
      : program_(program), library_(library) {}

  Statements write(std::span<const Port> tensors) {
    for (const Port& port : tensors)
      line(fmt::format("ctx->tensor_ptrs[ow_tensor_{}] = {};", port.number, pointer(port.buffer)));
    reset_state();
    for (const Step& step : program_.steps) {
      if (step.external && step.external->has_init)
        checked(fmt::format("ow_{}_init(ctx)", step.name));
    }
    std::string init = finish();
    for (const Step& step : program_.steps) write(step);
    return {std::move(init), finish(), parameters_};
  }

 private:
  void line(std::string_view text) {
    text_ += fmt::format("{:{}}{}\n", "", text.empty() ? 0 : 2 * depth_, text);
  }

  void open(std::string_view head) {
    line(fmt::format("{} {{", head));
    ++depth_;
  }

  void close() {
    --depth_;
    line("}");
  }

  void checked(std::string_view call) {
    has_status_ = true;
    line(fmt::format("status = {};", call));
    line("if (status != 0) return status;");
  }

  // Puts the locals that were needed before the statements.
  std::string finish() {
    const std::string body = std::exchange(text_, {});
    for (const uint32_t arena : std::exchange(arenas_, {}))
      line(fmt::format("uint8_t *const {} = ctx->arenas[{}];", arena_name(arena), arena));
    if (std::exchange(has_status_, false)) line("int32_t status;");
    return std::exchange(text_, {}) + body;
  }

  static std::string arena_name(uint32_t arena) {
    return arena == 0 ? "arena" : fmt::format("arena_{}", arena);
  }

  // A pointer to bytes.
  std::string address(const Argument& argument) {
    const Buffer& buffer = program_.buffers[argument.buffer];
    const bool is_constant = buffer.role == Role::kConstant;
    if (!is_constant) arenas_.insert(buffer.arena);
    std::string text = is_constant ? "(const uint8_t *)" + constant_name(argument.buffer)
                                   : arena_name(buffer.arena);
    if (const int64_t offset = argument.offset + (is_constant ? 0 : buffer.offset); offset != 0)
      text += fmt::format(" + {}", offset);
    for (size_t loop = 0; loop < argument.strides.size(); ++loop) {
      const int64_t stride = argument.strides[loop];
      if (stride != 0)
        text += fmt::format(" {} i{} * {}", stride < 0 ? '-' : '+', loop, std::abs(stride));
    }
    return text;
  }

  std::string pointer(BufferId buffer) {
    if (program_.buffers[buffer].role != Role::kConstant) return address({buffer});
    return "(void *)(uintptr_t)" + constant_name(buffer);
  }

  std::string pointer(const Argument& argument, const std::string& pointee) {
    if (argument.buffer == firmware::kNoBuffer) return "NULL";
    const Buffer& buffer = program_.buffers[argument.buffer];
    std::string bytes = address(argument);
    if (buffer.role == Role::kConstant && bytes.find(" + ") == std::string::npos &&
        bytes.find(" - ") == std::string::npos &&
        pointee == fmt::format("const {}", storage_type(buffer.array.type.dtype)))
      return constant_name(argument.buffer);
    if (pointee.ends_with("uint8_t") || pointee.ends_with("void")) return bytes;
    return fmt::format("({} *)({})", pointee, bytes);
  }

  void reset_state() {
    const auto lives = firmware::lifetimes(program_);
    for (BufferId id = 0; id < lives.size(); ++id) {
      const Buffer& buffer = program_.buffers[id];
      if (buffer.role != Role::kState || !lives[id] || buffer.bytes() == 0) continue;
      if (const std::optional<int> byte = filling_of(buffer)) {
        line(fmt::format("memset({}, {}, {});", address({id}), *byte, buffer.bytes()));
      } else {
        line(fmt::format("memcpy({}, {}, {});", address({id}), constant_name(id), buffer.bytes()));
      }
    }
  }

  std::string parameters_of(const Step& step, const Call& call, std::string type) {
    type.erase(0, type.rfind(' ') + 1);
    const std::string value = library_.initialiser(type, call.parameters);
    const size_t index = &call - step.calls.data();
    const auto [entry, is_new] = parameter_names_.try_emplace(
        type + value,
        fmt::format("ow_{}_parameters{}", step.name, index == 0 ? "" : fmt::format("_{}", index)));
    if (is_new)
      parameters_ += fmt::format("static const {} {} = {};\n", type, entry->second, value);
    return "&" + entry->second;
  }

  void write(const Step& step, const Call& call) {
    const KernelSignature& kernel = library_.use(call.kernel.name);
    const size_t first = call.parameters.empty() ? 0 : 1;
    if (kernel.pointees.size() != first + call.arguments.size())
      fail(OW_INTERNAL_ERROR, "{} takes {} pointers", kernel.name, kernel.pointees.size());
    std::vector<std::string> arguments;
    if (first == 1) arguments.push_back(parameters_of(step, call, kernel.pointees[0]));
    for (const Argument& argument : call.arguments)
      arguments.push_back(pointer(argument, kernel.pointees[arguments.size()]));
    for (size_t loop = 0; loop < call.loops.size(); ++loop)
      open(fmt::format("for (int32_t i{0} = 0; i{0} < {1}; ++i{0})", loop, call.loops[loop]));
    const std::string indent(2 * depth_ + kernel.name.size() + 1, ' ');
    const std::string text =
        fmt::format("{}({})", kernel.name, wrapped_list(arguments, indent).substr(indent.size()));
    kernel.returns_status ? checked(text) : line(text + ";");
    for (size_t loop = 0; loop < call.loops.size(); ++loop) close();
  }

  void write_operator(const Step& step) {
    line("");
    line("// " + step.name);
    for (const Port& result : step.results)
      line(fmt::format("// gives {}, {}", string_literal(result.name), describe(result.type)));
    line(fmt::format("ow_model_notify(ctx, {}, 0);", operators_));
    if (step.external) checked(fmt::format("ow_{}_run(ctx)", step.name));
    for (const Call& call : step.calls) write(step, call);
    line(fmt::format("ow_model_notify(ctx, {}, 1);", operators_++));
  }

  void write(const Step& step) {
    switch (step.kind) {
      case StepKind::kOperator:
        return write_operator(step);
      case StepKind::kIf:
        return open(fmt::format("if (*({}) != 0)", address({step.reads[0]})));
      case StepKind::kElse:
        --depth_;
        return open("} else");
      case StepKind::kLoop:
        return open("for (;;)");
      case StepKind::kBreakUnless:
        return line(fmt::format("if (*({}) == 0) break;", address({step.reads[0]})));
      case StepKind::kEnd:
        return close();
    }
  }

  const firmware::Program& program_;
  KernelLibrary& library_;
  std::string text_;
  size_t depth_ = 1;
  size_t operators_ = 0;
  bool has_status_ = false;
  std::set<uint32_t> arenas_;
  std::string parameters_;
  std::map<std::string, std::string> parameter_names_;  // by type and value
};

}  // namespace

Statements emit_statements(const firmware::Program& program, std::span<const Port> tensors,
                           KernelLibrary& library) {
  return Writer(program, library).write(tensors);
}

std::string constant_name(BufferId buffer) { return fmt::format("ow_constant_{}", buffer); }

std::optional<int> filling_of(const Buffer& state) {
  const auto* first = static_cast<const uint8_t*>(state.array.data.get());
  if (first == nullptr || state.bytes() == 0) return 0;
  if (std::count(first, first + state.bytes(), *first) != static_cast<ptrdiff_t>(state.bytes()))
    return std::nullopt;
  return *first;
}

}  // namespace opwright::aot
