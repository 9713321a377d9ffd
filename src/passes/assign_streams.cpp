#include <algorithm>

#include "passes/planning.h"

namespace opwright::passes {
namespace {

// About 20 µs.
constexpr uint64_t kWorthAStream = 100'000;

void join(Progress& known, const Progress& other) {
  for (size_t stream = 0; stream < known.size(); ++stream)
    known[stream] = std::max(known[stream], other[stream]);
}

// For each task, the cost of the chain that it starts, up to a task that has other inputs too.
std::vector<uint64_t> branch_costs(const std::vector<Task>& tasks) {
  std::vector<uint64_t> costs(tasks.size());
  for (size_t index = tasks.size(); index-- > 0;) {
    const Task& task = tasks[index];
    costs[index] = std::min(costs[index] + task.cost, kWorthAStream);
    if (task.after.size() == 1) costs[task.after[0]] = std::max(costs[task.after[0]], costs[index]);
  }
  return costs;
}

}  // namespace

std::vector<Slot> assign_streams(const std::vector<Task>& tasks, uint32_t streams) {
  streams = std::clamp(streams, 1U, kMaxStreams);
  const std::vector<uint64_t> costs = branch_costs(tasks);
  std::vector<Slot> slots;
  slots.reserve(tasks.size());
  std::array<Progress, kMaxStreams> tails{};
  std::array<uint64_t, kMaxStreams> free_at{};
  std::vector<uint64_t> ends;
  for (size_t index = 0; index < tasks.size(); ++index) {
    const Task& task = tasks[index];
    uint64_t ready_at = 0;
    uint32_t stream = 0;
    for (const uint32_t earlier : task.after) {
      if (ends[earlier] < ready_at) continue;
      ready_at = ends[earlier];
      stream = slots[earlier].stream;
    }
    // It follows the input that comes last, unless it could start much sooner elsewhere.
    const auto idlest =
        std::min_element(free_at.begin(), free_at.begin() + streams) - free_at.begin();
    if (costs[index] >= kWorthAStream &&
        free_at[stream] >= std::max(ready_at, free_at[idlest]) + kWorthAStream / 2)
      stream = idlest;

    Slot slot = {stream, {}, tails[stream]};
    for (const uint32_t earlier : task.after) {
      const Slot& other = slots[earlier];
      if (other.finished[other.stream] <= slot.finished[other.stream]) continue;
      slot.awaited[other.stream] = other.finished[other.stream];
      join(slot.finished, other.finished);
    }
    ++slot.finished[stream];
    tails[stream] = slots.emplace_back(slot).finished;
    free_at[stream] = ends.emplace_back(std::max(ready_at, free_at[stream]) + task.cost);
  }
  return slots;
}

}  // namespace opwright::passes
