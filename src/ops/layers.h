// What the compiler makes of a network's layers, all on float32. Each is defined by plain
// operators.
//
//   Linear          finish(MatMul(x, weights)). The weights are packed, or else a matrix.
//   ConvNhwc        finish(Conv(x, weights)), with packed weights and the channels last.
//   PoolNhwc        MaxPool or AveragePool, with the channels last.
//   Attention       MatMul(Softmax(scale * MatMul(q, k) + mask), v), between transposes.
//
// finish(y) is activation(clamp(y + bias + residual, lowest, highest)).
#pragma once

#include "ops/packing.h"
#include "ops/windows.h"

namespace opwright::ops {

enum LayerPort { kInput, kWeights, kBias, kResidual };

inline constexpr std::array<std::string_view, 5> kActivations = {"Gelu", "GeluByTanh", "Silu",
                                                                 "HardSwish", "Sigmoid"};

// The last attributes of Linear and ConvNhwc.
struct Finish {
  Finish(const Arguments& given, size_t first_attribute);

  double lowest;
  double highest;
  std::string_view activation;  // one of kActivations, or empty
};

struct Linear {
  explicit Linear(const Arguments& given);

  Finish finish;
  int64_t inputs;
  int64_t outputs;
  bool is_packed;
  bool is_transposed;  // of a matrix: it has a row for each output
  Type product;
};

struct ConvNhwc {
  explicit ConvNhwc(const Arguments& given);

  // Its weights are packed as one group of one input.
  bool is_depthwise() const { return groups > 1 && inputs == 1 && outputs == 1; }
  Packing packing(int32_t dtype) const;

  Finish finish;
  Window window;
  int64_t groups;
  int64_t inputs;  // of a group
  int64_t outputs;
  int64_t tile;  // Winograd's, or zero
  Type product;
};

enum AttentionAttribute { kQueryAxes, kKeyAxes, kValueAxes, kResultAxes, kScale, kZeroesNan };

}  // namespace opwright::ops
