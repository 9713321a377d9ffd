#include "toolchain/progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>

#include "base/settings.h"
#include "base/spin.h"
#include "toolchain/process.h"
#include "toolchain/signals.h"

namespace opwright::toolchain {
namespace {

constexpr std::chrono::milliseconds kRefreshTime{200};

std::mutex mutex;
bool is_shown = false;

void show(std::string text) {
  // A line that wraps could not be erased.
  if (winsize size{}; ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
    text.resize(std::min<size_t>(text.size(), size.ws_col - 1));
  std::fputs(("\r\033[K" + text).c_str(), stderr);
}

}  // namespace

class Progress::Line {
 public:
  Line(std::string activity, size_t steps) : activity_(std::move(activity)), steps_(steps) {
    draw();
  }

  ~Line() {
    painter_.request_stop();
    painter_.join();
    const std::lock_guard lock(mutex);
    show("");
    is_shown = false;
  }

  void advance() { ++finished_; }

 private:
  void draw() const {
    std::string text = "opwright: " + activity_;
    if (steps_ > 0) text += fmt::format(" [{}/{}]", finished_.load(), steps_);
    if (const auto seconds = (Clock::now() - start_) / std::chrono::seconds(1); seconds > 0)
      text += fmt::format(", {} s", seconds);
    show(text);
  }

  void keep_drawing(const std::stop_token& stop) {
    std::unique_lock lock(mutex);
    while (!timer_.wait_for(lock, stop, kRefreshTime, [&] { return stop.stop_requested(); }))
      draw();
  }

  const std::string activity_;
  const size_t steps_;
  const Clock::time_point start_ = Clock::now();
  std::atomic<size_t> finished_ = 0;
  std::condition_variable_any timer_;
  std::jthread painter_{[this](const std::stop_token& stop) { keep_drawing(stop); }};
};

Progress::Progress(std::string activity, size_t steps) {
  if (isatty(STDERR_FILENO) == 0 || text_setting("TERM") == "dumb") return;
  const std::lock_guard lock(mutex);
  if (is_shown) return;
  line_ = std::make_unique<Line>(std::move(activity), steps);
  is_shown = true;
}

Progress::~Progress() = default;

void Progress::advance() {
  if (line_) line_->advance();
}

void run_jobs(const std::string& activity, size_t count, const std::function<void(size_t)>& job) {
  const DeferredSignals signals;
  Progress progress(activity, count);
  run_jobs(count, [&](size_t index) {
    job(index);
    progress.advance();
  });
}

void print_message(std::string_view text) {
  const std::lock_guard lock(mutex);
  if (is_shown && !text.empty()) show("");
  std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace opwright::toolchain
