#pragma once

#include <list>
#include <mutex>

#include "engine/plan.h"

namespace opwright::engine {

// The latest plans of one segment. Thread-safe.
class PlanCache {
 public:
  static constexpr size_t kCapacity = 32;

  // Calls make() if there is none for such imports.
  std::shared_ptr<const Plan> find(const Segment& segment, std::span<const ir::Array> imports,
                                   const std::function<Plan()>& make);
  size_t size() const;

 private:
  mutable std::mutex mutex_;
  std::list<std::pair<std::string, std::shared_ptr<const Plan>>> plans_;  // the latest first
};

}  // namespace opwright::engine
