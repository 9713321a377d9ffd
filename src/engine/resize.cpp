#include <algorithm>

#include "base/parallel.h"
#include "engine/kernels.h"
#include "ops/resizing.h"
#include "simd/layers.h"

namespace opwright::engine {

Kernel prepare_resize(const KernelRequest& request) {
  if (request.given[0].dtype != OW_DTYPE_FLOAT32) return {};
  const size_t count = ops::size_of(request.given.output());
  const auto run = [resizing = ops::Resizing(request.given), threads = request.threads_for(count),
                    count, weigh = simd::layer_kernels().weigh](void* const* data) {
    const size_t inner = resizing.y.inner;
    const size_t lines = count / inner;
    const size_t parts = std::min<size_t>(lines, 4 * threads);
    parallel_for(threads, parts, [&](size_t part) {
      for (size_t line = lines * part / parts; line < lines * (part + 1) / parts; ++line) {
        float* to = static_cast<float*>(data[3]) + line * inner;
        const std::vector<ops::Tap>& taps = resizing.taps[line % resizing.y.length];
        if (taps.empty()) std::fill_n(to, inner, static_cast<float>(resizing.filler));
        for (const ops::Tap& tap : taps) {
          weigh(to,
                static_cast<const float*>(data[0]) +
                    resizing.x.at(line / resizing.y.length, tap.source, 0),
                static_cast<float>(tap.weight), inner, &tap != taps.data());
        }
      }
    });
  };
  return {run, count};
}

}  // namespace opwright::engine
