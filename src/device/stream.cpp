#include "device/stream.h"

#include <utility>

#include "base/log.h"

namespace opwright::device {
namespace {

bool announce_if_over(bool is_over, WorkId work) {
  if (is_over && current_observer != nullptr) current_observer->on_wait(nullptr, work);
  return is_over;
}

}  // namespace

bool Marker::is_reached() const { return announce_if_over(is_reached_, work_); }

void Marker::synchronize(Deadline deadline) const {
  if (!announce_if_over(pool_->wait([this] { return is_reached_.load(); }, ticket_, deadline),
                        work_)) {
    fail(OW_TIMEOUT, "the event was not reached in time");
  }
  if (failure_) throw Error(*failure_);
}

void Marker::reach(const std::optional<Error>& failure) {
  std::vector<std::shared_ptr<Stream>> held;
  {
    const std::lock_guard lock(mutex_);
    time_ = Clock::now();
    failure_ = failure;
    is_reached_ = true;
    held.swap(held_);
  }
  for (const auto& stream : held) stream->schedule();
}

bool Marker::hold(std::shared_ptr<Stream> stream) {
  const std::lock_guard lock(mutex_);
  if (!is_reached_) held_.push_back(std::move(stream));
  return !is_reached_;
}

void Stream::enqueue(std::function<void()> work) { push({.work = std::move(work)}); }

std::shared_ptr<Marker> Stream::record() {
  auto marker = std::make_shared<Marker>();
  marker->pool_ = &pool_;
  push({.reached = marker});
  return marker;
}

void Stream::wait_for(std::shared_ptr<Marker> marker, bool takes_on_failure) {
  push({.awaited = std::move(marker), .takes_on_failure = takes_on_failure});
}

void Stream::retain(std::shared_ptr<void> resource) {
  if (finished_ != submitted_) push({.resource = std::move(resource)});
}

bool Stream::is_idle() const {
  const WorkId latest = latest_work_;
  return announce_if_over(finished_ == submitted_, latest);
}

void Stream::push(Step step) {
  {
    const std::lock_guard lock(mutex_);
    if (step.reached) step.reached->ticket_ = {this, submitted_ + 1};
    if (current_observer != nullptr && !step.resource) {
      if (step.awaited) current_observer->on_wait(this, step.awaited->work_);
      latest_work_ = step.id = current_observer->on_submit(this);
      if (step.reached) step.reached->work_ = step.id;
    }
    steps_.push_back(std::move(step));
    ++submitted_;
    if (self_) return;
    self_ = shared_from_this();
  }
  schedule();
}

// Each step is a job of its own, so that a helper never runs more than it awaits.
void Stream::schedule() { pool_.submit(*this, {this, finished_ + 1}); }

void Stream::run() {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Stream> alive = self_;
  Step& step = steps_.front();
  std::optional<Error> failure = failure_;
  const bool had_failed = failure.has_value();
  lock.unlock();

  if (step.awaited && step.awaited->hold(alive)) return;
  perform(step, failure);
  step = {};

  lock.lock();
  if (!had_failed) failure_ = std::move(failure);
  steps_.pop_front();
  ++finished_;
  const bool has_more = !steps_.empty();
  if (!has_more) self_.reset();
  lock.unlock();

  if (has_more) schedule();
  pool_.wake_waiters();
}

void Stream::perform(const Step& step, std::optional<Error>& failure) {
  if (step.takes_on_failure && !failure) failure = step.awaited->failure_;
  if (step.reached) step.reached->reach(failure);
  if (!step.work || failure) return;
  try {
    const WorkScope scope(step.id);
    step.work();
  } catch (...) {
    failure = current_error();
    // Many programs never look at what a synchronisation returns.
    write_log(OW_LOG_ERROR, failure->what());
  }
}

void Stream::drain(Deadline deadline) {
  const WorkId latest = latest_work_;
  const uint64_t awaited = submitted_;
  if (!announce_if_over(pool_.wait([&] { return finished_ >= awaited; }, {this, awaited}, deadline),
                        latest)) {
    fail(OW_TIMEOUT, "the stream's work did not finish in time, and is still running");
  }
}

void Stream::synchronize(Deadline deadline) {
  drain(deadline);
  const std::lock_guard lock(mutex_);
  if (auto failure = std::exchange(failure_, std::nullopt)) throw Error(*failure);
}

}  // namespace opwright::device
