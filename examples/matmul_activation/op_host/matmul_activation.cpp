// y = activation(a * b + bias), for a of [M, K], b of [K, N] and an optional bias of [N].
#include <cstdio>
#include <map>
#include <string>

#include "../op_kernel/matmul_activation_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"

namespace {

constexpr int32_t kTileRows = 64;
constexpr int32_t kTileColumns = 128;

ge::graphStatus refuse(const char* reason) {
  std::fprintf(stderr, "MatmulActivation: %s\n", reason);
  return ge::GRAPH_FAILED;
}

ge::graphStatus infer_shape(gert::InferShapeContext* context) {
  const gert::Shape& a = *context->GetInputShape(0);
  const gert::Shape& b = *context->GetInputShape(1);
  *context->GetOutputShape(0) = {a.GetDim(0), b.GetDim(1)};
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus tile(gert::TilingContext* context) {
  const gert::Shape& a = context->GetInputShape(0)->GetStorageShape();
  const gert::Shape& b = context->GetInputShape(1)->GetStorageShape();
  const gert::StorageShape* bias = context->GetOptionalInputShape(2);
  if (a.GetDimNum() != 2 || b.GetDimNum() != 2 || a[1] != b[0])
    return refuse("a and b must have the shapes [M, K] and [K, N]");
  if (bias != nullptr && bias->GetStorageShape().GetShapeSize() != b[1])
    return refuse("bias must have N elements");
  const std::map<std::string, uint64_t> keys = {
      {"relu", KEY_RELU}, {"gelu", KEY_GELU}, {"silu", KEY_SILU}};
  const auto key = keys.find(context->GetAttrs()->GetStr(0));
  if (key == keys.end()) return refuse("activation must be relu, gelu or silu");

  namespace mt = matmul_tiling;
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  const bool is_half = context->GetInputDesc(0)->GetDataType() == ge::DT_FLOAT16;
  const mt::DataType factor = is_half ? mt::DataType::DT_FLOAT16 : mt::DataType::DT_BF16;
  const auto m = static_cast<int32_t>(a[0]);
  const auto k = static_cast<int32_t>(a[1]);
  const auto n = static_cast<int32_t>(b[1]);
  mt::MultiCoreMatmulTiling tiler(platform);
  tiler.SetDim(static_cast<int32_t>(platform.GetCoreNumAiv()));
  tiler.SetAType(mt::TPosition::GM, mt::CubeFormat::ND, factor);
  tiler.SetBType(mt::TPosition::GM, mt::CubeFormat::ND, factor);
  tiler.SetCType(mt::TPosition::VECIN, mt::CubeFormat::ND_ALIGN, mt::DataType::DT_FLOAT);
  tiler.SetBiasType(mt::TPosition::GM, mt::CubeFormat::ND, mt::DataType::DT_FLOAT);
  tiler.SetBias(bias != nullptr);
  tiler.SetOrgShape(m, n, k);
  tiler.SetShape(m, n, k);
  tiler.SetTraverse(mt::MatrixTraverse::FIRSTM);
  tiler.SetFixSplit(kTileRows, kTileColumns, -1);
  TCubeTiling& product = context->GetTilingData<MatmulActivationTiling>()->product;
  if (tiler.GetTiling(product) != 0) return ge::GRAPH_FAILED;
  // The kernel counts tiles in plain order.
  product.stepM = 1;
  product.stepN = 1;

  context->SetTilingKey(key->second);
  context->SetBlockDim((product.usedCoreNum + 1) / 2);  // a block has two vector cores
  context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize();
  return ge::GRAPH_SUCCESS;
}

}  // namespace

namespace ops {

class MatmulActivation : public OpDef {
 public:
  explicit MatmulActivation(const char* name) : OpDef(name) {
    const std::vector<ge::DataType> factors = {ge::DT_FLOAT16, ge::DT_BF16};
    const std::vector<ge::DataType> floats = {ge::DT_FLOAT, ge::DT_FLOAT};
    const std::vector<ge::Format> plain = {ge::FORMAT_ND, ge::FORMAT_ND};
    Input("a").ParamType(REQUIRED).DataType(factors).Format(plain);
    Input("b").ParamType(REQUIRED).DataType(factors).Format(plain);
    Input("bias").ParamType(OPTIONAL).DataType(floats).Format(plain);
    Output("y").ParamType(REQUIRED).DataType(floats).Format(plain);
    Attr("activation").AttrType(OPTIONAL).String("relu");
    SetInferShape(infer_shape);
    AICore().SetTiling(tile).AddConfig("ascend910b");
  }
};

OP_ADD(MatmulActivation);

}  // namespace ops
