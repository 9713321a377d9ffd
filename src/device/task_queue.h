#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "device/stream.h"
#include "opwright/framework.h"

namespace opwright::device {

// The host's queue before all streams: see opwright/framework.h. Under an observer each entry runs
// at once, and is announced as queued. Thread-safe, and never destroyed.
class TaskQueue {
 public:
  static TaskQueue& instance();

  int level() const { return level_; }
  bool has_entries() const { return waiting_ > 0; }

  void push(const ow_task& task);
  void drain();
  // Waits as drain() does, but tells no observer. Inside an entry it has nothing to wait for.
  void settle();
  // The same, and leaves a failure and the releases for later.
  void wait();

 private:
  struct Entry {
    ow_task task;
    std::string name;
  };

  TaskQueue();

  void run(const Entry& entry);
  void release_all_but(size_t kept);
  void throw_failure();

  const bool is_blocking_;
  const int level_;
  const std::shared_ptr<Stream> thread_;
  std::atomic<size_t> waiting_ = 0;
  std::atomic<bool> has_news_ = false;  // a failure, or entries to release
  std::mutex mutex_;
  std::deque<ow_task> finished_;
  std::optional<Error> failure_;
};

// Announces what this thread submits meanwhile as an entry of the queue, unless that is off.
class QueuedScope {
 public:
  QueuedScope() : outer_(is_queued) { is_queued = TaskQueue::instance().level() != 0; }
  QueuedScope(const QueuedScope&) = delete;
  QueuedScope& operator=(const QueuedScope&) = delete;
  ~QueuedScope() { is_queued = outer_; }

 private:
  bool outer_;
};

}  // namespace opwright::device
