// The Snake activation of audio models: its definition, and its tiling for whatever chip it meets.
#include <algorithm>

#include "../op_kernel/snake_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

uint64_t divide_up(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit; }

ge::graphStatus tile_snake(gert::TilingContext* context) {
  // The kernel has five tiles, and on the chip Sin needs room for three more.
  constexpr uint64_t kTiles = 8;
  constexpr uint64_t kFloatsInBlock = 8;
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  uint64_t buffer_bytes = 0;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, buffer_bytes);

  auto& plan = *context->GetTilingData<SnakeTiling>();
  plan.alpha = *context->GetAttrs()->GetFloat(0);
  if (plan.alpha == 0) return ge::GRAPH_FAILED;
  plan.length = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
  plan.tile_length = buffer_bytes / kTiles / sizeof(float) / kFloatsInBlock * kFloatsInBlock;
  const uint64_t tiles = std::max<uint64_t>(divide_up(plan.length, plan.tile_length), 1);
  const uint64_t tiles_on_core = divide_up(tiles, platform.GetCoreNumAiv());
  plan.core_length = tiles_on_core * plan.tile_length;
  context->SetBlockDim(divide_up(tiles, tiles_on_core));
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

}  // namespace

namespace ops {

class Snake : public OpDef {
 public:
  explicit Snake(const char* name) : OpDef(name) {
    Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Attr("alpha").AttrType(OPTIONAL).Float(1);
    SetInferShape([](gert::InferShapeContext* context) -> ge::graphStatus {
      *context->GetOutputShape(0) = *context->GetInputShape(0);
      return ge::GRAPH_SUCCESS;
    });
    AICore().SetTiling(tile_snake).AddConfig("ascend910b");
  }
};

OP_ADD(Snake);

}  // namespace ops
