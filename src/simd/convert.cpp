// The fast forms of isa/cast.h.
#include <algorithm>

#include "simd/tables.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/convert.cpp"
#include <hwy/foreach_target.h>
#include "simd/math-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace opwright::simd::HWY_NAMESPACE {
namespace {

// Stores take whole numbers, saturate, and give zero for NaN.
template <typename T>
struct Integer {
  using Stored = T;
  using Tag = FloatTag;
  using StoredTag = hn::Rebind<T, FloatTag>;
  static constexpr size_t kLanes = kFloatLanes;

  static HWY_INLINE Floats load(const T* from) {
    if constexpr (sizeof(T) == 4) {
      return hn::ConvertTo(FloatTag(), hn::LoadU(StoredTag(), from));
    } else {
      return hn::ConvertTo(FloatTag(), hn::PromoteTo(IntTag(), hn::LoadU(StoredTag(), from)));
    }
  }

  static HWY_INLINE void store(Floats value, T* to) {
    value = hn::IfThenZeroElse(hn::IsNaN(value), value);
    if constexpr (sizeof(T) == 4) {
      const auto is_too_large = hn::RebindMask(IntTag(), hn::Ge(value, splat(0x1p31F)));
      const Ints whole = hn::ConvertTo(IntTag(), clamp(value, -0x1p31F, 0x1.fffffep30F));
      hn::StoreU(hn::IfThenElse(is_too_large, hn::Set(IntTag(), INT32_MAX), whole), IntTag(), to);
    } else {
      value = clamp(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
      hn::StoreU(hn::DemoteTo(StoredTag(), hn::ConvertTo(IntTag(), value)), StoredTag(), to);
    }
  }
};

struct Keep : Unary {
  static HWY_INLINE Floats apply(Floats a, Floats /*b*/, Floats /*dst*/) { return a; }
};

// Setting the last bit pushes a tie away from zero and changes no other rounding.
struct BreakTies : Unary {
  static HWY_INLINE Floats apply(Floats a, Floats /*b*/, Floats /*dst*/) {
    return hn::IfThenElse(hn::Lt(hn::Abs(a), splat(kInfinity)), hn::Or(a, from_bits(word(1))), a);
  }
};

template <ow_rounding kMode>
struct RoundWhole : Unary {
  static HWY_INLINE Floats apply(Floats a, Floats /*b*/, Floats /*dst*/) {
    return round_whole<kMode>(a);
  }
};

// Highway has too little for 64-bit lanes, so the compiler vectorises this one.
template <typename To, typename From>
void resize(void* dst, const void* src, const void* /*b*/, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    From value;
    std::memcpy(&value, static_cast<const From*>(src) + i, sizeof value);
    const auto result = static_cast<To>(std::clamp<From>(value, INT32_MIN, INT32_MAX));
    std::memcpy(static_cast<To*>(dst) + i, &result, sizeof result);
  }
}

using Modes = Map[OW_ROUNDING_COUNT];

template <typename Out, typename In>
void add_exact(Modes& modes) {
  for (Map& routine : modes) routine = &map<Keep, Out, In, kScalar>;
}

template <typename Out, typename In>
void add_nearest(Modes& modes) {
  modes[OW_ROUND_NONE] = modes[OW_ROUND_NEAREST_EVEN] = &map<Keep, Out, In, kScalar>;
}

template <typename Out>
void add_narrowing(Modes& modes) {
  add_nearest<Out, Float>(modes);
  modes[OW_ROUND_NEAREST_AWAY] = &map<BreakTies, Out, Float, kScalar>;
}

template <typename Out, typename In>
void add_whole(Modes& modes) {
  modes[OW_ROUND_NEAREST_EVEN] = &map<RoundWhole<OW_ROUND_NEAREST_EVEN>, Out, In, kScalar>;
  modes[OW_ROUND_NONE] = modes[OW_ROUND_NEAREST_EVEN];
  modes[OW_ROUND_DOWN] = &map<RoundWhole<OW_ROUND_DOWN>, Out, In, kScalar>;
  modes[OW_ROUND_UP] = &map<RoundWhole<OW_ROUND_UP>, Out, In, kScalar>;
  modes[OW_ROUND_NEAREST_AWAY] = &map<RoundWhole<OW_ROUND_NEAREST_AWAY>, Out, In, kScalar>;
  modes[OW_ROUND_TO_ZERO] = &map<RoundWhole<OW_ROUND_TO_ZERO>, Out, In, kScalar>;
}

void fill_table(Routines& table) {
  auto& to = table.convert;
  add_exact<Float, Half>(to[OW_FLOAT32][OW_FLOAT16]);
  add_exact<Float, BFloat16>(to[OW_FLOAT32][OW_BFLOAT16]);
  add_exact<Float, Integer<int16_t>>(to[OW_FLOAT32][OW_INT16]);
  add_exact<Float, Integer<int8_t>>(to[OW_FLOAT32][OW_INT8]);  // for quantisation
  add_exact<Half, Integer<int8_t>>(to[OW_FLOAT16][OW_INT8]);
  add_exact<Half, Integer<uint8_t>>(to[OW_FLOAT16][OW_UINT8]);
  add_exact<Integer<int16_t>, Integer<int32_t>>(to[OW_INT16][OW_INT32]);
  for (Map& routine : to[OW_INT64][OW_INT32]) routine = &resize<int64_t, int32_t>;
  for (Map& routine : to[OW_INT32][OW_INT64]) routine = &resize<int32_t, int64_t>;
  add_nearest<Half, Integer<int16_t>>(to[OW_FLOAT16][OW_INT16]);
  add_nearest<Float, Integer<int32_t>>(to[OW_FLOAT32][OW_INT32]);
  add_narrowing<Half>(to[OW_FLOAT16][OW_FLOAT32]);
  add_narrowing<BFloat16>(to[OW_BFLOAT16][OW_FLOAT32]);
  add_whole<Float, Float>(to[OW_FLOAT32][OW_FLOAT32]);
  to[OW_FLOAT32][OW_FLOAT32][OW_ROUND_NONE] = &map<Keep, Float, Float, kScalar>;
  add_whole<Integer<int16_t>, Float>(to[OW_INT16][OW_FLOAT32]);
  add_whole<Integer<int32_t>, Float>(to[OW_INT32][OW_FLOAT32]);
  to[OW_INT8][OW_FLOAT32][OW_ROUND_NONE] =  // for quantisation
      &map<RoundWhole<OW_ROUND_NEAREST_EVEN>, Integer<int8_t>, Float, kScalar>;
  to[OW_INT8][OW_FLOAT32][OW_ROUND_TO_ZERO] = &map<Keep, Integer<int8_t>, Float, kScalar>;
  to[OW_UINT8][OW_FLOAT32][OW_ROUND_TO_ZERO] = &map<Keep, Integer<uint8_t>, Float, kScalar>;
  add_exact<Float, Integer<uint8_t>>(to[OW_FLOAT32][OW_UINT8]);
  add_whole<Integer<int8_t>, Half>(to[OW_INT8][OW_FLOAT16]);
  add_whole<Integer<uint8_t>, Half>(to[OW_UINT8][OW_FLOAT16]);
  add_whole<Integer<int16_t>, Half>(to[OW_INT16][OW_FLOAT16]);
  add_whole<Integer<int32_t>, Half>(to[OW_INT32][OW_FLOAT16]);
  add_whole<Integer<int32_t>, BFloat16>(to[OW_INT32][OW_BFLOAT16]);
}

}  // namespace
}  // namespace opwright::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opwright::simd {
HWY_EXPORT(fill_table);
void add_conversions(Routines& table) { HWY_DYNAMIC_DISPATCH(fill_table)(table); }
}  // namespace opwright::simd
#endif
