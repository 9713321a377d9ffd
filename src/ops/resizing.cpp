#include "ops/resizing.h"

#include <algorithm>
#include <cmath>

#include "ops/define.h"

namespace opwright::ops {
namespace {

enum Attribute {
  kAxis,
  kMode,
  kMapping,
  kRounding,
  kSlope,
  kExcludesOutside,
  kAntialiases,
  kFiller
};
enum Mode { kNearest, kLinear, kCubic };
enum Mapping {
  kHalfPixel,
  kSymmetric,
  kPytorch,
  kCorners,
  kAsymmetric,
  kHalfPixelForNearest,
  kCrop
};
enum Rounding { kHalfDown, kHalfUp, kDown, kUp };

struct Method {
  explicit Method(const Arguments& given)
      : mode(given.choice(kMode, {"nearest", "linear", "cubic"})),
        mapping(given.choice(
            kMapping, {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
                       "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"})),
        rounding(given.choice(kRounding,
                              {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"})) {}

  size_t mode;
  size_t mapping;
  size_t rounding;
};

// Where a place of the output lies in the input.
double position_of(const Arguments& given, size_t mapping, double place, double size,
                   double resized) {
  const double scale = real_at(given[2], 0);
  const double start = real_at(given[2], 1);
  const double end = real_at(given[2], 2);
  const double centred = (place + 0.5) / scale - 0.5;
  switch (mapping) {
    case kSymmetric:
      return size / 2 * (1 - resized / (size * scale)) + centred;
    case kPytorch:
      return resized > 1 ? centred : 0;
    case kCorners:
      return resized > 1 ? place * (size - 1) / (resized - 1) : 0;
    case kAsymmetric:
      return place / scale;
    case kHalfPixelForNearest:
      return (place + 0.5) / scale;
    case kCrop:
      return (size - 1) *
             (resized > 1 ? start + place * (end - start) / (resized - 1) : (start + end) / 2);
    default:
      return centred;
  }
}

double nearest_to(double position, size_t rounding) {
  // A scale such as 1 / 3 must not tip a position that is whole, or halfway.
  const double halves = std::round(2 * position);
  if (std::abs(2 * position - halves) < 1e-9) position = halves / 2;
  if (rounding == kHalfDown) return std::ceil(position - 0.5);
  if (rounding == kHalfUp) return std::floor(position + 0.5);
  return rounding == kDown ? std::floor(position) : std::ceil(position);
}

std::vector<Tap> taps_at(const Arguments& given, const Method& method, double position,
                         double size) {
  const auto inside = [&](double place) {
    return static_cast<size_t>(std::clamp(place, 0.0, size - 1));
  };
  if (method.mapping == kCrop && !(position >= 0 && position <= size - 1)) return {};
  if (!(std::abs(position) < 2 * size + 2)) refuse("the scale does not suit the sizes");
  if (method.mode == kNearest) return {{inside(nearest_to(position, method.rounding)), 1}};
  const double stretch =
      given.flag(kAntialiases) ? std::clamp(real_at(given[2], 0), 1 / size, 1.0) : 1;
  const double reach = (method.mode == kLinear ? 1 : 2) / stretch;
  std::vector<Tap> taps;
  double total = 0;
  for (auto whole = static_cast<int64_t>(std::ceil(position - reach));
       static_cast<double>(whole) < position + reach; ++whole) {
    const auto place = static_cast<double>(whole);
    const double distance = std::abs(place - position) * stretch;
    const double weight =
        method.mode == kLinear ? 1 - distance : cubic_weight(distance, given.real(kSlope));
    if (weight == 0 || (given.flag(kExcludesOutside) && (place < 0 || place >= size))) continue;
    taps.push_back({inside(place), weight});
    total += weight;
  }
  for (Tap& tap : taps) tap.weight /= total;
  return taps;
}

Types infer(const Arguments& given) {
  const Method checked(given);
  require_type(given[1], {OW_DTYPE_INT64, {1}}, "the size");
  require_type(given[2], {OW_DTYPE_FLOAT64, {3}}, "the scale and region");
  const int64_t resized = integers_in(given[1], "the size")[0];
  Type type = given.type(0);
  int64_t& size = type.dims[axis_in(given.integer(kAxis), type.dims.size())];
  if (given[1].data != nullptr && (resized < 0 || (size == 0 && resized > 0)))
    refuse("an axis of size {} cannot get the size {}", size, resized);
  size = resized;
  return {type};
}

void resize(const Arguments& given) {
  const Resizing resizing(given);
  resizing.y.for_each_line([&](size_t before, size_t behind) {
    for (size_t place = 0; place < resizing.y.length; ++place) {
      const std::vector<Tap>& taps = resizing.taps[place];
      const size_t to = resizing.y.at(before, place, behind);
      if (taps.size() == 1) {
        copy_element(given.output(), to, given[0], resizing.x.at(before, taps[0].source, behind));
        continue;
      }
      double sum = taps.empty() ? resizing.filler : 0;
      for (const Tap& tap : taps)
        sum += tap.weight * real_at(given[0], resizing.x.at(before, tap.source, behind));
      store(given.output(), to, sum);
    }
  });
}

}  // namespace

double cubic_weight(double distance, double slope) {
  const double d = std::abs(distance);
  if (d <= 1) return ((slope + 2) * d - (slope + 3)) * d * d + 1;
  return d < 2 ? slope * (((d - 5) * d + 8) * d - 4) : 0;
}

Resizing::Resizing(const Arguments& given)
    : x(given[0], given.integer(kAxis)),
      y(given.output(), given.integer(kAxis)),
      filler(given.real(kFiller)) {
  const Method method(given);
  const auto size = static_cast<double>(x.length);
  for (size_t place = 0; place < y.length; ++place) {
    const double position = position_of(given, method.mapping, static_cast<double>(place), size,
                                        static_cast<double>(y.length));
    taps.push_back(taps_at(given, method, position, size));
  }
}

void add_resizing(ir::Registry& registry) {
  define(registry,
         {.name = "Resize",
          .inputs = {{"x"}, shaping("size"), shaping("scale_and_region")},
          .attributes = {required("axis", OW_VALUE_INT), required("mode", OW_VALUE_TEXT),
                         required("mapping", OW_VALUE_TEXT), required("rounding", OW_VALUE_TEXT),
                         required("slope", OW_VALUE_FLOAT), optional<false>("excludes_outside"),
                         optional<false>("antialiases"), required("filler", OW_VALUE_FLOAT)},
          .infer = infer,
          .reference = resize});
}

}  // namespace opwright::ops
