// Reductions, packing, rearranging and sorting against their references.
#include "aicore/vector_unit.h"
#include "isa/permute.h"
#include "isa/reduce.h"
#include "isa/sort.h"
#include "support/twin_memory.h"

namespace opwright::testing {
namespace {

class Crosslane : public TwinMemory {
 protected:
  // Most long runs of edge cases would sum to NaN, and prove little.
  void make_finite(ow_type type) {
    const uint64_t bits = isa::bit_width(type);
    for (uint64_t at = 0; at < uint64_t{8} * 8192; at += bits) {
      if (std::abs(isa::real_value(type, isa::load_bits(real(), at, bits))) < 100) continue;
      for (Byte* memory : {real(), twin()}) isa::store_bits(memory, at, bits, 0);
    }
  }
};

TEST_P(Crosslane, Reductions) {
  on_core([&] {
    for (int trial = 0; trial < 3000; ++trial) {
      const ow_type type = random().pick({OW_FLOAT16, OW_FLOAT32});
      const uint32_t width = isa::lanes_per_repeat(isa::bit_width(type));
      fill(type);
      if (!random().one_in(4)) make_finite(type);
      const uint32_t dst_offset = random().one_in(4) ? 0 : 16384;
      const ow_span spans[] = {span(real(), dst_offset), span(real(), 0), span(twin(), dst_offset),
                               span(twin(), 0)};
      const bool is_dense = random().one_in(2);
      ow_reduction reduction{
          .name = "reduce",
          .dst = {&spans[0], 1, is_dense ? 1 : random().below(3)},
          .src = {&spans[1], is_dense ? 1 : random().below(3), is_dense ? 8 : random().below(17)},
          .lanes = any_lanes(width),
          .type = static_cast<uint8_t>(type),
          .reducer = static_cast<uint8_t>(random().below(OW_REDUCER_COUNT)),
          .scope = static_cast<uint8_t>(random().below(4)),
          .output = OW_VALUE_ONLY};
      if (is_dense && reduction.lanes.form == OW_LANES_COUNT) reduction.lanes.mask[0] *= 7;
      if (reduction.reducer != OW_SUM && reduction.scope >= OW_EACH_REPEAT)
        reduction.output = random().below(4);
      aicore::reduce(core(), reduction);
      reduction.dst.span = &spans[2];
      reduction.src.span = &spans[3];
      isa::reduce(reduction, resolved(reduction.lanes, width));
      ASSERT_TRUE(agree(type, 0, false)) << "reducer " << +reduction.reducer << ", scope "
                                         << +reduction.scope << ", output " << +reduction.output;
    }
  });
}

TEST_P(Crosslane, Compression) {
  on_core([&] {
    for (int trial = 0; trial < 300; ++trial) {
      fill(OW_UINT32);
      const auto compression = [=, draw = random()](Byte* memory, ow_span(&spans)[3]) {
        Random same = draw;
        for (uint32_t i = 0; i < 3; ++i) spans[i] = span(memory, 8192 * i);
        return ow_compression{"compress",
                              &spans[0],
                              {&spans[1], same.below(3), same.below(20)},
                              {same.one_in(2) ? &spans[2] : nullptr, 1, same.below(3)},
                              static_cast<uint32_t>(same.bits()),
                              same.below(300),
                              same.below(5),
                              same.pick({2U, 4U})};
      };
      ow_span spans[3];
      const uint64_t kept = aicore::compress(core(), compression(real(), spans));
      ASSERT_EQ(kept, isa::compress(compression(twin(), spans)));
      ASSERT_TRUE(agree(OW_UINT8));
    }
  });
}

TEST_P(Crosslane, Rearrangement) {
  on_core([&] {
    for (int trial = 0; trial < 300; ++trial) {
      fill(OW_UINT32);
      const uint32_t size = random().pick({1, 2, 4, 8});
      const uint32_t src_offset = random().pick({0, 12288});
      const ow_span spans[] = {span(real(), 0), span(real(), src_offset), span(twin(), 0)};
      ow_rearrangement move{"move", &spans[0], &spans[1], size};
      for (int axis = 0; axis < 3; ++axis) {
        move.extents[axis] = random().below(8);
        move.dst_steps[axis] = size * random().pick({1, 1, 2, 16});
        move.src_steps[axis] = size * random().pick({0, 1, 2, 16});
      }
      aicore::rearrange(core(), move);
      const std::vector<Byte> before(twin() + src_offset, twin() + kBytes);
      move.dst = &spans[2];
      isa::rearrange(move, before.data());
      ASSERT_TRUE(agree(OW_UINT8));
    }
  });
}

TEST_P(Crosslane, Sorting) {
  on_core([&] {
    for (int trial = 0; trial < 100; ++trial) {
      const ow_type type = random().pick({OW_FLOAT16, OW_FLOAT32});
      fill(type);
      const uint32_t runs = random().below(4);
      const uint32_t length = random().pick({32, 96});
      for (Byte* memory : {real(), twin()}) {
        const ow_span spans[] = {span(memory, 0), span(memory, 8192), span(memory, 16384)};
        const ow_sorting sorting{"sort", &spans[0], &spans[1], &spans[2], runs, length, type};
        memory == real() ? aicore::sort(core(), sorting) : isa::sort(sorting);
      }
      ASSERT_TRUE(agree(OW_UINT8));
    }
  });
}

OW_ON_EVERY_TARGET(Crosslane);

}  // namespace
}  // namespace opwright::testing
