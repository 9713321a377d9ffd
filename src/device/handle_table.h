#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "base/error.h"

namespace opwright::device {

// Shared by all tables, so that no handle is reused or mistaken for one of another kind.
inline std::atomic<uintptr_t> next_handle = 0x1000;

// Gives objects opaque handles, so that a stale one is an error and no crash. Thread-safe.
template <typename T>
class HandleTable {
 public:
  explicit HandleTable(const char* kind) : kind_(kind) {}

  void* add(std::shared_ptr<T> object) {
    void* handle = reinterpret_cast<void*>(next_handle += 16);
    const std::lock_guard lock(mutex_);
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  std::shared_ptr<T> get(const void* handle) const {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(handle);
    if (found == objects_.end()) {
      fail(OW_INVALID_ARGUMENT, "{} is no {}: it was never created, or is destroyed", handle,
           kind_);
    }
    return found->second;
  }

  std::shared_ptr<T> remove(const void* handle) {
    std::shared_ptr<T> object = get(handle);
    const std::lock_guard lock(mutex_);
    objects_.erase(handle);
    return object;
  }

  std::vector<std::shared_ptr<T>> all() const {
    std::vector<std::shared_ptr<T>> objects;
    const std::lock_guard lock(mutex_);
    for (const auto& [handle, object] : objects_) objects.push_back(object);
    return objects;
  }

 private:
  const char* kind_;
  mutable std::mutex mutex_;
  std::map<const void*, std::shared_ptr<T>> objects_;
};

}  // namespace opwright::device
