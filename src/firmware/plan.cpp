// Each arena has its state first, and then what the shared planner makes of the rest.
#include <algorithm>

#include "base/pages.h"
#include "firmware/lower.h"

namespace opwright::firmware {
namespace {

// One for the inputs, one for each step, and one for the outputs. Writing to a buffer again counts
// as reading it.
std::vector<passes::Task> tasks_of(const Program& program) {
  constexpr size_t kUnborn = SIZE_MAX;
  std::vector<passes::Task> tasks(1);
  std::vector<size_t> births(program.buffers.size(), kUnborn);
  const auto use = [&](BufferId buffer) {
    if (program.buffers[buffer].role == Role::kConstant) return;
    if (births[buffer] == kUnborn) {
      births[buffer] = tasks.size() - 1;
      tasks.back().writes.push_back(buffer);
    } else if (births[buffer] != tasks.size() - 1) {
      tasks.back().reads.push_back(buffer);
    }
  };
  for (const Port& input : program.inputs) use(input.buffer);
  std::vector<size_t> blocks;  // the tasks that opened those that have not ended
  for (const Step& step : program.steps) {
    passes::Task& task = tasks.emplace_back();
    std::ranges::for_each(step.writes, use);
    std::ranges::for_each(step.reads, use);
    if (!task.writes.empty() && !step.writes.empty() && task.writes[0] == step.writes[0]) {
      const auto is_read = [&](BufferId id) { return std::ranges::count(task.reads, id) > 0; };
      std::ranges::copy_if(step.overwritable, std::back_inserter(task.overwritable), is_read);
      std::ranges::copy_if(step.trails, std::back_inserter(task.trails), is_read,
                           &passes::Trail::read);
    }
    if (step.kind == StepKind::kIf || step.kind == StepKind::kLoop)
      blocks.push_back(tasks.size() - 1);
    if (step.kind != StepKind::kEnd) continue;
    const size_t start = blocks.back();
    blocks.pop_back();
    if (program.steps[start - 1].kind != StepKind::kLoop) continue;
    // The next trip needs all that came from before the loop.
    for (size_t inner = start; inner + 1 < tasks.size(); ++inner) {
      std::ranges::copy_if(tasks[inner].reads, std::back_inserter(task.reads),
                           [&](BufferId id) { return births[id] < start; });
    }
    std::ranges::sort(task.reads);
    task.reads.erase(std::unique(task.reads.begin(), task.reads.end()), task.reads.end());
  }
  tasks.emplace_back();
  for (const Port& output : program.outputs) use(output.buffer);
  return tasks;
}

}  // namespace

std::vector<std::optional<Lifetime>> lifetimes(const Program& program) {
  std::vector<std::optional<Lifetime>> all(program.buffers.size());
  const std::vector<passes::Task> tasks = tasks_of(program);
  const size_t last = std::max<size_t>(program.steps.size(), 1) - 1;
  for (size_t task = 0; task < tasks.size(); ++task) {
    const size_t step = std::min(std::max<size_t>(task, 1) - 1, last);
    for (const auto* buffers : {&tasks[task].writes, &tasks[task].reads}) {
      for (const BufferId id : *buffers) {
        const Lifetime so_far = all[id].value_or(Lifetime{step, step});
        all[id] = program.buffers[id].role == Role::kState ? Lifetime{0, last}
                                                           : Lifetime{so_far.first, step};
      }
    }
  }
  return all;
}

void plan(Program& program) {
  constexpr size_t kMostVerifiedTasks = 3000;
  const std::vector<passes::Task> tasks = tasks_of(program);
  const std::vector<passes::Slot> slots = passes::assign_streams(tasks, 1);
  const std::vector<std::optional<Lifetime>> lives = lifetimes(program);
  size_t arenas = std::max<size_t>(program.arena_bytes.size(), 1);
  for (const Buffer& buffer : program.buffers) arenas = std::max<size_t>(arenas, buffer.arena + 1);
  program.arena_bytes.assign(arenas, 0);
  for (size_t arena = 0; arena < arenas; ++arena) {
    size_t state_bytes = 0;
    std::vector<size_t> sizes(program.buffers.size());
    for (size_t id = 0; id < sizes.size(); ++id) {
      Buffer& buffer = program.buffers[id];
      if (buffer.arena != arena || !lives[id]) continue;
      if (buffer.role == Role::kState) {
        buffer.offset = state_bytes;
        state_bytes += round_up(buffer.bytes(), kBufferAlignment);
      } else {
        sizes[id] = buffer.bytes();
      }
    }
    passes::MemoryPlan memory = plan_memory(tasks, slots, sizes, kBufferAlignment);
    tighten_plan(tasks, sizes, memory);
    if (tasks.size() <= kMostVerifiedTasks) verify_plan(tasks, slots, sizes, memory);
    for (size_t id = 0; id < sizes.size(); ++id) {
      if (sizes[id] > 0) program.buffers[id].offset = state_bytes + memory.offsets[id];
    }
    program.arena_bytes[arena] =
        round_up(std::max<size_t>(state_bytes + memory.bytes, 1), kAlignment);
  }
}

}  // namespace opwright::firmware
