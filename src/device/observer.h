// What the device announces. It knows no checker.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace opwright::device {

// Names one step of a stream, or of the host.
using WorkId = uint32_t;

enum class Purpose {
  kDeviceOnly,  // the host reaches it only through copies, and it starts with no values
  kWorkspace,   // no values either, and it holds no output
  kOperand
};

using Run = std::span<const unsigned char>;

// A null stream is the host. Thread-safe.
class Observer {
 public:
  virtual WorkId on_submit(const void* stream) = 0;
  // All that `stream` does from now on comes after `work`.
  virtual void on_wait(const void* stream, WorkId work) = 0;
  // Of the current work. A fill has no source, and memory that the host reads no destination.
  virtual void on_copy(const char* name, void* dst, const void* src, size_t bytes) = 0;
  // Of the current work too, within one allocation.
  virtual void on_access(const char* name, std::span<const Run> runs, bool writes) = 0;
  // The task queue gets an entry, whose function this is.
  virtual void on_enqueue(const void* code) = 0;

  virtual void on_allocate(void* address, size_t bytes) = 0;
  virtual void on_purpose(const void* address, size_t bytes, Purpose purpose,
                          const std::string& name) = 0;
  virtual void on_free(void* address) = 0;
  // Before on_free: a cache would give the memory to the stream's later work, once the streams of
  // `users` have caught up. With no stream, all have.
  virtual void on_recycle(void* address, const void* stream,
                          std::span<const void* const> users) = 0;
  // The cache would now give out such memory of that size again.
  virtual void on_reuse(const void* stream, size_t bytes) = 0;
  // Freed memory stays mapped for a while, so that a late use is heard of. This ends that.
  virtual void on_unmap(void* address) = 0;

 protected:
  ~Observer() = default;
};

// Set it only while no work is queued.
inline Observer* current_observer = nullptr;

// What this thread is running, while there is an observer.
inline constinit thread_local WorkId current_work = 0;

// Whether what this thread submits goes through the task queue, and so reaches its stream at some
// time before the next drain.
inline constinit thread_local bool is_queued = false;

class WorkScope {
 public:
  explicit WorkScope(WorkId work) : outer_(current_work) { current_work = work; }
  // For what the host does by itself, at once.
  WorkScope() : WorkScope(current_observer != nullptr ? current_observer->on_submit(nullptr) : 0) {}
  WorkScope(const WorkScope&) = delete;
  WorkScope& operator=(const WorkScope&) = delete;
  ~WorkScope() { current_work = outer_; }

 private:
  WorkId outer_;
};

inline void announce_copy(const char* name, void* dst, const void* src, size_t bytes) {
  if (current_observer != nullptr && bytes > 0) current_observer->on_copy(name, dst, src, bytes);
}

}  // namespace opwright::device
