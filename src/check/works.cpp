#include "check/works.h"

#include <fmt/format.h>

namespace opwright::check {
namespace {

void join(std::vector<uint32_t>& clock, const std::vector<uint32_t>& other) {
  clock.resize(std::max(clock.size(), other.size()));
  for (size_t i = 0; i < other.size(); ++i) clock[i] = std::max(clock[i], other[i]);
}

}  // namespace

uint32_t Works::find_lane(const void* stream, bool is_queued) {
  const auto [entry, is_new] = direct_lanes_.emplace(stream, lanes_.size());
  const uint32_t direct = entry->second;
  if (is_new)
    lanes_.push_back({stream, static_cast<uint32_t>(direct_lanes_.size() - 1), Clock(direct + 1)});
  if (!is_queued || stream == nullptr) return direct;
  if (lanes_[direct].queued_lane == 0) {
    lanes_[direct].queued_lane = lanes_.size();
    lanes_.push_back({stream, lanes_[direct].stream_number, Clock(lanes_.size() + 1)});
  }
  return lanes_[direct].queued_lane;
}

device::WorkId Works::submit(const void* stream, bool is_queued) {
  const uint32_t direct = find_lane(stream, false);
  const uint32_t number = find_lane(stream, is_queued);
  Lane& lane = lanes_[number];
  join(lane.clock, lanes_[0].clock);
  join(lane.clock, lanes_[direct].clock);
  ++lane.clock[number];
  Step& step = steps_.emplace_back(Step{number, lane.clock});
  if (lane.queued_lane != 0) step.queue = lanes_[lane.queued_lane].clock;
  step.stack.capture();
  parts_.push_back({static_cast<uint32_t>(steps_.size() - 1)});
  return parts_.size() - 1;
}

void Works::wait(const void* stream, device::WorkId work) {
  const uint32_t number = find_lane(stream, device::is_queued);
  join(lanes_[number].clock, step_of(work).clock);
}

device::WorkId Works::add_launch(device::WorkId whole, const std::string& kernel) {
  parts_.push_back({parts_[whole].step, "kernel " + kernel, kernel});
  return parts_.size() - 1;
}

device::WorkId Works::add_transfer(device::WorkId whole, const char* name) {
  parts_.push_back({parts_[whole].step, name});
  return parts_.size() - 1;
}

bool Works::has_ended(const Step& step, const Clock& known) {
  return step.lane < known.size() && step.clock[step.lane] <= known[step.lane];
}

bool Works::is_before(device::WorkId earlier, device::WorkId later) const {
  return has_ended(step_of(earlier), step_of(later).clock);
}

bool Works::is_overtaken(device::WorkId earlier, device::WorkId later) const {
  return has_ended(step_of(earlier), step_of(later).queue);
}

std::string Works::describe(device::WorkId work) const {
  const uint32_t stream = lanes_[lane_of(work)].stream_number;
  return stream == 0 ? name_of(work) + " by the host"
                     : fmt::format("{} on stream {}", name_of(work), stream);
}

SiteId Works::site_of(device::WorkId work, Sites& sites) const {
  return sites.of({step_of(work).stack.user_line(kernel_of(work)).value_or(aicore::SourceLine()),
                   name_of(work)});
}

}  // namespace opwright::check
