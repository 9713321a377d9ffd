#include <zlib.h>

#include <algorithm>
#include <random>

#include "aot/verify/comparison.h"
#include "aot/verify/samples.h"
#include "base/elements.h"
#include "base/interruption.h"
#include "engine/library_call.h"
#include "firmware/interpreter.h"
#include "firmware/lower.h"

namespace opwright::aot {
namespace {

using firmware::Program;

struct Range {
  int lowest;
  int highest;
};

// Wide integers are mostly indices, counts or divisors. The first range that the model takes is
// used.
constexpr Range kWideRanges[] = {{0, 7}, {1, 1}, {0, 0}};

ir::Array random_array(const ir::Type& type, Range wide, std::mt19937& random) {
  if (kind_of(type.dtype) == Kind::kNone) return random_array(as_bytes(type), wide, random);
  ir::Array array = ir::Array::make(type);
  const ow_tensor view = array.view();
  for (int64_t i = 0, count = ir::count_of(type.dims); i < count; ++i) {
    const uint32_t bits = random();
    if (kind_of(type.dtype) == Kind::kReal) {
      store(view, i, bits / 0x1p31 - 1);
    } else if (type.dtype == OW_DTYPE_BOOL) {
      store(view, i, Whole{bits & 1});
    } else {
      const uint32_t index = wide.lowest + bits % (wide.highest - wide.lowest + 1);
      store(view, i, Whole{width_of(type.dtype) > 2 ? index : bits});
    }
  }
  return array;
}

// Stops a loop that these inputs may never end.
class Patience {
 public:
  void spend_on(const Program& program, size_t index) {
    if (index >= next_) {
      next_ = index + 1;
      return;
    }
    const firmware::Step& step = program.steps[index];
    left_ -= kStepCost + static_cast<int64_t>(step.multiplies);
    for (const firmware::BufferId id : step.writes) left_ -= program.buffers[id].bytes();
    if (left_ < 0) fail(OW_TIMEOUT, "a loop does not end");
  }

 private:
  static constexpr int64_t kStepCost = 1000;
  int64_t left_ = 200'000'000;
  size_t next_ = 0;
};

void add_results(firmware::Interpreter& interpreter, std::span<const ir::Array> inputs,
                 Samples& samples) {
  const Program& program = interpreter.program();
  Patience patience;
  const std::vector<ir::Array> outputs = interpreter.evaluate(inputs, [&](size_t index) {
    patience.spend_on(program, index);
    for (const firmware::Port& port : program.steps[index].results) {
      const auto* data = static_cast<const Bytef*>(interpreter.data(port.buffer));
      samples.taps[port.number].push_back(crc32_z(0, data, port.type.bytes()));
    }
  });
  for (size_t i = 0; i < outputs.size(); ++i)
    samples.outputs[i] = samples.outputs[i].value_or("").append(outputs[i].contents());
}

// Every conversion waits for these runs, so a large model gets one, and a vast one none.
constexpr double kMuchWork = 1e8;
constexpr double kMostWork = 2e10;

double work_of(const Program& program) {
  constexpr double kMultipliesForByte = 8;
  double work = 0;
  for (const firmware::Step& step : program.steps) {
    work += static_cast<double>(step.multiplies);
    for (const firmware::BufferId id : step.writes)
      work += kMultipliesForByte * static_cast<double>(program.buffers[id].bytes());
  }
  return work;
}

Samples generate(const Program& program, Range wide, firmware::Interpreter* interpreter) {
  Samples samples = {.count = work_of(program) > kMuchWork ? 1U : 3U,
                     .carries_state = has_state(program)};
  samples.inputs.resize(program.inputs.size());
  samples.outputs.resize(program.outputs.size());
  std::mt19937 random;  // the standard fixes its sequence
  for (size_t sample = 0; sample < samples.count; ++sample) {
    std::vector<ir::Array> inputs(program.inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      inputs[i] = random_array(program.inputs[i].type, wide, random);
      samples.inputs[i] += inputs[i].contents();
    }
    if (interpreter != nullptr) add_results(*interpreter, inputs, samples);
  }
  return samples;
}

}  // namespace

bool has_state(const Program& program) {
  return std::ranges::count(program.buffers, firmware::Role::kState, &firmware::Buffer::role) > 0;
}

Samples seeded_samples(const ir::Graph& graph, const Program& program, const ir::Registry* users) {
  if (work_of(program) > kMostWork || users == nullptr)
    return generate(program, kWideRanges[0], nullptr);
  std::list<engine::LibraryCall> calls;
  Program portable = firmware::lower(graph, host_lowerings(*users, calls));
  firmware::plan(portable);
  firmware::Interpreter interpreter(std::move(portable));
  for (const Range wide : kWideRanges) {
    try {
      return generate(program, wide, &interpreter);
    } catch (const Error&) {
      stop_if_interrupted();
      interpreter.reset();
    }
  }
  return generate(program, kWideRanges[0], nullptr);
}

}  // namespace opwright::aot
