// How each element type gets into and out of a vector, and the loop that most routines share.
// Highway includes this once for each target, hence the toggling guard.
#if defined(OPWRIGHT_SIMD_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef OPWRIGHT_SIMD_LANES_INL
#undef OPWRIGHT_SIMD_LANES_INL
#else
#define OPWRIGHT_SIMD_LANES_INL
#endif

#include <hwy/highway.h>

#include <cstring>
#include <limits>

#include "simd/routines.h"

HWY_BEFORE_NAMESPACE();
namespace opwright::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::ScalableTag<float>;
using Floats = hn::Vec<FloatTag>;
using WordTag = hn::RebindToUnsigned<FloatTag>;
using Words = hn::Vec<WordTag>;
using IntTag = hn::RebindToSigned<FloatTag>;
using Ints = hn::Vec<IntTag>;
using ShortTag = hn::Rebind<uint16_t, FloatTag>;

// Scalable targets are switched off in the build, so this is a constant.
constexpr size_t kFloatLanes = hn::MaxLanes(FloatTag());
constexpr float kInfinity = std::numeric_limits<float>::infinity();

HWY_INLINE Floats splat(float value) { return hn::Set(FloatTag(), value); }
HWY_INLINE Words word(uint32_t value) { return hn::Set(WordTag(), value); }
HWY_INLINE Words bits_of(Floats value) { return hn::BitCast(WordTag(), value); }
HWY_INLINE Floats from_bits(Words bits) { return hn::BitCast(FloatTag(), bits); }

HWY_INLINE Words load_shorts(const uint16_t* from) {
  return hn::PromoteTo(WordTag(), hn::LoadU(ShortTag(), from));
}

// Each word must fit in 16 bits.
HWY_INLINE void store_shorts(Words words, uint16_t* to) {
#if HWY_TARGET == HWY_AVX3
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm512_cvtepi32_epi16(words.raw));
#else
  hn::StoreU(hn::DemoteTo(ShortTag(), hn::BitCast(IntTag(), words)), ShortTag(), to);
#endif
}

// Elements that are computed on as they are stored.
template <typename T>
struct Plain {
  using Stored = T;
  using Tag = hn::ScalableTag<T>;
  static constexpr size_t kLanes = hn::MaxLanes(Tag());
  static HWY_INLINE hn::Vec<Tag> load(const T* from) { return hn::LoadU(Tag(), from); }
  static HWY_INLINE void store(hn::Vec<Tag> value, T* to) { hn::StoreU(value, Tag(), to); }
};

using Float = Plain<float>;

struct Half {
  using Stored = uint16_t;
  using Tag = FloatTag;
  static constexpr size_t kLanes = kFloatLanes;

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2 || \
    (HWY_ARCH_ARM_A64 && (HWY_TARGET == HWY_NEON))
  using HalfTag = hn::Rebind<hwy::float16_t, FloatTag>;
  static HWY_INLINE Floats load(const uint16_t* from) {
    return hn::PromoteTo(FloatTag(), hn::BitCast(HalfTag(), hn::LoadU(ShortTag(), from)));
  }
  static HWY_INLINE void store(Floats value, uint16_t* to) {
    hn::StoreU(hn::BitCast(ShortTag(), hn::DemoteTo(HalfTag(), value)), ShortTag(), to);
  }
#else
  // Highway's own emulation truncates, and knows neither infinity nor NaN.
  static HWY_INLINE Floats load(const uint16_t* from) {
    const Words half = load_shorts(from);
    const Words sign = hn::ShiftLeft<16>(hn::And(half, word(0x8000)));
    const Floats size =
        hn::Mul(from_bits(hn::ShiftLeft<13>(hn::And(half, word(0x7FFF)))), splat(0x1p112F));
    const Floats special = hn::IfThenElseZero(hn::Ge(size, splat(65536)), splat(kInfinity));
    return hn::Or(hn::Or(size, special), from_bits(sign));
  }
  static HWY_INLINE void store(Floats value, uint16_t* to) {
    const Floats size = hn::Abs(value);
    const Words odd = hn::And(hn::ShiftRight<13>(bits_of(size)), word(1));
    const Words rebiased = hn::Sub(bits_of(size), word((112U << 23) - 0xFFF));
    Floats half = from_bits(hn::ShiftRight<13>(hn::Add(rebiased, odd)));
    // At 0.5, a float's last place is a subnormal half's, so the addition rounds.
    const Words tiny = hn::Sub(bits_of(hn::Add(size, splat(0.5F))), bits_of(splat(0.5F)));
    half = hn::IfThenElse(hn::Lt(size, splat(0x1p-14F)), from_bits(tiny), half);
    half = hn::IfThenElse(hn::Ge(size, splat(65536)), from_bits(word(0x7C00)), half);
    half = hn::IfThenElse(hn::IsNaN(value), from_bits(word(0x7E00)), half);
    const Words sign = hn::And(hn::ShiftRight<16>(bits_of(value)), word(0x8000));
    store_shorts(hn::Or(bits_of(half), sign), to);
  }
#endif
};

struct BFloat16 {
  using Stored = uint16_t;
  using Tag = FloatTag;
  static constexpr size_t kLanes = kFloatLanes;
  static HWY_INLINE Floats load(const uint16_t* from) {
    return from_bits(hn::ShiftLeft<16>(load_shorts(from)));
  }
  // Highway's own conversion truncates.
  static HWY_INLINE void store(Floats value, uint16_t* to) {
    const Words bits = bits_of(value);
    const Words odd = hn::And(hn::ShiftRight<16>(bits), word(1));
    const Floats rounded = from_bits(hn::Add(hn::Add(bits, word(0x7FFF)), odd));
    const Floats quiet = from_bits(hn::Or(bits, word(0x400000)));
    store_shorts(hn::ShiftRight<16>(bits_of(hn::IfThenElse(hn::IsNaN(value), quiet, rounded))), to);
  }
};

// Loads fewer elements than a vector holds, and pads with `filler`.
template <typename Codec>
HWY_INLINE auto load_some(const typename Codec::Stored* from, size_t count,
                          typename Codec::Stored filler = 0) {
  typename Codec::Stored padded[Codec::kLanes];
#if HWY_MEM_OPS_MIGHT_FAULT
  for (auto& element : padded) element = filler;
  std::memcpy(padded, from, count * sizeof *from);
#else
  const hn::CappedTag<typename Codec::Stored, Codec::kLanes> tag;
  const auto wanted = hn::FirstN(tag, count);
  hn::StoreU(hn::IfThenElse(wanted, hn::MaskedLoad(wanted, tag, from), hn::Set(tag, filler)), tag,
             padded);
#endif
  return Codec::load(padded);
}

template <typename Codec, typename Vector>
HWY_INLINE void store_some(Vector value, typename Codec::Stored* to, size_t count) {
  typename Codec::Stored padded[Codec::kLanes];
  Codec::store(value, padded);
#if HWY_MEM_OPS_MIGHT_FAULT
  std::memcpy(to, padded, count * sizeof *to);
#else
  const hn::CappedTag<typename Codec::Stored, Codec::kLanes> tag;
  hn::BlendedStore(hn::LoadU(tag, padded), hn::FirstN(tag, count), tag, to);
#endif
}

// An input that is an array, one element for all lanes, or absent.
enum class Reading { kEach, kOnce, kNever };

constexpr Reading reading_of(Second second) {
  return second == kScalar ? Reading::kOnce : Reading::kEach;
}

template <typename Codec, Reading kReading>
class Input {
 public:
  using Stored = typename Codec::Stored;
  using Vector = hn::Vec<typename Codec::Tag>;

  HWY_INLINE explicit Input(const void* data)
      : constant_(hn::Zero(typename Codec::Tag())), data_(static_cast<const Stored*>(data)) {
    if constexpr (kReading == Reading::kOnce) {
      Stored elements[Codec::kLanes];
      std::memcpy(elements, data, sizeof(Stored));
      const hn::CappedTag<Stored, Codec::kLanes> tag;
      hn::StoreU(hn::Set(tag, elements[0]), tag, elements);
      constant_ = Codec::load(elements);
    }
  }

  HWY_INLINE Vector whole(size_t at) const {
    if constexpr (kReading == Reading::kEach) return Codec::load(data_ + at);
    return constant_;
  }

  HWY_INLINE Vector some(size_t at, size_t count) const {
    if constexpr (kReading == Reading::kEach) return load_some<Codec>(data_ + at, count);
    return constant_;
  }

 private:
  Vector constant_;
  const Stored* data_;
};

// An operation says which of a, b and dst it reads.
struct Binary {
  static constexpr bool kReadsA = true;
  static constexpr bool kReadsB = true;
  static constexpr bool kReadsDst = false;
};

struct Unary : Binary {
  static constexpr bool kReadsB = false;
};

template <typename Op, typename Out, typename In, Second kSecond>
void map(void* dst, const void* a, const void* b, size_t count) {
  const Input<In, Op::kReadsA ? Reading::kEach : Reading::kNever> first(a);
  const Input<In, Op::kReadsB ? reading_of(kSecond) : Reading::kNever> second(b);
  const Input<Out, Op::kReadsDst ? Reading::kEach : Reading::kNever> old(dst);
  auto* out = static_cast<typename Out::Stored*>(dst);
  constexpr size_t kStep = Out::kLanes;
  size_t i = 0;
  // Loading two steps before storing either hides that the output may be an input.
  for (; i + 2 * kStep <= count; i += 2 * kStep) {
    const size_t next = i + kStep;
    const auto low = Op::apply(first.whole(i), second.whole(i), old.whole(i));
    const auto high = Op::apply(first.whole(next), second.whole(next), old.whole(next));
    Out::store(low, out + i);
    Out::store(high, out + next);
  }
  if (i + kStep <= count) {
    Out::store(Op::apply(first.whole(i), second.whole(i), old.whole(i)), out + i);
    i += kStep;
  }
  if (const size_t rest = count - i; rest > 0) {
    store_some<Out>(Op::apply(first.some(i, rest), second.some(i, rest), old.some(i, rest)),
                    out + i, rest);
  }
}

}  // namespace opwright::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
