// The passes over one row that softmax and the normalisations are made of.
#include "simd/tables.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/rows.cpp"
#include <hwy/foreach_target.h>
#include "simd/math-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace opwright::simd::HWY_NAMESPACE {
namespace {

// A place in a row, with all of a vector's lanes or only some. Passes are written once for both.
template <bool kIsWhole>
struct Place {
  size_t at;
  size_t lanes;

  template <typename Codec>
  HWY_INLINE Floats load(Codec /*codec*/, const void* row) const {
    const auto* from = static_cast<const typename Codec::Stored*>(row) + at;
    if constexpr (kIsWhole) return Codec::load(from);
    return load_some<Codec>(from, lanes);
  }

  template <typename Codec>
  HWY_INLINE void store(Codec /*codec*/, Floats value, void* row) const {
    auto* to = static_cast<typename Codec::Stored*>(row) + at;
    if constexpr (kIsWhole) return Codec::store(value, to);
    store_some<Codec>(value, to, lanes);
  }
};

template <typename Term>
HWY_INLINE float add_up(size_t count, const Term& term) {
  // Four sums, so that each addition need not wait for the last.
  Floats sums[4] = {splat(0), splat(0), splat(0), splat(0)};
  size_t i = 0;
  for (; i + 4 * kFloatLanes <= count; i += 4 * kFloatLanes) {
    sums[0] = hn::Add(sums[0], term(Place<true>{i}));
    sums[1] = hn::Add(sums[1], term(Place<true>{i + kFloatLanes}));
    sums[2] = hn::Add(sums[2], term(Place<true>{i + 2 * kFloatLanes}));
    sums[3] = hn::Add(sums[3], term(Place<true>{i + 3 * kFloatLanes}));
  }
  Floats sum = hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]));
  for (; i + kFloatLanes <= count; i += kFloatLanes) sum = hn::Add(sum, term(Place<true>{i}));
  if (const size_t rest = count - i; rest > 0) {
    const Floats last = term(Place<false>{i, rest});
    sum = hn::Add(sum, hn::IfThenElseZero(hn::FirstN(FloatTag(), rest), last));
  }
  return hn::GetLane(hn::SumOfLanes(FloatTag(), sum));
}

#define OW_PASS [=](auto place) __attribute__((always_inline)) HWY_ATTR

template <typename Codec>
float sum(const void* src, size_t count) {
  return add_up(
      count, OW_PASS { return place.load(Codec(), src); });
}

template <typename Codec>
float squares(const void* src, size_t count, float center) {
  return add_up(
      count, OW_PASS {
        const Floats distance = hn::Sub(place.load(Codec(), src), splat(center));
        return hn::Mul(distance, distance);
      });
}

template <typename Codec>
float dot(const void* a, const void* b, size_t count) {
  return add_up(
      count, OW_PASS { return hn::Mul(place.load(Codec(), a), place.load(Codec(), b)); });
}

template <typename Out, typename In>
float exponentiate(void* dst, const void* src, size_t count, float shift) {
  return add_up(
      count, OW_PASS {
        const Floats power = exp(hn::Sub(place.load(In(), src), splat(shift)));
        place.store(Out(), power, dst);
        return power;
      });
}

template <typename Out, typename In>
void transform(void* dst, const void* src, size_t count, const Affine& affine) {
  const Affine a = affine;  // so that no store can change it
  const auto step = OW_PASS {
    Floats value = hn::Mul(hn::Sub(place.load(In(), src), splat(a.center)), splat(a.factor));
    if (a.gains != nullptr) value = hn::Mul(value, place.load(Out(), a.gains));
    value = hn::Add(value, a.biases != nullptr ? place.load(Out(), a.biases) : splat(a.bias));
    place.store(Out(), value, dst);
  };
  size_t i = 0;
  for (; i + kFloatLanes <= count; i += kFloatLanes) step(Place<true>{i});
  if (i < count) step(Place<false>{i, count - i});
}

#undef OW_PASS

template <typename Codec>
RowPasses passes_of() {
  return {.sum = &sum<Codec>,
          .squares = &squares<Codec>,
          .dot = &dot<Codec>,
          .exponentiate = &exponentiate<Codec, Codec>,
          .exponentiate_to_floats = &exponentiate<Float, Codec>,
          .transform = &transform<Codec, Codec>,
          .transform_floats = &transform<Codec, Float>};
}

void fill_table(Routines& table) {
  table.row[OW_FLOAT32] = passes_of<Float>();
  table.row[OW_FLOAT16] = passes_of<Half>();
}

}  // namespace
}  // namespace opwright::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opwright::simd {
HWY_EXPORT(fill_table);
void add_row_passes(Routines& table) { HWY_DYNAMIC_DISPATCH(fill_table)(table); }
}  // namespace opwright::simd
#endif
