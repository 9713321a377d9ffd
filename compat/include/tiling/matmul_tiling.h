// Computes a TCubeTiling on the host. Needs only C++11.
#pragma once

#include "kernel_tiling/cube_tiling.h"
#include "opwright/matmul_tiling.h"
#include "opwright/runtime.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
OPWRIGHT_HOST_TILING(TCubeTiling, OPWRIGHT_CUBE_TILING_FIELDS)
}

namespace matmul_tiling {

enum class TPosition : int32_t {
  GM,
  A1,
  A2,
  B1,
  B2,
  C1,
  C2,
  CO1,
  CO2,
  VECIN,
  VECOUT,
  VECCALC,
  LCM = VECCALC,
  SPM,
  SHM = SPM,
  TSCM,
  MAX
};

// Projects cast ge::DataType to this, so the numbers are the same.
enum class DataType : int32_t {
  DT_FLOAT = 0,
  DT_FLOAT16 = 1,
  DT_INT8 = 2,
  DT_INT32 = 3,
  DT_UINT8 = 4,
  DT_INT16 = 6,
  DT_UINT16 = 7,
  DT_UINT32 = 8,
  DT_INT64 = 9,
  DT_UINT64 = 10,
  DT_DOUBLE = 11,
  DT_BOOL = 12,
  DT_BF16 = 27,
  DT_BFLOAT16 = DT_BF16,
  DT_UNDEFINED = 28,
  DT_INT4 = 29,
  DT_MAX = 34
};

enum class CubeFormat : int32_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32 };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT };

struct PlatformInfo {
  platform_ascendc::SocVersion socVersion;
  uint64_t l1Size;
  uint64_t l0CSize;
  uint64_t ubSize;
  uint64_t l0ASize;
  uint64_t l0BSize;
};

struct MatmulConfigParams {
  MatmulConfigParams(int32_t type = 1, bool caches_ub = false,
                     ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                     MatrixTraverse order = MatrixTraverse::NOSET, bool converts_on_vectors = false)
      : mmConfigType(type),
        enableL1CacheUB(caches_ub),
        scheduleType(schedule),
        traverse(order),
        enVecND2NZ(converts_on_vectors) {}

  int32_t mmConfigType;
  bool enableL1CacheUB;
  ScheduleType scheduleType;
  MatrixTraverse traverse;
  bool enVecND2NZ;
};

struct SysTilingTempBufSize {
  int32_t ubSize = 0;
  int32_t l1Size = 0;
  int32_t l0cSize = 0;
};

// A setter returns 0. GetTiling judges the whole, and logs why it returns -1.
class MatmulApiTilingBase {
 public:
  MatmulApiTilingBase()
      : request_{1,
                 {-1, -1, -1},
                 {-1, -1, -1},
                 {-1, -1, -1},
                 {-1, -1, -1},
                 {-1, -1, -1},
                 {-1, -1, -1},
                 {-1, -1, -1},
                 {-1, -1, -1},
                 16,
                 16,
                 32,
                 0,
                 -1,
                 -1,
                 -1} {}
  // Every SoC has the modelled one's memories.
  explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& /*platform*/)
      : MatmulApiTilingBase() {}
  explicit MatmulApiTilingBase(const PlatformInfo& platform) : MatmulApiTilingBase() {
    SetBufferSpace(static_cast<int32_t>(platform.l1Size), static_cast<int32_t>(platform.l0CSize),
                   static_cast<int32_t>(platform.ubSize));
  }

  int32_t SetAType(TPosition /*position*/, CubeFormat /*format*/, DataType type,
                   bool /*is_transposed*/ = false) {
    return set(request_.a_bits, bits_of(type));
  }

  int32_t SetBType(TPosition /*position*/, CubeFormat /*format*/, DataType type,
                   bool /*is_transposed*/ = false) {
    return set(request_.b_bits, bits_of(type));
  }

  int32_t SetCType(TPosition position, CubeFormat /*format*/, DataType type) {
    request_.result_is_in_ub = position >= TPosition::CO2 && position <= TPosition::VECCALC;
    return set(request_.c_bits, bits_of(type));
  }

  int32_t SetShape(int32_t m, int32_t n, int32_t k) { return set(request_.shape, m, n, k); }
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }

  int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) {
    tiling_.M = m;
    tiling_.N = n;
    tiling_.Ka = ka;
    return set(tiling_.Kb, kb);
  }

  int32_t SetBias(bool has_bias = false) { return set(tiling_.isBias, has_bias ? 1 : 0); }
  int32_t EnableBias(bool has_bias = false) { return SetBias(has_bias); }

  int32_t SetFixSplit(int32_t base_m = -1, int32_t base_n = -1, int32_t base_k = -1) {
    return set(request_.base, base_m, base_n, base_k);
  }

  int32_t SetSplitRange(int32_t most_m = -1, int32_t most_n = -1, int32_t most_k = -1,
                        int32_t least_m = -1, int32_t least_n = -1, int32_t least_k = -1) {
    set(request_.most_base, most_m, most_n, most_k);
    return set(request_.least_base, least_m, least_n, least_k);
  }

  int32_t SetBufferSpace(int32_t l1 = -1, int32_t l0c = -1, int32_t ub = -1,
                         int32_t /*bias*/ = -1) {
    if (l1 != -1) request_.l1_bytes = l1;
    if (l0c != -1) request_.l0c_bytes = l0c;
    if (ub != -1) request_.ub_bytes = ub;
    return 0;
  }

  int32_t SetTraverse(MatrixTraverse order) {
    return set(tiling_.iterateOrder, order == MatrixTraverse::FIRSTN ? 1 : 0);
  }

  void SetMatmulConfigParams(const MatmulConfigParams& params) {
    if (params.traverse != MatrixTraverse::NOSET) SetTraverse(params.traverse);
  }

  void SetMatmulConfigParams(int32_t type = 1, bool caches_ub = false,
                             ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                             MatrixTraverse order = MatrixTraverse::NOSET,
                             bool converts_on_vectors = false) {
    SetMatmulConfigParams(
        MatmulConfigParams(type, caches_ub, schedule, order, converts_on_vectors));
  }

#define OPWRIGHT_SET_LAYOUT(X, Rows, Columns)                                     \
  int32_t Set##X##Layout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) { \
    tiling_.X##LayoutInfoB = b;                                                   \
    tiling_.X##LayoutInfo##Rows = s;                                              \
    tiling_.X##LayoutInfoN = n;                                                   \
    tiling_.X##LayoutInfoG = g;                                                   \
    return set(tiling_.X##LayoutInfo##Columns, d);                                \
  }
  OPWRIGHT_SET_LAYOUT(A, S, D)
  OPWRIGHT_SET_LAYOUT(B, S, D)
  OPWRIGHT_SET_LAYOUT(C, S1, S2)
#undef OPWRIGHT_SET_LAYOUT

  int32_t SetBatchNum(int32_t matrices) { return set(tiling_.BatchNum, matrices); }

  int32_t SetBatchInfoForNormal(int32_t of_a, int32_t of_b, int32_t m, int32_t n, int32_t k) {
    const int32_t count = of_a > of_b ? of_a : of_b;
    SetALayout(of_a, m, 1, 1, k);
    SetBLayout(of_b, n, 1, 1, k);
    SetCLayout(count, m, 1, 1, n);
    return SetBatchNum(count);
  }

  // These size buffers and pipelines that the Matmul object here does not have.
  int32_t SetBiasType(TPosition /*position*/, CubeFormat /*format*/, DataType /*type*/) {
    return 0;
  }
  int32_t SetDequantType(DequantType /*type*/) { return 0; }
  int32_t SetMadType(MatrixMadType /*type*/) { return 0; }
  int32_t SetDoubleBuffer(bool /*a*/, bool /*b*/, bool /*c*/, bool /*bias*/, bool /*to_nz*/ = true,
                          bool /*to_nd*/ = true) {
    return 0;
  }

  int64_t GetTiling(AscendC::tiling::TCubeTiling& tiling) {
    const int32_t whole[] = {tiling_.M, tiling_.N, tiling_.Ka};
    ow_matmul_request request = request_;
    for (int i = 0; i < 3; ++i) {
      if (request.shape[i] == -1) request.shape[i] = whole[i];
    }
    ow_matmul_tiling chosen;
    if (ow_matmul_tile(&request, &chosen) != OW_OK) {
      ow_log(OW_LOG_ERROR, (std::string("GetTiling: ") + ow_last_error()).c_str());
      return -1;
    }
    result_ = completed(tiling_, request, chosen);
    tiling = result_;
    return 0;
  }

  int64_t GetTiling(optiling::TCubeTiling& tiling) {
    AscendC::tiling::TCubeTiling plain;
    if (GetTiling(plain) != 0) return -1;
    tiling.opwright_assign(plain);
    return 0;
  }

  int32_t GetBaseM() const { return result_.baseM; }
  int32_t GetBaseN() const { return result_.baseN; }
  int32_t GetBaseK() const { return result_.baseK; }

 protected:
  static AscendC::tiling::TCubeTiling completed(AscendC::tiling::TCubeTiling tiling,
                                                const ow_matmul_request& request,
                                                const ow_matmul_tiling& chosen) {
    if (tiling.M <= 0) tiling.M = request.shape[0];
    if (tiling.N <= 0) tiling.N = request.shape[1];
    if (tiling.Ka <= 0) tiling.Ka = request.shape[2];
    if (tiling.Kb <= 0) tiling.Kb = request.shape[2];
    tiling.usedCoreNum = chosen.cores;
    tiling.singleCoreM = chosen.single[0];
    tiling.singleCoreN = chosen.single[1];
    tiling.singleCoreK = chosen.single[2];
    tiling.baseM = chosen.base[0];
    tiling.baseN = chosen.base[1];
    tiling.baseK = chosen.base[2];
    tiling.stepM = tiling.stepN = tiling.dbL0C = 1;
    tiling.stepKa = tiling.stepKb = chosen.tiles_in_l1_load;
    tiling.depthA1 = tiling.depthB1 = chosen.tiles_in_l1;
    tiling.dbL0A = tiling.dbL0B = chosen.l0_buffers;
    tiling.shareL1Size = chosen.l1_bytes;
    tiling.shareL0CSize = chosen.l0c_bytes;
    tiling.batchM = tiling.batchN = tiling.singleBatchM = tiling.singleBatchN = 1;
    return tiling;
  }

  static int32_t set(int32_t& field, int32_t value) {
    field = value;
    return 0;
  }

  static int32_t set(int32_t (&sizes)[3], int32_t m, int32_t n, int32_t k) {
    sizes[0] = m;
    sizes[1] = n;
    return set(sizes[2], k);
  }

  // Zero for a type that the cube unit does not know.
  static int32_t bits_of(DataType type) {
    if (type == DataType::DT_FLOAT || type == DataType::DT_INT32) return 32;
    if (type == DataType::DT_FLOAT16 || type == DataType::DT_BF16) return 16;
    if (type == DataType::DT_INT8 || type == DataType::DT_UINT8) return 8;
    return type == DataType::DT_INT4 ? 4 : 0;
  }

  ow_matmul_request request_;
  AscendC::tiling::TCubeTiling tiling_;  // what the setters have said
  AscendC::tiling::TCubeTiling result_;
};

class MatmulApiTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
 public:
  MultiCoreMatmulTiling() { use_all_cores(); }
  explicit MultiCoreMatmulTiling(const PlatformInfo& platform) : MatmulApiTilingBase(platform) {
    use_all_cores();
  }
  explicit MultiCoreMatmulTiling(const platform_ascendc::PlatformAscendC& platform) {
    SetDim(static_cast<int32_t>(platform.GetCoreNumAiv()));
  }

  int32_t SetDim(int32_t cores) { return set(request_.cores, cores); }

  int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) {
    return set(request_.single, m, n, k);
  }

  int32_t SetSingleRange(int32_t most_m = -1, int32_t most_n = -1, int32_t most_k = -1,
                         int32_t least_m = -1, int32_t least_n = -1, int32_t least_k = -1) {
    set(request_.most_single, most_m, most_n, most_k);
    return set(request_.least_single, least_m, least_n, least_k);
  }

  int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k) {
    return set(request_.single_unit, m, n, k);
  }

  // A permission, which is never taken up: K is split only where a single shape says so.
  void EnableMultiCoreSplitK(bool /*may_split*/) {}
  void SetSplitK(bool /*may_split*/) {}

  // These two return -1 until GetTiling has succeeded.
  int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const {
    m = result_.singleCoreM;
    n = result_.singleCoreN;
    k = result_.singleCoreK;
    return result_.usedCoreNum > 0 ? 0 : -1;
  }

  int32_t GetCoreNum(int32_t& cores, int32_t& down, int32_t& across) const {
    if (result_.usedCoreNum <= 0) return -1;
    const int32_t m = request_.shape[0] != -1 ? request_.shape[0] : result_.M;
    const int32_t n = request_.shape[1] != -1 ? request_.shape[1] : result_.N;
    cores = result_.usedCoreNum;
    down = (m - 1) / result_.singleCoreM + 1;
    return set(across, (n - 1) / result_.singleCoreN + 1);
  }

 private:
  void use_all_cores() {
    SetDim(static_cast<int32_t>(ow_soc_describe(ow_soc_name()).vector_cores));
  }
};

class BatchMatmulTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;
};

}  // namespace matmul_tiling

#define OPWRIGHT_TEMPORARY_SIZES(Name)                                                             \
  inline int32_t Name(optiling::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& sizes) { \
    sizes.ubSize = tiling.get_shareUbSize();                                                       \
    sizes.l1Size = tiling.get_shareL1Size();                                                       \
    sizes.l0cSize = tiling.get_shareL0CSize();                                                     \
    return 0;                                                                                      \
  }
OPWRIGHT_TEMPORARY_SIZES(MatmulGetTmpBufSize)
OPWRIGHT_TEMPORARY_SIZES(MultiCoreMatmulGetTmpBufSize)
OPWRIGHT_TEMPORARY_SIZES(BatchMatmulGetTmpBufSize)
#undef OPWRIGHT_TEMPORARY_SIZES
