#pragma once

#include "kernel_tiling/kernel_tiling.h"

// Queries and keys in a tile. A row of scores is then one repeat of the vector unit.
constexpr int32_t kTile = 64;
constexpr int32_t kMaxDepth = 128;
// Each vector core's part of the workspace: a product as floats, then the weights as halves.
constexpr uint64_t kProductBytes = sizeof(float) * kTile * kMaxDepth;
constexpr uint64_t kCoreWorkspaceBytes = kProductBytes + sizeof(uint16_t) * kTile * kTile;

struct FlashAttentionTiling {
  TCubeTiling scores;
  TCubeTiling values;
  SoftMaxTiling softmax;
  int32_t heads;  // of all batches
  int32_t queries;
  int32_t keys;
  int32_t depth;
  int32_t is_causal;
  float scale;
};
