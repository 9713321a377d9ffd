// A short way for plain arrays of floats, which a 32-bit chip cannot afford to take bit by bit.
#pragma once

#include "isa/elementwise.h"

namespace opwright::isa {

// Gives what `elementwise` gives.
inline void elementwise_in_order(ow_op op, const ow_vector& instruction, const Lanes& lanes) {
  const VectorOperands v(instruction);
  const auto bytes = static_cast<size_t>(lanes.count()) * sizeof(float);
  const auto is_plain = [&](const Strided& operand) {
    const bool is_overtaken =
        operand.data() < v.dst.data() && v.dst.data() < operand.data() + bytes;
    return !operand.exists() || (operand.is_dense(lanes) && !is_overtaken);
  };
  if (v.dst_type != OW_FLOAT32 || v.src_type != OW_FLOAT32 || !lanes.is_run() ||
      !v.dst.is_dense(lanes) || !is_plain(v.src0) || !is_plain(v.src1))
    return elementwise(op, instruction, lanes);
  const auto load = [](const Strided& operand, size_t at, float otherwise) {
    if (operand.exists()) __builtin_memcpy(&otherwise, operand.data() + at, sizeof otherwise);
    return otherwise;
  };
  const float scalar = real_value(OW_FLOAT32, v.scalar);
  for (size_t at = 0; at < bytes; at += sizeof(float)) {
    const float b = load(v.src1, at, scalar);
    const float result =
        op == OW_OP_FILL ? b : apply_real(op, load(v.src0, at, 0), b, load(v.dst, at, 0));
    __builtin_memcpy(v.dst.data() + at, &result, sizeof result);
  }
}

}  // namespace opwright::isa
