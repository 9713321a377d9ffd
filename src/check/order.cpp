#include "check/order.h"

#include <algorithm>

namespace opwright::check {
namespace {

void join(PipeTimes& times, const PipeTimes& other) {
  for (size_t pipe = 0; pipe < times.size(); ++pipe)
    times[pipe] = std::max(times[pipe], other[pipe]);
}

auto place_of(auto& cores, uint32_t slot) {
  return std::partition_point(cores.begin(), cores.end(),
                              [&](const auto& core) { return core.first < slot; });
}

}  // namespace

void Knowledge::learn(uint32_t slot, const PipeTimes& times) {
  const auto place = place_of(cores_, slot);
  if (place != cores_.end() && place->first == slot) return join(place->second, times);
  cores_.emplace(place, slot, times);
}

void Knowledge::learn(const Knowledge& other) {
  for (const auto& [slot, times] : other.cores_) learn(slot, times);
}

PipeTimes Knowledge::of(uint32_t slot) const {
  const auto place = place_of(cores_, slot);
  return place != cores_.end() && place->first == slot ? place->second : PipeTimes{};
}

PipeTimes CoreOrder::drained(ow_pipe pipe) const {
  if (pipe >= OW_PIPE_ALL) return issued_;
  PipeTimes times = seen_[pipe];
  join(times, seen_[OW_PIPE_S]);
  times[pipe] = issued_[pipe];
  times[OW_PIPE_S] = issued_[OW_PIPE_S];
  return times;
}

void CoreOrder::hold_until(ow_pipe pipe, const PipeTimes& times) { join(seen_[pipe], times); }

Knowledge CoreOrder::signal(ow_pipe pipe) {
  if (pipe >= OW_PIPE_ALL) order(OW_PIPE_ALL, OW_PIPE_S);
  Knowledge known = others_;
  known.learn(slot_, drained(pipe));
  ++issued_[OW_PIPE_S];
  return known;
}

void CoreOrder::take(const Knowledge& signal) {
  others_.learn(signal);
  hold_until(OW_PIPE_S, signal.of(slot_));
}

}  // namespace opwright::check
