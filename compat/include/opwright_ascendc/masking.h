// Calls that replace the elements that a mask picks.
#pragma once

#include "opwright_ascendc/rows.h"

namespace AscendC {

struct SelectWithBytesMaskShapeInfo {
  uint32_t firstAxis = 0;
  uint32_t srcLastAxis = 0;
  uint32_t maskLastAxis = 0;
};
using DropOutShapeInfo = SelectWithBytesMaskShapeInfo;

constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1;
constexpr uint32_t DROPOUT_MODE_BYTE_ALIGN = 2;
constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = 3;
constexpr uint32_t DROPOUT_MODE_BIT_MISALIGN = 4;

}  // namespace AscendC

namespace opwright::ascendc {

template <typename T, typename Mark>
void select_by_marks(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                     float other, bool is_reversed, const AscendC::LocalTensor<Mark>& mask,
                     const ow_span* scratch, const AscendC::SelectWithBytesMaskShapeInfo& shape) {
  static_assert(std::is_integral_v<Mark> && sizeof(Mark) <= 4,
                "SelectWithBytesMask: the mask is bool, or integers of 8 to 32 bits.");
  const ow_masking instruction = {"SelectWithBytesMask",
                                  rows_of(dst, shape.srcLastAxis),
                                  rows_of(src, shape.srcLastAxis),
                                  &mask.span(),
                                  scratch,
                                  8 * sizeof(Mark),
                                  shape.maskLastAxis,
                                  shape.firstAxis,
                                  shape.srcLastAxis,
                                  is_reversed,
                                  1,
                                  other};
  ow_mask_out(&instruction);
}

// Mode 0 is a mask of bits if its rows are too short for bytes.
template <typename T>
void drop_out(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
              const AscendC::LocalTensor<uint8_t>& mask, const ow_span* scratch, float keep_chance,
              uint32_t mode, const AscendC::DropOutShapeInfo& shape) {
  if (!(keep_chance > 0 && keep_chance <= 1))
    fail("DropOut: keepProb is %f, but must be above 0 and at most 1", keep_chance);
  const bool has_bits =
      mode == 0 ? shape.maskLastAxis < shape.srcLastAxis : mode >= AscendC::DROPOUT_MODE_BIT_ALIGN;
  const ow_masking instruction = {"DropOut",
                                  rows_of(dst, shape.srcLastAxis),
                                  rows_of(src, shape.srcLastAxis),
                                  &mask.span(),
                                  scratch,
                                  has_bits ? 1U : 8U,
                                  shape.maskLastAxis * (has_bits ? 8 : 1),
                                  shape.firstAxis,
                                  shape.srcLastAxis,
                                  0,
                                  1 / keep_chance,
                                  0};
  ow_mask_out(&instruction);
}

}  // namespace opwright::ascendc

// The first source where the mask is zero, and else the second. One of the two is a number.
#define OW_SELECT_FORMS(Name)                                                                \
  template <typename T, typename Mark, bool kReusesMask = true>                              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, lowering::Scalar<T> src1, \
            const LocalTensor<Mark>& mask, const LocalTensor<uint8_t>& scratch,              \
            const SelectWithBytesMaskShapeInfo& shape) {                                     \
    OW_REQUIRE(Name, T, kReals);                                                             \
    lowering::select_by_marks(dst, src0, src1, true, mask, &scratch.span(), shape);          \
  }                                                                                          \
  template <typename T, typename Mark, bool kReusesMask = true>                              \
  void Name(const LocalTensor<T>& dst, lowering::Scalar<T> src0, const LocalTensor<T>& src1, \
            const LocalTensor<Mark>& mask, const LocalTensor<uint8_t>& scratch,              \
            const SelectWithBytesMaskShapeInfo& shape) {                                     \
    OW_REQUIRE(Name, T, kReals);                                                             \
    lowering::select_by_marks(dst, src1, src0, false, mask, &scratch.span(), shape);         \
  }

#define OW_DROP_OUT_FORM(span, ...)                                                         \
  template <typename T, bool kInitializesBitMode = false, uint32_t kMode = 0>               \
  void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src,                        \
               const LocalTensor<uint8_t>& mask, ##__VA_ARGS__, float keep_chance,          \
               const DropOutShapeInfo& shape) {                                             \
    OW_REQUIRE(DropOut, T, kReals);                                                         \
    static_assert(kMode <= DROPOUT_MODE_BIT_MISALIGN, "DropOut: the mode is from 0 to 4."); \
    lowering::drop_out(dst, src, mask, span, keep_chance, kMode, shape);                    \
  }

namespace AscendC {
OW_SELECT_FORMS(SelectWithBytesMask)
OW_WITH_AND_WITHOUT_SCRATCH(OW_DROP_OUT_FORM)
}  // namespace AscendC

#undef OW_SELECT_FORMS
#undef OW_DROP_OUT_FORM
