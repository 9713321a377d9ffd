// Happens-before order among the host and its streams. It is settled when work is submitted.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "check/sites.h"
#include "device/observer.h"

namespace opwright::check {

// All of the host's threads count as one.
class Works {
 public:
  // Notes the caller's stack.
  device::WorkId submit(const void* stream);
  void wait(const void* stream, device::WorkId work);
  // These name a part of `whole`.
  device::WorkId add_launch(device::WorkId whole, const std::string& kernel);
  device::WorkId add_transfer(device::WorkId whole, const char* name);

  bool is_before(device::WorkId earlier, device::WorkId later) const;
  bool was_submitted_before(device::WorkId earlier, device::WorkId later) const {
    return parts_[earlier].step < parts_[later].step;
  }
  uint32_t stream_of(device::WorkId work) const { return step_of(work).stream; }
  const std::string& name_of(device::WorkId work) const { return parts_[work].name; }
  const std::string& kernel_of(device::WorkId work) const { return parts_[work].kernel; }
  // Such as "kernel add on stream 1". Streams are counted in the order of their first use.
  std::string describe(device::WorkId work) const;
  SiteId site_of(device::WorkId work, Sites& sites) const;

 private:
  // For each stream, how many of its steps have ended.
  using Clock = std::vector<uint32_t>;

  struct Step {
    uint32_t stream = 0;
    Clock clock{0};  // counts the step itself
    aicore::CallStack stack;
  };

  struct Part {
    uint32_t step = 0;
    std::string name;
    std::string kernel;
  };

  const Step& step_of(device::WorkId work) const { return steps_[parts_[work].step]; }
  uint32_t number_of(const void* stream);

  std::map<const void*, uint32_t> numbers_ = {{nullptr, 0}};
  std::vector<Clock> clocks_ = {{0}};
  std::deque<Step> steps_{1};
  std::deque<Part> parts_{1};
};

}  // namespace opwright::check
