// Where a run's arrays come from, and how they go back. Thread-safe.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "ir/array.h"

namespace opwright::engine {

// Is called only on the thread that submits a run.
using Allocate = std::function<ir::Array(ir::Type)>;

// The default: large arrays from the device's pool, and small ones from the heap.
ir::Array allocate_pooled(ir::Type type);

// For weights. Large ones share huge pages, which go back when all on them have ended.
ir::Array allocate_lasting(ir::Type type);

// Memory of the user's. When its last holder ends, on whichever thread, `release` is only noted.
std::shared_ptr<void> borrow(void* data, std::function<void()> release);
// Calls those that are noted. Only on a thread of the user's, with no lock held.
void run_releases();

// Keeps an arena for each run that has been under way at once.
class Arenas {
 public:
  struct Arena {
    size_t bytes = 0;
    std::shared_ptr<void> memory;
  };

  Arena take(size_t bytes);
  void give_back(Arena arena);

 private:
  std::mutex mutex_;
  std::vector<Arena> idle_;
};

}  // namespace opwright::engine
