// The compiler's intrinsics for the vector unit. They take raw pointers, and use the mask register
// as it stands.
#pragma once

#include "opwright_ascendc/permute.h"

enum Order_t {
  VALUE_INDEX = OW_VALUE_THEN_INDEX,
  INDEX_VALUE = OW_INDEX_THEN_VALUE,
  ONLY_VALUE = OW_VALUE_ONLY,
  ONLY_INDEX = OW_INDEX_ONLY
};

namespace opwright::ascendc {

struct RawOperand {
  const void* address = nullptr;
  uint32_t block_stride = 0;
  uint32_t repeat_stride = 0;
};

// Holds the span that the operand points to.
class Located {
 public:
  explicit Located(const RawOperand& raw) : raw_(raw) {
    if (raw.address != nullptr) ow_chip_locate(&span_, raw.address);
  }

  const ow_span* span() const { return &span_; }
  ow_operand optional() const {
    return {raw_.address != nullptr ? &span_ : nullptr, raw_.block_stride, raw_.repeat_stride};
  }
  ow_operand required() const { return {&span_, raw_.block_stride, raw_.repeat_stride}; }

 private:
  RawOperand raw_;
  ow_span span_ = {};
};

struct RawCall {
  const char* name;
  void (*entry)(const ow_vector*);
  ow_type dst_type;
  ow_type src_type;
  int mode = 0;

  void issue(uint8_t repeats, const RawOperand& dst, const RawOperand& src0,
             const RawOperand& src1 = {}, uint64_t scalar = 0) const {
    const Located to(dst);
    const Located first(src0);
    const Located second(src1);
    const ow_vector instruction = {name,
                                   to.required(),
                                   entry == ow_fill ? first.optional() : first.required(),
                                   second.optional(),
                                   {{}, repeats, OW_LANES_REGISTER},
                                   scalar,
                                   static_cast<uint8_t>(dst_type),
                                   static_cast<uint8_t>(src_type),
                                   static_cast<uint8_t>(mode)};
    entry(&instruction);
  }
};

// There are about a hundred, and as objects they cost a kernel's compilation next to nothing.
struct RawCast {
  const char* name;
  ow_type dst_type;
  ow_type src_type;
  ow_rounding mode;

  void operator()(void* dst, const void* src, uint8_t repeats, uint16_t dst_block,
                  uint16_t src_block, uint16_t dst_repeat, uint16_t src_repeat) const {
    RawCall{name, ow_cast, dst_type, src_type, mode}.issue(repeats, {dst, dst_block, dst_repeat},
                                                           {src, src_block, src_repeat});
  }
};

inline void raw_reduce(const char* name, ow_type type, ow_reducer reducer, ow_reduce_scope scope,
                       Order_t order, uint8_t repeats, const RawOperand& dst,
                       const RawOperand& src) {
  const Located to(dst);
  const Located from(src);
  const ow_reduction instruction = {name,
                                    to.required(),
                                    from.required(),
                                    nullptr,
                                    {{}, repeats, OW_LANES_REGISTER},
                                    static_cast<uint8_t>(type),
                                    static_cast<uint8_t>(reducer),
                                    static_cast<uint8_t>(scope),
                                    static_cast<uint8_t>(order)};
  ow_reduce(&instruction);
}

// Lengths and gaps in global memory count bytes, gaps in UB blocks, and padding elements.
template <typename Element>
void raw_padded_copy(const char* name, bool goes_in, void* dst, const void* src, uint16_t bursts,
                     uint32_t bytes, uint8_t left, uint8_t right, uint32_t src_gap,
                     uint32_t dst_gap) {
  const Located to({dst});
  const Located from({src});
  const uint32_t before = goes_in ? left * uint32_t{sizeof(Element)} : 0;
  const uint64_t in_ub =
      (uint64_t{before} + bytes + (goes_in ? right * sizeof(Element) : 0) + 31) / 32 * 32;
  const ow_transfer copy = {name,
                            to.span(),
                            from.span(),
                            goes_in ? in_ub + uint64_t{32} * dst_gap : uint64_t{bytes} + dst_gap,
                            goes_in ? uint64_t{bytes} + src_gap : in_ub + uint64_t{32} * src_gap,
                            goes_in ? filler_of<Element>(ow_pad_value()) : 0,
                            bursts,
                            bytes,
                            before,
                            goes_in ? static_cast<uint32_t>(in_ub - before - bytes) : 0,
                            0};
  ow_copy(&copy);
}

}  // namespace opwright::ascendc

#define OW_RAW_CALL(name, entry, set, ...) \
  namespace lowering = opwright::ascendc;  \
  OW_REQUIRE(name, T, set);                \
  lowering::RawCall { #name, entry, lowering::kTypeOf < T>, lowering::kTypeOf < T>, ##__VA_ARGS__ }

#define OW_RAW_BINARY_INTO(Dst, name, ...)                                                   \
  template <typename T>                                                                      \
  void name(Dst* dst, const T* src0, const T* src1, uint8_t repeats, uint8_t dst_block,      \
            uint8_t src0_block, uint8_t src1_block, uint8_t dst_repeat, uint8_t src0_repeat, \
            uint8_t src1_repeat) {                                                           \
    OW_RAW_CALL(name, __VA_ARGS__)                                                           \
        .issue(repeats, {dst, dst_block, dst_repeat}, {src0, src0_block, src0_repeat},       \
               {src1, src1_block, src1_repeat});                                             \
  }

#define OW_RAW_SCALAR_INTO(Dst, name, ...)                                                      \
  template <typename T>                                                                         \
  void name(Dst* dst, const T* src, opwright::ascendc::Scalar<T> number, uint8_t repeats,       \
            uint16_t dst_block, uint16_t src_block, uint16_t dst_repeat, uint16_t src_repeat) { \
    OW_RAW_CALL(name, __VA_ARGS__)                                                              \
        .issue(repeats, {dst, dst_block, dst_repeat}, {src, src_block, src_repeat}, {},         \
               lowering::bits_of(number));                                                      \
  }

#define OW_RAW_UNARY(name, entry, set)                                                     \
  template <typename T>                                                                    \
  void name(T* dst, const T* src, uint8_t repeats, uint16_t dst_block, uint16_t src_block, \
            uint16_t dst_repeat, uint16_t src_repeat) {                                    \
    OW_RAW_CALL(name, entry, set)                                                          \
        .issue(repeats, {dst, dst_block, dst_repeat}, {src, src_block, src_repeat});       \
  }

#define OW_RAW_BINARY(...) OW_RAW_BINARY_INTO(T, __VA_ARGS__)
#define OW_RAW_SCALAR(...) OW_RAW_SCALAR_INTO(T, __VA_ARGS__)
#define OW_RAW_COMPARE(suffix, predicate)                                            \
  OW_RAW_BINARY_INTO(uint8_t, vcmpv_##suffix, ow_compare, kRealsAndInt32, predicate) \
  OW_RAW_SCALAR_INTO(uint8_t, vcmpvs_##suffix, ow_compare, kRealsAndInt32, predicate)

OW_RAW_BINARY(vadd, ow_add, kNumbers)
OW_RAW_BINARY(vsub, ow_sub, kNumbers)
OW_RAW_BINARY(vmul, ow_mul, kNumbers)
OW_RAW_BINARY(vdiv, ow_div, kReals)
OW_RAW_BINARY(vmax, ow_max, kNumbers)
OW_RAW_BINARY(vmin, ow_min, kNumbers)
OW_RAW_BINARY(vand, ow_bit_and, kShortIntegers)
OW_RAW_BINARY(vor, ow_bit_or, kShortIntegers)
OW_RAW_BINARY(vmla, ow_mul_add_dst, kReals)
OW_RAW_BINARY(vmadd, ow_fused_mul_add, kReals)
OW_RAW_BINARY(vmaddrelu, ow_fused_mul_add_relu, kReals)
OW_RAW_BINARY(vaddrelu, ow_add_relu, kReals)
OW_RAW_BINARY(vsubrelu, ow_sub_relu, kReals)
OW_RAW_SCALAR(vadds, ow_add, kNumbers)
OW_RAW_SCALAR(vmuls, ow_mul, kNumbers)
OW_RAW_SCALAR(vmaxs, ow_max, kNumbers)
OW_RAW_SCALAR(vmins, ow_min, kNumbers)
OW_RAW_SCALAR(vlrelu, ow_leaky_relu, kReals)
OW_RAW_SCALAR(vaxpy, ow_mul_add_dst, kReals)
OW_RAW_SCALAR(vshl, ow_shift_left, kIntegers)
OW_RAW_UNARY(vexp, ow_exp, kReals)
OW_RAW_UNARY(vln, ow_ln, kReals)
OW_RAW_UNARY(vsqrt, ow_sqrt, kReals)
OW_RAW_UNARY(vrsqrt, ow_rsqrt, kReals)
OW_RAW_UNARY(vrec, ow_reciprocal, kReals)
OW_RAW_UNARY(vabs, ow_abs, kReals)
OW_RAW_UNARY(vrelu, ow_relu, kRealsAndInt32)
OW_RAW_UNARY(vnot, ow_bit_not, kShortIntegers)
OW_RAW_UNARY(vcopy, ow_copy_lanes, kWords)
OW_RAW_COMPARE(eq, OW_EQ)
OW_RAW_COMPARE(ne, OW_NE)
OW_RAW_COMPARE(lt, OW_LT)
OW_RAW_COMPARE(le, OW_LE)
OW_RAW_COMPARE(gt, OW_GT)
OW_RAW_COMPARE(ge, OW_GE)

template <typename T>
void vshr(T* dst, const T* src, opwright::ascendc::Scalar<T> distance, uint8_t repeats,
          uint16_t dst_block, uint16_t src_block, uint16_t dst_repeat, uint16_t src_repeat,
          bool rounds) {
  const auto entry = rounds && std::is_signed_v<T> ? ow_shift_right_round : ow_shift_right;
  OW_RAW_CALL(vshr, entry, kIntegers)
      .issue(repeats, {dst, dst_block, dst_repeat}, {src, src_block, src_repeat}, {},
             lowering::bits_of(distance));
}

template <typename T>
void vector_dup(T* dst, opwright::ascendc::Scalar<T> number, uint8_t repeats, uint16_t dst_block,
                uint16_t /*src_block*/, uint16_t dst_repeat, uint16_t /*src_repeat*/) {
  OW_RAW_CALL(vector_dup, ow_fill, kWords)
      .issue(repeats, {dst, dst_block, dst_repeat}, {}, {}, lowering::bits_of(number));
}

template <typename T>
void vbrcb(T* dst, const T* src, uint16_t dst_block, uint16_t dst_repeat, uint8_t repeats) {
  namespace lowering = opwright::ascendc;
  OW_REQUIRE(vbrcb, T, kWords);
  const lowering::Located to({dst});
  const lowering::Located from({src});
  lowering::spread_over_blocks<sizeof(T)>("vbrcb", to.span(), from.span(), repeats, dst_block,
                                          dst_repeat);
}

// `order` is an expression of the further parameters.
#define OW_RAW_REDUCTION(name, reducer, scope, order, ...)                                  \
  template <typename T>                                                                     \
  void name(T* dst, const T* src, uint8_t repeats, uint16_t dst_repeat, uint16_t src_block, \
            uint16_t src_repeat, ##__VA_ARGS__) {                                           \
    namespace lowering = opwright::ascendc;                                                 \
    OW_REQUIRE(name, T, kReals);                                                            \
    lowering::raw_reduce(#name, lowering::kTypeOf<T>, reducer, scope, order, repeats,       \
                         {dst, 1, dst_repeat}, {src, src_block, src_repeat});               \
  }
OW_RAW_REDUCTION(vcpadd, OW_SUM, OW_EACH_PAIR, ONLY_VALUE)
OW_RAW_REDUCTION(vcgadd, OW_SUM, OW_EACH_BLOCK, ONLY_VALUE)
OW_RAW_REDUCTION(vcgmax, OW_MAXIMUM, OW_EACH_BLOCK, ONLY_VALUE)
OW_RAW_REDUCTION(vcgmin, OW_MINIMUM, OW_EACH_BLOCK, ONLY_VALUE)
OW_RAW_REDUCTION(vcadd, OW_SUM, sums_all ? OW_ALL_REPEATS : OW_EACH_REPEAT, ONLY_VALUE,
                 bool sums_all = false)
OW_RAW_REDUCTION(vcmax, OW_MAXIMUM, OW_EACH_REPEAT, order, Order_t order = VALUE_INDEX)
OW_RAW_REDUCTION(vcmin, OW_MINIMUM, OW_EACH_REPEAT, order, Order_t order = VALUE_INDEX)

// A name says <from>2<to>, and a last letter the rounding.
#define OW_RAW_CAST(name, to, from, mode)                                                         \
  inline constexpr opwright::ascendc::RawCast vconv_##name = {"vconv_" #name, OW_##to, OW_##from, \
                                                              OW_ROUND_##mode};
#define OW_RAW_ROUNDINGS(name, to, from)       \
  OW_RAW_CAST(name##r, to, from, NEAREST_EVEN) \
  OW_RAW_CAST(name##a, to, from, NEAREST_AWAY) \
  OW_RAW_CAST(name##f, to, from, DOWN)         \
  OW_RAW_CAST(name##c, to, from, UP)           \
  OW_RAW_CAST(name##z, to, from, TO_ZERO)
#define OW_RAW_CASTS(name, to, from) \
  OW_RAW_CAST(name, to, from, NONE) OW_RAW_ROUNDINGS(name, to, from)

OW_RAW_CASTS(f322f16, FLOAT16, FLOAT32)
OW_RAW_CASTS(f162s4, INT4, FLOAT16)
OW_RAW_CASTS(f162s8, INT8, FLOAT16)
OW_RAW_CASTS(f162u8, UINT8, FLOAT16)
OW_RAW_CASTS(s162f16, FLOAT16, INT16)
OW_RAW_CASTS(s322f32, FLOAT32, INT32)
OW_RAW_ROUNDINGS(f322f32, FLOAT32, FLOAT32)
OW_RAW_ROUNDINGS(f322bf16, BFLOAT16, FLOAT32)
OW_RAW_ROUNDINGS(f322s16, INT16, FLOAT32)
OW_RAW_ROUNDINGS(f322s32, INT32, FLOAT32)
OW_RAW_ROUNDINGS(f322s64, INT64, FLOAT32)
OW_RAW_ROUNDINGS(f162s16, INT16, FLOAT16)
OW_RAW_ROUNDINGS(f162s32, INT32, FLOAT16)
OW_RAW_ROUNDINGS(bf162s32, INT32, BFLOAT16)
OW_RAW_ROUNDINGS(s642f32, FLOAT32, INT64)
OW_RAW_CAST(f322f16o, FLOAT16, FLOAT32, TO_ODD)
OW_RAW_CAST(f162f32, FLOAT32, FLOAT16, NONE)
OW_RAW_CAST(bf162f32, FLOAT32, BFLOAT16, NONE)
OW_RAW_CAST(s42f16, FLOAT16, INT4, NONE)
OW_RAW_CAST(s82f16, FLOAT16, INT8, NONE)
OW_RAW_CAST(u82f16, FLOAT16, UINT8, NONE)
OW_RAW_CAST(s162f32, FLOAT32, INT16, NONE)
OW_RAW_CAST(s322s16, INT16, INT32, NONE)
OW_RAW_CAST(s322s64, INT64, INT32, NONE)
OW_RAW_CAST(s642s32, INT32, INT64, NONE)
OW_RAW_CAST(deq, FLOAT16, INT32, NONE)

#define OW_RAW_PADDED_COPY(name, Element, goes_in)                                              \
  template <typename = void>                                                                    \
  void name(void* dst, const void* src, uint8_t /*stream_id*/, uint16_t bursts, uint32_t bytes, \
            uint8_t left, uint8_t right, uint32_t src_gap, uint32_t dst_gap) {                  \
    opwright::ascendc::raw_padded_copy<Element>(#name, goes_in, dst, src, bursts, bytes, left,  \
                                                right, src_gap, dst_gap);                       \
  }
OW_RAW_PADDED_COPY(copy_gm_to_ubuf_align_b8, uint8_t, true)
OW_RAW_PADDED_COPY(copy_gm_to_ubuf_align_b16, uint16_t, true)
OW_RAW_PADDED_COPY(copy_gm_to_ubuf_align_b32, uint32_t, true)
OW_RAW_PADDED_COPY(copy_ubuf_to_gm_align_b8, uint8_t, false)
OW_RAW_PADDED_COPY(copy_ubuf_to_gm_align_b16, uint16_t, false)
OW_RAW_PADDED_COPY(copy_ubuf_to_gm_align_b32, uint32_t, false)

inline void set_mov_pad_val(uint64_t bits) { ow_set_pad_value(bits); }

#undef OW_RAW_CALL
#undef OW_RAW_BINARY_INTO
#undef OW_RAW_SCALAR_INTO
#undef OW_RAW_UNARY
#undef OW_RAW_BINARY
#undef OW_RAW_SCALAR
#undef OW_RAW_COMPARE
#undef OW_RAW_REDUCTION
#undef OW_RAW_CAST
#undef OW_RAW_ROUNDINGS
#undef OW_RAW_CASTS
#undef OW_RAW_PADDED_COPY
