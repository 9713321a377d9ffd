#include <algorithm>

#include "base/error.h"
#include "passes/planning.h"

namespace opwright::passes {
namespace {

// Whether [later][earlier] has ended when the later starts.
using Order = std::vector<std::vector<bool>>;

Order order_of(const std::vector<Slot>& slots) {
  Order order(slots.size(), std::vector<bool>(slots.size()));
  std::array<std::vector<size_t>, kMaxStreams> streams;
  for (size_t task = 0; task < slots.size(); ++task) {
    for (size_t stream = 0; stream < kMaxStreams; ++stream) {
      const size_t count =
          stream == slots[task].stream ? streams[stream].size() : slots[task].awaited[stream];
      if (count > streams[stream].size())
        fail(OW_INTERNAL_ERROR, "task {} waits for one that comes later", task);
      if (count == 0) continue;
      const size_t earlier = streams[stream][count - 1];
      for (size_t other = 0; other <= earlier; ++other) {
        if (other == earlier || order[earlier][other]) order[task][other] = true;
      }
    }
    streams[slots[task].stream].push_back(task);
  }
  return order;
}

}  // namespace

void verify_plan(const std::vector<Task>& tasks, const std::vector<Slot>& slots,
                 const std::vector<size_t>& sizes, const MemoryPlan& memory) {
  const Order order = order_of(slots);
  std::vector<std::vector<size_t>> users(sizes.size());  // the writer first
  for (size_t task = 0; task < tasks.size(); ++task) {
    std::vector<size_t> needed(tasks[task].after.begin(), tasks[task].after.end());
    for (const uint32_t buffer : tasks[task].writes) users[buffer].push_back(task);
    for (const uint32_t buffer : tasks[task].reads) {
      if (users[buffer].empty()) continue;
      needed.push_back(users[buffer][0]);
      users[buffer].push_back(task);
    }
    for (const size_t earlier : needed) {
      if (!order[task][earlier])
        fail(OW_INTERNAL_ERROR, "task {} may start before task {} ends", task, earlier);
    }
  }

  const auto gives_way = [&](size_t old, size_t fresh) {
    const size_t writer = users[fresh][0];
    const Task& task = tasks[writer];
    const bool is_in_place = memory.offsets[old] == memory.offsets[fresh] &&
                             sizes[old] == sizes[fresh] &&
                             std::ranges::count(task.overwritable, old) > 0;
    const bool is_behind = std::ranges::any_of(task.trails, [&](const Trail& trail) {
      return trail.read == old && memory.offsets[fresh] + trail.lead <= memory.offsets[old];
    });
    const bool may_overlap = task.writes[0] == fresh && (is_in_place || is_behind);
    return std::ranges::all_of(users[old], [&](size_t user) {
      return order[writer][user] || (user == writer && may_overlap);
    });
  };
  for (size_t a = 0; a < sizes.size(); ++a) {
    if (sizes[a] == 0) continue;
    if (users[a].empty() || memory.offsets[a] % memory.alignment != 0 ||
        memory.offsets[a] + sizes[a] > memory.bytes)
      fail(OW_INTERNAL_ERROR, "buffer {} has no proper place in the arena", a);
    for (size_t b = 0; b < a; ++b) {
      const bool overlap = sizes[b] > 0 && memory.offsets[a] < memory.offsets[b] + sizes[b] &&
                           memory.offsets[b] < memory.offsets[a] + sizes[a];
      if (overlap && !gives_way(a, b) && !gives_way(b, a))
        fail(OW_INTERNAL_ERROR, "buffers {} and {} overlap, and may live at once", b, a);
    }
  }
}

}  // namespace opwright::passes
