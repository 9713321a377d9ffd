#include "device/stream.h"

#include <algorithm>
#include <utility>

#include "base/log.h"

namespace opwright::device {
namespace {

bool announce_if_over(bool is_over, WorkId work) {
  if (is_over && current_observer != nullptr) current_observer->on_wait(nullptr, work);
  return is_over;
}

}  // namespace

void Marker::refuse_if_captured() const {
  if (capture_ && capture_->is_open()) {
    capture_->refuse(OW_STREAM_IS_CAPTURED, "waiting on the host for a captured event",
                     "wait after the replay");
  }
}

bool Marker::is_reached() const {
  refuse_if_captured();
  return announce_if_over(is_reached_, work_);
}

void Marker::synchronize(Deadline deadline) const {
  refuse_if_captured();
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
  if (has_work()) push({.resource = std::move(resource)});
}

// An entry of the task queue comes after those before it.
WorkId Stream::latest_work() const {
  return is_queued ? std::max<WorkId>(latest_work_, queued_work_) : latest_work_.load();
}

bool Stream::is_idle() const {
  refuse_if_captured();
  const WorkId latest = latest_work();
  return announce_if_over(finished_ == submitted_, latest);
}

void Stream::push(Step step) {
  {
    const std::lock_guard lock(mutex_);
    if (divert_to_capture(step)) return;
    if (step.reached) step.reached->ticket_ = {this, submitted_ + 1};
    if (current_observer != nullptr && !step.resource) {
      if (step.awaited) current_observer->on_wait(this, step.awaited->work_);
      step.id = announce_step();
      if (step.reached) step.reached->work_ = step.id;
    }
    steps_.push_back(std::move(step));
    ++submitted_;
    if (self_) return;
    self_ = shared_from_this();
  }
  schedule();
}

bool Stream::divert_to_capture(Step& step) {
  if (step.awaited && step.awaited->capture_) {
    if (step.awaited->capture_->is_open()) capture_ = step.awaited->capture_;
    return true;
  }
  if (capture_ && !capture_->is_open()) capture_.reset();
  if (!capture_ || step.awaited || step.resource) return false;
  if (step.work) capture_->add(std::move(step.work));
  if (step.reached) {
    step.reached->capture_ = capture_;
    step.reached->reach(std::nullopt);
  }
  return true;
}

void Stream::begin_capture(std::shared_ptr<Capture> capture) {
  const std::lock_guard lock(mutex_);
  if (capture_ && capture_->is_open())
    fail(OW_INVALID_ARGUMENT, "the stream is being captured already");
  capture_ = std::move(capture);
}

std::shared_ptr<Capture> Stream::capture() const {
  if (!Capture::is_any_open()) return nullptr;
  const std::lock_guard lock(mutex_);
  return capture_ && capture_->is_open() ? capture_ : nullptr;
}

void Stream::refuse_if_captured() const {
  if (const auto open = capture()) {
    open->refuse(OW_STREAM_IS_CAPTURED, "synchronising or querying the captured stream",
                 "its work runs only at the replay, so move the call behind that");
  }
}

WorkId Stream::announce_step() {
  const WorkId work = current_observer->on_submit(this);
  (is_queued ? queued_work_ : latest_work_) = work;
  return work;
}

void Stream::announce_drain() {
  const WorkId queued = queued_work_.exchange(0);
  if (queued == 0) return;
  current_observer->on_wait(this, queued);
  announce_step();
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

void Stream::wait_unobserved() {
  const uint64_t awaited = submitted_;
  if (finished_ < awaited) pool_.wait([&] { return finished_ >= awaited; }, {this, awaited});
}

void Stream::settle() {
  wait_unobserved();
  throw_failure();
}

void Stream::drain(Deadline deadline) {
  const WorkId latest = latest_work();
  const uint64_t awaited = submitted_;
  if (!announce_if_over(pool_.wait([&] { return finished_ >= awaited; }, {this, awaited}, deadline),
                        latest)) {
    fail(OW_TIMEOUT, "the stream's work did not finish in time, and is still running");
  }
}

void Stream::synchronize(Deadline deadline) {
  refuse_if_captured();
  drain(deadline);
  throw_failure();
}

void Stream::throw_failure() {
  const std::lock_guard lock(mutex_);
  if (auto failure = std::exchange(failure_, std::nullopt)) throw Error(*failure);
}

}  // namespace opwright::device
