// Compare and Select.
#pragma once

#include "opwright_ascendc/vector.h"

namespace opwright::ascendc {

template <typename T>
void compare(const char* name, const ow_span* dst, const AscendC::LocalTensor<T>& src0,
             const Second& src1, AscendC::CMPMODE mode, const Layout& layout) {
  const ow_vector instruction =
      vector<T>(name, dst, &src0.span(), src1, layout, static_cast<int>(mode));
  ow_compare(&instruction);
}

template <typename T>
void select(const AscendC::LocalTensor<T>& dst, const ow_span* bits,
            const AscendC::LocalTensor<T>& src0, const Second& src1, AscendC::SELMODE mode,
            const Layout& layout) {
  const bool reuses_bits = mode == AscendC::SELMODE::VSEL_CMPMASK_SPR;
  const ow_vector instruction = vector<T>("Select", &dst.span(), &src0.span(), src1, layout,
                                          reuses_bits ? OW_SELECT_SAME_BITS : OW_SELECT_NEXT_BITS);
  ow_select(&instruction, bits);
}

}  // namespace opwright::ascendc

namespace AscendC {

#define OW_COMPARE(Name, Operand, Params)                                                  \
  template <typename T, typename Bits, bool kSetsMask = true>                              \
  void Name(const LocalTensor<Bits>& dst, const LocalTensor<T>& src0, const Operand& src1, \
            CMPMODE mode, uint32_t count) {                                                \
    OW_REQUIRE(Name, T, kRealsAndInt32);                                                   \
    lowering::compare(#Name, &dst.span(), src0, lowering::second(src1), mode,              \
                      lowering::counted<T>(count, kSetsMask));                             \
  }                                                                                        \
  template <typename T, typename Bits, bool kSetsMask = true>                              \
  void Name(const LocalTensor<Bits>& dst, const LocalTensor<T>& src0, const Operand& src1, \
            CMPMODE mode, lowering::Mask mask, uint8_t repeats, const Params& strides) {   \
    OW_REQUIRE(Name, T, kRealsAndInt32);                                                   \
    lowering::compare(#Name, &dst.span(), src0, lowering::second(src1), mode,              \
                      lowering::strided(mask.lanes(repeats, kSetsMask), strides));         \
  }
OW_COMPARE(Compare, LocalTensor<T>, BinaryRepeatParams)
OW_COMPARE(CompareScalar, lowering::Scalar<T>, UnaryRepeatParams)
OW_COMPARE(Compares, lowering::Scalar<T>, UnaryRepeatParams)
#undef OW_COMPARE

// Into the compare register.
template <typename T, bool kSetsMask = true>
void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
             lowering::Mask mask, const BinaryRepeatParams& strides) {
  OW_REQUIRE(Compare, T, kRealsAndInt32);
  lowering::compare("Compare", nullptr, src0, lowering::second(src1), mode,
                    lowering::strided(mask.lanes(1, kSetsMask), strides));
}

template <typename T>
void GetCmpMask(const LocalTensor<T>& dst) {
  ow_store_compare_register(&dst.span());
}

template <typename T>
void SetCmpMask(const LocalTensor<T>& src) {
  ow_load_compare_register(&src.span());
}

#define OW_SELECT(Operand)                                                                        \
  template <typename T, typename Bits, bool kSetsMask = true>                                     \
  void Select(const LocalTensor<T>& dst, const LocalTensor<Bits>& bits,                           \
              const LocalTensor<T>& src0, const Operand& src1, SELMODE mode, uint32_t count) {    \
    OW_REQUIRE(Select, T, kReals);                                                                \
    lowering::select(dst, &bits.span(), src0, lowering::second(src1), mode,                       \
                     lowering::counted<T>(count, kSetsMask));                                     \
  }                                                                                               \
  template <typename T, typename Bits, bool kSetsMask = true>                                     \
  void Select(const LocalTensor<T>& dst, const LocalTensor<Bits>& bits,                           \
              const LocalTensor<T>& src0, const Operand& src1, SELMODE mode, lowering::Mask mask, \
              uint8_t repeats, const BinaryRepeatParams& strides) {                               \
    OW_REQUIRE(Select, T, kReals);                                                                \
    lowering::select(dst, &bits.span(), src0, lowering::second(src1), mode,                       \
                     lowering::strided(mask.lanes(repeats, kSetsMask), strides));                 \
  }
OW_SELECT(LocalTensor<T>)
OW_SELECT(lowering::Scalar<T>)
#undef OW_SELECT

// By the compare register, under the mask as it stands.
template <typename T, SELMODE kMode>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            uint8_t repeats, const BinaryRepeatParams& strides) {
  OW_REQUIRE(Select, T, kReals);
  static_assert(
      kMode == SELMODE::VSEL_CMPMASK_SPR,
      "Select: opwright supports the form without a mask tensor only with VSEL_CMPMASK_SPR.");
  lowering::select(dst, nullptr, src0, lowering::second(src1), kMode,
                   lowering::strided({{}, repeats, OW_LANES_REGISTER}, strides));
}

}  // namespace AscendC
