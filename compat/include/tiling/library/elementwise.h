// Temporary sizes of the calls that take one element at a time. Needs only C++11.
#pragma once

#include "tiling/library/common.h"

// A caller budgets `live_tiles` times its tile, and `extra_bytes`.
#define OW_FACTOR_SIZE(Name)                                                                   \
  inline void Get##Name##TmpBufferFactorSize(uint32_t /*element_bytes*/, uint32_t& live_tiles, \
                                             uint32_t& extra_bytes) {                          \
    live_tiles = 1;                                                                            \
    extra_bytes = 0;                                                                           \
  }

#define OW_SIZE_RANGE(function, ...)                                                  \
  inline void function(const ge::Shape& shape, uint32_t element_bytes, ##__VA_ARGS__, \
                       uint32_t& most, uint32_t& least) {                             \
    opwright::host::scratch_range(shape, element_bytes, most, least);                 \
  }

// The flag is whether the source may be overwritten.
#define OW_SIZES(Name)                          \
  OW_SIZE_RANGE(Get##Name##MaxMinTmpSize, bool) \
  OW_FACTOR_SIZE(Name)

namespace AscendC {

OW_SIZES(Sin)
OW_SIZES(Cos)
OW_SIZES(Tan)
OW_SIZES(Asin)
OW_SIZES(Acos)
OW_SIZES(Atan)
OW_SIZES(Sinh)
OW_SIZES(Cosh)
OW_SIZES(Tanh)
OW_SIZES(Asinh)
OW_SIZES(Acosh)
OW_SIZES(Atanh)
OW_SIZES(Erf)
OW_SIZES(Erfc)
OW_SIZES(Lgamma)
OW_SIZES(Digamma)
OW_SIZES(Exp)
OW_SIZES(Log)
OW_SIZES(Log2)
OW_SIZES(Log10)
OW_SIZES(Floor)
OW_SIZES(Ceil)
OW_SIZES(Round)
OW_SIZES(Trunc)
OW_SIZES(Frac)
OW_SIZES(Sign)
OW_SIZES(Clamp)
OW_SIZES(Fmod)
OW_SIZES(Xor)
OW_SIZES(Axpy)
OW_SIZES(DropOut)
OW_SIZES(Sigmoid)
OW_SIZES(SwiGLU)
OW_SIZES(GeGLU)
OW_SIZES(ReGlu)
OW_SIZE_RANGE(GetGeluMaxMinTmpSize)
OW_SIZE_RANGE(GetAscendQuantMaxMinTmpSize)
OW_SIZE_RANGE(GetAscendDequantMaxMinTmpSize)
OW_SIZE_RANGE(GetSiluTmpSize, bool)
OW_SIZE_RANGE(GetSwishTmpSize, bool)

// Newer projects pass the platform first.
inline void GetRoundMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/,
                                  const ge::Shape& shape, uint32_t element_bytes,
                                  bool /*reuses_source*/, uint32_t& most, uint32_t& least) {
  opwright::host::scratch_range(shape, element_bytes, most, least);
}

inline void GetRoundTmpBufferFactorSize(const platform_ascendc::PlatformAscendC& /*platform*/,
                                        uint32_t element_bytes, uint32_t& live_tiles,
                                        uint32_t& extra_bytes) {
  GetRoundTmpBufferFactorSize(element_bytes, live_tiles, extra_bytes);
}

// These take the base's shape and the exponent's. A number has the shape {1}.
inline void GetPowerMaxMinTmpSize(const ge::Shape& base, const ge::Shape& exponent,
                                  bool /*is_integer*/, uint32_t element_bytes,
                                  bool /*reuses_source*/, uint32_t& most, uint32_t& least) {
  opwright::host::scratch_range(base.GetShapeSize() > 1 ? base : exponent, element_bytes, most,
                                least);
}

inline void GetPowerTmpBufferFactorSize(bool /*base_is_tensor*/, bool /*exponent_is_tensor*/,
                                        bool /*is_integer*/, uint32_t element_bytes,
                                        uint32_t& live_tiles, uint32_t& extra_bytes) {
  GetExpTmpBufferFactorSize(element_bytes, live_tiles, extra_bytes);
}

inline void GetAscendAntiQuantMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& /*scale*/,
                                            bool /*is_transposed*/, ge::DataType /*input*/,
                                            ge::DataType /*output*/, uint32_t& most,
                                            uint32_t& least) {
  opwright::host::scratch_range(shape, sizeof(float), most, least);
}

inline void GetSelectWithBytesMaskMaxMinTmpSize(const ge::Shape& /*src0*/,
                                                const ge::Shape& /*src1*/,
                                                uint32_t /*element_bytes*/, const ge::Shape& mask,
                                                uint32_t mask_bytes, bool /*reuses_mask*/,
                                                uint32_t& most, uint32_t& least) {
  opwright::host::scratch_range(mask, mask_bytes, most, least);
}

inline void GetArithProgressionMaxMinTmpSize(uint32_t& most, uint32_t& least) {
  most = least = opwright::host::kLeastScratchBytes;
}

// These calls also give each end of the range by itself.
#define OW_SIZE_ENDS(Name)                                                         \
  template <typename... Arguments>                                                 \
  uint32_t Get##Name##MaxTmpSize(const ge::Shape& shape, Arguments... arguments) { \
    uint32_t most = 0;                                                             \
    uint32_t least = 0;                                                            \
    Get##Name##MaxMinTmpSize(shape, arguments..., most, least);                    \
    return most;                                                                   \
  }                                                                                \
  template <typename... Arguments>                                                 \
  uint32_t Get##Name##MinTmpSize(const ge::Shape& shape, Arguments... arguments) { \
    uint32_t most = 0;                                                             \
    uint32_t least = 0;                                                            \
    Get##Name##MaxMinTmpSize(shape, arguments..., most, least);                    \
    return least;                                                                  \
  }
OW_SIZE_ENDS(Gelu)
OW_SIZE_ENDS(DropOut)
OW_SIZE_ENDS(AscendAntiQuant)
OW_SIZE_ENDS(SelectWithBytesMask)

}  // namespace AscendC

#undef OW_FACTOR_SIZE
#undef OW_SIZE_RANGE
#undef OW_SIZES
#undef OW_SIZE_ENDS
