// The fast forms of isa/reduce.h. Sums keep its order, whatever the vector's width.
#include "simd/tables.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/reduce.cpp"
#include <hwy/foreach_target.h>
#include "simd/math-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace opwright::simd::HWY_NAMESPACE {
namespace {

constexpr size_t kFloatsPerRepeat = 64;
constexpr size_t kHalvesPerRepeat = 128;
constexpr size_t kChunk = 1024;  // elements folded at a time

template <ow_reducer kReducer>
HWY_INLINE Floats combine(Floats a, Floats b) {
  if constexpr (kReducer == OW_SUM) return hn::Add(a, b);
  return kReducer == OW_MAXIMUM ? maximum(a, b) : minimum(a, b);
}

template <typename Codec>
HWY_INLINE Floats round_to_stored(Floats value) {
  typename Codec::Stored stored[kFloatLanes];
  Codec::store(value, stored);
  return Codec::load(stored);
}

// Halves `count` values. Both buffers must be readable up to a whole number of vector pairs.
template <ow_reducer kReducer, typename Codec>
HWY_INLINE void fold_level(float* dst, const float* src, size_t count) {
  for (size_t i = 0; i < count; i += 2 * kFloatLanes) {
    Floats even;
    Floats odd;
    hn::LoadInterleaved2(FloatTag(), src + i, even, odd);
    const Floats pairs = combine<kReducer>(even, odd);
    Float::store(kReducer == OW_SUM ? round_to_stored<Codec>(pairs) : pairs, dst + i / 2);
  }
}

// Widens `count` elements into `work`, zeroing what the folds may read past them.
template <typename Codec>
HWY_INLINE void widen(float* work, const typename Codec::Stored* src, size_t count, size_t padded) {
  size_t i = 0;
  for (; i + kFloatLanes <= count; i += kFloatLanes) Float::store(Codec::load(src + i), work + i);
  if (i < count) {
    Float::store(load_some<Codec>(src + i, count - i), work + i);
    i += kFloatLanes;
  }
  for (; i < padded + 2 * kFloatLanes; i += kFloatLanes) Float::store(splat(0), work + i);
}

template <ow_reducer kReducer, typename Codec>
HWY_INLINE void fold_in_place(float* work, size_t count, size_t group) {
  for (; group > 1; group /= 2, count /= 2) fold_level<kReducer, Codec>(work, work, count);
}

template <ow_reducer kReducer, typename Codec>
void fold(void* dst, const void* src, size_t groups, size_t group) {
  auto* out = static_cast<typename Codec::Stored*>(dst);
  const auto* in = static_cast<const typename Codec::Stored*>(src);
  HWY_ALIGN float work[kChunk + 3 * kFloatLanes];
  const size_t groups_per_chunk = kChunk / group;
  for (size_t first = 0; first < groups; first += groups_per_chunk) {
    const size_t results = HWY_MIN(groups_per_chunk, groups - first);
    widen<Codec>(work, in + first * group, results * group, results * group);
    fold_in_place<kReducer, Codec>(work, results * group, group);
    for (size_t i = 0; i < results; i += kFloatLanes) {
      store_some<Codec>(Float::load(work + i), out + first + i, HWY_MIN(kFloatLanes, results - i));
    }
  }
}

float sum_floats(const void* src, size_t count) {
  constexpr size_t kVectors = kFloatsPerRepeat / kFloatLanes;
  const auto* in = static_cast<const float*>(src);
  Floats sums[kVectors];
  for (Floats& sum : sums) sum = splat(0);
  HWY_ALIGN float lanes[kFloatsPerRepeat];
  for (size_t i = 0; i < count; i += kFloatsPerRepeat) {
    const float* repeat = in + i;
    if (count - i < kFloatsPerRepeat) {
      for (size_t v = 0; v < kVectors; ++v) Float::store(splat(0), lanes + v * kFloatLanes);
      std::memcpy(lanes, repeat, (count - i) * sizeof(float));
      repeat = lanes;
    }
#pragma GCC unroll 16
    for (size_t v = 0; v < kVectors; ++v)
      sums[v] = hn::Add(sums[v], Float::load(repeat + v * kFloatLanes));
  }
#pragma GCC unroll 16
  for (size_t v = 0; v < kVectors; ++v) Float::store(sums[v], lanes + v * kFloatLanes);
#pragma GCC unroll 8
  for (size_t half = kFloatsPerRepeat / 2; half > 0; half /= 2) {
    for (size_t i = 0; i < half; ++i) lanes[i] += lanes[i + half];
  }
  return lanes[0];
}

float sum_halves(const void* src, size_t count) {
  HWY_ALIGN float work[kChunk + 3 * kFloatLanes];
  float total = 0;
  for (size_t start = 0; start < count; start += kChunk) {
    const size_t length = HWY_MIN(kChunk, count - start);
    const size_t repeats = (length + kHalvesPerRepeat - 1) / kHalvesPerRepeat;
    widen<Half>(work, static_cast<const uint16_t*>(src) + start, length,
                repeats * kHalvesPerRepeat);
    fold_in_place<OW_SUM, Half>(work, repeats * kHalvesPerRepeat, kHalvesPerRepeat);
    for (size_t repeat = 0; repeat < repeats; ++repeat) total += work[repeat];
  }
  return total;
}

template <ow_reducer kReducer>
HWY_INLINE Floats pick(Floats a, Floats b) {
  return kReducer == OW_MAXIMUM ? hn::Max(a, b) : hn::Min(a, b);
}

// `count` must not be zero.
template <ow_reducer kReducer, typename Codec>
float extreme(const void* src, size_t count) {
  const auto* in = static_cast<const typename Codec::Stored*>(src);
  const size_t rest = count % (2 * kFloatLanes);
  const size_t low_rest = HWY_MIN(rest, kFloatLanes);
  Floats low = load_some<Codec>(in + count - rest, low_rest, in[0]);
  Floats high = load_some<Codec>(in + count - rest + low_rest, rest - low_rest, in[0]);
  auto saw_nan = hn::Or(hn::IsNaN(low), hn::IsNaN(high));
  for (size_t i = 0; i < count - rest; i += 2 * kFloatLanes) {
    const Floats a = Codec::load(in + i);
    const Floats b = Codec::load(in + i + kFloatLanes);
    saw_nan = hn::Or(saw_nan, hn::Or(hn::IsNaN(a), hn::IsNaN(b)));
    low = pick<kReducer>(low, a);
    high = pick<kReducer>(high, b);
  }
  if (!hn::AllFalse(FloatTag(), saw_nan)) return std::numeric_limits<float>::quiet_NaN();
  const Floats both = pick<kReducer>(low, high);
  return hn::GetLane(kReducer == OW_MAXIMUM ? hn::MaxOfLanes(FloatTag(), both)
                                            : hn::MinOfLanes(FloatTag(), both));
}

template <typename Codec>
size_t find(const void* src, size_t count, float value) {
  const Input<Codec, Reading::kEach> input(src);
  for (size_t i = 0; i < count; i += kFloatLanes) {
    const Floats some = count - i >= kFloatLanes ? input.whole(i) : input.some(i, count - i);
    const intptr_t lane =
        hn::FindFirstTrue(FloatTag(), hn::Or(hn::Eq(some, splat(value)), hn::IsNaN(some)));
    if (lane >= 0) return HWY_MIN(count, i + static_cast<size_t>(lane));
  }
  return count;
}

template <typename Codec>
void add(Routines& table, ow_type type, Total sum) {
  table.fold[OW_SUM][type] = &fold<OW_SUM, Codec>;
  table.fold[OW_MAXIMUM][type] = &fold<OW_MAXIMUM, Codec>;
  table.fold[OW_MINIMUM][type] = &fold<OW_MINIMUM, Codec>;
  table.total[OW_SUM][type] = sum;
  table.total[OW_MAXIMUM][type] = &extreme<OW_MAXIMUM, Codec>;
  table.total[OW_MINIMUM][type] = &extreme<OW_MINIMUM, Codec>;
  table.find[type] = &find<Codec>;
}

void fill_table(Routines& table) {
  add<Float>(table, OW_FLOAT32, &sum_floats);
  add<Half>(table, OW_FLOAT16, &sum_halves);
}

}  // namespace
}  // namespace opwright::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opwright::simd {
HWY_EXPORT(fill_table);
void add_reductions(Routines& table) { HWY_DYNAMIC_DISPATCH(fill_table)(table); }
}  // namespace opwright::simd
#endif
