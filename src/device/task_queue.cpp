#include "device/task_queue.h"

#include <utility>

#include "base/settings.h"
#include "device/device.h"

namespace opwright::device {
namespace {

constexpr size_t kSlots = 4096;
// To an observer an entry is queued until a drain, so what it holds must outlive its operator.
constexpr size_t kKeptForObserver = 64;

thread_local const char* running_entry = nullptr;

}  // namespace

TaskQueue& TaskQueue::instance() {
  static auto* const queue = new TaskQueue;
  return *queue;
}

TaskQueue::TaskQueue()
    : is_blocking_(integer_setting("ASCEND_LAUNCH_BLOCKING", 0, 1) == 1),
      level_(is_blocking_ ? 0 : integer_setting("TASK_QUEUE_ENABLE", 0, 2).value_or(1)),
      thread_(std::make_shared<Stream>(ThreadPool::shared())) {}

void TaskQueue::push(const ow_task& task) {
  Entry entry{task, task.name != nullptr ? task.name : "an operator"};
  if (running_entry != nullptr) return run(entry);
  if (waiting_ >= kSlots) wait();
  try {
    throw_failure();
  } catch (const Error&) {
    task.release(task.context);
    throw;
  }
  if (level_ != 0 && current_observer == nullptr) {
    ++waiting_;
    thread_->enqueue([this, entry = std::move(entry)] {
      run(entry);
      --waiting_;
    });
  } else {
    if (current_observer != nullptr)
      current_observer->on_enqueue(reinterpret_cast<const void*>(task.run));
    const QueuedScope scope;
    run(entry);
  }
  if (is_blocking_) Device::instance().settle();
  level_ == 0 ? settle() : release_all_but(current_observer != nullptr ? kKeptForObserver : 0);
}

void TaskQueue::run(const Entry& entry) {
  std::unique_lock lock(mutex_);
  if (!failure_) {
    lock.unlock();
    const char* outer = std::exchange(running_entry, level_ != 0 ? entry.name.c_str() : nullptr);
    const char* cause = entry.task.run(entry.task.context);
    running_entry = outer;
    lock.lock();
    if (cause != nullptr)
      failure_.emplace(OW_INVALID_ARGUMENT, fmt::format("{} has failed: {}", entry.name, cause));
  }
  finished_.push_back(entry.task);
  has_news_ = true;
}

void TaskQueue::drain() {
  if (running_entry != nullptr) {
    throw Error(OW_INVALID_ARGUMENT,
                fmt::format("{} waits inside the task queue for that queue to empty, which hangs "
                            "on the device. Take stream(false) before the OpCommand, and let its "
                            "function use that aclrtStream in place of the NPUStream",
                            running_entry),
                OW_HAZARD_DEADLOCK);
  }
  wait();
  if (current_observer != nullptr) {
    release_all_but(0);
    Device::instance().announce_drain();
  }
  settle();
}

void TaskQueue::settle() {
  wait();
  if (!has_news_ || running_entry != nullptr) return;
  if (current_observer == nullptr || level_ == 0) release_all_but(0);
  throw_failure();
}

void TaskQueue::wait() {
  if (waiting_ > 0 && running_entry == nullptr) thread_->wait_unobserved();
}

// A release may call in again.
void TaskQueue::release_all_but(size_t kept) {
  const QueuedScope scope;
  std::unique_lock lock(mutex_);
  while (finished_.size() > kept) {
    const ow_task task = finished_.front();
    finished_.pop_front();
    lock.unlock();
    task.release(task.context);
    lock.lock();
  }
  has_news_ = failure_ || !finished_.empty();
}

void TaskQueue::throw_failure() {
  std::unique_lock lock(mutex_);
  if (!failure_) return;
  // The entries behind it are discarded first.
  lock.unlock();
  wait();
  lock.lock();
  if (const auto failure = std::exchange(failure_, std::nullopt)) throw Error(*failure);
}

}  // namespace opwright::device
