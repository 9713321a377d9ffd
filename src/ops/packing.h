// PackWeights lays a layer's weights out for the fast kernels, alike on every CPU.
//
// It takes [groups, outputs, inputs, taps], or with `is_transposed` [groups, inputs, outputs, 1],
// and gives [groups, panels, depth, 16]. A panel holds 16 outputs, and the last is filled with
// zeros. The depth goes through the inputs of one tap after another. In bfloat16 the number of
// inputs is even, and two neighbours in depth share the 32 bits of an output.
//
// With a `tile` of 2 or 4, the 3 by 3 taps become the (tile + 2)^2 of Winograd's F(tile, 3).
#pragma once

#include <array>

#include "ops/arguments.h"

namespace opwright::ops {

inline constexpr int64_t kPanel = 16;

inline int64_t panels_for(int64_t outputs) {
  return outputs / kPanel + (outputs % kPanel > 0 ? 1 : 0);
}

struct Packing {
  // These throw if such weights cannot be packed.
  Packing(int64_t group_count, int64_t output_count, int64_t input_count, int64_t tap_count,
          int64_t winograd_tile, int32_t packed_dtype);
  explicit Packing(const Arguments& given);

  int64_t packed_taps() const { return tile > 0 ? (tile + 2) * (tile + 2) : taps; }
  Type packed_type() const {
    return {dtype, {groups, panels_for(outputs), packed_taps() * inputs, kPanel}};
  }
  // Of an element in each of the two tensors.
  size_t plain_place(int64_t group, int64_t output, int64_t input, int64_t tap) const;
  size_t packed_place(int64_t group, int64_t output, int64_t input, int64_t tap) const;

  int64_t groups;
  int64_t outputs;
  int64_t inputs;
  int64_t taps;
  int64_t tile = 0;
  bool is_transposed = false;
  int32_t dtype;
};

// The matrix G of F(tile, 3), of tile + 2 rows.
using Row3 = std::array<double, 3>;
std::span<const Row3> winograd_matrix(int64_t tile);

// Back to [groups, outputs, inputs, taps] of float32.
ir::Array unpack(const Packing& packing, const ow_tensor& packed);

}  // namespace opwright::ops
