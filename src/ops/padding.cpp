// Pad. `pads` has the amount before each axis, and then that behind each. A negative one cuts.
#include <algorithm>
#include <cstring>

#include "ops/define.h"

namespace opwright::ops {
namespace {

enum Mode { kConstant, kEdge, kReflect, kWrap };
constexpr int64_t kNowhere = -1;

Mode mode_of(const Arguments& given) {
  return static_cast<Mode>(given.choice(0, {"constant", "edge", "reflect", "wrap"}));
}

Types infer(const Arguments& given) {
  const ow_tensor& x = given[0];
  const Dims pads = integers_in(given[1], "pads", 2 * OW_MAX_RANK);
  require_type(given[1], {given[1].dtype, {2 * int64_t{x.rank}}}, "pads");
  require_type(given[2], {x.dtype}, "the value");
  const Mode mode = mode_of(given);
  Type type = given.type(0);
  for (size_t axis = 0; axis < x.rank; ++axis) {
    int64_t& size = type.dims[axis];
    if (given[1].data == nullptr) size = kUnknown;
    if (size == kUnknown) continue;
    const Whole before = pads[axis];
    const Whole behind = pads[x.rank + axis];
    const Whole kept = size + std::min<Whole>(before, 0) + std::min<Whole>(behind, 0);
    const Whole padded = size + before + behind;
    if (padded < 0 || std::max(before, behind) > INT32_MAX ||
        (mode != kConstant && kept <= 0 && padded > 0))
      refuse("{} cannot take the pads {}", describe(x), describe_dims(pads));
    size = static_cast<int64_t>(padded);
  }
  return {type};
}

// For each place of the output along one axis, the one that it copies.
Dims sources_along(Mode mode, int64_t size, int64_t before, int64_t behind) {
  const int64_t first = std::max<int64_t>(-before, 0);
  const int64_t kept = size - first + std::min<int64_t>(behind, 0);
  Dims sources(size + before + behind);
  for (int64_t place = -std::max<int64_t>(before, 0); int64_t & source : sources) {
    const auto wrapped = [at = place](int64_t period) { return (at % period + period) % period; };
    if (mode == kConstant) {
      source = place >= 0 && place < kept ? first + place : kNowhere;
    } else if (mode == kEdge || kept == 1) {
      source = first + std::clamp<int64_t>(place, 0, kept - 1);
    } else {
      source = first + (mode == kWrap ? wrapped(kept)
                                      : kept - 1 - std::abs(wrapped(2 * kept - 2) - kept + 1));
    }
    ++place;
  }
  return sources;
}

class Padder {
 public:
  explicit Padder(const Arguments& given)
      : value_(given[2].data),
        width_(width_of(given[0].dtype)),
        strides_(broadcast_strides(dims_of(given[0]), given[0].rank)),
        next_(static_cast<char*>(given.output().data)),
        whole_dims_(dims_of(given.output())) {
    const ow_tensor& x = given[0];
    const Dims pads = integers_in(given[1], "pads", 2 * OW_MAX_RANK);
    size_t axes = x.rank;
    while (axes > 0 && pads[axes - 1] == 0 && pads[x.rank + axes - 1] == 0) --axes;
    for (size_t axis = 0; axis < axes; ++axis)
      sources_.push_back(
          sources_along(mode_of(given), x.dims[axis], pads[axis], pads[x.rank + axis]));
    run_ = count_of(dims_of(x).subspan(axes)) * width_;
  }

  void write(const char* from, size_t axis) {
    if (axis == sources_.size()) return append(from, run_);
    const Dims& sources = sources_[axis];
    for (size_t i = 0, count = 1; i < sources.size(); i += count, count = 1) {
      if (sources[i] == kNowhere) {
        for (int64_t left = count_of(whole_dims_.subspan(axis + 1)); left > 0; --left)
          append(value_, width_);
        continue;
      }
      const char* first = from + sources[i] * strides_[axis] * width_;
      if (axis + 1 < sources_.size()) {
        write(first, axis + 1);
        continue;
      }
      while (i + count < sources.size() && sources[i + count] == sources[i + count - 1] + 1)
        ++count;
      append(first, count * run_);
    }
  }

 private:
  void append(const void* from, size_t bytes) {
    std::memcpy(next_, from, bytes);
    next_ += bytes;
  }

  const void* value_;
  size_t width_;
  Dims strides_;
  char* next_;
  std::span<const int64_t> whole_dims_;
  std::vector<Dims> sources_;  // for the axes up to the last that is padded
  size_t run_;                 // the bytes behind those
};

}  // namespace

void add_padding(ir::Registry& registry) {
  define(registry, {.name = "Pad",
                    .inputs = {promoted("x"), shaping("pads"), promoted("value")},
                    .attributes = {optional_text("mode", "constant")},
                    .infer = infer,
                    .reference = [](const Arguments& given) {
                      Padder(given).write(static_cast<const char*>(given[0].data), 0);
                    }});
}

}  // namespace opwright::ops
