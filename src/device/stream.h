#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/error.h"
#include "base/thread_pool.h"
#include "device/capture.h"
#include "device/observer.h"

namespace opwright::device {

class Stream;

// A place in a stream's order, which other streams and the host can wait for. Thread-safe.
class Marker {
 public:
  // For the host, which may rely on what comes before a marker that is reached.
  bool is_reached() const;

  // Only once reached.
  Clock::time_point time() const { return time_; }

  // Throws the failure that its stream had met by then.
  void synchronize(Deadline deadline) const;

 private:
  friend class Stream;

  void refuse_if_captured() const;
  void reach(const std::optional<Error>& failure);
  // Returns false if already reached; else the stream is resumed when it is.
  bool hold(std::shared_ptr<Stream> stream);

  ThreadPool* pool_ = nullptr;
  Ticket ticket_;
  WorkId work_ = 0;
  std::shared_ptr<Capture> capture_;  // that it was recorded in
  std::mutex mutex_;
  std::atomic<bool> is_reached_ = false;
  Clock::time_point time_;
  std::optional<Error> failure_;
  std::vector<std::shared_ptr<Stream>> held_;
};

// Runs work in order on the pool, and holds no thread while it is empty or awaits a marker. After a
// failure it skips work until synchronize() has raised that failure. Thread-safe.
class Stream final : public std::enable_shared_from_this<Stream>, private ThreadPool::Job {
 public:
  explicit Stream(ThreadPool& pool) : pool_(pool) {}
  virtual ~Stream() = default;

  // These return immediately.
  void enqueue(std::function<void()> work);
  std::shared_ptr<Marker> record();
  void wait_for(std::shared_ptr<Marker> marker, bool takes_on_failure = true);
  // Keeps `resource` alive until the work that is queued now has run.
  void retain(std::shared_ptr<void> resource);

  // For the host, as Marker::is_reached.
  bool is_idle() const;

  // Blocks until the work that is queued now has run, and helps with it.
  void drain(Deadline deadline = {});
  // The same, and then throws and forgets the failure.
  void synchronize(Deadline deadline = {});

  // As drain() and synchronize(), but no observer takes these for an order.
  void wait_unobserved();
  void settle();
  bool has_work() const { return finished_ != submitted_; }
  uint64_t submitted_steps() const { return submitted_; }
  bool has_finished(uint64_t steps) const { return finished_ >= steps; }

  // These two need an observer. The first is for work that the caller does in the stream's place.
  WorkId announce_step();
  void announce_drain();

  void begin_capture(std::shared_ptr<Capture> capture);
  // Null unless it is being captured.
  std::shared_ptr<Capture> capture() const;

 private:
  friend class Marker;

  struct Step {
    std::function<void()> work;
    std::shared_ptr<Marker> awaited;
    std::shared_ptr<Marker> reached;
    std::shared_ptr<void> resource;
    WorkId id = 0;
    bool takes_on_failure = false;
  };

  void push(Step step);
  bool divert_to_capture(Step& step);
  void refuse_if_captured() const;
  WorkId latest_work() const;
  void throw_failure();
  void schedule();
  void run() override;
  void perform(const Step& step, std::optional<Error>& failure);

  ThreadPool& pool_;
  mutable std::mutex mutex_;
  std::shared_ptr<Capture> capture_;
  std::deque<Step> steps_;
  std::shared_ptr<Stream> self_;  // while there are steps
  std::optional<Error> failure_;
  std::atomic<uint64_t> submitted_ = 0;
  std::atomic<uint64_t> finished_ = 0;
  std::atomic<WorkId> latest_work_ = 0;
  std::atomic<WorkId> queued_work_ = 0;  // the latest that the task queue may still hold
};

}  // namespace opwright::device
