#pragma once

#include <cstdint>

#define KEY_ONE_TILE 1
#define KEY_SEVERAL_TILES 2

constexpr int32_t kTileKeys = 64;
constexpr int32_t kMaxHeadDepth = 64;  // one repeat of floats
constexpr int32_t kMaxSequences = 64;
constexpr int32_t kMaxBlocks = 64;

// A task is one head of one sequence.
struct DecodeAttentionTiling {
  int32_t heads;
  int32_t capacity;
  int32_t depth;
  float scale;
  int32_t lengths[kMaxSequences];
  int32_t first_tasks[kMaxBlocks + 1];  // of each block, and then the end
};
