// Fast instructions against their references, with random masks, strides and overlaps.
#include <algorithm>

#include "aicore/vector_unit.h"
#include "isa/cast.h"
#include "isa/compare.h"
#include "isa/elementwise.h"
#include "isa/permute.h"
#include "support/twin_memory.h"

namespace opwright::testing {
namespace {

constexpr int kTrials = 40;
constexpr ow_op kApproximate[] = {OW_OP_EXP,          OW_OP_LN,   OW_OP_SIGMOID, OW_OP_SIN,
                                  OW_OP_COS,          OW_OP_TANH, OW_OP_ERF,     OW_OP_GELU,
                                  OW_OP_SIGMOID_GELU, OW_OP_SWISH};

class Lanewise : public TwinMemory {
 protected:
  // Makes one instruction twice, for the core and for the twin.
  void draw(ow_type dst_type, ow_type src_type, bool has_second, int mode = 0,
            bool may_overlap = true) {
    fill(src_type);
    fast = {.name = "op",
            .scalar = random().element(src_type),
            .dst_type = static_cast<uint8_t>(dst_type),
            .src_type = static_cast<uint8_t>(src_type),
            .mode = static_cast<uint8_t>(mode)};
    const uint32_t width = isa::lanes_per_repeat(fast);
    fast.lanes = any_lanes(width);
    lanes = resolved(fast.lanes, width);
    plain = fast;
    const bool is_dense = random().one_in(2);
    // Counter mode is how a count goes with strides.
    const bool counts = fast.lanes.form == OW_LANES_COUNT && !is_dense;
    core().registers().mask.counts = counts;
    if (counts) fast.lanes.form = OW_LANES_LEADING;
    ow_operand ow_vector::*const operands[] = {&ow_vector::dst, &ow_vector::src0, &ow_vector::src1};
    for (uint32_t i = 0; i < (has_second ? 3 : 2); ++i) {
      const uint32_t offset =
          may_overlap && random().one_in(3) ? 32 * random().pick({0, 0, 1, 9}) : 6144 * (i + 1);
      const uint32_t natural =
          width * isa::bit_width(i == 0 ? dst_type : src_type) / isa::kBlockBits;
      spans_[0][i] = span(real(), offset);
      spans_[1][i] = span(twin(), offset);
      fast.*operands[i] = {&spans_[0][i], is_dense ? 1 : random().below(4),
                           is_dense ? natural : random().below(25)};
      plain.*operands[i] = fast.*operands[i];
      (plain.*operands[i]).span = &spans_[1][i];
    }
  }

  void check_elementwise(ow_op op, ow_type dst_type, ow_type src_type, bool has_second) {
    const bool is_approximate = std::ranges::count(kApproximate, op) > 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      // A result that is read again must have the same bits, which NaNs and approximations need
      // not.
      draw(dst_type, src_type, has_second, 0, !is_approximate && dst_type == src_type);
      aicore::elementwise(core(), op, fast);
      isa::elementwise(op, plain, lanes);
      ASSERT_TRUE(agree(dst_type, is_approximate ? 4 : 0)) << "instruction " << op;
    }
  }

  ow_vector fast{};
  ow_vector plain{};
  isa::Lanes lanes{};

 private:
  ow_span spans_[2][3] = {};
};

TEST_P(Lanewise, EveryElementwiseRoutine) {
  on_core([&] {
    for (int op = 0; op < OW_OP_COUNT; ++op) {
      for (int type = 0; type < OW_TYPE_COUNT; ++type) {
        for (const simd::Second second : {simd::kArray, simd::kScalar}) {
          const bool is_bitwise = op >= OW_OP_BIT_AND && op <= OW_OP_BIT_NOT;
          if (core().simd().map[op][type][second] == nullptr ||
              (is_bitwise && isa::is_real(ow_type(type))))
            continue;
          check_elementwise(ow_op(op), ow_type(type), ow_type(type), second == simd::kArray);
        }
      }
    }
    for (const bool has_second : {true, false})
      check_elementwise(OW_OP_MUL_ADD_DST, OW_FLOAT32, OW_FLOAT16, has_second);
  });
}

TEST_P(Lanewise, EveryCastRoutine) {
  on_core([&] {
    for (int pair = 0; pair < OW_TYPE_COUNT * OW_TYPE_COUNT; ++pair) {
      const auto to = static_cast<ow_type>(pair / OW_TYPE_COUNT);
      const auto from = static_cast<ow_type>(pair % OW_TYPE_COUNT);
      for (int mode = 0; mode < OW_ROUND_TO_ODD; ++mode) {
        for (int trial = 0; trial < kTrials && core().simd().convert[to][from][mode] != nullptr;
             ++trial) {
          draw(to, from, false, mode, !isa::is_real(to) || !isa::is_real(from));
          aicore::cast(core(), fast);
          isa::cast(plain, lanes, 1);
          ASSERT_TRUE(agree(to)) << "from " << isa::type_name(from) << " in mode " << mode;
        }
      }
    }
  });
}

TEST_P(Lanewise, Iota) {
  on_core([&] {
    for (int trial = 0; trial < kTrials; ++trial) {
      const ow_type type = random().pick({OW_FLOAT32, OW_INT32});
      draw(type, type, false);
      const uint64_t step = random().element(type);
      aicore::iota(core(), fast, step);
      isa::iota(plain, lanes, step);
      ASSERT_TRUE(agree(type));
    }
  });
}

TEST_P(Lanewise, Compare) {
  on_core([&] {
    for (int trial = 0; trial < 25 * kTrials; ++trial) {
      const ow_type type = random().pick({OW_FLOAT16, OW_FLOAT32, OW_INT32});
      const int predicate =
          type == OW_INT32 ? OW_EQ : static_cast<int>(random().below(OW_PREDICATE_COUNT));
      draw(type, type, random().one_in(2), predicate, false);
      aicore::compare(core(), fast);
      isa::compare(plain, lanes, plain.dst.span->data);
      ASSERT_TRUE(agree(OW_UINT8)) << isa::type_name(type) << ", predicate " << predicate;
    }
  });
}

TEST_P(Lanewise, Select) {
  on_core([&] {
    for (int trial = 0; trial < 25 * kTrials; ++trial) {
      const ow_type type = random().pick({OW_FLOAT16, OW_FLOAT32});
      draw(type, type, random().one_in(2),
           random().pick({OW_SELECT_SAME_BITS, OW_SELECT_NEXT_BITS}));
      const ow_span bits = span(real(), kBytes - 128);
      aicore::select(core(), fast, &bits);
      isa::select(plain, lanes, twin() + kBytes - 128);
      ASSERT_TRUE(agree(OW_UINT8));
    }
  });
}

TEST_P(Lanewise, Gather) {
  on_core([&] {
    for (int trial = 0; trial < 10 * kTrials; ++trial) {
      const ow_type type = random().pick({OW_UINT16, OW_UINT32});
      draw(type, type, true, 0, false);
      fast.scalar = plain.scalar = uint64_t{4} * random().below(64);
      for (uint64_t lane = 0; lane < 512; ++lane) {
        const uint64_t offset = uint64_t{4} * random().below(1024);
        for (const ow_vector* gather : {&fast, &plain})
          isa::store_bits(gather->src1.span->data, 32 * lane, 32, offset);
      }
      aicore::gather(core(), fast);
      isa::gather(plain, lanes);
      ASSERT_TRUE(agree(type));
    }
  });
}

OW_ON_EVERY_TARGET(Lanewise);

}  // namespace
}  // namespace opwright::testing
