#include "device/capture.h"

#include <utility>

namespace opwright::device {
namespace {

struct OpenCaptures {
  std::mutex mutex;
  std::vector<Capture*> all;
};

std::atomic<bool> has_open_captures = false;

OpenCaptures& open_captures() {
  static auto* const instance = new OpenCaptures;
  return *instance;
}

}  // namespace

Capture::Capture(ow_capture_mode mode, uint64_t pool) : mode_(mode), pool_(pool) {
  const std::lock_guard lock(open_captures().mutex);
  open_captures().all.push_back(this);
  has_open_captures = true;
}

bool Capture::is_any_open() { return has_open_captures; }

Capture::~Capture() { close(); }

void Capture::add(std::function<void()> work) {
  const std::lock_guard lock(mutex_);
  recording_.push_back(std::move(work));
}

Recording Capture::take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(recording_, {});
}

std::optional<Error> Capture::close() {
  const std::scoped_lock lock(open_captures().mutex, mutex_);
  std::erase(open_captures().all, this);
  has_open_captures = !open_captures().all.empty();
  is_open_ = false;
  return refusal_;
}

void Capture::refuse(ow_status status, std::string_view call, std::string_view remedy) {
  const std::string message = fmt::format("{} is not allowed during capture: {}", call, remedy);
  const std::lock_guard lock(mutex_);
  if (!refusal_) refusal_.emplace(status, "the capture has failed, as " + message);
  throw Error(status, message, OW_HAZARD_CAPTURE);
}

void Capture::check_unqueued(std::string_view call, std::string_view remedy) {
  if (!has_open_captures) return;
  const std::lock_guard lock(open_captures().mutex);
  for (Capture* capture : open_captures().all) {
    const bool is_own = capture->thread_ == std::this_thread::get_id();
    if (capture->mode_ == OW_CAPTURE_GLOBAL ||
        (capture->mode_ == OW_CAPTURE_THREAD_LOCAL && is_own))
      capture->refuse(OW_NOT_CAPTURABLE, call, remedy);
  }
}

}  // namespace opwright::device
