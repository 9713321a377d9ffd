// Happens-before order among the host and its streams. It is settled when work is submitted.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "check/sites.h"
#include "device/observer.h"

namespace opwright::check {

// All of the host's threads count as one. A stream has two lanes: one for what it is given
// directly, and one for what comes through the task queue, which follows the first but not the
// other way round.
class Works {
 public:
  // Notes the caller's stack.
  device::WorkId submit(const void* stream, bool is_queued = device::is_queued);
  void wait(const void* stream, device::WorkId work);
  // These name a part of `whole`.
  device::WorkId add_launch(device::WorkId whole, const std::string& kernel);
  device::WorkId add_transfer(device::WorkId whole, const char* name);

  bool is_before(device::WorkId earlier, device::WorkId later) const;
  bool was_submitted_before(device::WorkId earlier, device::WorkId later) const {
    return parts_[earlier].step < parts_[later].step;
  }
  // Whether only a drain of the task queue is missing for `earlier` to come first.
  bool is_overtaken(device::WorkId earlier, device::WorkId later) const;
  // Zero is the host.
  uint32_t lane_of(device::WorkId work) const { return step_of(work).lane; }
  const void* stream_of(device::WorkId work) const { return lanes_[lane_of(work)].stream; }
  const std::string& name_of(device::WorkId work) const { return parts_[work].name; }
  const std::string& kernel_of(device::WorkId work) const { return parts_[work].kernel; }
  // Such as "kernel add on stream 1". Streams are counted in the order of their first use.
  std::string describe(device::WorkId work) const;
  SiteId site_of(device::WorkId work, Sites& sites) const;

 private:
  // For each lane, how many of its steps have ended.
  using Clock = std::vector<uint32_t>;

  struct Step {
    uint32_t lane = 0;
    Clock clock{0};  // counts the step itself
    Clock queue;     // of the task queue's lane, when the step went past that
    aicore::CallStack stack;
  };

  struct Lane {
    const void* stream = nullptr;
    uint32_t stream_number = 0;
    Clock clock{0};
    uint32_t queued_lane = 0;
  };

  struct Part {
    uint32_t step = 0;
    std::string name;
    std::string kernel;
  };

  const Step& step_of(device::WorkId work) const { return steps_[parts_[work].step]; }
  uint32_t find_lane(const void* stream, bool is_queued);
  static bool has_ended(const Step& step, const Clock& known);

  std::map<const void*, uint32_t> direct_lanes_ = {{nullptr, 0}};
  std::vector<Lane> lanes_{1};
  std::deque<Step> steps_{1};
  std::deque<Part> parts_{1};
};

}  // namespace opwright::check
