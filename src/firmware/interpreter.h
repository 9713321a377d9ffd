#pragma once

#include "firmware/program.h"

namespace opwright::firmware {

// Runs a planned program on the host, in arenas of its own. Not thread-safe.
class Interpreter {
 public:
  // Throws if a step is external, or has a kernel that only a target can run.
  explicit Interpreter(Program program);

  const Program& program() const { return program_; }
  void* data(BufferId buffer) const;
  // The state is as it was at first.
  void reset();
  // `observe` is called with a step's index once an operator has run. Throws if a kernel fails.
  void run(const std::function<void(size_t)>& observe = {});
  // Copies the inputs in and the outputs out.
  std::vector<ir::Array> evaluate(std::span<const ir::Array> inputs,
                                  const std::function<void(size_t)>& observe = {});

 private:
  void run_call(const Step& step, const Call& call) const;

  Program program_;
  std::vector<ir::Array> arenas_;
  std::vector<size_t> targets_;  // for each step that jumps, the step behind which it goes on
};

}  // namespace opwright::firmware
