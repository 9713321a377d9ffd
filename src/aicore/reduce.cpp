#include "isa/reduce.h"

#include "aicore/staging.h"
#include "aicore/vector_unit.h"
#include "isa/extreme.h"

namespace opwright::aicore {
namespace {

constexpr uint32_t kMaxRepeats = 255;

// Runs SIMD routines over a dense image of the source, in which inactive lanes are neutral.
class FastReducer {
 public:
  FastReducer(Core& core, const ow_reduction& instruction, const isa::Lanes& lanes)
      : core_(core),
        instruction_(instruction),
        lanes_(lanes),
        type_(static_cast<ow_type>(instruction.type)),
        reducer_(static_cast<ow_reducer>(instruction.reducer)),
        bits_(isa::bit_width(type_)),
        src_(instruction.src, bits_),
        output_(instruction, lanes) {}

  // Results are written after all reads, which differs from the reference only where a repeat reads
  // the results of an earlier one.
  bool applies() const {
    const Byte* dst = instruction_.dst.span->data;
    const bool feeds_itself = instruction_.scope != OW_ALL_REPEATS && lanes_.repeats > 1 &&
                              overlaps(dst, dst_reach(), src_.data(), src_.reach(lanes_)) &&
                              !(dst <= src_.data() && instruction_.dst.repeat_stride <= 1 &&
                                instruction_.src.repeat_stride >= 8);
    return core_.simd().fold[reducer_][type_] != nullptr && !feeds_itself &&
           2 * lanes_.repeats * isa::kRepeatBytes <= Core::kScratchBytes;
  }

  uint64_t dst_reach() const {
    if (instruction_.scope == OW_ALL_REPEATS) return output_.result_bytes();
    const uint64_t last = output_.reach(lanes_.repeats - 1, lanes_.last_end);
    return lanes_.repeats > 1 ? std::max(last, output_.reach(lanes_.repeats - 2, lanes_.end))
                              : last;
  }

  void reduce_all() const {
    const Byte* dense = image(lanes_.count());
    const float total = core_.simd().total[reducer_][type_](dense, lanes_.count());
    const uint64_t index = store(0, 0, isa::real_bits(type_, total), dense, lanes_.count());
    if (reducer_ == OW_SUM) return;
    // Finding an index that the call did not ask for would cost a second pass.
    core_.registers().last_extreme = total;
    core_.registers().last_extreme_index = index;
    if (instruction_.output == OW_VALUE_ONLY) core_.registers().last_extreme_index.reset();
  }

  void reduce_groups() const {
    const uint32_t group = output_.lanes_per_result();
    const uint32_t per_repeat = lanes_.width / group;
    const uint64_t groups = (lanes_.count() + group - 1) / group;
    const Byte* dense = image(groups * group);
    Byte* results = core_.scratch() + Core::kScratchBytes / 2;
    core_.simd().fold[reducer_][type_](results, dense, groups, group);
    if (reducer_ != OW_SUM && instruction_.scope == OW_EACH_REPEAT) note_extreme(dense, results);
    if (lanes_.is_run() && instruction_.output == OW_VALUE_ONLY &&
        instruction_.dst.repeat_stride == 1) {
      std::memcpy(instruction_.dst.span->data, results, groups * bits_ / 8);
      return;
    }
    for (uint64_t repeat = 0; repeat < lanes_.repeats; ++repeat) {
      for (uint32_t result = 0; result < per_repeat; ++result) {
        if (!isa::has_active_lane(lanes_, repeat, result * group, group)) continue;
        store(repeat, result,
              isa::load_bits(results, (repeat * per_repeat + result) * bits_, bits_),
              dense + repeat * isa::kRepeatBytes, lanes_.end_of(repeat));
      }
    }
  }

 private:
  const Byte* image(uint64_t count) const {
    if (lanes_.is_run() && src_.is_dense(lanes_) && count == lanes_.count()) {
      return core_.deferred().source_of(src_.data(), count * bits_ / 8);
    }
    core_.deferred().settle_local(src_.data(), src_.reach(lanes_));
    const uint64_t neutral = isa::real_bits(type_, isa::identity_of(reducer_));
    const simd::Map fill = core_.simd().map[OW_OP_FILL][type_][simd::kScalar];
    fill(core_.scratch(), nullptr, &neutral, lanes_.repeats * lanes_.width);
    const ow_span span{core_.scratch(), nullptr, nullptr, OW_UB};
    const isa::Strided dense({&span, 1, 8}, bits_);
    alignas(64) Byte staged[isa::kRepeatBytes];
    for (uint64_t repeat = 0; repeat < lanes_.repeats; ++repeat) {
      scatter(dense, lanes_, repeat, view(src_, repeat, lanes_.end_of(repeat), staged));
    }
    return core_.scratch();
  }

  uint64_t index_of(float value, const Byte* dense, uint64_t count) const {
    uint64_t index = core_.simd().find[type_](dense, count, value);
    // Where the result is infinite, an inactive lane matches too.
    while (!lanes_.is_on(index % lanes_.width)) ++index;
    return index;
  }

  // `results` has each repeat's own.
  void note_extreme(const Byte* dense, const Byte* results) const {
    const float best = core_.simd().total[reducer_][type_](results, lanes_.repeats);
    const uint64_t repeat = core_.simd().find[type_](results, lanes_.repeats, best);
    core_.registers().last_extreme = best;
    core_.registers().last_extreme_index =
        repeat * lanes_.width +
        index_of(best, dense + repeat * isa::kRepeatBytes, lanes_.end_of(repeat));
  }

  // Returns the index, if the output has one.
  uint64_t store(uint64_t repeat, uint32_t result, uint64_t value, const Byte* dense,
                 uint64_t count) const {
    uint64_t index = 0;
    if (instruction_.output != OW_VALUE_ONLY) {
      index = index_of(isa::real_value(type_, value), dense, count);
      value = isa::load_bits(dense, index * bits_, bits_);
    }
    output_.store(repeat, result, value, index);
    return index;
  }

  Core& core_;
  const ow_reduction& instruction_;
  const isa::Lanes& lanes_;
  ow_type type_;
  ow_reducer reducer_;
  uint32_t bits_;
  isa::Strided src_;
  isa::ReductionOutput output_;
};

void note_extreme(Core& core, const ow_reduction& instruction, const isa::Lanes& lanes) {
  const isa::Extreme best = isa::extreme_of(instruction, lanes);
  core.registers().last_extreme = best.value;
  core.registers().last_extreme_index = best.index;
}

uint64_t dst_alignment(const ow_reduction& instruction, uint32_t element_bytes) {
  if (instruction.scope == OW_EACH_PAIR) return isa::kBlockBytes;
  return instruction.scope == OW_EACH_BLOCK ? 8 * element_bytes : element_bytes;
}

}  // namespace

void reduce(Core& core, const ow_reduction& instruction) {
  const auto type = static_cast<ow_type>(instruction.type);
  const uint32_t bits = isa::bit_width(type);
  const isa::Lanes lanes = begin_vector(core, instruction.lanes, isa::lanes_per_repeat(bits));
  const bool is_total = instruction.scope == OW_ALL_REPEATS;
  const bool is_counted =
      core.registers().mask.counts || instruction.lanes.form <= OW_LANES_COUNT_ONLY;
  if (!is_counted && lanes.repeats > (is_total ? UINT16_MAX : kMaxRepeats)) {
    fail(OW_HAZARD_INVALID_ARGUMENT, "it has {} repeats, but the chip takes at most {}",
         static_cast<int32_t>(lanes.repeats), kMaxRepeats);
  }
  if (lanes.repeats == 0) return;

  const FastReducer fast(core, instruction, lanes);
  const uint64_t src_reach = isa::Strided(instruction.src, bits).reach(lanes);
  core.memory().check("the source", *instruction.src.span, src_reach, isa::kBlockBytes);
  core.local("the destination", *instruction.dst.span, fast.dst_reach(),
             dst_alignment(instruction, bits / 8));
  if (!fast.applies()) {
    core.deferred().settle_local(instruction.src.span->data, src_reach);
    if (instruction.reducer != OW_SUM && instruction.scope >= OW_EACH_REPEAT)
      note_extreme(core, instruction, lanes);
    isa::reduce(instruction, lanes);
  } else if (is_total) {
    fast.reduce_all();
  } else {
    fast.reduce_groups();
  }
  if (is_total && instruction.reducer == OW_SUM) {
    core.registers().last_sum =
        isa::real_value(type, isa::load_bits(instruction.dst.span->data, 0, bits));
  }
}

float last_extreme(Core& core, uint32_t* index) {
  const Registers& registers = core.registers();
  if (index == nullptr) return registers.last_extreme;
  if (!registers.last_extreme_index) {
    fail(OW_HAZARD_INVALID_ARGUMENT,
         "no index is known. Call WholeReduceMax or WholeReduceMin first, or ask ReduceMax or "
         "ReduceMin for the index");
  }
  *index = *registers.last_extreme_index;
  return registers.last_extreme;
}

}  // namespace opwright::aicore
