#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/pages.h"
#include "passes/planning.h"

namespace opwright::passes {
namespace {

bool covers(const Progress& known, const Progress& needed) {
  return std::ranges::equal(known, needed, std::greater_equal());
}

class Arena {
 public:
  size_t bytes() const { return top_; }

  // The best fit among the gaps whose last users are known to be over.
  size_t take(size_t bytes, const Progress& known) {
    constexpr int kMostTried = 32;
    auto fit = by_size_.lower_bound({bytes, 0});
    for (int tried = 0; fit != by_size_.end() && tried < kMostTried; ++fit, ++tried) {
      const size_t offset = fit->second;
      if (!covers(known, gaps_.at(offset).last_uses)) continue;
      const Gap gap = remove(offset);
      if (gap.bytes > bytes) add(offset + bytes, {gap.bytes - bytes, gap.last_uses});
      return offset;
    }
    if (!gaps_.empty()) {
      const auto [offset, last] = *gaps_.rbegin();
      if (offset + last.bytes == top_ && last.bytes < bytes && covers(known, last.last_uses))
        top_ -= remove(offset).bytes;
    }
    return std::exchange(top_, top_ + bytes);
  }

  void give_back(size_t offset, size_t bytes, Progress last_uses) {
    const auto absorb = [&](size_t neighbour) {
      const Gap gap = remove(neighbour);
      offset = std::min(offset, neighbour);
      bytes += gap.bytes;
      std::ranges::transform(last_uses, gap.last_uses, last_uses.begin(), std::ranges::max);
    };
    if (gaps_.contains(offset + bytes)) absorb(offset + bytes);
    if (auto below = gaps_.lower_bound(offset); below != gaps_.begin()) {
      --below;
      if (below->first + below->second.bytes == offset) absorb(below->first);
    }
    add(offset, {bytes, last_uses});
  }

 private:
  struct Gap {
    size_t bytes;
    Progress last_uses;
  };

  void add(size_t offset, const Gap& gap) {
    gaps_.emplace(offset, gap);
    by_size_.emplace(gap.bytes, offset);
  }

  Gap remove(size_t offset) {
    const Gap gap = gaps_.extract(offset).mapped();
    by_size_.erase({gap.bytes, offset});
    return gap;
  }

  std::map<size_t, Gap> gaps_;
  std::set<std::pair<size_t, size_t>> by_size_;
  size_t top_ = 0;
};

struct Life {
  size_t last_task = 0;
  Progress uses{};
  bool has_ended = false;
};

}  // namespace

MemoryPlan plan_memory(const std::vector<Task>& tasks, const std::vector<Slot>& slots,
                       const std::vector<size_t>& sizes, size_t alignment) {
  std::vector<Life> lives(sizes.size());
  const auto for_each_buffer = [&](size_t index, auto visit) {
    std::ranges::for_each(tasks[index].reads, visit);
    std::ranges::for_each(tasks[index].writes, visit);
  };
  for (size_t index = 0; index < tasks.size(); ++index) {
    const Slot& slot = slots[index];
    for_each_buffer(index, [&](uint32_t buffer) {
      lives[buffer].last_task = index;
      lives[buffer].uses[slot.stream] = slot.finished[slot.stream];
    });
  }

  Arena arena;
  MemoryPlan plan = {std::vector<size_t>(sizes.size()), 0, alignment};
  const auto room_for = [&](uint32_t buffer) { return round_up(sizes[buffer], alignment); };
  for (size_t index = 0; index < tasks.size(); ++index) {
    const Task& task = tasks[index];
    const Progress& known = slots[index].finished;
    for (const uint32_t buffer : task.writes) {
      if (sizes[buffer] == 0) continue;
      const auto old = std::ranges::find_if(task.overwritable, [&](uint32_t read) {
        return buffer == task.writes[0] && sizes[read] == sizes[buffer] &&
               covers(known, lives[read].uses);
      });
      if (old != task.overwritable.end()) lives[*old].has_ended = true;
      plan.offsets[buffer] =
          old != task.overwritable.end() ? plan.offsets[*old] : arena.take(room_for(buffer), known);
    }
    for_each_buffer(index, [&](uint32_t buffer) {
      Life& life = lives[buffer];
      if (sizes[buffer] > 0 && life.last_task == index && !std::exchange(life.has_ended, true))
        arena.give_back(plan.offsets[buffer], room_for(buffer), life.uses);
    });
  }
  plan.bytes = arena.bytes();
  return plan;
}

}  // namespace opwright::passes
