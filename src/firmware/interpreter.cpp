#include "firmware/interpreter.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/interruption.h"
#include "firmware/lower.h"

namespace opwright::firmware {
namespace {

std::vector<size_t> targets_of(const std::vector<Step>& steps) {
  std::vector<size_t> targets(steps.size());
  std::vector<size_t> open;
  const auto close = [&](size_t index) {
    const size_t opener = open.back();
    open.pop_back();
    targets[opener] = index;
    return opener;
  };
  for (size_t index = 0; index < steps.size(); ++index) {
    const StepKind kind = steps[index].kind;
    targets[index] = index;
    if (kind == StepKind::kElse) close(index);
    if (kind == StepKind::kEnd) {
      if (steps[close(index)].kind != StepKind::kBreakUnless) continue;
      targets[index] = open.back();
      open.pop_back();
    } else if (kind != StepKind::kOperator) {
      open.push_back(index);
    }
  }
  return targets;
}

}  // namespace

Interpreter::Interpreter(Program program)
    : program_(std::move(program)), targets_(targets_of(program_.steps)) {
  for (const Step& step : program_.steps) {
    if (step.external ||
        std::ranges::any_of(step.calls, [](const Call& call) { return !call.kernel.run; }))
      fail(OW_UNSUPPORTED, "{} runs only as compiled C", step.name);
  }
  for (const size_t bytes : program_.arena_bytes)
    arenas_.push_back(ir::Array::make({OW_DTYPE_UINT8, {static_cast<int64_t>(bytes)}}));
  reset();
}

void* Interpreter::data(BufferId buffer) const {
  const Buffer& found = program_.buffers[buffer];
  if (found.role == Role::kConstant) return found.array.data.get();
  return static_cast<char*>(arenas_[found.arena].data.get()) + found.offset;
}

void Interpreter::reset() {
  const std::vector<std::optional<Lifetime>> lives = lifetimes(program_);
  for (BufferId id = 0; id < lives.size(); ++id) {
    const Buffer& buffer = program_.buffers[id];
    if (buffer.role != Role::kState || !lives[id]) continue;
    if (buffer.array.data) {
      std::memcpy(data(id), buffer.array.data.get(), buffer.bytes());
    } else {
      std::memset(data(id), 0, buffer.bytes());
    }
  }
}

void Interpreter::run_call(const Step& step, const Call& call) const {
  std::vector<void*> pointers;
  // A short string's characters need not be aligned for the struct.
  std::vector<uint64_t> parameters(call.parameters.size() / sizeof(uint64_t) + 1);
  std::memcpy(parameters.data(), call.parameters.data(), call.parameters.size());
  if (!call.parameters.empty()) pointers.push_back(parameters.data());
  const size_t first = pointers.size();
  pointers.resize(first + call.arguments.size());
  ir::Dims indices(call.loops.size());
  for (int64_t trips = ir::count_of(call.loops); trips > 0; --trips) {
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      const Argument& argument = call.arguments[i];
      if (argument.buffer == kNoBuffer) continue;
      int64_t offset = argument.offset;
      for (size_t loop = 0; loop < indices.size(); ++loop)
        offset += indices[loop] * argument.strides[loop];
      pointers[first + i] = static_cast<char*>(data(argument.buffer)) + offset;
    }
    if (call.kernel.run(pointers.data()) != 0)
      fail(OW_INVALID_ARGUMENT, "{} met a value that is out of its range", step.name);
    for (size_t loop = indices.size(); loop-- > 0 && ++indices[loop] == call.loops[loop];)
      indices[loop] = 0;
  }
}

void Interpreter::run(const std::function<void(size_t)>& observe) {
  for (size_t index = 0; index < program_.steps.size(); ++index) {
    stop_if_interrupted();
    const Step& step = program_.steps[index];
    if (step.kind == StepKind::kOperator) {
      for (const Call& call : step.calls) run_call(step, call);
      if (observe) observe(index);
    } else if (step.reads.empty() || *static_cast<const uint8_t*>(data(step.reads[0])) == 0) {
      index = targets_[index];
    }
  }
}

std::vector<ir::Array> Interpreter::evaluate(std::span<const ir::Array> inputs,
                                             const std::function<void(size_t)>& observe) {
  for (size_t i = 0; i < program_.inputs.size(); ++i) {
    const Port& port = program_.inputs[i];
    if (i >= inputs.size() || inputs[i].type.bytes() != port.type.bytes())
      fail(OW_INVALID_ARGUMENT, "the input {} takes {}", port.name, describe(port.type));
    if (port.type.bytes() > 0)
      std::memcpy(data(port.buffer), inputs[i].data.get(), port.type.bytes());
  }
  run(observe);
  std::vector<ir::Array> outputs;
  outputs.reserve(program_.outputs.size());
  for (const Port& port : program_.outputs) {
    outputs.push_back(ir::Array::make(port.type));
    std::memcpy(outputs.back().data.get(), data(port.buffer), port.type.bytes());
  }
  return outputs;
}

}  // namespace opwright::firmware
