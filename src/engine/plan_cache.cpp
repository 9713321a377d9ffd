#include "engine/plan_cache.h"

#include <algorithm>

namespace opwright::engine {

std::shared_ptr<const Plan> PlanCache::find(const Segment& segment,
                                            std::span<const ir::Array> imports,
                                            const std::function<Plan()>& make) {
  constexpr size_t kMostValueBytes = 4096;
  std::string key;
  for (size_t i = 0; i < imports.size(); ++i) {
    const ir::Type& type = imports[i].type;
    for (const int64_t size : type.dims)
      key.append(reinterpret_cast<const char*>(&size), sizeof size);
    if (!segment.are_read[i]) continue;
    if (type.bytes() > kMostValueBytes) return std::make_shared<Plan>(make());
    key.append(static_cast<const char*>(imports[i].data.get()), type.bytes());
  }
  {
    const std::lock_guard lock(mutex_);
    const auto found =
        std::ranges::find_if(plans_, [&](const auto& entry) { return entry.first == key; });
    if (found != plans_.end()) {
      plans_.splice(plans_.begin(), plans_, found);
      return found->second;
    }
  }
  auto plan = std::make_shared<const Plan>(make());
  const std::lock_guard lock(mutex_);
  plans_.emplace_front(std::move(key), plan);
  if (plans_.size() > kCapacity) plans_.pop_back();
  return plan;
}

size_t PlanCache::size() const {
  const std::lock_guard lock(mutex_);
  return plans_.size();
}

}  // namespace opwright::engine
