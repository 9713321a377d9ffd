#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>
#include <vector>

#include "base/error.h"
#include "opwright/framework.h"

namespace opwright::device {

// In the order of submission, which is one of the orders that its streams allow.
using Recording = std::vector<std::function<void()>>;

// Takes the work of some streams in their place, until it is closed. Thread-safe.
class Capture {
 public:
  Capture(ow_capture_mode mode, uint64_t pool);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture();

  uint64_t pool() const { return pool_; }
  bool is_open() const { return is_open_; }

  static bool is_any_open();

  void add(std::function<void()> work);
  Recording take();
  // Returns the first refusal, as programs often ignore what a call returns.
  std::optional<Error> close();

  [[noreturn]] void refuse(ow_status status, std::string_view call, std::string_view remedy);
  // Throws if an open capture's mode forbids this thread a call that belongs to no stream.
  static void check_unqueued(std::string_view call, std::string_view remedy);

 private:
  const ow_capture_mode mode_;
  const uint64_t pool_;
  const std::thread::id thread_ = std::this_thread::get_id();
  std::atomic<bool> is_open_ = true;
  std::mutex mutex_;
  Recording recording_;
  std::optional<Error> refusal_;
};

}  // namespace opwright::device
