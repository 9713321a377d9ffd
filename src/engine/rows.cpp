// Kernels that go along the rows of a float32 tensor.
#include <algorithm>
#include <cmath>

#include "base/parallel.h"
#include "engine/kernels.h"
#include "simd/layers.h"
#include "simd/routines.h"

namespace opwright::engine {
namespace {

const simd::RowPasses& passes() { return simd::routines().row[OW_FLOAT32]; }

float* row_in(void* data, size_t row, size_t length) {
  return static_cast<float*>(data) + row * length;
}

// Calls one(data, row) for each.
template <typename One>
Kernel by_rows(const KernelRequest& request, size_t length, uint64_t passes, One one) {
  constexpr size_t kPartElements = 16384;
  if (request.given[0].dtype != OW_DTYPE_FLOAT32 || length == 0) return {};
  const size_t rows = ops::size_of(request.given[0]) / length;
  const size_t part_rows = std::max<size_t>(kPartElements / length, 1);
  const uint64_t cost = rows * length * passes;
  const auto run = [=, threads = request.threads_for(cost)](void* const* data) {
    const auto run_rows = [&](size_t first, size_t end) {
      for (size_t row = first; row < end; ++row) one(data, row);
    };
    if (threads == 1) return run_rows(0, rows);
    parallel_for(threads, (rows + part_rows - 1) / part_rows, [&](size_t part) {
      run_rows(part * part_rows, std::min(rows, (part + 1) * part_rows));
    });
  };
  return {run, cost};
}

Kernel prepare_norm(const KernelRequest& request, bool centers) {
  const ops::Arguments& given = request.given;
  const size_t length = dims_of(given[0]).back();
  const auto one = [length, centers, epsilon = static_cast<float>(given.real(0)),
                    has_gain = given.has(1), has_bias = given.has(2),
                    output = request.tensors.size() - 1,
                    &row_passes = passes()](void* const* data, size_t row) {
    const float* x = row_in(data[0], row, length);
    const auto count = static_cast<float>(length);
    const float mean = centers ? row_passes.sum(x, length) / count : 0;
    const float factor = 1 / std::sqrt(row_passes.squares(x, length, mean) / count + epsilon);
    row_passes.transform(
        row_in(data[output], row, length), x, length,
        {mean, factor, has_gain ? data[1] : nullptr, has_bias ? data[output - 1] : nullptr});
  };
  return by_rows(request, length, 3, one);
}

// Adds up `length` rows of `inner` elements for each row of the output.
Kernel prepare_total_of_rows(const KernelRequest& request, size_t length, size_t inner,
                             bool averages) {
  const auto one = [=, weigh = simd::layer_kernels().weigh](void* const* data, size_t row) {
    // In pieces, so that many rows lose no more than few.
    constexpr size_t kPiece = 256;
    const float weight = averages ? 1 / static_cast<float>(length) : 1;
    float* const piece = scratch_floats(inner);
    for (size_t i = 0; i < length; ++i) {
      weigh(piece, row_in(data[0], row * length + i, inner), 1, inner, i % kPiece > 0);
      if (i + 1 == length || (i + 1) % kPiece == 0)
        weigh(row_in(data[1], row, inner), piece, weight, inner, i >= kPiece);
    }
  };
  return by_rows(request, length * inner, 1, one);
}

// The elements behind the reduced axes, if those are neighbours.
std::optional<size_t> inner_size(const ops::Arguments& given) {
  const std::vector<bool> are_reduced = ops::axes_in(given.integers(0), given[0].rank);
  const auto end = std::is_sorted_until(are_reduced.begin(), are_reduced.end());
  if (std::count(end, are_reduced.end(), true) > 0) return {};
  return ir::count_of(dims_of(given[0]).last(are_reduced.end() - end));
}

size_t reduced_size(const ops::Arguments& given) {
  return ops::size_of(given[0]) / ops::size_of(given.output());
}

Kernel prepare_extreme(const KernelRequest& request, ow_reducer reducer) {
  if (inner_size(request.given) != 1) return {};
  const size_t length = reduced_size(request.given);
  const auto one = [length, extreme = simd::routines().total[reducer][OW_FLOAT32]](
                       void* const* data, size_t row) {
    *row_in(data[1], row, 1) = extreme(row_in(data[0], row, length), length);
  };
  return by_rows(request, length, 1, one);
}

Kernel prepare_total(const KernelRequest& request, bool averages) {
  const std::optional<size_t> inner = inner_size(request.given);
  if (!inner) return {};
  const size_t length = reduced_size(request.given);
  if (inner != 1) return prepare_total_of_rows(request, length, *inner, averages);
  const auto one = [length, divisor = averages ? static_cast<double>(length) : 1,
                    sum = passes().sum](void* const* data, size_t row) {
    // In pieces, so that a long row loses no more than a short one.
    constexpr size_t kPiece = 4096;
    double total = 0;
    for (size_t done = 0; done < length; done += kPiece)
      total += sum(row_in(data[0], row, length) + done, std::min(kPiece, length - done));
    *row_in(data[1], row, 1) = static_cast<float>(total / divisor);
  };
  return by_rows(request, length, 1, one);
}

}  // namespace

Kernel prepare_softmax(const KernelRequest& request) {
  const ops::AroundAxis shape(request.given[0], request.given.integer(0));
  if (shape.inner != 1) return {};
  const auto one = [length = shape.length, largest = simd::routines().total[OW_MAXIMUM][OW_FLOAT32],
                    &row_passes = passes()](void* const* data, size_t row) {
    const float* x = row_in(data[0], row, length);
    float* y = row_in(data[1], row, length);
    row_passes.transform(y, y, length,
                         {.factor = 1 / row_passes.exponentiate(y, x, length, largest(x, length))});
  };
  return by_rows(request, shape.length, 4, one);
}

Kernel prepare_log_softmax(const KernelRequest& request) {
  const ops::AroundAxis shape(request.given[0], request.given.integer(0));
  if (shape.inner != 1) return {};
  const auto one = [length = shape.length, &routines = simd::routines(), &row_passes = passes()](
                       void* const* data, size_t row) {
    const float* x = row_in(data[0], row, length);
    float* y = row_in(data[1], row, length);
    const float largest = routines.total[OW_MAXIMUM][OW_FLOAT32](x, length);
    row_passes.exponentiate(y, x, length, largest);
    y[std::min(routines.find[OW_FLOAT32](x, length, largest), length - 1)] -= 1;
    row_passes.transform(y, x, length,
                         {.center = largest, .bias = -std::log1p(row_passes.sum(y, length))});
  };
  return by_rows(request, shape.length, 5, one);
}

Kernel prepare_layer_norm(const KernelRequest& request) { return prepare_norm(request, true); }
Kernel prepare_rms_norm(const KernelRequest& request) { return prepare_norm(request, false); }
Kernel prepare_sum(const KernelRequest& request) { return prepare_total(request, false); }
Kernel prepare_largest(const KernelRequest& request) {
  return prepare_extreme(request, OW_MAXIMUM);
}
Kernel prepare_smallest(const KernelRequest& request) {
  return prepare_extreme(request, OW_MINIMUM);
}
Kernel prepare_mean(const KernelRequest& request) { return prepare_total(request, true); }

}  // namespace opwright::engine
