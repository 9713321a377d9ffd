// Operators that choose by value, so that inference has to choose too.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "ops/define.h"

namespace opwright::ops {
namespace {

void write(const ow_tensor& output, const Dims& values) {
  std::copy_n(values.begin(), std::min(values.size(), size_of(output)),
              static_cast<int64_t*>(output.data));
}

// Among the rows of a matrix. NaN is above all else, and equals itself.
struct DistinctRows {
  explicit DistinctRows(const Arguments& given) : groups(given[0].dims[0]) {
    const auto is_below = [&x = given[0]](int64_t a, int64_t b) {
      for (int64_t i = 0, width = x.dims[1]; i < width; ++i) {
        if (is_above(x, b * width + i, a * width + i)) return true;
        if (is_above(x, a * width + i, b * width + i)) return false;
      }
      return false;
    };
    Dims order(groups.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, is_below);
    Dims first_of(groups.size());
    for (const int64_t row : order) {
      if (firsts.empty() || is_below(firsts.back(), row)) firsts.push_back(row);
      first_of[row] = firsts.back();
    }
    if (!given.flag(0)) std::ranges::sort(firsts);
    counts.resize(firsts.size());
    for (size_t group = 0; group < firsts.size(); ++group)
      groups[firsts[group]] = static_cast<int64_t>(group);
    for (size_t row = 0; row < groups.size(); ++row) ++counts[groups[row] = groups[first_of[row]]];
  }

  Dims firsts;
  Dims groups;  // for each row
  Dims counts;
};

Definition distinct_rows() {
  const auto infer = [](const Arguments& given) -> Types {
    require_type(given[0], {given[0].dtype, {kUnknown, kUnknown}}, "x");
    const int64_t count =
        given[0].data == nullptr ? kUnknown : std::ssize(DistinctRows(given).firsts);
    return {
        {OW_DTYPE_INT64, {count}}, {OW_DTYPE_INT64, {given[0].dims[0]}}, {OW_DTYPE_INT64, {count}}};
  };
  const auto reference = [](const Arguments& given) {
    const DistinctRows rows(given);
    write(given.output(0), rows.firsts);
    write(given.output(1), rows.groups);
    write(given.output(2), rows.counts);
  };
  return {.name = "DistinctRows",
          .inputs = {shaping("x")},
          .attributes = {optional<true>("sorts")},
          .outputs = {{"firsts"}, {"groups"}, {"counts"}},
          .infer = infer,
          .reference = reference};
}

// In float, since a threshold is often met exactly.
struct Box {
  Box(const ow_tensor& boxes, size_t index, bool is_centred) {
    for (size_t axis = 0; axis < 2; ++axis) {
      const auto a = static_cast<float>(real_at(boxes, 4 * index + axis));
      const auto b = static_cast<float>(real_at(boxes, 4 * index + axis + 2));
      low[axis] = is_centred ? a - b / 2 : std::min(a, b);
      high[axis] = is_centred ? a + b / 2 : std::max(a, b);
    }
  }

  float area() const { return (high[0] - low[0]) * (high[1] - low[1]); }

  float overlap_with(const Box& other) const {
    float shared = 1;
    for (size_t axis = 0; axis < 2; ++axis)
      shared *= std::max(
          std::min(high[axis], other.high[axis]) - std::max(low[axis], other.low[axis]), 0.0F);
    return shared > 0 ? shared / (area() + other.area() - shared) : 0;
  }

  std::array<float, 2> low;
  std::array<float, 2> high;
};

// Triples of image, class and box. The limits are the most boxes, the overlap and the least score.
Dims surviving_boxes(const Arguments& given) {
  const AroundAxis scores(given[1], 1);
  const double most = real_at(given[2], 0);
  const double most_overlap = real_at(given[2], 1);
  Dims triples;
  for (size_t line = 0; line < scores.outer * scores.length && scores.inner > 0; ++line) {
    const size_t image = line / scores.length;
    std::vector<std::pair<double, size_t>> ranked;
    for (size_t box = 0; box < scores.inner; ++box) {
      const double score = real_at(given[1], line * scores.inner + box);
      if (score > real_at(given[2], 2)) ranked.emplace_back(-score, box);
    }
    std::ranges::sort(ranked);
    std::vector<Box> kept;
    for (const auto& candidate : ranked) {
      if (static_cast<double>(kept.size()) >= most) break;
      const Box box(given[0], image * scores.inner + candidate.second, given.flag(0));
      if (std::ranges::any_of(
              kept, [&](const Box& other) { return box.overlap_with(other) > most_overlap; }))
        continue;
      kept.push_back(box);
      for (const size_t index : {image, line % scores.length, candidate.second})
        triples.push_back(static_cast<int64_t>(index));
    }
  }
  return triples;
}

Definition suppress_boxes() {
  const auto infer = [](const Arguments& given) -> Types {
    const ow_tensor& boxes = given[0];
    require_type(boxes, {boxes.dtype, {kUnknown, kUnknown, 4}}, "the boxes' type");
    require_type(given[1], {boxes.dtype, {boxes.dims[0], kUnknown, boxes.dims[1]}},
                 "the scores' type");
    require_type(given[2], {OW_DTYPE_FLOAT64, {3}}, "the limits' type");
    const bool is_known =
        boxes.data != nullptr && given[1].data != nullptr && given[2].data != nullptr;
    return {{OW_DTYPE_INT64, {is_known ? std::ssize(surviving_boxes(given)) / 3 : kUnknown, 3}}};
  };
  return {
      .name = "SuppressBoxes",
      .inputs = {shaping("boxes"), shaping("scores"), shaping("limits")},
      .attributes = {optional<false>("is_centred")},
      .infer = infer,
      .reference = [](const Arguments& given) { write(given.output(), surviving_boxes(given)); }};
}

}  // namespace

void add_selections(ir::Registry& registry) {
  for (const auto make : {distinct_rows, suppress_boxes}) define(registry, make());
}

}  // namespace opwright::ops
