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

// Each step is taken on several vectors in turn, since the steps of one wait for each other.
template <size_t kCount>
struct Several {
  template <typename Step>
  HWY_INLINE Several map(Step step) const {
    Several result;
#pragma GCC unroll 4
    for (size_t i = 0; i < kCount; ++i) {
      result.all[i] = step(all[i], i);
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
      asm volatile("" : "+v"(result.all[i].raw));  // or else GCC sorts the steps by vector
#endif
    }
    return result;
  }

  Floats all[kCount];
};

#define OW_MAP(several, ...)                                              \
  (several).map([&]([[maybe_unused]] Floats v, [[maybe_unused]] size_t i) \
                    __attribute__((always_inline)) HWY_ATTR { return __VA_ARGS__; })

template <size_t kCount>
HWY_INLINE Several<kCount> horner(const Several<kCount>& /*x*/, const Several<kCount>& sum) {
  return sum;
}

template <size_t kCount, typename... Rest>
HWY_INLINE Several<kCount> horner(const Several<kCount>& x, const Several<kCount>& sum, float next,
                                  Rest... rest) {
  return horner(x, OW_MAP(sum, hn::MulAdd(v, x.all[i], splat(next))), rest...);
}

template <size_t kCount, typename... Rest>
HWY_INLINE Several<kCount> polynomials(const Several<kCount>& x, float highest, float next,
                                       Rest... rest) {
  return horner(x, OW_MAP(x, polynomial(v, highest, next)), rest...);
}

// For a power from -127, which gives zero, to 128, which gives infinity.
template <size_t kCount>
HWY_INLINE Several<kCount> two_to(const Several<kCount>& power) {
  // Its last bits then hold the exponent field of the whole part.
  constexpr float kRounder = 0x1.8p23F + 127;
  const auto shifted = OW_MAP(power, hn::Add(v, splat(kRounder)));
  const auto rest = OW_MAP(power, hn::Sub(v, hn::Sub(shifted.all[i], splat(kRounder))));
  const auto near = polynomials(rest, 0.00132647424F, 0.00967151765F, 0.0555073358F, 0.240222424F,
                                0.693147004F, 1.0F);
  return OW_MAP(near, hn::Mul(v, from_bits(hn::ShiftLeft<23>(bits_of(shifted.all[i])))));
}

template <Activation kActivation, size_t kCount>
HWY_INLINE Several<kCount> activated(const Several<kCount>& x) {
  if constexpr (kActivation == kGelu) {
    // The normal distribution's tail, with its logarithm fitted for the error of the result.
    const auto size = OW_MAP(x, hn::Min(hn::Abs(v), splat(6)));
    const auto tail =
        two_to(polynomials(size, 2.76638712e-05F, -0.000720493088F, 0.00791633129F, -0.0531510897F,
                           -0.458969831F, -1.15113676F, -0.999999344F));
    return OW_MAP(x, hn::NegMulAdd(size.all[i], tail.all[i], at_least(v, 0)));
  } else if constexpr (kActivation == kHardSwish) {
    return OW_MAP(x, hn::Mul(v, clamp(polynomial(v, 1.0F / 6, 0.5F), 0, 1)));
  } else {
    constexpr float kLinear = -2 * 0.7978845608F * kLog2E;
    const auto slope = OW_MAP(x, kActivation == kGeluByTanh
                                     ? polynomial(hn::Mul(v, v), 0.044715F * kLinear, kLinear)
                                     : splat(-kLog2E));
    const auto power = two_to(OW_MAP(x, clamp(hn::Mul(v, slope.all[i]), -127, 128)));
    return OW_MAP(x,
                  hn::Div(kActivation == kSigmoid ? splat(1) : v, hn::Add(power.all[i], splat(1))));
  }
}

template <Activation kActivation>
HWY_INLINE void activate_four(float* dst, const float* src, size_t near_step, size_t far_step) {
  const size_t places[] = {0, near_step, far_step, far_step + near_step};
  const Several<4> y = activated<kActivation>(OW_MAP(Several<4>(), Float::load(src + places[i])));
  for (size_t i = 0; i < 4; ++i) Float::store(y.all[i], dst + places[i]);
}

template <Activation kActivation>
void activate(float* dst, const float* src, size_t step, size_t rows, size_t columns) {
  for (; rows >= 2 && columns == 2 * kFloatLanes; rows -= 2, dst += 2 * step, src += 2 * step)
    activate_four<kActivation>(dst, src, kFloatLanes, step);
  for (; rows > 0; --rows, dst += step, src += step) {
    size_t i = 0;
    for (; i + 4 * kFloatLanes <= columns; i += 4 * kFloatLanes)
      activate_four<kActivation>(dst + i, src + i, kFloatLanes, 2 * kFloatLanes);
    for (; i + kFloatLanes <= columns; i += kFloatLanes)
      Float::store(activated<kActivation, 1>({Float::load(src + i)}).all[0], dst + i);
    if (i < columns)
      store_some<Float>(activated<kActivation, 1>({load_some<Float>(src + i, columns - i)}).all[0],
                        dst + i, columns - i);
  }
}

// Returns their largest.
HWY_INLINE float scale_and_mask(float* scores, const float* mask, size_t count, float scale) {
  Floats largest = splat(-kInfinity);
  size_t i = 0;
#pragma GCC unroll 4
  for (; i + kFloatLanes <= count; i += kFloatLanes) {
    const Floats value = hn::MulAdd(Float::load(scores + i), splat(scale),
                                    mask != nullptr ? Float::load(mask + i) : splat(0));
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

// Returns their sum.
template <size_t kCount>
HWY_INLINE Floats exponentiate_some(float* scores, Floats largest) {
  // Far below a float's precision, and subnormal products would be slow.
  constexpr float kLeast = -80;
  const auto power =
      OW_MAP(Several<kCount>(),
             hn::Mul(hn::Sub(Float::load(scores + i * kFloatLanes), largest), splat(kLog2E)));
  const auto weights =
      OW_MAP(two_to(power), hn::IfThenZeroElse(hn::Lt(power.all[i], splat(kLeast)), v));
  Floats sum = weights.all[0];
  for (size_t i = 0; i < kCount; ++i) Float::store(weights.all[i], scores + i * kFloatLanes);
  for (size_t i = 1; i < kCount; ++i) sum = hn::Add(sum, weights.all[i]);
  return sum;
}

#undef OW_MAP

// In two sweeps, so that no row waits for its own largest element.
void exponentiate(const ScoreRows& given) {
  const ScoreRows rows = given;
  for (size_t row = 0; row < rows.rows; ++row) {
    rows.sums[row] =
        scale_and_mask(rows.scores + row * rows.step,
                       rows.mask != nullptr ? rows.mask + row * rows.mask_step : nullptr,
                       rows.columns, rows.scale);
  }
  for (size_t row = 0; row < rows.rows; ++row) {
    float* const scores = rows.scores + row * rows.step;
    const Floats largest = splat(rows.sums[row]);
    Floats sum = splat(0);
    size_t i = 0;
    for (; i + 3 * kFloatLanes < rows.columns; i += 4 * kFloatLanes)
      sum = hn::Add(sum, exponentiate_some<4>(scores + i, largest));
    for (; i < rows.columns; i += kFloatLanes)
      sum = hn::Add(sum, exponentiate_some<1>(scores + i, largest));
    rows.sums[row] = hn::GetLane(hn::SumOfLanes(FloatTag(), sum));
  }
}

void weigh(float* dst, const float* src, float weight, size_t count, bool adds) {
  size_t i = 0;
  for (; i + kFloatLanes <= count; i += kFloatLanes)
    Float::store(
        hn::MulAdd(Float::load(src + i), splat(weight), adds ? Float::load(dst + i) : splat(-0.0F)),
        dst + i);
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
