#include "simd/transpose.h"

#include <algorithm>

#include "base/parallel.h"
#include "engine/kernels.h"

namespace opwright::engine {
namespace {

struct Axis {
  size_t size;
  size_t from_step;
  size_t to_step;
};

// Those of the output, with neighbours merged where they are neighbours in the input too.
std::vector<Axis> axes_of_transpose(const ops::Arguments& given) {
  const ow_tensor& y = given.output();
  const ir::Dims from = ops::broadcast_strides(dims_of(given[0]), y.rank);
  const ir::Dims to = ops::broadcast_strides(dims_of(y), y.rank);
  std::vector<Axis> axes;
  for (size_t i = 0; i < y.rank; ++i) {
    const size_t source =
        given.integers(0).empty() ? y.rank - 1 - i : ops::axis_in(given.integers(0)[i], y.rank);
    Axis axis = {static_cast<size_t>(y.dims[i]), static_cast<size_t>(from[source]),
                 static_cast<size_t>(to[i])};
    if (axis.size == 1) continue;
    if (!axes.empty() && axes.back().from_step == axis.from_step * axis.size) {
      axis.size *= axes.back().size;
      axes.pop_back();
    }
    axes.push_back(axis);
  }
  return axes;
}

}  // namespace

// Where the last axis moves. Else the reference copies whole runs.
Kernel prepare_transpose(const KernelRequest& request) {
  constexpr size_t kRowsAtOnce = 256;
  std::vector<Axis> outer = axes_of_transpose(request.given);
  if (width_of(request.given[0].dtype) != sizeof(float) || outer.empty() ||
      outer.back().from_step == 1)
    return {};
  const Axis rows = outer.back();
  outer.pop_back();
  const auto innermost = std::ranges::find(outer, 1, &Axis::from_step);
  const Axis columns = *innermost;
  outer.erase(innermost);
  const size_t count = ops::size_of(request.given[0]);
  const size_t down = parts_of(rows.size, kRowsAtOnce);
  const auto run = [=, threads = request.threads_for(count)](void* const* data) {
    parallel_for(threads, count / rows.size / columns.size * down, [&](size_t part) {
      const size_t row = part % down * kRowsAtOnce;
      const auto* from = static_cast<const float*>(data[0]) + row * rows.from_step;
      auto* to = static_cast<float*>(data[1]) + row;
      part /= down;
      for (auto axis = outer.rbegin(); axis != outer.rend(); part /= axis->size, ++axis) {
        from += part % axis->size * axis->from_step;
        to += part % axis->size * axis->to_step;
      }
      simd::transpose_words(to, columns.to_step, from, rows.from_step,
                            std::min(kRowsAtOnce, rows.size - row), columns.size);
    });
  };
  return {run, count};
}

}  // namespace opwright::engine
