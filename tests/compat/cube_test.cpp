// The cube unit's instructions, against products and convolutions that are written out plainly.
#include <algorithm>

#include "support/matrices.h"

namespace opwright::testing {
namespace {

using namespace AscendC;

template <typename T>
LocalTensor<T> at(TPosition position, uint32_t address = 0) {
  return {position, address, 256};
}

constexpr uint16_t fractals(uint32_t size, uint32_t unit = 16) { return (size + unit - 1) / unit; }

// As NZ, with its rows padded to a multiple of `unit`.
template <typename T>
LocalTensor<T> to_l1(const DeviceArray<T>& matrix, uint16_t rows, uint16_t columns,
                     uint32_t address, uint16_t unit = 16) {
  const auto strips = at<T>(TPosition::A1, address);
  DataCopy(strips, matrix.tensor(),
           Nd2NzParams(1, rows, columns, 0, columns, fractals(rows, unit) * unit, 1, 0));
  return strips;
}

// A is stored m by k, and B n by k, so that neither needs transposing.
template <typename T>
void load_plainly(const DeviceArray<T>& a, const DeviceArray<T>& b, uint16_t m, uint16_t n,
                  uint16_t k) {
  constexpr uint32_t kFractal = 512 / sizeof(T);
  const uint8_t deep = fractals(k, 32 / sizeof(T));
  const auto a1 = to_l1(a, m, k, 0);
  for (uint32_t i = 0; i < fractals(m); ++i) {
    LoadData(at<T>(TPosition::A2)[i * deep * kFractal], a1[i * kFractal],
             LoadData2DParams(0, deep, fractals(m), 0, 0, false, 0));
  }
  LoadData(at<T>(TPosition::B2), to_l1(b, n, k, 65536),
           LoadData2DParams(0, deep * fractals(n), 1, 0, 0, false, 0));
}

template <typename Sum>
void drain(const DeviceArray<Sum>& c, uint16_t m, uint16_t n) {
  Fixpipe(c.tensor(), at<Sum>(TPosition::CO1), FixpipeParamsV220(n, m, fractals(m) * 16, n, false));
}

template <typename T, typename Sum>
void multiply(uint16_t m, uint16_t n, uint16_t k, bool starts = true) {
  Mmad(at<Sum>(TPosition::CO1), at<T>(TPosition::A2), at<T>(TPosition::B2),
       MmadParams(m, n, k, 0, false, starts));
}

template <typename T, typename Sum>
void expect_product_twice(uint16_t m, uint16_t n, uint16_t k) {
  Random random;
  const Table left(m, k, random);
  const Table right(k, n, random);
  const DeviceArray<T> a(left.values);
  const DeviceArray<T> b(right.transposed().values);
  const DeviceArray<Sum> c(Numbers(size_t{m} * n));
  run(
      [&] {
        load_plainly(a, b, m, n, k);
        multiply<T, Sum>(m, n, k);
        multiply<T, Sum>(m, n, k, false);
        drain(c, m, n);
      },
      1, OW_BLOCK_CUBE);
  Numbers expected = (left * right).values;
  for (double& value : expected) value *= 2;
  EXPECT_EQ(c.values(), expected);
}

TEST(Cube, MultipliesAndAccumulatesEachTypeWithTails) {
  expect_product_twice<half, float>(37, 50, 41);
  expect_product_twice<bfloat16_t, float>(16, 32, 48);
  expect_product_twice<float, float>(21, 70, 19);
  expect_product_twice<int8_t, int32_t>(33, 17, 70);
}

TEST(Cube, MultipliesInt4) {
  // Each byte holds -1 and then 2, or 3 and then -8.
  const DeviceArray<int8_t> a(Numbers(size_t{16} * 32, 0x2F));
  const DeviceArray<int8_t> b(Numbers(size_t{16} * 32, 0x83 - 256));
  const DeviceArray<int32_t> c(Numbers(256));
  run([&] {
    load_plainly(a, b, 16, 16, 32);
    multiply<int4b_t, int32_t>(16, 16, 64);
    drain(c, 16, 16);
  });
  EXPECT_THAT(c.values(), Each(32 * (-1 * 3 + 2 * -8)));
}

TEST(Cube, OneRowIsAPlainVectorAndMayHaveABias) {
  Random random;
  const Table left(1, 256, random);
  const Table right(256, 32, random);
  const Table bias(1, 32, random);
  const DeviceArray<half> a(left.values);
  const DeviceArray<half> b(right.transposed().values);
  const DeviceArray<half> global_bias(bias.values);
  const DeviceArray<float> c(Numbers(32));
  run([&] {
    load_plainly(a, b, 1, 32, 256);
    LoadData(at<half>(TPosition::A2), a.tensor(), LoadData2DParams(0, 1, 1, 0, 0, false, 0));
    DataCopy(at<half>(TPosition::C1), global_bias.tensor(), 32);
    DataCopy(at<float>(TPosition::C2, 64), at<half>(TPosition::C1), {1, 1, 0, 0});
    Mmad(at<float>(TPosition::CO1), at<half>(TPosition::A2), at<half>(TPosition::B2),
         at<float>(TPosition::C2, 64), MmadParams(1, 32, 256, 0, false, false));
    drain(c, 1, 32);
  });
  EXPECT_EQ(c.values(), (left * right).with_bias(bias).values);
}

template <typename T, typename Sum>
void expect_squares_transposed() {
  constexpr uint16_t kSize = 64;
  constexpr uint16_t kSide = sizeof(T) == 1 ? 32 : 16;
  constexpr uint32_t kFractal = 512 / sizeof(T);
  Random random;
  const Table left(kSize, kSize, random);
  const Table right(kSize, kSize, random);
  const DeviceArray<T> a(left.values);
  const DeviceArray<T> b(right.values);
  const DeviceArray<Sum> c(Numbers(size_t{kSize} * kSize));
  run([&] {
    load_plainly(a, b, kSize, kSize, kSize);
    // Each band of rows is a matrix of its own, so that the fractals of a square are neighbours.
    const auto bands = at<T>(TPosition::B1, 65536);
    DataCopy(
        bands, b.tensor(),
        Nd2NzParams(kSize / kSide, kSide, kSize, kSide * kSize, kSize, kSide, 1, kSide * kSize));
    for (uint32_t band = 0; band < kSize / kSide; ++band) {
      const uint16_t squares = kSize / kSide;
      LoadDataWithTranspose(at<T>(TPosition::B2)[band * kSide * kSize / kFractal * kFractal], bands,
                            LoadData2dTransposeParams(band * squares, squares, 1, sizeof(T) == 1,
                                                      sizeof(T) == 4 ? kSize / 16 - 1 : 0));
    }
    multiply<T, Sum>(kSize, kSize, kSize);
    drain(c, kSize, kSize);
  });
  EXPECT_EQ(c.values(), (left * right).values);
}

TEST(Cube, LoadDataWithTransposeTurnsSquares) {
  expect_squares_transposed<int8_t, int32_t>();
  expect_squares_transposed<half, float>();
  expect_squares_transposed<float, float>();
}

template <typename T>
void expect_transposed_by_3d_loads() {
  constexpr uint16_t kM = 32;
  constexpr uint16_t kN = 48;
  constexpr uint16_t kK = 40;
  Random random;
  const Table left(kM, kK, random);
  const Table right(kK, kN, random);
  const DeviceArray<T> a(left.transposed().values);
  const DeviceArray<T> b(right.values);
  const DeviceArray<float> c(Numbers(size_t{kM} * kN));
  run([&] {
    LoadData3DParamsV2<T> params;
    params.l1H = 1;
    params.l1W = params.mExtension = 48;
    params.channelSize = params.kExtension = kN;
    LoadData(at<T>(TPosition::B2), to_l1(b, kK, kN, 65536), params);
    params.channelSize = params.kExtension = kM;
    params.enTranspose = true;
    LoadData(at<T>(TPosition::A2), to_l1(a, kK, kM, 0), params);
    MmadParams product(kM, kN, kK, 0, false, true);
    product.kDirectionAlign = true;
    Mmad(at<float>(TPosition::CO1), at<T>(TPosition::A2), at<T>(TPosition::B2), product);
    drain(c, kM, kN);
  });
  EXPECT_EQ(c.values(), (left * right).values);
}

TEST(Cube, The3DLoadTransposesBothFactors) {
  expect_transposed_by_3d_loads<half>();
  expect_transposed_by_3d_loads<float>();
}

TEST(Cube, The3DLoadMakesAConvolution) {
  // 20 channels are a group of 16 and one of 4. The filter is 3 by 2, and dilated across.
  constexpr int kHeight = 7;
  constexpr int kWidth = 6;
  constexpr int kAcross = 5;
  constexpr int kPlaces = 4 * kAcross;
  constexpr int kTerms = 20 * 6;
  Random random;
  const Table image(kHeight * kWidth, 20, random);
  const Table weights(kTerms, 16, random);
  Numbers planes = image.part(0, 0, image.rows, 16).values;
  for (const double value : image.part(0, 16, image.rows, 4).values) planes.push_back(value);
  planes.resize(1024);
  const Table patches = Table::of(kPlaces, kTerms, [&](int place, int term) {
    const int tap = term < 96 ? term / 16 : (term - 96) / 4;
    const int y = place / kAcross * 2 - 1 + tap / 2;
    const int x = place % kAcross - 1 + tap % 2 * 2;
    if (y < 0 || y >= kHeight || x < 0) return 3.0;
    return image.at(y * kWidth + x, term < 96 ? term % 16 : 16 + term % 4);
  });
  const DeviceArray<half> a(planes);
  const DeviceArray<half> b(weights.transposed().values);
  const DeviceArray<float> c(Numbers(size_t{kPlaces - 2} * 16));
  run([&] {
    load_plainly(b, b, 16, 16, kTerms);
    DataCopy(at<half>(TPosition::A1), a.tensor(), 1024);
    const uint8_t pads[] = {1, 0, 1, 1};
    LoadData(at<half>(TPosition::A2), at<half>(TPosition::A1),
             LoadData3DParamsV2<half>(pads, kHeight, kWidth, 20, kTerms, kPlaces - 2, 0, 2, 1, 2, 2,
                                      3, 2, 1, false, false, 3));
    multiply<half, float>(kPlaces - 2, 16, kTerms);
    drain(c, kPlaces - 2, 16);
  });
  EXPECT_EQ(c.values(), (patches * weights).part(2, 0, kPlaces - 2, 16).values);
}

// Puts a table of whole fractals into L0C.
template <typename Sum>
LocalTensor<Sum> sums_of(const Table& table) {
  const auto sums = at<Sum>(TPosition::CO1);
  const Numbers strips = table.as_nz(16);
  for (size_t i = 0; i < strips.size(); ++i) sums.SetValue(i, strips[i]);
  return sums;
}

TEST(Fixpipe, RectifiesNarrowsAndWritesStrips) {
  Random random;
  const Table table(16, 48, random);
  const Table rectified =
      Table::of(16, 48, [&](int y, int x) { return std::max(table.at(y, x), 0.0); });
  const DeviceArray<half> rows(Numbers(size_t{16} * 48));
  const DeviceArray<bfloat16_t> strips(Numbers(size_t{16} * 48));
  const DeviceArray<float> split(Numbers(size_t{16} * 48));
  const DeviceArray<int8_t> bytes(Numbers(size_t{16} * 48));
  run([&] {
    const auto sums = sums_of<float>(table);
    Fixpipe(rows.tensor(), sums, FixpipeParamsV220(48, 16, 16, 48, true, F322F16));
    Fixpipe<bfloat16_t, float, CFG_NZ>(strips.tensor(), sums, {48, 16, 16, 16, false, F322BF16});
    Fixpipe<int8_t, float, CFG_NZ>(bytes.tensor(), sums,
                                   {48, 16, 16, 16, false, QF322B8_PRE, 0x3F800000});
    FixpipeParamsV220 params(48, 16, 16, 16, false);
    params.isChannelSplit = true;
    Fixpipe<float, float, CFG_NZ>(split.tensor(), sums, params);
  });
  EXPECT_EQ(rows.values(), rectified.values);
  EXPECT_EQ(strips.values(), table.as_nz(16));
  EXPECT_EQ(split.values(), table.as_nz(8));
  Numbers merged = table.part(0, 0, 16, 32).values;
  for (const double value : table.part(0, 32, 16, 16).values) merged.push_back(value);
  EXPECT_EQ(bytes.values(), merged);
}

TEST(Fixpipe, ScalesOffsetsAndSaturates) {
  Table table(1, 4);
  table.values = {5, -7, 1000, -1000};
  const DeviceArray<int8_t> bytes(Numbers(4));
  const DeviceArray<half> halves(Numbers(4));
  run([&] {
    const auto sums = sums_of<int32_t>(table);
    constexpr uint64_t kHalfLessThree = 0x3F000000 | uint64_t{512 - 3} << 37;
    Fixpipe(bytes.tensor(), sums, {4, 1, 16, 4, false, REQ8, kHalfLessThree});
    const auto scales = at<uint64_t>(TPosition::C1);
    for (uint32_t i = 0; i < 4; ++i) scales.SetValue(i, 0x3F000000 + (i << 23));
    Fixpipe(halves.tensor(), sums, scales, {4, 1, 16, 4, false, VDEQF16});
  });
  EXPECT_THAT(bytes.values(), ElementsAre(-1, -7, 127, -128));
  EXPECT_THAT(halves.values(), ElementsAre(2.5, -7, 2000, -4000));
}

TEST(Fixpipe, AddsAtomicallyAndOnlyFromCubeCores) {
  Random random;
  const Table table(16, 32, random);
  const DeviceArray<float> c(Numbers(512));
  run(
      [&] {
        SetAtomicAdd<float>();
        SetFixpipeNz2ndFlag(2, 1, 256);
        DataCopy(c.tensor(), sums_of<float>(table),
                 DataCopyCO12DstParams(16, 16, 16, 16, NoQuant, 0, false, true));
      },
      3, OW_BLOCK_CUBE_AND_TWO_VECTORS);
  Numbers expected = table.as_nz(16);
  for (double& value : expected) value *= 3;
  EXPECT_EQ(c.values(), expected);
}

TEST(Cube, ACubeCoreOfAMixedBlockPassesOverVectorWork) {
  const DeviceArray<float> total(Numbers(8));
  run(
      [&] {
        SetAtomicAdd<float>();
        DataCopy(total.tensor(), tile<float>({}, 1), 8);
      },
      3, OW_BLOCK_CUBE_AND_TWO_VECTORS);
  EXPECT_THAT(total.values(), Each(6));
}

TEST(Cube, CopiesBetweenRowsAndStripsInUb) {
  Random random;
  const Table table(16, 40, random);
  const DeviceArray<half> rows(table.values);
  const DeviceArray<half> back(Numbers(table.values.size()));
  run([&] {
    const auto strips = tile<half>({}, 9, 1024);
    // This one is put off, and must not land on top of the next.
    DataCopy(strips, back.tensor(), 512);
    DataCopy(strips, rows.tensor(), Nd2NzParams(1, 16, 40, 0, 40, 16, 1, 0));
    EXPECT_EQ(read(strips, 768), table.as_nz(16));
    DataCopy(back.tensor(), strips, Nz2NdParamsFull(1, 16, 40, 1, 16, 40, 1));
  });
  EXPECT_EQ(back.values(), table.values);
}

TEST(Cube, InitConstValueFillsBlocksAndFractals) {
  run([&] {
    const auto l1 = at<half>(TPosition::A1);
    InitConstValue(l1, {1, 4, 0, 1});
    InitConstValue(l1, {2, 1, 1, 5});
    EXPECT_THAT(read(l1, 2, 15), ElementsAre(5, 1));
    EXPECT_THAT(read(l1, 2, 47), ElementsAre(5, 1));
    InitConstValue(at<half>(TPosition::B2), {1, 1, 0, 7});
    EXPECT_THAT(read(at<half>(TPosition::B2), 256), Each(7));
  });
}

TEST(Cube, IntrinsicsTakeAddressesAsNumbers) {
  Random random;
  const Table left(16, 16, random);
  const Table right(16, 16, random);
  const DeviceArray<half> a(left.values);
  const DeviceArray<half> b(right.values);
  const DeviceArray<float> c(Numbers(256));
  run(
      [&] {
        auto* l1 = reinterpret_cast<half*>(get_imm(300 * 1024));
        auto* l0 = reinterpret_cast<half*>(uintptr_t{512});
        auto* sums = reinterpret_cast<float*>(get_imm(0));
        copy_gm_to_cbuf_multi_nd2nz_b16(l1, a.data(), 0, 1, 16, 16, 0, 16, 16, 1, 0);
        copy_gm_to_cbuf(l1 + 256, b.data(), 0, 1, 16, 0, 0, PAD_NONE);
        load_cbuf_to_ca(l0, l1, 0, 1, 1, 0, 0, false, inc);
        load_cbuf_to_cb(l0, l1, 1, 1, 1, 0, true);
        mad(sums, l0, l0, 16, 16, 16, 0, false, false, true);
        set_nd_para(1);
        copy_matrix_cc_to_gm(c.data(), sums, 0, 16, 16, 16, 16, 0, NoQuant, 0, false, true);
      },
      1, OW_BLOCK_CUBE);
  EXPECT_EQ(c.values(), (left * right).values);
}

TEST(Cube, BadOperandsAreNamed) {
  const DeviceArray<half> c(Numbers(16));
  const auto sums = [] { return at<float>(TPosition::CO1); };
  const auto l1 = [] { return at<half>(TPosition::A1); };
  EXPECT_THAT(failure_of([&] {
                Mmad(sums(), l1(), at<half>(TPosition::B2), {16, 16, 16, 0, false, true});
              }),
              HasSubstr("Mmad: matrix A is in L1, but must be in L0A"));
  EXPECT_THAT(failure_of([] { multiply<half, float>(256, 256, 16); }),
              HasSubstr("Mmad: the destination overflows L0C"));
  EXPECT_THAT(failure_of([&] {
                Fixpipe(c.tensor(), sums(), {16, 1, 16, 16, false});
              }),
              HasSubstr("need F322F16"));
  EXPECT_THAT(failure_of([&] {
                Fixpipe(c.tensor(), sums(), {16, 16, 16, 1 << 20, false, F322F16});
              }),
              HasSubstr("Fixpipe: the destination is out of bounds"));
  EXPECT_THAT(failure_of([&] {
                LoadData(at<half>(TPosition::A2, 32), l1(), {0, 1, 1, 0, 0, false, 0});
              }),
              HasSubstr("not aligned to 512"));
  EXPECT_THAT(failure_of([&] {
                LoadData(at<half>(TPosition::A2), l1(), {1, 3, 1, 0, 0, false, 1});
              }),
              HasSubstr("counts down to fractal -1"));
}

}  // namespace
}  // namespace opwright::testing
