// Happens-before order among the pipes and cores of one launch, as vector clocks.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "check/sites.h"
#include "device/observer.h"

namespace opwright::check {

// Who made an access, and when.
struct Stamp {
  SiteId site = 0;  // zero for no access
  device::WorkId work = 0;
  uint32_t time = 0;  // on its pipe
  uint32_t slot : 24 = 0;
  uint32_t pipe : 4 = 0;
  uint32_t is_atomic : 1 = 0;
  uint32_t is_small : 1 = 0;  // so that it may be a flag between cores
  uint32_t is_fill : 1 = 0;

  bool operator==(const Stamp&) const = default;
};

// For each pipe of a core, the time of its latest instruction that has surely ended.
using PipeTimes = std::array<uint32_t, OW_PIPE_ALL>;

// The same for some cores, by ascending slot.
class Knowledge {
 public:
  void learn(uint32_t slot, const PipeTimes& times);
  void learn(const Knowledge& other);
  PipeTimes of(uint32_t slot) const;

 private:
  std::vector<std::pair<uint32_t, PipeTimes>> cores_;
};

// The scalar unit issues all instructions, so every pipe knows what it knows. Its own accesses are
// over at once, and its time moves only when the core signals to another.
class CoreOrder {
 public:
  explicit CoreOrder(uint32_t slot) : slot_(slot) { issued_[OW_PIPE_S] = 1; }

  // Returns the new instruction's time.
  uint32_t issue(ow_pipe pipe) { return pipe == OW_PIPE_S ? issued_[pipe] : ++issued_[pipe]; }

  // Whether an access of this launch has ended before the pipe's next instruction starts.
  bool has_passed(ow_pipe pipe, const Stamp& earlier) const {
    if (earlier.slot != slot_) return earlier.time <= others_.of(earlier.slot)[earlier.pipe];
    return earlier.pipe == OW_PIPE_S || earlier.time <= seen_[pipe][earlier.pipe] ||
           earlier.time <= seen_[OW_PIPE_S][earlier.pipe];
  }

  // What has ended once the pipe, or all pipes, have drained.
  PipeTimes drained(ow_pipe pipe) const;
  void hold_until(ow_pipe pipe, const PipeTimes& times);
  void order(ow_pipe from, ow_pipe to) { hold_until(to, drained(from)); }

  Knowledge signal(ow_pipe pipe);
  void take(const Knowledge& signal);

 private:
  uint32_t slot_;
  PipeTimes issued_{};
  std::array<PipeTimes, OW_PIPE_ALL> seen_{};
  Knowledge others_;
};

}  // namespace opwright::check
