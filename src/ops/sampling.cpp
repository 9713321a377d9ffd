// Operators that read images between their pixels.
#include <algorithm>
#include <cmath>

#include "ops/define.h"
#include "ops/resizing.h"

namespace opwright::ops {
namespace {

class GridSampler {
 public:
  explicit GridSampler(const Arguments& given)
      : mode_(given.choice(0, {"nearest", "linear", "cubic"})),
        outside_(given.choice(1, {"zeros", "border", "reflection"})),
        aligns_corners_(given.flag(2)) {}

  // `coordinate` goes from -1 to 1 over the axis.
  std::vector<Tap> taps_at(double coordinate, double size) const {
    constexpr double kFarthest = 1e15;
    double position =
        aligns_corners_ ? (coordinate + 1) / 2 * (size - 1) : ((coordinate + 1) * size - 1) / 2;
    position = std::isnan(position) ? -kFarthest : std::clamp(position, -kFarthest, kFarthest);
    if (mode_ != kCubic) position = brought_inside(position, size);
    std::vector<Tap> taps;
    const auto add = [&](double place, double weight) {
      place = brought_inside(place, size);
      if (place >= 0 && place < size) taps.push_back({static_cast<size_t>(place), weight});
    };
    if (mode_ == kNearest) add(std::nearbyint(position), 1);
    const int reach = mode_ == kCubic ? 2 : mode_ == kLinear ? 1 : 0;
    for (int step = 1 - reach; step <= reach; ++step) {
      const double place = std::floor(position) + step;
      const double distance = std::abs(place - position);
      add(place, mode_ == kCubic ? cubic_weight(distance, -0.75) : 1 - distance);
    }
    return taps;
  }

 private:
  enum { kNearest, kLinear, kCubic };
  enum { kZeros, kBorder, kReflection };

  double brought_inside(double position, double size) const {
    const double low = aligns_corners_ ? 0 : -0.5;
    const double span = size - 1 - 2 * low;
    if (outside_ == kReflection && span > 0)
      position = low + span - std::abs(std::fmod(std::abs(position - low), 2 * span) - span);
    return outside_ == kZeros || size == 0 ? position : std::clamp(position, 0.0, size - 1);
  }

  size_t mode_;
  size_t outside_;
  bool aligns_corners_;
};

// The taps on the axes so far, and then on one more.
std::vector<Tap> crossed(const std::vector<Tap>& outer, const std::vector<Tap>& inner,
                         size_t size) {
  std::vector<Tap> taps;
  for (const Tap& a : outer) {
    for (const Tap& b : inner) taps.push_back({a.source * size + b.source, a.weight * b.weight});
  }
  return taps;
}

double sample(const ow_tensor& x, size_t first, const std::vector<Tap>& taps) {
  double sum = 0;
  for (const Tap& tap : taps) sum += tap.weight * real_at(x, first + tap.source);
  return sum;
}

// The grid's last axis has the coordinates, that of the innermost axis first.
Definition grid_sample() {
  const auto infer = [](const Arguments& given) -> Types {
    const GridSampler checked(given);
    const ow_tensor& x = given[0];
    const ow_tensor& grid = given[1];
    require_kind(grid, Kind::kReal, "the grid");
    if (x.rank < 3 || x.rank > 6 || grid.rank != x.rank || !agree(x.dims[0], grid.dims[0]) ||
        !agree(dims_of(grid).back(), x.rank - 2))
      refuse("the grid {} does not suit {}", describe(grid), describe(x));
    Type type = given.type(0);
    for (size_t axis = 2; axis < type.dims.size(); ++axis) type.dims[axis] = grid.dims[axis - 1];
    return {type};
  };
  const auto reference = [](const Arguments& given) {
    const GridSampler sampler(given);
    const AroundAxis x(given[0], 1);
    const AroundAxis y(given.output(), 1);
    const auto sizes = dims_of(given[0]).subspan(2);
    y.for_each_line([&](size_t image, size_t place) {
      std::vector<Tap> taps = {{0, 1}};
      for (size_t axis = 0; axis < sizes.size(); ++axis) {
        const double coordinate =
            real_at(given[1], (image * y.inner + place + 1) * sizes.size() - 1 - axis);
        taps = crossed(taps, sampler.taps_at(coordinate, static_cast<double>(sizes[axis])),
                       sizes[axis]);
      }
      for (size_t channel = 0; channel < y.length; ++channel)
        store(given.output(), y.at(image, channel, place),
              sample(given[0], x.at(image, channel, 0), taps));
    });
  };
  return {.name = "GridSample",
          .inputs = {{"x"}, {"grid"}},
          .attributes = {required("mode", OW_VALUE_TEXT), required("outside", OW_VALUE_TEXT),
                         optional<false>("aligns_corners")},
          .infer = infer,
          .reference = reference};
}

enum RoiAttribute { kSize, kScale, kSamples, kTakesLargest, kIsCentred };

// Along the height (0) or the width (1): the taps of each sample in one bin of a region.
std::vector<std::vector<Tap>> samples_in_bin(const Arguments& given, size_t region, size_t axis,
                                             size_t bin) {
  constexpr double kMostSamples = 4096;
  const auto edge = [&](size_t side) {
    return real_at(given[1], 4 * region + 2 * side + 1 - axis) * given.real(kScale) -
           (given.flag(kIsCentred) ? 0.5 : 0);
  };
  const double extent =
      given.flag(kIsCentred) ? edge(1) - edge(0) : std::max(edge(1) - edge(0), 1.0);
  const double step = extent / static_cast<double>(given.integers(kSize)[axis]);
  const double count =
      given.integer(kSamples) > 0 ? static_cast<double>(given.integer(kSamples)) : std::ceil(step);
  if (!(count <= kMostSamples)) refuse("region {} would take {} samples in a row", region, count);
  const auto last = static_cast<double>(given[0].dims[2 + axis] - 1);
  std::vector<std::vector<Tap>> samples(static_cast<size_t>(std::max(count, 0.0)));
  for (size_t i = 0; i < samples.size(); ++i) {
    double position =
        edge(0) + step * (static_cast<double>(bin) + (static_cast<double>(i) + 0.5) / count);
    if (!(position >= -1 && position <= last + 1 && last >= 0)) continue;
    position = std::clamp(position, 0.0, last);
    const double low = std::floor(position);
    samples[i] = {{static_cast<size_t>(low), 1 - (position - low)},
                  {static_cast<size_t>(std::min(low + 1, last)), position - low}};
  }
  return samples;
}

void align_regions(const Arguments& given) {
  const AroundAxis x(given[0], 1);
  const AroundAxis y(given.output(), 1);
  const size_t columns = given.output().dims[3];
  y.for_each_line([&](size_t region, size_t place) {
    const size_t image = index_at(given[2], region, x.outer);
    std::vector<std::vector<Tap>> samples;
    const auto across = samples_in_bin(given, region, 1, place % columns);
    for (const auto& row : samples_in_bin(given, region, 0, place / columns)) {
      for (const auto& column : across) samples.push_back(crossed(row, column, given[0].dims[3]));
    }
    for (size_t channel = 0; channel < y.length; ++channel) {
      const size_t first = x.at(image, channel, 0);
      double mean = 0;
      double largest = samples.empty() ? 0 : -INFINITY;
      for (const std::vector<Tap>& taps : samples) {
        mean += sample(given[0], first, taps) / static_cast<double>(samples.size());
        if (taps.empty()) largest = std::max(largest, 0.0);
        // Of the weighted corners, not of their sum, as ONNX has it.
        for (const Tap& tap : taps)
          largest = std::max(largest, tap.weight * real_at(given[0], first + tap.source));
      }
      store(given.output(), y.at(region, channel, place),
            given.flag(kTakesLargest) ? largest : mean);
    }
  });
}

Definition roi_align() {
  const auto infer = [](const Arguments& given) -> Types {
    const ow_tensor& x = given[0];
    require_type(x, {x.dtype, Dims(4, kUnknown)}, "x");
    require_type(given[1], {x.dtype, {kUnknown, 4}}, "the regions' type");
    require_type(given[2], {OW_DTYPE_INT64, {given[1].dims[0]}}, "their images' type");
    const auto size = given.integers(kSize);
    if (size.size() != 2 || std::ranges::min(size) < 1)
      refuse("the size is {}", describe_dims(size));
    return {{x.dtype, {given[1].dims[0], x.dims[1], size[0], size[1]}}};
  };
  return {.name = "RoiAlign",
          .inputs = {{"x"}, {"regions"}, {"images"}},
          .attributes = {required("size", OW_VALUE_INTS), required("scale", OW_VALUE_FLOAT),
                         optional<0>("samples"), optional<false>("takes_largest"),
                         optional<true>("is_centred")},
          .infer = infer,
          .reference = align_regions};
}

}  // namespace

void add_sampling(ir::Registry& registry) {
  for (const auto make : {grid_sample, roi_align}) define(registry, make());
}

}  // namespace opwright::ops
