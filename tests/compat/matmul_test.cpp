// The Matmul object and its tiling, against products that are written out plainly.
#include "lib/matmul_intf.h"
#include "support/matrices.h"
#include "tiling/tiling_api.h"

namespace opwright::testing {
namespace {

using namespace AscendC;
namespace host = matmul_tiling;

template <typename T, CubeFormat kFormat = CubeFormat::ND, LayoutMode kLayout = LayoutMode::NONE>
using Global = MatmulType<TPosition::GM, kFormat, T, true, kLayout>;
template <typename T, CubeFormat kFormat = CubeFormat::ND>
using InUb = MatmulType<TPosition::VECIN, kFormat, T>;
using Plain = Matmul<Global<half>, Global<half>, Global<float>>;

TCubeTiling tiling_of(int32_t m, int32_t n, int32_t k, int32_t base = 16) {
  host::MatmulApiTiling tiler;
  tiler.SetShape(m, n, k);
  tiler.SetFixSplit(base, base, 16);
  TCubeTiling tiling;
  EXPECT_EQ(tiler.GetTiling(tiling), 0);
  return tiling;
}

class MatmulTest : public ::testing::Test {
 protected:
  static constexpr int32_t kM = 40;
  static constexpr int32_t kN = 24;
  static constexpr int32_t kK = 35;

  template <typename Object>
  void prepare(Object& object) const {
    object.Init(&tiling_);
    object.SetTensorA(a_.tensor());
    object.SetTensorB(b_.tensor());
  }

  Numbers times(double factor) const {
    return Table::of(kM, kN, [&](int y, int x) { return factor * product_.at(y, x); }).values;
  }

  Random random_;
  Table left_{kM, kK, random_};
  Table right_{kK, kN, random_};
  Table product_ = left_ * right_;
  DeviceArray<half> a_{left_.values};
  DeviceArray<half> b_{right_.values};
  DeviceArray<float> c_{Numbers(size_t{kM} * kN)};
  TCubeTiling tiling_ = tiling_of(kM, kN, kK);
};

// As a user would: tiled over the cores, with a bias and tails.
template <typename T, typename Sum, typename Result = Sum>
void expect_on_all_cores(int32_t m, int32_t n, int32_t k, bool turns_a, bool turns_b, int cores) {
  Random random;
  const Table left(m, k, random);
  const Table right(k, n, random);
  const Table bias(1, n, random);
  const DeviceArray<T> a((turns_a ? left.transposed() : left).values);
  const DeviceArray<T> b((turns_b ? right.transposed() : right).values);
  const DeviceArray<Sum> global_bias(bias.values);
  const DeviceArray<Result> c(Numbers(static_cast<size_t>(m) * n));
  host::MultiCoreMatmulTiling tiler;
  tiler.SetDim(cores);
  tiler.SetOrgShape(m, n, k);
  TCubeTiling t;
  ASSERT_EQ(tiler.GetTiling(t), 0);
  run(
      [&] {
        TPipe pipe;
        Matmul<Global<T>, Global<T>, Global<Result>, Global<Sum>> object;
        REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), object, &t);
        if (GetBlockIdx() >= t.usedCoreNum) return;
        const int64_t down = (m + t.singleCoreM - 1) / t.singleCoreM;
        const auto row = static_cast<int32_t>(GetBlockIdx() % down * t.singleCoreM);
        const auto column = static_cast<int32_t>(GetBlockIdx() / down * t.singleCoreN);
        object.SetTensorA(a.tensor()[turns_a ? row : row * k], turns_a);
        object.SetTensorB(b.tensor()[turns_b ? column * k : column], turns_b);
        object.SetBias(global_bias.tensor()[column]);
        object.SetTail(std::min(t.singleCoreM, m - row), std::min(t.singleCoreN, n - column));
        object.IterateAll(c.tensor()[row * n + column], 1);
        object.End();
      },
      24, OW_BLOCK_CUBE_AND_TWO_VECTORS);
  EXPECT_EQ(c.values(), (left * right).with_bias(bias).values);
}

TEST(Matmul, EachTypeAndTransposeOnAllCores) {
  expect_on_all_cores<half, float>(130, 77, 45, false, false, 48);
  expect_on_all_cores<half, float, half>(33, 100, 20, true, false, 7);
  expect_on_all_cores<bfloat16_t, float>(1, 300, 270, false, true, 48);
  expect_on_all_cores<float, float>(600, 270, 9, true, true, 1);
  expect_on_all_cores<int8_t, int32_t>(65, 65, 65, false, true, 4);
}

TEST_F(MatmulTest, IterateGivesDenseTilesInEitherOrderAndForm) {
  for (const int form : {0, 1, 2, 3, 4, 5}) {
    tiling_.iterateOrder = form % 2;
    run([&] {
      Matmul<Global<half>, Global<half>, InUb<float>> object;
      prepare(object);
      const auto dst = tile<float>();
      for (uint32_t i = 0; i < 6; ++i) {
        // Synchronous; asynchronous in a loop; and asynchronous once.
        if (form < 4 || i == 0) {
          ASSERT_TRUE(form < 2 ? object.Iterate() : object.Iterate<false>());
        }
        object.GetTensorC(dst, 0, true);
        const uint32_t row = 16 * (form % 2 == 0 ? i % 3 : i / 2);
        const uint32_t column = 16 * (form % 2 == 0 ? i / 3 : i % 2);
        const Table part = product_.part(row, column, row == 32 ? 8 : 16, column == 16 ? 8 : 16);
        EXPECT_EQ(read(dst, part.rows * part.columns), part.values) << form << ' ' << i;
      }
      if (form < 4) {
        EXPECT_FALSE(form < 2 ? object.Iterate() : object.Iterate<false>());
      }
    });
  }
}

TEST_F(MatmulTest, TwoObjectsTakeTurnsAndPutTilesInPlace) {
  run([&] {
    TPipe pipe;
    Plain first;
    Plain second;
    REGIST_MATMUL_OBJ(&pipe, nullptr, first, &tiling_, second);
    prepare(first);
    prepare(second);
    second.SetTail(-1, -1, 0);
    while (first.Iterate() && second.Iterate()) {
      first.GetTensorC(c_.tensor(), 1);
      second.GetTensorC(c_.tensor(), 1);
    }
  });
  EXPECT_EQ(c_.values(), product_.values);
}

TEST_F(MatmulTest, PartialSumsRunOnTheCubeCoreAlone) {
  tiling_ = tiling_of(kM, kN, kK, 48);
  run(
      [&] {
        MatmulImpl<Global<half>, Global<half>, Global<float>, Global<float>, CFG_MDL> object;
        prepare(object);
        for (int32_t term = 0; term < kK; term += 16) {
          object.SetSingleShape(kM, kN, std::min(16, kK - term));
          object.SetTensorA(a_.tensor()[term]);
          object.SetTensorB(b_.tensor()[static_cast<uint64_t>(term) * kN]);
          object.Iterate(term > 0);
        }
        SetAtomicAdd<float>();
        object.GetTensorC(c_.tensor());
      },
      2, OW_BLOCK_CUBE_AND_TWO_VECTORS);
  EXPECT_EQ(c_.values(), times(2));
}

TEST_F(MatmulTest, TakesAndGivesNzAndTakesUbAndTscm) {
  const DeviceArray<half> b(right_.as_nz(16));
  const DeviceArray<float> c(Numbers(product_.as_nz(16).size()));
  run(
      [&] {
        TPipe pipe;
        Matmul<InUb<half>, Global<half, CubeFormat::NZ>, Global<float, CubeFormat::NZ>> object;
        object.Init(&tiling_);
        const auto a = tile<half>(left_.values, 0, 2048);
        object.SetTensorA(a);
        Duplicate(a, half(9), 2048);
        object.SetTensorB(b.tensor());
        object.IterateAll(c.tensor());
        if (ASCEND_IS_AIC) return;

        TSCM<TPosition::GM> queue;
        pipe.InitBuffer(queue, 1, 8192);
        const auto strips = queue.AllocTensor<half>();
        DataCopy(strips, a_.tensor(), Nd2NzParams(1, kM, kK, 0, kK, 48, 1, 0));
        Matmul<MatmulType<TPosition::TSCM, CubeFormat::NZ, half>, Global<half>, InUb<float>> other;
        other.Init(&tiling_);
        other.SetTensorA(strips);
        other.SetTensorB(b_.tensor());
        const auto dst = tile<float>({}, 0, 1024);
        other.IterateAll(dst);
        EXPECT_EQ(read(dst, kM * kN), product_.values);
      },
      1, OW_BLOCK_CUBE_AND_VECTOR);
  EXPECT_EQ(c.values(), product_.as_nz(16));
}

TEST_F(MatmulTest, AsynchronousTilesWaitInTheWorkspace) {
  run([&] {
    Plain object;
    prepare(object);
    object.SetWorkspace(c_.tensor());
    object.Iterate<false>();
    object.GetTensorC<false>(0, true);
    EXPECT_EQ(object.GetTensorC<false>(0, true).GetValue(17), product_.at(17, 1));
  });
}

TEST_F(MatmulTest, ScalesIntegerSums) {
  const DeviceArray<int8_t> a(left_.values);
  const DeviceArray<int8_t> b(right_.values);
  const DeviceArray<half> by_scalar(c_.values());
  const DeviceArray<half> by_column(c_.values());
  const DeviceArray<uint64_t> scales(
      Table::of(1, kN, [](int, int x) { return 0x3F000000 + (x % 3 << 23); }).values);
  run([&] {
    Matmul<Global<int8_t>, Global<int8_t>, Global<half>> object;
    object.Init(&tiling_);
    object.SetTensorA(a.tensor());
    object.SetTensorB(b.tensor());
    object.SetQuantScalar(0x3E800000);
    object.IterateAll(by_scalar.tensor());
    object.SetQuantVector(scales.tensor());
    while (object.Iterate()) object.GetTensorC(by_column.tensor());
  });
  EXPECT_EQ(by_scalar.values(), times(0.25));
  EXPECT_EQ(by_column.values(), Table::of(kM, kN, [&](int y, int x) {
                                  return product_.at(y, x) * (1 << x % 3) / 2;
                                }).values);
}

TEST_F(MatmulTest, SharedFactorsAreMultipliedOnceForEachBlock) {
  run(
      [&] {
        using Shared =
            MatmulType<TPosition::GM, CubeFormat::ND, half, false, LayoutMode::NONE, true>;
        Matmul<Shared, Shared, Global<float>> object;
        prepare(object);
        object.IterateAll(c_.tensor(), 1);
        if (ASCEND_IS_AIV) {
          EXPECT_EQ(c_.values(), product_.values);
        }
      },
      1, OW_BLOCK_CUBE_AND_TWO_VECTORS);
}

TEST_F(MatmulTest, AConstantTilingNeedsNoOther) {
  run([&] {
    static constexpr MatmulApiStaticTiling kTiling =
        GetMatmulApiTiling<Global<half>, Global<half>, Global<float>, Global<float>>(
            GetMMConfig<MatmulConfigMode::CONFIG_NORM>(MatmulShapeParams{kM, kN, kK, 16, 16, 16}));
    TPipe pipe;
    Matmul<Global<half>, Global<half>, Global<float>, Global<float>, kTiling> object;
    REGIST_MATMUL_OBJ(&pipe, nullptr, object, nullptr);
    object.SetTensorA(a_.tensor());
    object.SetTensorB(b_.tensor());
    object.IterateAll(c_.tensor());
  });
  EXPECT_EQ(c_.values(), product_.values);
}

void copy_a_in(const LocalTensor<int8_t>& tile, const void* matrix, int row, int column, int rows,
               int columns, uint64_t stride, uint64_t /*data*/) {
  GlobalTensor<half> a;
  a.SetGlobalBuffer(static_cast<const half*>(matrix));
  DataCopy(tile.ReinterpretCast<half>(), a[(row * stride + column) * 16],
           Nd2NzParams(1, rows, columns, 0, stride, 16, 1, 0));
}

void rectify_out(const void* dst, const LocalTensor<int8_t>& sums, const void* details,
                 uint64_t /*info*/, uint64_t /*data*/) {
  const auto& params = *static_cast<const DataCopyOutParams*>(details);
  GlobalTensor<float> c;
  c.SetGlobalBuffer(static_cast<const float*>(dst));
  Fixpipe(c, sums.ReinterpretCast<float>(),
          FixpipeParamsV220(params.oriNSize, params.burstLen / 2, 16, params.dstStride, true));
}

TEST_F(MatmulTest, CallbacksCopyTilesInAndOut) {
  run(
      [&] {
        Matmul<Global<half>, Global<half>, Global<float>, Global<float>, CFG_NORM,
               MatmulCallBackFunc<&rectify_out, &copy_a_in>>
            object;
        prepare(object);
        object.SetUserDefInfo(kK);
        object.IterateAll(c_.tensor());
      },
      1, OW_BLOCK_CUBE_AND_VECTOR);
  EXPECT_EQ(c_.values(), Table::of(kM, kN, [&](int y, int x) {
                           return std::max(product_.at(y, x), 0.0);
                         }).values);
}

TEST(Matmul, BatchesFollowTheirLayoutsAndRepeatTheFewer) {
  // Four heads of A lie side by side, and each pair of them shares one B.
  Random random;
  const Table left(5, 4 * 8, random);
  const Table right(2 * 8, 6, random);
  const DeviceArray<half> a(left.values);
  const DeviceArray<half> b(right.values);
  const DeviceArray<float> side_by_side(Numbers(120));
  const DeviceArray<float> workspace(Numbers(120));
  host::BatchMatmulTiling tiler;
  tiler.SetShape(5, 6, 8);
  tiler.SetALayout(1, 5, 2, 2, 8);
  tiler.SetCLayout(1, 5, 2, 2, 6);
  TCubeTiling tiling;
  ASSERT_EQ(tiler.GetTiling(tiling), 0);
  const auto head = [&](size_t i) {
    return left.part(0, 8 * i, 5, 8) * right.part(i / 2 * 8, 0, 8, 6);
  };
  run([&] {
    Matmul<Global<half, CubeFormat::ND, LayoutMode::BSNGD>,
           Global<half, CubeFormat::ND, LayoutMode::NORMAL>,
           Global<float, CubeFormat::ND, LayoutMode::BSNGD>>
        object;
    object.Init(&tiling);
    object.SetTensorA(a.tensor());
    object.SetTensorB(b.tensor());
    object.IterateBatch(side_by_side.tensor(), 4, 2, false);
    object.SetWorkspace(workspace.tensor());
    object.IterateNBatch<false>(2, 2, 1, false);
    EXPECT_EQ(object.GetBatchTensorC<false>(2, 1).GetValue(30), head(1).at(0, 0));
    const auto dst = tile<float>();
    object.GetBatchTensorC<false>(dst, 2, 1);
    EXPECT_EQ(read(dst, 30, 30), head(3).values);
  });
  EXPECT_EQ(side_by_side.values(),
            Table::of(5, 24, [&](int y, int x) { return head(x / 6).at(y, x % 6); }).values);
}

TEST_F(MatmulTest, MistakesAreNamed) {
  const auto failure = [&](void (*step)(Plain&, const GlobalTensor<float>&), bool prepares = true) {
    return failure_of([&] {
      Plain object;
      if (prepares) prepare(object);
      step(object, c_.tensor());
    });
  };
  EXPECT_THAT(failure([](Plain& mm, const auto& c) { mm.IterateAll(c); }, false),
              HasSubstr("has no tiling"));
  EXPECT_THAT(failure([](Plain& mm, const auto& c) { mm.GetTensorC(c); }),
              HasSubstr("call Iterate first"));
  EXPECT_THAT(failure([](Plain& mm, const auto&) { mm.Iterate(true); }), HasSubstr("partial sums"));
  EXPECT_THAT(failure([](Plain& mm, const auto& c) {
                mm.SetTail(-8);
                mm.IterateAll(c);
              }),
              HasSubstr("a size is negative"));
  EXPECT_THAT(failure([](Plain& mm, const auto& c) {
                mm.SetOrgShape(kM, kN, 1 << 30);
                mm.IterateAll(c);
              }),
              HasSubstr("IterateAll: matrix A is out of bounds"));
}

TEST(MatmulTiling, CoversTheProblemAndFitsTheChip) {
  Random random;
  for (int round = 0; round < 300; ++round) {
    const int32_t unit = random.pick({1, 16, 128});
    const auto size = [&] { return unit * static_cast<int32_t>(1 + random.below(4096 / unit)); };
    const int32_t m = size();
    const int32_t n = size();
    const int32_t cores = random.pick({1, 2, 20, 48});
    host::MultiCoreMatmulTiling tiler;
    tiler.SetDim(cores);
    tiler.SetAType(host::TPosition::GM, host::CubeFormat::ND, host::DataType::DT_FLOAT);
    tiler.SetCType(host::TPosition::VECIN, host::CubeFormat::ND, host::DataType::DT_FLOAT);
    tiler.SetShape(m, n, size());
    TCubeTiling t;
    ASSERT_EQ(tiler.GetTiling(t), 0);
    EXPECT_EQ(t.usedCoreNum, ((m - 1) / t.singleCoreM + 1) * ((n - 1) / t.singleCoreN + 1));
    EXPECT_LE(t.usedCoreNum, cores);
    EXPECT_LE(t.baseM * t.baseN * 4, 64 * 1024);
    EXPECT_LE(t.baseM * t.baseK * 4 * t.dbL0A, 64 * 1024);
    EXPECT_EQ(unit > 1 ? t.singleCoreM % t.baseM + t.singleCoreN % t.baseN : 0, 0);
  }
}

TEST(MatmulTiling, PrefersAnEvenSplitAndFillsTheHostsTwin) {
  host::MultiCoreMatmulTiling tiler;
  tiler.SetDim(48);
  tiler.SetShape(1024, 640, 256);
  tiler.SetFixSplit(-1, 160, -1);
  tiler.SetTraverse(host::MatrixTraverse::FIRSTN);
  optiling::TCubeTiling t;
  ASSERT_EQ(tiler.GetTiling(t), 0);
  EXPECT_EQ(t.get_usedCoreNum() * t.get_singleCoreM() * t.get_singleCoreN(), 1024 * 640);
  EXPECT_EQ(t.get_usedCoreNum(), 32);
  EXPECT_EQ(t.get_iterateOrder(), 1);
  EXPECT_EQ(t.GetDataSize(), sizeof(TCubeTiling));

  tiler.SetFixSplit(256, 256, -1);
  EXPECT_EQ(tiler.GetTiling(t), -1);
  tiler.SetFixSplit(20, -1, -1);
  EXPECT_EQ(tiler.GetTiling(t), -1);
}

}  // namespace
}  // namespace opwright::testing
