// y = softmax(scale * q * k') * v, for tensors of [batch, heads, length, depth]. With `causal`,
// query i sees the keys 0 to i. A scale of 0 stands for 1 / sqrt(depth).
#include <algorithm>
#include <cmath>
#include <cstdio>

#include "../op_kernel/flash_attention_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"

namespace {

namespace mt = matmul_tiling;

ge::graphStatus refuse(const char* reason) {
  std::fprintf(stderr, "FlashAttention: %s\n", reason);
  return ge::GRAPH_FAILED;
}

ge::graphStatus infer_shape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

bool tile_product(gert::TilingContext* context, int32_t n, int32_t k, bool transposes_b,
                  TCubeTiling& tiling) {
  const bool is_half = context->GetInputDesc(0)->GetDataType() == ge::DT_FLOAT16;
  const mt::DataType factor = is_half ? mt::DataType::DT_FLOAT16 : mt::DataType::DT_BF16;
  mt::MatmulApiTiling tiler{platform_ascendc::PlatformAscendC(context->GetPlatformInfo())};
  tiler.SetAType(mt::TPosition::GM, mt::CubeFormat::ND, factor);
  tiler.SetBType(mt::TPosition::GM, mt::CubeFormat::ND, factor, transposes_b);
  tiler.SetCType(mt::TPosition::GM, mt::CubeFormat::ND, mt::DataType::DT_FLOAT);
  tiler.SetOrgShape(kTile, n, k);
  tiler.SetShape(kTile, n, k);
  return tiler.GetTiling(tiling) == 0;
}

ge::graphStatus tile(gert::TilingContext* context) {
  const gert::Shape& q = context->GetInputShape(0)->GetStorageShape();
  const gert::Shape& k = context->GetInputShape(1)->GetStorageShape();
  if (q.GetDimNum() != 4 || k.GetDimNum() != 4 ||
      k != context->GetInputShape(2)->GetStorageShape() || q[0] != k[0] || q[1] != k[1] ||
      q[3] != k[3] || k[2] == 0) {
    return refuse(
        "q must be [batch, heads, queries, depth], and k and v [batch, heads, keys, depth]");
  }
  if (q[3] % 16 != 0 || q[3] > kMaxDepth)
    return refuse("the depth must be a multiple of 16, up to 128");

  auto& plan = *context->GetTilingData<FlashAttentionTiling>();
  plan.heads = static_cast<int32_t>(q[0] * q[1]);
  plan.queries = static_cast<int32_t>(q[2]);
  plan.keys = static_cast<int32_t>(k[2]);
  plan.depth = static_cast<int32_t>(q[3]);
  plan.is_causal = *context->GetAttrs()->GetBool(0) ? 1 : 0;
  const float scale = *context->GetAttrs()->GetFloat(1);
  plan.scale = scale != 0 ? scale : 1 / std::sqrt(static_cast<float>(plan.depth));
  if (!tile_product(context, kTile, plan.depth, true, plan.scores) ||
      !tile_product(context, plan.depth, kTile, false, plan.values)) {
    return ge::GRAPH_FAILED;
  }
  const ge::Shape scores({kTile, kTile});
  const uint32_t scratch =
      AscendC::GetSoftMaxFlashV2MinTmpSize(scores, sizeof(float), sizeof(float), true);
  AscendC::SoftMaxFlashV2TilingFunc(scores, sizeof(float), sizeof(float), scratch, plan.softmax,
                                    true);

  // A block has two vector cores.
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  const int64_t tasks = int64_t{plan.heads} * ((plan.queries + kTile - 1) / kTile);
  const auto blocks = std::min<uint64_t>((tasks + 1) / 2, platform.GetCoreNumAic());
  context->SetBlockDim(blocks);
  context->GetWorkspaceSizes(1)[0] =
      platform.GetLibApiWorkSpaceSize() + 2 * blocks * kCoreWorkspaceBytes;
  return ge::GRAPH_SUCCESS;
}

}  // namespace

namespace ops {

class FlashAttention : public OpDef {
 public:
  explicit FlashAttention(const char* name) : OpDef(name) {
    const std::vector<ge::DataType> types = {ge::DT_FLOAT16, ge::DT_BF16};
    const std::vector<ge::Format> plain = {ge::FORMAT_ND, ge::FORMAT_ND};
    for (const char* input : {"q", "k", "v"})
      Input(input).ParamType(REQUIRED).DataType(types).Format(plain);
    Output("y").ParamType(REQUIRED).DataType(types).Format(plain);
    Attr("causal").AttrType(OPTIONAL).Bool(false);
    Attr("scale").AttrType(OPTIONAL).Float(0);
    SetInferShape(infer_shape);
    AICore().SetTiling(tile).AddConfig("ascend910b");
  }
};

OP_ADD(FlashAttention);

}  // namespace ops
