// The lengths decide how many cores work, what each one does, and which form of the kernel runs.
#include "decode_attention_tiler.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>

#include "../op_kernel/decode_attention_tiling.h"
#include "register/device_op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

constexpr int64_t kKeysWorthABlock = 256;

ge::graphStatus refuse(const char* reason) {
  std::fprintf(stderr, "DecodeAttention: %s\n", reason);
  return ge::GRAPH_FAILED;
}

// Each block gets about the same number of keys. Returns the number of blocks.
int64_t share_out(DecodeAttentionTiling& plan, int32_t sequences, int64_t cores) {
  const int32_t tasks = sequences * plan.heads;
  const int64_t keys =
      plan.heads * std::accumulate(plan.lengths, plan.lengths + sequences, int64_t{0});
  const int64_t blocks =
      std::min({keys / kKeysWorthABlock + 1, cores, int64_t{tasks}, int64_t{kMaxBlocks}});
  int32_t task = 0;
  for (int64_t block = 0, done = 0; block <= blocks; ++block) {
    while (done < keys * block / blocks) done += plan.lengths[task++ / plan.heads];
    plan.first_tasks[block] = task;
  }
  return blocks;
}

}  // namespace

ge::graphStatus tile_decode_attention(gert::TilingContext* context) {
  const gert::Shape& q = context->GetInputShape(0)->GetStorageShape();
  const gert::Shape& k = context->GetInputShape(1)->GetStorageShape();
  const gert::Tensor* given = context->GetInputTensor(3);
  if (q.GetDimNum() != 3 || k.GetDimNum() != 4 ||
      k != context->GetInputShape(2)->GetStorageShape() || q[0] != k[0] || q[1] != k[1] ||
      q[2] != k[3] || given->GetShapeSize() != q[0]) {
    return refuse(
        "q must be [batch, heads, depth], k and v [batch, heads, capacity, depth], and lengths "
        "[batch]");
  }
  if (q[0] > kMaxSequences || q[2] % 8 != 0 || q[2] > kMaxHeadDepth)
    return refuse("it takes up to 64 sequences, and a depth that is a multiple of 8, up to 64");

  context->GetWorkspaceSizes(1)[0] = 0;
  const auto* lengths = given->GetData<int32_t>();
  // The graph is being compiled, and asks only for the largest workspace.
  if (lengths == nullptr) return ge::GRAPH_SUCCESS;

  const auto [shortest, longest] = std::minmax_element(lengths, lengths + q[0]);
  if (*shortest < 1 || *longest > k[2]) return refuse("a length must be from 1 to the capacity");
  auto& plan = *context->GetTilingData<DecodeAttentionTiling>();
  plan.heads = static_cast<int32_t>(q[1]);
  plan.capacity = static_cast<int32_t>(k[2]);
  plan.depth = static_cast<int32_t>(q[2]);
  plan.scale = 1 / std::sqrt(static_cast<float>(plan.depth));
  std::copy_n(lengths, q[0], plan.lengths);
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  context->SetBlockDim(share_out(plan, static_cast<int32_t>(q[0]), platform.GetCoreNumAiv()));
  context->SetTilingKey(*longest <= kTileKeys ? KEY_ONE_TILE : KEY_SEVERAL_TILES);
  return ge::GRAPH_SUCCESS;
}

DEVICE_IMPL_OP_OPTILING(DecodeAttention).Tiling(tile_decode_attention);
