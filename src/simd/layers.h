// The inner parts of a network's layers, on float32 with the channels last, for one thread.
//
// Weights come in panels of kPanel outputs, with a row of kPanel words for each term of the sums.
// Steps and offsets count 32-bit words.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>

namespace opwright::simd {

inline constexpr size_t kPanel = 16;
inline constexpr size_t kTileRows = 6;
// A multiple of every target's tile.
inline constexpr size_t kTileColumnsAtMost = 64;

enum Activation { kGelu, kGeluByTanh, kSilu, kHardSwish, kSigmoid, kActivationCount };

// On rows of `columns` elements, `step` apart in both.
using Activate = void (*)(float* dst, const float* src, size_t step, size_t rows, size_t columns);

// y = activate(clamp(sums + bias + residual)). The residual is laid out as y, and may be y.
struct Finish {
  const float* bias = nullptr;
  const float* residual = nullptr;
  float lowest = -std::numeric_limits<float>::infinity();
  float highest = std::numeric_limits<float>::infinity();
  Activate activate = nullptr;

  // For the part of y from that column and that element on.
  Finish from(size_t column, size_t element) const {
    return {bias != nullptr ? bias + column : nullptr,
            residual != nullptr ? residual + element : nullptr, lowest, highest, activate};
  }
};

// Some columns of a layer's result, from the first of a panel on.
struct Columns {
  const float* weights;
  size_t panel_step;
  size_t count;
  float* y;
  size_t y_step;
  Finish finish;
};

enum Factors {
  kFloats,
  kPairsOfWeights,  // two bfloat16 in a word of the weights, which meet two floats of x
  kPairs,           // two bfloat16 in a word of both
  kFactorsCount
};

// The terms of a row are runs of `run_length` rows of the weights, at offsets from its start in x.
struct Rows {
  const float* const* starts;
  size_t count;
  const size_t* run_offsets;
  size_t run_count;
  size_t run_length;
};

struct Slide {
  int64_t input;
  int64_t taps;
  int64_t stride;
  int64_t dilation;
  int64_t padding;
  int64_t output;
};

struct Images {
  const float* x;
  Slide rows;
  Slide columns;
  size_t channels;
};

// Tiles are numbered through the whole batch. The channels and columns are whole panels.
struct WinogradTiles {
  size_t first;
  size_t count;
  float* scratch;  // of winograd_scratch() words, aligned to 64 bytes
};

inline constexpr size_t kMostWinogradTiles = 10 * kTileRows;
constexpr size_t winograd_scratch(size_t tile, size_t count, size_t channels) {
  return count * ((tile + 2) * (tile + 2) * (channels + kTileColumnsAtMost) + 2 * kPanel) +
         channels;
}

// scores = exp(scale * scores + mask - their largest). Rows may be spoilt up to a whole panel.
struct ScoreRows {
  float* scores;
  size_t step;
  size_t rows;
  size_t columns;
  float scale;
  const float* mask;  // may be null
  size_t mask_step;
  float* sums;  // gets one for each row
};

struct LayerKernels {
  size_t most_terms;  // that `multiply` sums at once
  // Null for kPairs where the CPU lacks the instruction.
  void (*multiply[kFactorsCount])(const Rows& rows, const Columns& columns);
  // For tiles of 2 and of 4.
  void (*winograd[2])(const Images& images, const WinogradTiles& tiles, const Columns& columns);
  // These give one row of the first image, with all its channels. There is no residual.
  using Window = void (*)(const Images& images, int64_t row, const Columns& columns);
  Window depthwise;
  Window max_pool;
  Window average_pool;
  Activate activate[kActivationCount];
  void (*exponentiate)(const ScoreRows& rows);
  // dst = weight * src, or dst += that.
  void (*weigh)(float* dst, const float* src, float weight, size_t count, bool adds);
};

// As routines_for() and routines().
const LayerKernels& layer_kernels_for(const std::string& target);
const LayerKernels& layer_kernels();

// Each fills its part, for the target that Highway has chosen at that moment.
void add_layer_products(LayerKernels& kernels);
void add_layer_windows(LayerKernels& kernels);
void add_activations(LayerKernels& kernels);

}  // namespace opwright::simd
