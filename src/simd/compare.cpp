// The fast forms of isa/compare.h.
#include "simd/tables.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/compare.cpp"
#include <hwy/foreach_target.h>
#include "simd/lanes-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace opwright::simd::HWY_NAMESPACE {
namespace {

constexpr size_t kWordBits = 64;

template <ow_predicate kPredicate, typename Vector>
HWY_INLINE auto holds(Vector a, Vector b) {
  if constexpr (kPredicate == OW_LT) return hn::Lt(a, b);
  if constexpr (kPredicate == OW_GT) return hn::Gt(a, b);
  if constexpr (kPredicate == OW_EQ) return hn::Eq(a, b);
  if constexpr (kPredicate == OW_LE) return hn::Le(a, b);
  if constexpr (kPredicate == OW_GE) return hn::Ge(a, b);
  if constexpr (kPredicate == OW_NE) return hn::Not(hn::Eq(a, b));  // true for NaN
}

template <ow_predicate kPredicate, typename Codec, Second kSecond>
void compare(uint8_t* bits, const void* a, const void* b, size_t count) {
  const Input<Codec, Reading::kEach> first(a);
  const Input<Codec, reading_of(kSecond)> second(b);
  for (size_t start = 0; start < count; start += kWordBits) {
    const size_t length = HWY_MIN(kWordBits, count - start);
    uint64_t results = 0;
    for (size_t i = 0; i < length; i += Codec::kLanes) {
      const size_t at = start + i;
      const size_t rest = length - i;
      const auto mask = rest >= Codec::kLanes
                            ? holds<kPredicate>(first.whole(at), second.whole(at))
                            : holds<kPredicate>(first.some(at, rest), second.some(at, rest));
      uint64_t some = 0;
      hn::StoreMaskBits(typename Codec::Tag(), mask, reinterpret_cast<uint8_t*>(&some));
      results |= some << i;
    }
    if (length == kWordBits) {
      std::memcpy(bits + start / 8, &results, sizeof results);
      continue;
    }
    const uint64_t fresh = (uint64_t{1} << length) - 1;
    uint64_t old = 0;
    std::memcpy(&old, bits + start / 8, (length + 7) / 8);
    results = (results & fresh) | (old & ~fresh);
    std::memcpy(bits + start / 8, &results, (length + 7) / 8);
  }
}

template <typename Codec, Second kSecond>
void select(void* dst, const uint8_t* bits, const void* a, const void* b, size_t count) {
  const Input<Codec, Reading::kEach> first(a);
  const Input<Codec, reading_of(kSecond)> second(b);
  auto* out = static_cast<typename Codec::Stored*>(dst);
  for (size_t i = 0; i < count; i += Codec::kLanes) {
    const size_t rest = count - i;
    const bool is_whole = rest >= Codec::kLanes;
    uint64_t some = 0;
    if (is_whole) {
      std::memcpy(&some, bits + i / 8, (Codec::kLanes + 7) / 8);
    } else {
      std::memcpy(&some, bits + i / 8, (rest + 7) / 8);
    }
    some >>= i % 8;
    const auto mask = hn::LoadMaskBits(typename Codec::Tag(), reinterpret_cast<uint8_t*>(&some));
    if (is_whole) {
      Codec::store(hn::IfThenElse(mask, first.whole(i), second.whole(i)), out + i);
    } else {
      store_some<Codec>(hn::IfThenElse(mask, first.some(i, rest), second.some(i, rest)), out + i,
                        rest);
    }
  }
}

template <ow_predicate kPredicate, typename Codec>
void add(Routines& table, ow_type type) {
  table.compare[kPredicate][type][kArray] = &compare<kPredicate, Codec, kArray>;
  table.compare[kPredicate][type][kScalar] = &compare<kPredicate, Codec, kScalar>;
}

template <typename Codec, typename Bits>
void add_real(Routines& table, ow_type type) {
  add<OW_LT, Codec>(table, type);
  add<OW_GT, Codec>(table, type);
  add<OW_EQ, Codec>(table, type);
  add<OW_LE, Codec>(table, type);
  add<OW_GE, Codec>(table, type);
  add<OW_NE, Codec>(table, type);
  table.select[type][kArray] = &select<Plain<Bits>, kArray>;
  table.select[type][kScalar] = &select<Plain<Bits>, kScalar>;
}

void fill_table(Routines& table) {
  add_real<Float, uint32_t>(table, OW_FLOAT32);
  add_real<Half, uint16_t>(table, OW_FLOAT16);
  add<OW_EQ, Plain<int32_t>>(table, OW_INT32);
}

}  // namespace
}  // namespace opwright::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opwright::simd {
HWY_EXPORT(fill_table);
void add_comparisons(Routines& table) { HWY_DYNAMIC_DISPATCH(fill_table)(table); }
}  // namespace opwright::simd
#endif
