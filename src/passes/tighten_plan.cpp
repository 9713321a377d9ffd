// Buffers are laid one by one at the lowest offset that suits, and the search is for their order.
#include <algorithm>
#include <random>

#include "base/pages.h"
#include "passes/planning.h"

namespace opwright::passes {
namespace {

// A buffer that lives at the same time, and how far from it one must keep.
struct Rival {
  uint32_t buffer;
  int64_t below;  // the least distance between the starts, when lying below it
  int64_t above;
  bool may_coincide;
};

class Packer {
 public:
  Packer(const std::vector<Task>& tasks, const std::vector<size_t>& sizes, size_t alignment)
      : tasks_(tasks),
        sizes_(sizes),
        alignment_(alignment),
        first_(sizes.size()),
        last_(sizes.size()),
        rivals_(sizes.size()) {
    std::vector<uint32_t> live;
    for (size_t task = 0; task < tasks.size(); ++task) {
      for (const uint32_t buffer : tasks[task].writes) first_[buffer] = last_[buffer] = task;
      for (const uint32_t buffer : tasks[task].reads) last_[buffer] = task;
    }
    for (size_t task = 0; task < tasks.size(); ++task) {
      std::erase_if(live, [&](uint32_t buffer) { return last_[buffer] < task; });
      for (const uint32_t fresh : tasks[task].writes) {
        if (sizes[fresh] == 0) continue;
        for (const uint32_t old : live) add_rivals(old, fresh);
        live.push_back(fresh);
        by_birth_.push_back(fresh);
      }
    }
  }

  const std::vector<uint32_t>& by_birth() const { return by_birth_; }
  size_t work() const { return work_; }

  MemoryPlan lay(const std::vector<uint32_t>& order) {
    MemoryPlan plan = {std::vector<size_t>(sizes_.size()), 0, alignment_};
    std::vector<bool> is_laid(sizes_.size());
    std::vector<std::pair<int64_t, int64_t>> barred;  // open intervals of offsets
    for (const uint32_t buffer : order) {
      barred.clear();
      for (const Rival& rival : rivals_[buffer]) {
        if (!is_laid[rival.buffer]) continue;
        const auto start = static_cast<int64_t>(plan.offsets[rival.buffer]);
        if (rival.may_coincide) barred.emplace_back(start, start + rival.above);
        barred.emplace_back(start - rival.below, start + (rival.may_coincide ? 0 : rival.above));
      }
      std::ranges::sort(barred);
      int64_t offset = 0;
      for (const auto& [from, to] : barred) {
        if (from < offset && offset < to) offset = round_up(to, alignment_);
      }
      plan.offsets[buffer] = offset;
      plan.bytes = std::max(plan.bytes, round_up(offset + sizes_[buffer], alignment_));
      is_laid[buffer] = true;
      work_ += rivals_[buffer].size() + 1;
    }
    return plan;
  }

 private:
  void add_rivals(uint32_t old, uint32_t fresh) {
    const Task& task = tasks_[first_[fresh]];
    auto below = static_cast<int64_t>(sizes_[fresh]);
    const auto above = static_cast<int64_t>(sizes_[old]);
    bool may_coincide = false;
    if (last_[old] == first_[fresh] && task.writes[0] == fresh) {
      for (const Trail& trail : task.trails) {
        if (trail.read == old) below = std::min(below, static_cast<int64_t>(trail.lead));
      }
      may_coincide = sizes_[old] == sizes_[fresh] && std::ranges::count(task.overwritable, old) > 0;
    }
    rivals_[fresh].push_back({old, below, above, may_coincide});
    rivals_[old].push_back({fresh, above, below, may_coincide});
  }

  const std::vector<Task>& tasks_;
  const std::vector<size_t>& sizes_;
  size_t alignment_;
  std::vector<size_t> first_;
  std::vector<size_t> last_;
  std::vector<std::vector<Rival>> rivals_;
  std::vector<uint32_t> by_birth_;
  size_t work_ = 0;
};

}  // namespace

void tighten_plan(const std::vector<Task>& tasks, const std::vector<size_t>& sizes,
                  MemoryPlan& memory) {
  constexpr size_t kMostWork = 4'000'000;
  constexpr size_t kMovesForEachBuffer = 150;
  Packer packer(tasks, sizes, memory.alignment);
  const std::vector<uint32_t>& earliest_first = packer.by_birth();
  // A write trails its read, so the later buffer of a chain belongs lower.
  const std::vector<uint32_t> latest_first(earliest_first.rbegin(), earliest_first.rend());
  std::vector<uint32_t> largest_first = latest_first;
  std::ranges::stable_sort(largest_first, std::greater(), [&](uint32_t id) { return sizes[id]; });

  std::mt19937 random;
  for (std::vector<uint32_t> order : {latest_first, largest_first, earliest_first}) {
    const size_t work_limit = packer.work() + kMostWork;
    MemoryPlan best = packer.lay(order);
    for (size_t move = 0; move < kMovesForEachBuffer * order.size() && packer.work() < work_limit;
         ++move) {
      std::vector<uint32_t> tried = order;
      const auto from = tried.begin() + random() % tried.size();
      const uint32_t moved = *from;
      tried.erase(from);
      tried.insert(tried.begin() + random() % order.size(), moved);
      // Equal plans are taken too, to get across plateaus.
      if (MemoryPlan plan = packer.lay(tried); plan.bytes <= best.bytes) {
        best = std::move(plan);
        order = std::move(tried);
      }
    }
    if (best.bytes < memory.bytes) memory = std::move(best);
  }
}

}  // namespace opwright::passes
