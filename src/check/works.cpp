#include "check/works.h"

#include <fmt/format.h>

namespace opwright::check {
namespace {

void join(std::vector<uint32_t>& clock, const std::vector<uint32_t>& other) {
  clock.resize(std::max(clock.size(), other.size()));
  for (size_t i = 0; i < other.size(); ++i) clock[i] = std::max(clock[i], other[i]);
}

}  // namespace

uint32_t Works::number_of(const void* stream) {
  const auto [entry, is_new] = numbers_.emplace(stream, clocks_.size());
  if (is_new) clocks_.emplace_back(clocks_.size() + 1);
  return entry->second;
}

device::WorkId Works::submit(const void* stream) {
  const uint32_t number = number_of(stream);
  join(clocks_[number], clocks_[0]);
  ++clocks_[number][number];
  steps_.emplace_back(Step{number, clocks_[number]}).stack.capture();
  parts_.push_back({static_cast<uint32_t>(steps_.size() - 1)});
  return parts_.size() - 1;
}

void Works::wait(const void* stream, device::WorkId work) {
  const uint32_t number = number_of(stream);
  join(clocks_[number], step_of(work).clock);
}

device::WorkId Works::add_launch(device::WorkId whole, const std::string& kernel) {
  parts_.push_back({parts_[whole].step, "kernel " + kernel, kernel});
  return parts_.size() - 1;
}

device::WorkId Works::add_transfer(device::WorkId whole, const char* name) {
  parts_.push_back({parts_[whole].step, name});
  return parts_.size() - 1;
}

bool Works::is_before(device::WorkId earlier, device::WorkId later) const {
  const Step& first = step_of(earlier);
  const Clock& known = step_of(later).clock;
  return first.stream < known.size() && first.clock[first.stream] <= known[first.stream];
}

std::string Works::describe(device::WorkId work) const {
  const uint32_t stream = stream_of(work);
  return stream == 0 ? name_of(work) + " by the host"
                     : fmt::format("{} on stream {}", name_of(work), stream);
}

SiteId Works::site_of(device::WorkId work, Sites& sites) const {
  return sites.of({step_of(work).stack.user_line(kernel_of(work)).value_or(aicore::SourceLine()),
                   name_of(work)});
}

}  // namespace opwright::check
