// Adds and removes elements at the ends of rows.
#pragma once

#include "opwright_ascendc/rows.h"

namespace AscendC {

struct PadParams {
  PadParams() = default;
  PadParams(uint16_t left, uint16_t right, int32_t value)
      : leftPad(left), rightPad(right), padValue(value) {}

  uint16_t leftPad = 0;
  uint16_t rightPad = 0;
  int32_t padValue = 0;
};

struct UnPadParams {
  UnPadParams() = default;
  UnPadParams(uint16_t left, uint16_t right) : leftPad(left), rightPad(right) {}

  uint16_t leftPad = 0;
  uint16_t rightPad = 0;
};

}  // namespace AscendC

namespace opwright::ascendc {

// Rows grow only where the source's own padding has no room for the new one.
template <typename T>
void pad(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
         const AscendC::PadParams& params, const ow_span* scratch, const PadTiling& tiling) {
  if (tiling.srcWidth == 0) fail("Pad: its rows have no length. Fill the tiling in");
  const uint32_t width = params.leftPad + tiling.srcOriWidth + params.rightPad;
  const ow_padding instruction = {"Pad",
                                  rows_of(dst, width > tiling.srcWidth ? width : tiling.srcWidth),
                                  rows_of(src, tiling.srcWidth),
                                  scratch,
                                  bits_of(static_cast<T>(params.padValue)),
                                  tiling.srcHeight,
                                  tiling.srcOriWidth,
                                  0,
                                  params.leftPad};
  ow_pad(&instruction);
}

template <typename T>
void unpad(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
           const AscendC::UnPadParams& params, const ow_span* scratch, const UnPadTiling& tiling) {
  const uint32_t removed = uint32_t{params.leftPad} + params.rightPad;
  if (removed >= tiling.srcWidth) {
    fail("UnPad: removing %u and %u elements leaves nothing of rows of %u", params.leftPad,
         params.rightPad, tiling.srcWidth);
  }
  const uint32_t width = tiling.srcWidth - removed;
  const ow_padding instruction = {"UnPad",
                                  rows_of(dst, width),
                                  rows_of(src, tiling.srcWidth),
                                  scratch,
                                  0,
                                  tiling.srcHeight,
                                  width,
                                  params.leftPad,
                                  0};
  ow_pad(&instruction);
}

}  // namespace opwright::ascendc

namespace AscendC {

// The padding of each later DataCopyPad that gives none of its own.
template <typename T, TPosition kPosition = TPosition::MAX>
void SetPadValue(T value) {
  ow_set_pad_value(lowering::bits_of(value));
}

#define OW_PAD_FORMS(span, ...)                                                               \
  template <typename T>                                                                       \
  void Pad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& params,     \
           ##__VA_ARGS__, const PadTiling& tiling) {                                          \
    OW_REQUIRE(Pad, T, kWords);                                                               \
    lowering::pad(dst, src, params, span, tiling);                                            \
  }                                                                                           \
  template <typename T>                                                                       \
  void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& params, \
             ##__VA_ARGS__, const UnPadTiling& tiling) {                                      \
    OW_REQUIRE(UnPad, T, kWords);                                                             \
    lowering::unpad(dst, src, params, span, tiling);                                          \
  }
OW_WITH_AND_WITHOUT_SCRATCH(OW_PAD_FORMS)
#undef OW_PAD_FORMS

}  // namespace AscendC
