#include "device/regions.h"

#include <algorithm>

namespace opwright::device {

std::vector<Run> runs_of(const ow_region& region) {
  constexpr size_t kMostRuns = size_t{1} << 16;
  struct Axis {
    size_t pitch;
    size_t size;
  };
  std::vector<Axis> axes;
  size_t span = region.element_bytes;
  for (size_t i = 0; i < region.rank; ++i) {
    if (region.dims[i] == 0) return {};
    if (region.dims[i] == 1 || region.strides[i] == 0) continue;
    axes.push_back({region.strides[i] * region.element_bytes, static_cast<size_t>(region.dims[i])});
    span += axes.back().pitch * (axes.back().size - 1);
  }
  std::ranges::sort(axes, {}, &Axis::pitch);

  const auto* first = static_cast<const unsigned char*>(region.data);
  std::vector<Run> runs = {{first, region.element_bytes}};
  for (const auto& [pitch, size] : axes) {
    const size_t count = runs.size();
    if (count == 1 && pitch <= runs[0].size()) {
      runs[0] = {first, runs[0].size() + pitch * (size - 1)};
    } else if (count * size > kMostRuns) {
      return std::vector<Run>(region.is_written != 0 ? 1 : 0, {first, span});
    } else {
      for (size_t i = count; i < count * size; ++i)
        runs.emplace_back(runs[i - count].data() + pitch, runs[0].size());
    }
  }
  return runs;
}

}  // namespace opwright::device
