#include "report/finding.h"

#include <fmt/format.h>

#include <algorithm>

namespace opwright::report {
namespace {

constexpr const char* kKindNames[] = {"",
#define OW_NAME(NAME, name) name,
                                      OW_HAZARDS(OW_NAME)
#undef OW_NAME
};

}  // namespace

const char* kind_name(ow_hazard hazard) { return kKindNames[hazard]; }

ow_hazard kind_named(const std::string& name) {
  const auto* found = std::find(std::begin(kKindNames), std::end(kKindNames), name);
  return found == std::end(kKindNames) ? OW_NO_HAZARD : static_cast<ow_hazard>(found - kKindNames);
}

// Either access of a race may come first.
std::string Finding::identity() const {
  std::set<std::string> places;
  for (const Location& location : locations) {
    if (!location.is_context) places.insert(fmt::format("{}:{}", location.file, location.line));
  }
  std::string text = kind_name(hazard);
  for (const std::string& place : places) text += "\n" + place;
  return places.empty() ? text + kernel + message : text;
}

void Finding::absorb(const Finding& same) {
  cube_cores.insert(same.cube_cores.begin(), same.cube_cores.end());
  vector_cores.insert(same.vector_cores.begin(), same.vector_cores.end());
  count += same.count;
}

void KernelSummary::absorb(const KernelSummary& same) {
  launches += same.launches;
  cores = std::max(cores, same.cores);
  bytes_read += same.bytes_read;
  bytes_written += same.bytes_written;
  for (const auto& [memory, bytes] : same.chip_bytes)
    chip_bytes[memory] = std::max(chip_bytes[memory], bytes);
  peak_work += same.peak_work;
  mean_work += same.mean_work;
  watches_integers &= same.watches_integers;
}

}  // namespace opwright::report
