// The reference of the reductions. It fixes the order of every sum, so that all CPUs agree.
#pragma once

#include "isa/elementwise.h"

namespace opwright::isa {

inline float identity_of(ow_reducer reducer) {
  if (reducer == OW_SUM) return 0;
  return reducer == OW_MAXIMUM ? -__builtin_inff() : __builtin_inff();
}

// Where the results of a reduction go.
class ReductionOutput {
 public:
  ReductionOutput(const ow_reduction& instruction, const Lanes& lanes)
      : data_(instruction.dst.span->data),
        layout_(static_cast<ow_reduce_output>(instruction.output)),
        bits_(bit_width(static_cast<ow_type>(instruction.type))),
        group_(lanes.width) {
    if (instruction.scope == OW_EACH_PAIR) group_ = 2;
    if (instruction.scope == OW_EACH_BLOCK) group_ = kBlockBits / bits_;
    result_bits_ = layout_ == OW_VALUE_ONLY ? bits_ : 2 * bits_;
    if (layout_ == OW_INDEX_ONLY) result_bits_ = 32;
    repeat_bits_ = uint64_t{instruction.dst.repeat_stride} * (lanes.width / group_) * result_bits_;
  }

  uint32_t lanes_per_result() const { return group_; }
  uint32_t result_bytes() const { return result_bits_ / 8; }

  uint64_t reach(uint64_t repeat, uint32_t end) const {
    return (repeat * repeat_bits_ + uint64_t{(end + group_ - 1) / group_} * result_bits_) / 8;
  }

  void store(uint64_t repeat, uint32_t result, uint64_t value, uint64_t index) const {
    index &= low_bits(layout_ == OW_INDEX_ONLY ? 32 : bits_);
    const uint64_t layouts[] = {value | index << bits_, index | value << bits_, value, index};
    store_bits(data_, repeat * repeat_bits_ + uint64_t{result} * result_bits_, result_bits_,
               layouts[layout_]);
  }

 private:
  Byte* data_;
  ow_reduce_output layout_;
  uint32_t bits_;
  uint32_t group_;
  uint32_t result_bits_;
  uint64_t repeat_bits_;
};

inline bool has_active_lane(const Lanes& lanes, uint64_t repeat, uint32_t first, uint32_t count) {
  for (uint32_t lane = first; lane < first + count && lane < lanes.end_of(repeat); ++lane) {
    if (lanes.is_on(lane)) return true;
  }
  return false;
}

// Adds neighbours, level by level, rounding each sum to `type`. Overwrites `values`.
inline float sum_as_tree(ow_type type, float* values, size_t count) {
  for (; count > 1; count /= 2) {
    for (size_t i = 0; i < count / 2; ++i) {
      values[i] = real_value(type, real_bits(type, values[2 * i] + values[2 * i + 1]));
    }
  }
  return values[0];
}

// Adds the upper half to the lower until one value is left. Overwrites `values`.
inline float sum_by_halving(float* values, size_t count) {
  for (count /= 2; count > 0; count /= 2) {
    for (size_t i = 0; i < count; ++i) values[i] += values[i + count];
  }
  return values[0];
}

// The first of the largest or smallest values. NaN beats every number.
struct Extreme {
  void offer(ow_reducer reducer, float candidate, uint64_t position) {
    const bool is_better = reducer == OW_MAXIMUM ? !(candidate <= value) : !(candidate >= value);
    if (!is_found || (is_better && __builtin_isnan(value) == 0))
      *this = {candidate, position, true};
  }

  float value = 0;
  uint64_t index = 0;
  bool is_found = false;
};

class Reducer {
 public:
  Reducer(const ow_reduction& instruction, const Lanes& lanes)
      : lanes_(lanes),
        type_(static_cast<ow_type>(instruction.type)),
        reducer_(static_cast<ow_reducer>(instruction.reducer)),
        src_(instruction.src, bit_width(type_)),
        output_(instruction, lanes) {}

  // A group with no active lane writes nothing.
  void reduce_groups() const {
    const uint32_t group = output_.lanes_per_result();
    for (uint64_t repeat = 0; repeat < lanes_.repeats; ++repeat) {
      float values[kMaxLanes] = {};
      load(repeat, values);
      for (uint32_t first = 0; first < lanes_.width; first += group) {
        if (!has_active_lane(lanes_, repeat, first, group)) continue;
        Extreme result;
        if (reducer_ == OW_SUM) {
          result.value = sum_as_tree(type_, values + first, group);
        } else {
          for (uint32_t lane = first; lane < first + group; ++lane) {
            if (has_active_lane(lanes_, repeat, lane, 1))
              result.offer(reducer_, values[lane], lane);
          }
        }
        output_.store(repeat, first / group, real_bits(type_, result.value), result.index);
      }
    }
  }

  // float is summed lane by lane, then across lanes. half is summed as the chip's instruction sums
  // each repeat, and those sums are added in float.
  float sum_all() const {
    float lane_sums[kMaxLanes] = {};
    float total = 0;
    for (uint64_t repeat = 0; repeat < lanes_.repeats; ++repeat) {
      float values[kMaxLanes] = {};
      load(repeat, values);
      if (type_ == OW_FLOAT16) total += sum_as_tree(type_, values, lanes_.width);
      for (uint32_t lane = 0; lane < lanes_.width; ++lane) lane_sums[lane] += values[lane];
    }
    return type_ == OW_FLOAT16 ? total : sum_by_halving(lane_sums, lanes_.width);
  }

  void reduce_all() const {
    Extreme result;
    if (reducer_ == OW_SUM) result.value = sum_all();
    for (uint64_t repeat = 0; reducer_ != OW_SUM && repeat < lanes_.repeats; ++repeat) {
      for_each_lane(lanes_, repeat, [&](uint32_t lane) {
        result.offer(reducer_, value_at(repeat, lane), repeat * lanes_.width + lane);
      });
    }
    output_.store(0, 0, real_bits(type_, result.value), result.index);
  }

 private:
  float value_at(uint64_t repeat, uint32_t lane) const {
    return real_value(type_, src_.load(repeat, lane));
  }

  void load(uint64_t repeat, float* values) const {
    for_each_lane(lanes_, repeat, [&](uint32_t lane) { values[lane] = value_at(repeat, lane); });
  }

  Lanes lanes_;
  ow_type type_;
  ow_reducer reducer_;
  Strided src_;
  ReductionOutput output_;
};

inline void reduce(const ow_reduction& instruction, const Lanes& lanes) {
  if (lanes.repeats == 0) return;
  const Reducer reducer(instruction, lanes);
  if (instruction.scope == OW_ALL_REPEATS) {
    reducer.reduce_all();
  } else {
    reducer.reduce_groups();
  }
}

}  // namespace opwright::isa
