// The functions between a network's products. Each is within 3e-7 of its input's size, or of one.
#include <numbers>

#include "simd/layers.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/activations.cpp"
#include <hwy/foreach_target.h>
#include "simd/math-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace opwright::simd::HWY_NAMESPACE {
namespace {

constexpr float kLog2E = std::numbers::log2e_v<float>;

// For a power from -127, which gives zero, to 128, which gives infinity.
HWY_INLINE Floats two_to(Floats power) {
  // Its last bits then hold the exponent field of the whole part.
  const Floats rounder = splat(0x1.8p23F + 127);
  const Floats shifted = hn::Add(power, rounder);
  const Floats rest = hn::Sub(power, hn::Sub(shifted, rounder));
  return hn::Mul(polynomial(rest, 0.00132647424F, 0.00967151765F, 0.0555073358F, 0.240222424F, 0.693147004F, 1.0F), from_bits(hn::ShiftLeft<23>(bits_of(shifted))));
}

// x / (1 + 2^power).
HWY_INLINE Floats damped(Floats x, Floats power) {
  return hn::Div(x, hn::Add(splat(1), two_to(clamp(power, -127, 128))));
}

template <Activation kActivation>
HWY_INLINE Floats activated(Floats x) {
  if constexpr (kActivation == kGelu) {
    // The normal distribution's tail, with its logarithm fitted for the error of the result.
    const Floats size = hn::Min(hn::Abs(x), splat(6));
    const Floats tail = two_to(polynomial(size, 2.76638712e-05F, -0.000720493088F, 0.00791633129F, -0.0531510897F, -0.458969831F, -1.15113676F, -0.999999344F));
    return hn::NegMulAdd(size, tail, hn::IfThenZeroElse(hn::Lt(x, splat(0)), x));
  }
  if constexpr (kActivation == kGeluByTanh) {
    constexpr float kLinear = -2 * 0.7978845608F * kLog2E;
    return damped(x, hn::Mul(x, polynomial(hn::Mul(x, x), 0.044715F * kLinear, kLinear)));
  }
  if constexpr (kActivation == kHardSwish) return hn::Mul(x, clamp(polynomial(x, 1.0F / 6, 0.5F), 0, 1));
  return damped(kActivation == kSilu ? x : splat(1), hn::Mul(x, splat(-kLog2E)));
}

template <Activation kActivation>
void activate(float* dst, const float* src, size_t step, size_t rows, size_t columns) {
  for (size_t row = 0; row < rows; ++row, dst += step, src += step) {
    size_t i = 0;
    for (; i + 2 * kFloatLanes <= columns; i += 2 * kFloatLanes) {
      const Floats low = activated<kActivation>(Float::load(src + i));
      const Floats high = activated<kActivation>(Float::load(src + i + kFloatLanes));
      Float::store(low, dst + i);
      Float::store(high, dst + i + kFloatLanes);
    }
    for (; i + kFloatLanes <= columns; i += kFloatLanes) Float::store(activated<kActivation>(Float::load(src + i)), dst + i);
    if (i < columns) store_some<Float>(activated<kActivation>(load_some<Float>(src + i, columns - i)), dst + i, columns - i);
  }
}

// Returns their largest.
HWY_INLINE float scale_and_mask(float* scores, const float* mask, size_t count, float scale) {
  Floats largest = splat(-kInfinity);
  size_t i = 0;
  for (; i + kFloatLanes <= count; i += kFloatLanes) {
    const Floats value = hn::MulAdd(Float::load(scores + i), splat(scale), mask != nullptr ? Float::load(mask + i) : splat(0));
    Float::store(value, scores + i);
    largest = hn::Max(largest, value);
  }
  if (i < count) {
    Floats value = hn::Mul(Float::load(scores + i), splat(scale));
    if (mask != nullptr) value = hn::Add(value, load_some<Float>(mask + i, count - i));
    value = hn::IfThenElse(hn::FirstN(FloatTag(), count - i), value, splat(-kInfinity));
    Float::store(value, scores + i);
    largest = hn::Max(largest, value);
  }
  return hn::GetLane(hn::MaxOfLanes(FloatTag(), largest));
}

// In two sweeps, so that no row waits for its own largest element.
void exponentiate(const ScoreRows& given) {
  const ScoreRows rows = given;
  for (size_t row = 0; row < rows.rows; ++row) {
    rows.sums[row] = scale_and_mask(rows.scores + row * rows.step, rows.mask != nullptr ? rows.mask + row * rows.mask_step : nullptr,
                                    rows.columns, rows.scale);
  }
  for (size_t row = 0; row < rows.rows; ++row) {
    float* const scores = rows.scores + row * rows.step;
    const Floats largest = splat(rows.sums[row]);
    Floats sum = splat(0);
    for (size_t i = 0; i < rows.columns; i += kFloatLanes) {
      const Floats power = hn::Mul(hn::Sub(Float::load(scores + i), largest), splat(kLog2E));
      // Far below a float's precision. Subnormal products would be slow.
      const Floats weight = hn::IfThenZeroElse(hn::Lt(power, splat(-80)), two_to(power));
      Float::store(weight, scores + i);
      sum = hn::Add(sum, weight);
    }
    rows.sums[row] = hn::GetLane(hn::SumOfLanes(FloatTag(), sum));
  }
}

void weigh(float* dst, const float* src, float weight, size_t count, bool adds) {
  size_t i = 0;
  for (; i + kFloatLanes <= count; i += kFloatLanes)
    Float::store(hn::MulAdd(Float::load(src + i), splat(weight), adds ? Float::load(dst + i) : splat(-0.0F)), dst + i);
  for (; i < count; ++i) dst[i] = src[i] * weight + (adds ? dst[i] : -0.0F);
}

void fill_table(LayerKernels& kernels) {
  kernels.activate[kGelu] = &activate<kGelu>;
  kernels.activate[kGeluByTanh] = &activate<kGeluByTanh>;
  kernels.activate[kSilu] = &activate<kSilu>;
  kernels.activate[kHardSwish] = &activate<kHardSwish>;
  kernels.activate[kSigmoid] = &activate<kSigmoid>;
  kernels.exponentiate = &exponentiate;
  kernels.weigh = &weigh;
}

}  // namespace
}  // namespace opwright::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opwright::simd {
HWY_EXPORT(fill_table);
void add_activations(LayerKernels& kernels) { HWY_DYNAMIC_DISPATCH(fill_table)(kernels); }
}  // namespace opwright::simd
#endif
