// Block transposes, scatters, fused casts, registers and the raw intrinsics of the vector unit.
#include "support/library.h"

namespace opwright::testing {
namespace {

using namespace AscendC;

TEST(TransDataTo5HD, RepeatsTransposeAWideMatrixOfHalves) {
  run([] {
    const auto src = tile<half>(sequence(512));
    const auto dst = tile<half>();
    LocalTensor<half> from[16];
    LocalTensor<half> to[16];
    for (uint32_t i = 0; i < 16; ++i) {
      from[i] = src[32 * i];
      to[i] = dst[16 * i];
    }
    TransDataTo5HD(to, from, {false, false, 2, 16, 1});
    EXPECT_EQ(read(dst, 512), matrix(32, 16, [](size_t row, size_t i) { return i * 32 + row; }));
  });
}

TEST(TransDataTo5HD, AColumnOfFloatsFillsTwoBlocksAndOneOfBytesHalfABlock) {
  run([] {
    const auto floats = tile<float>(sequence(128));
    const auto bytes =
        tile<uint8_t>(matrix(16, 32, [](size_t row, size_t i) { return row * 8 + i; }));
    uint64_t addresses[16];
    uint8_t* pointers[16];
    for (uint32_t i = 0; i < 16; ++i) {
      addresses[i] = reinterpret_cast<uintptr_t>(floats[8 * i].GetPhyAddr());
      pointers[i] = bytes[32 * i].GetPhyAddr();
    }
    TransDataTo5HD<float>(addresses, addresses, {});
    EXPECT_EQ(read(floats, 128), matrix(8, 16, [](size_t row, size_t i) { return i * 8 + row; }));
    TransDataTo5HDImpl<uint8_t>(pointers, pointers, {false, true, 1, 0, 0});
    EXPECT_EQ(read(bytes, 512), matrix(16, 32, [](size_t row, size_t i) {
                return i < 16 ? i * 8 + 16 + row : row * 8 + i;
              }));
  });
}

TEST(Transpose, MovesTheChannelsLastAndBack) {
  run([] {
    const auto x = tile<float>(sequence(12));
    Transpose(x, x, tile<uint8_t>(), {2, 2, 1, 3, TransposeType::TRANSPOSE_NCHW2NHWC});
    EXPECT_THAT(read(x, 12), ElementsAre(0, 3, 1, 4, 2, 5, 6, 9, 7, 10, 8, 11));
    Transpose(x, x, tile<uint8_t>(), {2, 2, 1, 3, TransposeType::TRANSPOSE_NHWC2NCHW});
    EXPECT_EQ(read(x, 12), sequence(12));
  });
}

TEST(Gatherb, TakesWholeBlocks) {
  run([] {
    const auto dst = tile<uint32_t>();
    Gatherb(dst, tile<uint32_t>(sequence(128)), tile<uint32_t>(sequence(16, 480, -32)), 2, {});
    EXPECT_EQ(read(dst, 128),
              matrix(16, 8, [](size_t row, size_t i) { return (15 - row) * 8 + i; }));
  });
  EXPECT_THAT(failure_of([] {
                const auto x = raw_tile<uint32_t>();
                Duplicate(x, 4, 8);
                Gatherb(x, x, x, 1, {});
              }),
              HasSubstr("Gatherb: offset 0 is 4, which is not a multiple of 32"));
}

TEST(Scatter, WritesAtByteOffsetsAndTheLastLaneWins) {
  run([] {
    const auto dst = tile<half>({}, -1);
    Scatter(dst, tile<half>({5, 6, 7}), tile<uint32_t>({4, 0, 4}), 2, 3);
    EXPECT_THAT(read(dst, 5), ElementsAre(-1, 6, -1, 7, -1));
  });
  EXPECT_THAT(failure_of([] {
                const auto x = raw_tile<uint32_t>();
                Duplicate(x, 1 << 20, 8);
                Scatter(x, x, x, 0, 8);
              }),
              HasSubstr("Scatter: the destination overflows UB"));
}

TEST(FusedCasts, CombineAndThenNarrow) {
  run([] {
    const auto a = tile<half>({1.5, -3, 100});
    const auto b = tile<half>({1, 1, 100});
    const auto bytes = tile<int8_t>();
    AddReluCast(bytes, a, b, 3);
    EXPECT_THAT(read(bytes, 3), ElementsAre(2, 0, 127));
    SubReluCast(bytes, b, a, 3, 1, {});
    EXPECT_THAT(read(bytes, 3), ElementsAre(0, 4, 0));
    MulCast(bytes, a, b, 3);
    EXPECT_THAT(read(bytes, 3), ElementsAre(2, -3, 127));
    SetDeqScale(0.25);
    AddDeqRelu(a, tile<int32_t>({100000, -9}), tile<int32_t>({32, 1}), 2);
    EXPECT_THAT(read(a, 2), ElementsAre(25008, 0));
  });
}

TEST(Registers, KeepTheBestElementOfAllRepeats) {
  run([] {
    const auto src = tile<float>(noise(192));
    src.SetValue(70, 9);
    src.SetValue(130, 9);
    src.SetValue(60, 20);
    WholeReduceMax(tile<float>(), src, 50, 3, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
    float value = 0;
    float index = 0;
    GetReduceMaxMinCount(value, index);
    EXPECT_EQ(value, 9);
    EXPECT_EQ(isa::bit_cast<uint32_t>(index), 70U);
    ReduceMax(src, src, src, 192);
    GetReduceRepeatMaxMinSpr(value);
    EXPECT_EQ(value, 20);
  });
  EXPECT_THAT(failure_of([] {
                half value;
                GetReduceMaxMinCount(value, value);
              }),
              HasSubstr("GetReduceMaxMinCount: no index is known"));
}

TEST(Registers, ThePadValueFillsCopiesThatGiveNone) {
  const DeviceArray<half> global(sequence(16, 1));
  run([&] {
    const auto dst = tile<half>();
    SetPadValue(half(-2));
    DataCopyPad(dst, global.tensor(), DataCopyExtParams{1, 4, 0, 0, 0}, {false, 1, 1, 0});
    EXPECT_THAT(read(dst, 4), ElementsAre(-2, 1, 2, -2));
  });
}

TEST(Intrinsics, MakeASoftmaxOfEightRows) {
  const Numbers scores = noise(8 * 60);
  const DeviceArray<half> global(scores);
  run([&] {
    auto* narrow = reinterpret_cast<half*>(get_imm(0));
    auto* x = reinterpret_cast<float*>(get_imm(1024));
    auto* each = reinterpret_cast<float*>(get_imm(4096));
    auto* spread = reinterpret_cast<float*>(get_imm(8192));
    set_mov_pad_val(half(-60000).bits);
    copy_gm_to_ubuf_align_b16(narrow, global.data(), 0, 8, 120, 0, 4, 0, 0);
    vconv_f162f32(x, narrow, 8, 1, 1, 8, 4);
    vcmax(each, x, 8, 1, 1, 8, ONLY_VALUE);
    vbrcb(spread, each, 1, 8, 1);
    vsub(x, x, spread, 8, 1, 1, 0, 8, 8, 1);
    vexp(x, x, 8, 1, 1, 8, 8);
    vcadd(each, x, 8, 1, 1, 8, false);
    vbrcb(spread, each, 1, 8, 1);
    vdiv(x, x, spread, 8, 1, 1, 0, 8, 8, 1);
    vconv_f322f16r(narrow, x, 8, 1, 1, 4, 8);
    copy_ubuf_to_gm_align_b16(global.data(), narrow, 0, 8, 120, 0, 0, 0, 0);
    dsb(DSB_ALL);
  });
  const Numbers results = global.values();
  for (size_t i = 0; i < scores.size(); ++i) {
    const double sum = sum_of(60, [&](size_t j) { return std::exp(scores[i / 60 * 60 + j]); });
    ASSERT_NEAR(results[i], std::exp(scores[i]) / sum, 2e-4) << i;
  }
}

TEST(Intrinsics, FollowTheMaskRegister) {
  run([] {
    const auto x = tile<int32_t>({}, 1);
    const auto bits = tile<uint8_t>();
    set_vector_mask(0, 0b101);
    vector_dup(x.GetPhyAddr(), 7, 1, 1, 0, 8, 0);
    set_mask_count();
    set_vector_mask(0, 2);
    vmuls(x.GetPhyAddr(), x.GetPhyAddr(), 3, 1, 1, 1, 8, 8);
    EXPECT_THAT(read(x, 4), ElementsAre(21, 3, 7, 1));
    vcmpvs_eq(bits.GetPhyAddr(), x.GetPhyAddr(), 3, 1, 1, 1, 8, 8);
    EXPECT_EQ(bits.GetValue(0), 0b10);
    vshr(x.GetPhyAddr(), x.GetPhyAddr(), 1, 1, 1, 1, 8, 8, true);
    EXPECT_THAT(read(x, 3), ElementsAre(11, 2, 7));
  });
}

}  // namespace
}  // namespace opwright::testing
