// The reference of the elementwise instructions. Reals are computed in float and rounded once to
// their type; integers wrap.
#pragma once

#include "isa/functions.h"
#include "isa/lanes.h"

namespace opwright::isa {

// IEEE 754's maximum and minimum: NaN wins, and -0 is below +0.
inline float maximum(float a, float b) {
  if (a == b) return __builtin_signbit(a) != 0 ? b : a;
  return a > b || __builtin_isnan(a) != 0 ? a : b;
}

inline float minimum(float a, float b) { return -maximum(-a, -b); }

constexpr bool reads_destination(ow_op op) {
  return op == OW_OP_MUL_ADD_DST || op == OW_OP_FUSED_MUL_ADD || op == OW_OP_FUSED_MUL_ADD_RELU;
}

// clang-format off
inline float apply_real(ow_op op, float a, float b, float dst) {
  switch (op) {
    case OW_OP_ADD: return a + b;
    case OW_OP_SUB: return a - b;
    case OW_OP_MUL: return a * b;
    case OW_OP_DIV: return a / b;
    case OW_OP_MAX: return maximum(a, b);
    case OW_OP_MIN: return minimum(a, b);
    case OW_OP_ADD_RELU: return maximum(a + b, 0);
    case OW_OP_SUB_RELU: return maximum(a - b, 0);
    case OW_OP_MUL_ADD_DST: return a * b + dst;
    case OW_OP_FUSED_MUL_ADD: return a * dst + b;
    case OW_OP_FUSED_MUL_ADD_RELU: return maximum(a * dst + b, 0);
    case OW_OP_LEAKY_RELU: return a < 0 ? a * b : a;
    case OW_OP_ABS: return __builtin_fabsf(a);
    case OW_OP_RELU: return maximum(a, 0);
    case OW_OP_EXP: return __builtin_expf(a);
    case OW_OP_LN: return __builtin_logf(a);
    case OW_OP_SQRT: return __builtin_sqrtf(a);
    case OW_OP_RSQRT: return 1 / __builtin_sqrtf(a);
    case OW_OP_RECIPROCAL: return 1 / a;
    case OW_OP_FLOOR: return __builtin_floorf(a);
    case OW_OP_CEIL: return __builtin_ceilf(a);
    case OW_OP_RINT: return __builtin_rintf(a);
    case OW_OP_TRUNC: return __builtin_truncf(a);
    case OW_OP_SIGN: return a > 0 || a < 0 ? __builtin_copysignf(1, a) : a;
    case OW_OP_SIN: return __builtin_sinf(a);
    case OW_OP_COS: return __builtin_cosf(a);
    case OW_OP_TAN: return __builtin_tanf(a);
    case OW_OP_ATAN: return __builtin_atanf(a);
    case OW_OP_TANH: return __builtin_tanhf(a);
    case OW_OP_ERF: return __builtin_erff(a);
    case OW_OP_SIGMOID: return 1 / (1 + __builtin_expf(-a));
    case OW_OP_POWER: return __builtin_powf(a, b);
    case OW_OP_FMOD: return __builtin_fmodf(a, b);
    case OW_OP_ASIN: return __builtin_asinf(a);
    case OW_OP_ACOS: return __builtin_acosf(a);
    case OW_OP_SINH: return __builtin_sinhf(a);
    case OW_OP_COSH: return __builtin_coshf(a);
    case OW_OP_ASINH: return __builtin_asinhf(a);
    case OW_OP_ACOSH: return __builtin_acoshf(a);
    case OW_OP_ATANH: return __builtin_atanhf(a);
    case OW_OP_ERFC: return __builtin_erfcf(a);
    case OW_OP_LOG2: return __builtin_log2f(a);
    case OW_OP_LOG10: return __builtin_log10f(a);
    case OW_OP_FRAC: return a - __builtin_truncf(a);
    case OW_OP_LOG_GAMMA: return static_cast<float>(log_gamma(a));
    case OW_OP_DIGAMMA: return static_cast<float>(digamma(a));
    case OW_OP_GELU: return gelu(a);
    case OW_OP_SIGMOID_GELU: return swish(a, kSigmoidGeluBeta);
    case OW_OP_PARABOLIC_GELU: return parabolic_gelu(a);
    case OW_OP_SWISH: return swish(a, b);
    case OW_OP_POWER_OF: return __builtin_powf(b, a);
    default: return a;
  }
}

// For types of at most 32 bits, so that no product overflows.
inline int64_t apply_integer(ow_op op, int64_t a, int64_t b) {
  const int64_t shift = b < 0 || b > 32 ? 32 : b;
  switch (op) {
    case OW_OP_ADD: return a + b;
    case OW_OP_SUB: return a - b;
    case OW_OP_MUL: return a * b;
    case OW_OP_MAX: return a > b ? a : b;
    case OW_OP_MIN: return a < b ? a : b;
    case OW_OP_ADD_RELU: return a + b > 0 ? a + b : 0;
    case OW_OP_SUB_RELU: return a - b > 0 ? a - b : 0;
    case OW_OP_BIT_AND: return a & b;
    case OW_OP_BIT_OR: return a | b;
    case OW_OP_BIT_XOR: return a ^ b;
    case OW_OP_BIT_NOT: return ~a;
    case OW_OP_SHIFT_LEFT: return static_cast<int64_t>(static_cast<uint64_t>(a) << shift);
    case OW_OP_SHIFT_RIGHT: return a >> shift;
    case OW_OP_SHIFT_RIGHT_ROUND: return shift == 0 ? a : ((a >> (shift - 1)) + 1) >> 1;
    case OW_OP_ABS: return a < 0 ? -a : a;
    case OW_OP_RELU: return a > 0 ? a : 0;
    case OW_OP_POWER: return integer_power(a, b);
    case OW_OP_POWER_OF: return integer_power(b, a);
    default: return a;
  }
}
// clang-format on

inline uint64_t apply(ow_op op, ow_type dst_type, ow_type src_type, uint64_t a, uint64_t b,
                      uint64_t dst) {
  if (op == OW_OP_IDENTITY) return a;
  if (op == OW_OP_FILL) return b;
  if (is_real(src_type)) {
    return real_bits(dst_type, apply_real(op, real_value(src_type, a), real_value(src_type, b),
                                          real_value(dst_type, dst)));
  }
  return static_cast<uint64_t>(
      apply_integer(op, integer_value(src_type, a), integer_value(src_type, b)));
}

inline void elementwise(ow_op op, const ow_vector& instruction, const Lanes& lanes) {
  const VectorOperands v(instruction);
  write_lanes(v.dst, lanes, [&](uint64_t repeat, uint32_t lane) {
    return apply(op, v.dst_type, v.src_type, v.first(repeat, lane), v.second(repeat, lane),
                 reads_destination(op) ? v.dst.load(repeat, lane) : 0);
  });
}

inline void iota(const ow_vector& instruction, const Lanes& lanes, uint64_t step) {
  const VectorOperands v(instruction);
  const ow_type type = v.dst_type;
  write_lanes(v.dst, lanes, [&](uint64_t repeat, uint32_t lane) {
    const uint64_t position = repeat * lanes.width + lane;
    if (!is_real(type)) return v.scalar + step * position;
    return real_bits(
        type, real_value(type, v.scalar) + real_value(type, step) * static_cast<float>(position));
  });
}

}  // namespace opwright::isa
