#pragma once

#include <cstdint>
#include <cstring>

namespace opwright::aicore {

// Tells a core that reads the same global addresses again and again from one that walks on.
class PollDetector {
 public:
  // Returns true when the core should let the others run.
  bool on_read(const void* address) {
    if (reads_++ == 0) {
      anchor_ = address;
      anchor_recurred_ = false;
    } else if (address == anchor_) {
      anchor_recurred_ = true;
    }
    if (reads_ < kWindow) return false;
    reads_ = 0;
    const bool was_busy = has_progressed_ || !anchor_recurred_;
    has_progressed_ = false;
    is_polling_ = !was_busy;
    has_unreported_progress_ |= was_busy;
    // A core that gets work done may be polling all the same, so it yields too, but seldom.
    return !was_busy || ++busy_windows_ % kBusyWindowsPerYield == 0;
  }

  // Whether the latest reads did nothing but go round.
  bool is_polling() const { return is_polling_; }

  void on_progress() { has_progressed_ = true; }

  // Call before a scalar store. Whether it changed anything shows at the next one.
  void on_write(const unsigned char* address, uint32_t bytes) {
    if (has_progressed_) {
      written_ = nullptr;
      return;
    }
    if (written_ != nullptr && std::memcmp(written_, &before_write_, written_bytes_) != 0)
      on_progress();
    written_ = address;
    written_bytes_ = bytes < sizeof before_write_ ? bytes : sizeof before_write_;
    std::memcpy(&before_write_, address, written_bytes_);
  }

  // Whether there was progress since the last call.
  bool take_progress() {
    const bool result = has_progressed_ || has_unreported_progress_;
    has_progressed_ = has_unreported_progress_ = false;
    return result;
  }

 private:
  // Prime, so that the anchor visits every read of a loop in turn.
  static constexpr uint32_t kWindow = 257;
  static constexpr uint32_t kBusyWindowsPerYield = 256;

  const void* anchor_ = nullptr;
  const unsigned char* written_ = nullptr;
  uint64_t before_write_ = 0;
  size_t written_bytes_ = 0;
  uint32_t reads_ = 0;
  uint32_t busy_windows_ = 0;
  bool anchor_recurred_ = false;
  bool is_polling_ = false;
  bool has_progressed_ = false;
  bool has_unreported_progress_ = false;
};

}  // namespace opwright::aicore
