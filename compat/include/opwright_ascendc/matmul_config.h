// What a Matmul object is declared with. Most of a MatmulConfig tunes the chip's pipelines, and
// changes no value: only its shapes, its order and isBiasBatch are read.
#pragma once

#include "opwright_ascendc/fixpipe.h"

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };

enum IterateMode : uint8_t {
  ITERATE_MODE_NORMAL = 1,
  ITERATE_MODE_ALL = 2,
  ITERATE_MODE_BATCH = 4,
  ITERATE_MODE_N_BATCH = 8,
  ITERATE_MODE_DEFAULT = 255
};

struct MatmulConfig {
  bool doNorm = false;
  bool doBasicBlock = false;
  bool doMultiDataLoad = false;
  uint32_t basicM = 0;
  uint32_t basicN = 0;
  uint32_t basicK = 0;
  bool intrinsicsCheck = false;
  bool isNBatch = false;
  bool enVecND2NZ = false;
  bool doSpecialBasicBlock = false;
  uint32_t doMTE2Preload = 0;
  uint32_t singleCoreM = 0;
  uint32_t singleCoreN = 0;
  uint32_t singleCoreK = 0;
  uint32_t stepM = 0;
  uint32_t stepN = 0;
  uint32_t baseMN = 0;
  uint32_t singleCoreMN = 0;
  bool enUnitFlag = true;
  bool isPerTensor = false;
  bool hasAntiQuantOffset = false;
  bool doIBShareNorm = false;
  bool doSpecialMDL = false;
  bool enableInit = true;
  BatchMode batchMode = BatchMode::NONE;
  bool enableEnd = true;
  bool enableGetTensorC = true;
  bool enableSetOrgShape = true;
  bool enableSetBias = true;
  bool enableSetTail = true;
  bool enableQuantVector = true;
  bool enableSetDefineData = true;
  uint8_t iterateMode = ITERATE_MODE_DEFAULT;
  bool enableReuse = true;
  bool enableUBReuse = true;
  bool enableL1CacheUB = false;
  IterateOrder iterateOrder = IterateOrder::UNDEF;
  ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
  bool enableDoubleCache = false;
  bool isBiasBatch = true;
  bool enableStaticPadZeros = false;
  bool enableMixDualMaster = false;
  bool isA2B2Shared = false;
  bool enableKdimReorderLoad = false;
};

struct MatmulShapeParams {
  uint32_t singleCoreM;
  uint32_t singleCoreN;
  uint32_t singleCoreK;
  uint32_t basicM;
  uint32_t basicN;
  uint32_t basicK;
};

struct MatmulQuantParams {
  bool isPerTensor = false;
  bool hasAntiQuantOffset = false;
};

struct MatmulBatchParams {
  bool isNBatch = false;
  BatchMode batchMode = BatchMode::NONE;
  bool isBiasBatch = true;
};

struct MatmulFuncParams {
  bool intrinsicsLimit = false;
  bool enVecND2NZ = false;
  bool enableDoubleCache = false;
  bool enableL1CacheUB = false;
  uint32_t doMTE2Preload = 0;
  IterateOrder iterateOrder = IterateOrder::UNDEF;
  ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
  bool enableReuse = true;
  bool enableUBReuse = true;
};

// A tiling that is known at compile time. -1 leaves a field to the one that comes at run time.
struct MatmulApiStaticTiling {
  int32_t usedCoreNum = -1;
  int32_t M = -1;
  int32_t N = -1;
  int32_t Ka = -1;
  int32_t Kb = -1;
  int32_t singleCoreM = -1;
  int32_t singleCoreN = -1;
  int32_t singleCoreK = -1;
  int32_t baseM = -1;
  int32_t baseN = -1;
  int32_t baseK = -1;
  int32_t depthA1 = -1;
  int32_t depthB1 = -1;
  int32_t stepM = -1;
  int32_t stepN = -1;
  int32_t isBias = -1;
  int32_t transLength = -1;
  int32_t iterateOrder = -1;
  int32_t stepKa = -1;
  int32_t stepKb = -1;
  int32_t dbL0A = -1;
  int32_t dbL0B = -1;
  int32_t dbL0C = -1;
  MatmulConfig cfg;
};

namespace opwright::ascendc {

constexpr void configure(MatmulConfig& config, const MatmulShapeParams& shapes) {
  config.singleCoreM = shapes.singleCoreM;
  config.singleCoreN = shapes.singleCoreN;
  config.singleCoreK = shapes.singleCoreK;
  config.basicM = shapes.basicM;
  config.basicN = shapes.basicN;
  config.basicK = shapes.basicK;
}

constexpr void configure(MatmulConfig& config, const MatmulQuantParams& quantisation) {
  config.isPerTensor = quantisation.isPerTensor;
  config.hasAntiQuantOffset = quantisation.hasAntiQuantOffset;
}

constexpr void configure(MatmulConfig& config, const MatmulBatchParams& batches) {
  config.isNBatch = batches.isNBatch;
  config.batchMode = batches.batchMode;
  config.isBiasBatch = batches.isBiasBatch;
}

constexpr void configure(MatmulConfig& config, const MatmulFuncParams& tuning) {
  config.intrinsicsCheck = tuning.intrinsicsLimit;
  config.enVecND2NZ = tuning.enVecND2NZ;
  config.enableDoubleCache = tuning.enableDoubleCache;
  config.enableL1CacheUB = tuning.enableL1CacheUB;
  config.doMTE2Preload = tuning.doMTE2Preload;
  config.iterateOrder = tuning.iterateOrder;
  config.scheduleType = tuning.scheduleType;
  config.enableReuse = tuning.enableReuse;
  config.enableUBReuse = tuning.enableUBReuse;
}

constexpr MatmulApiStaticTiling static_tiling(const MatmulApiStaticTiling& tiling) {
  return tiling;
}

constexpr MatmulApiStaticTiling static_tiling(const MatmulConfig& config) {
  const auto known = [](uint32_t size) { return size > 0 ? static_cast<int32_t>(size) : -1; };
  MatmulApiStaticTiling tiling;
  tiling.singleCoreM = known(config.singleCoreM);
  tiling.singleCoreN = known(config.singleCoreN);
  tiling.singleCoreK = known(config.singleCoreK);
  tiling.baseM = known(config.basicM);
  tiling.baseN = known(config.basicN);
  tiling.baseK = known(config.basicK);
  if (config.iterateOrder != IterateOrder::UNDEF)
    tiling.iterateOrder = static_cast<int32_t>(config.iterateOrder);
  tiling.cfg = config;
  return tiling;
}

}  // namespace opwright::ascendc

template <MatmulConfigMode kMode, typename... Parts>
constexpr MatmulConfig GetMMConfig(const Parts&... parts) {
  MatmulConfig config;
  config.doNorm = kMode == MatmulConfigMode::CONFIG_NORM;
  config.doMultiDataLoad = kMode == MatmulConfigMode::CONFIG_MDL;
  config.doSpecialMDL = kMode == MatmulConfigMode::CONFIG_SPECIALMDL;
  config.doIBShareNorm = kMode == MatmulConfigMode::CONFIG_IBSHARE;
  (opwright::ascendc::configure(config, parts), ...);
  return config;
}

// `Tuning` stands for the further switches that later toolkits have.
template <typename... Tuning>
constexpr MatmulConfig GetNormalConfig(bool checks_limits = false, bool loops_batches = false,
                                       bool converts_on_vector_cores = false,
                                       BatchMode batch_mode = BatchMode::BATCH_LESS_THAN_L1,
                                       bool /*reuses_messages*/ = true,
                                       IterateOrder order = IterateOrder::UNDEF,
                                       Tuning... /*rest*/) {
  return GetMMConfig<MatmulConfigMode::CONFIG_NORM>(
      MatmulBatchParams{loops_batches, batch_mode},
      MatmulFuncParams{checks_limits, converts_on_vector_cores, false, false, 0, order});
}

#define OW_CONFIG_GETTER(Name, mode)                                                  \
  template <typename... Tuning>                                                       \
  constexpr MatmulConfig Name(bool checks_limits = false, bool loops_batches = false, \
                              Tuning... /*rest*/) {                                   \
    return GetMMConfig<MatmulConfigMode::mode>(MatmulBatchParams{loops_batches},      \
                                               MatmulFuncParams{checks_limits});      \
  }
OW_CONFIG_GETTER(GetMDLConfig, CONFIG_MDL)
OW_CONFIG_GETTER(GetSpecialMDLConfig, CONFIG_SPECIALMDL)
OW_CONFIG_GETTER(GetIBShareNormConfig, CONFIG_IBSHARE)
#undef OW_CONFIG_GETTER

template <typename... Tuning>
constexpr MatmulConfig GetBasicConfig(uint32_t base_m, uint32_t base_n, uint32_t base_k,
                                      Tuning... /*rest*/) {
  MatmulConfig config;
  config.doBasicBlock = true;
  opwright::ascendc::configure(config, MatmulShapeParams{0, 0, 0, base_m, base_n, base_k});
  return config;
}

template <typename... Tuning>
constexpr MatmulConfig GetSpecialBasicConfig(uint32_t base_m, uint32_t base_n, uint32_t base_k,
                                             uint32_t m, uint32_t n, uint32_t k,
                                             Tuning... /*rest*/) {
  MatmulConfig config;
  config.doSpecialBasicBlock = true;
  opwright::ascendc::configure(config, MatmulShapeParams{m, n, k, base_m, base_n, base_k});
  return config;
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig();
inline constexpr MatmulConfig CFG_MDL = GetMDLConfig();
inline constexpr MatmulConfig CFG_IBSHARE_NORM = GetIBShareNormConfig();
inline constexpr MatmulConfig MM_CFG_BB = GetBasicConfig(128, 128, 128);

namespace AscendC {

using ::BatchMode, ::CubeFormat, ::IterateMode, ::IterateOrder, ::LayoutMode, ::ScheduleType;
using ::CFG_IBSHARE_NORM, ::CFG_MDL, ::CFG_NORM, ::MM_CFG_BB;
using ::GetBasicConfig, ::GetIBShareNormConfig, ::GetMDLConfig, ::GetMMConfig, ::GetNormalConfig;
using ::GetSpecialBasicConfig, ::GetSpecialMDLConfig;
using ::MatmulApiStaticTiling, ::MatmulConfig, ::MatmulConfigMode;
using ::MatmulBatchParams, ::MatmulFuncParams, ::MatmulQuantParams, ::MatmulShapeParams;

template <TPosition kPosition, CubeFormat kFormat, typename Element, bool kMayTranspose = false,
          LayoutMode kLayout = LayoutMode::NONE, bool kIsShared = false>
struct MatmulType {
  using T = Element;
  static constexpr TPosition pos = kPosition;
  static constexpr CubeFormat format = kFormat;
  static constexpr bool isTrans = kMayTranspose;
  static constexpr LayoutMode layout = kLayout;
  static constexpr bool ibShare = kIsShared;
};

template <typename A, typename B, typename C, typename Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config,
                                                   int32_t /*l1_bytes*/ = TOTAL_L1_SIZE) {
  MatmulApiStaticTiling tiling = lowering::static_tiling(config);
  tiling.stepM = tiling.stepN = tiling.stepKa = tiling.stepKb = 1;
  tiling.depthA1 = tiling.depthB1 = tiling.dbL0A = tiling.dbL0B = tiling.dbL0C = 1;
  tiling.isBias = config.enableSetBias ? 1 : 0;
  return tiling;
}

// What the callback that copies a tile out is told. Strides count as Fixpipe's do.
struct DataCopyOutParams {
  uint8_t quantMode = 0;   // 1 for a scalar, 2 for a vector
  uint16_t cBurstNum = 0;  // strips of 16 columns
  uint16_t burstLen = 0;   // a strip's 32-byte blocks
  uint16_t srcStride = 0;  // the gap behind a strip, in blocks
  uint32_t dstStride = 0;
  uint16_t oriNSize = 0;
  bool enUnitFlag = false;
  uint64_t quantScalar = 0;
  int curM = 0;
  int curN = 0;
};

}  // namespace AscendC

namespace opwright::ascendc {

// Fills `tile` with one base tile, as NZ. `row` and `column` count tiles.
using MatmulCopyIn = void (*)(const AscendC::LocalTensor<int8_t>& tile, const void* matrix, int row,
                              int column, int rows, int columns, uint64_t info, uint64_t data);
using MatmulCopyOut = void (*)(const void* dst, const AscendC::LocalTensor<int8_t>& sums,
                               const void* params, uint64_t info, uint64_t data);

}  // namespace opwright::ascendc

namespace AscendC {

template <lowering::MatmulCopyOut kCopyOut = nullptr, lowering::MatmulCopyIn kCopyA = nullptr,
          lowering::MatmulCopyIn kCopyB = nullptr>
struct MatmulCallBackFunc {
  static constexpr lowering::MatmulCopyOut DataCopyOutPtr = kCopyOut;
  static constexpr lowering::MatmulCopyIn CopyA1Ptr = kCopyA;
  static constexpr lowering::MatmulCopyIn CopyB1Ptr = kCopyB;
};

}  // namespace AscendC
