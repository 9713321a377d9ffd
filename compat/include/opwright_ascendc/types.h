// Enumerations, constants and type traits.
#pragma once

#include <type_traits>

#include "opwright/isa/instructions.h"
#include "opwright_ascendc/architecture.h"
#include "opwright_ascendc/keywords.h"

enum pipe_t {
  PIPE_S = OW_PIPE_S,
  PIPE_V = OW_PIPE_V,
  PIPE_M = OW_PIPE_M,
  PIPE_MTE1 = OW_PIPE_MTE1,
  PIPE_MTE2 = OW_PIPE_MTE2,
  PIPE_MTE3 = OW_PIPE_MTE3,
  PIPE_FIX = OW_PIPE_FIX,
  PIPE_ALL = OW_PIPE_ALL
};

enum event_t : int32_t {
  EVENT_ID0,
  EVENT_ID1,
  EVENT_ID2,
  EVENT_ID3,
  EVENT_ID4,
  EVENT_ID5,
  EVENT_ID6,
  EVENT_ID7
};

namespace AscendC {

// Two are packed into each byte of a tensor.
struct int4b_t {
  int4b_t() = default;
  constexpr int4b_t(int value) : storage(static_cast<int8_t>(((value & 0xF) ^ 8) - 8)) {}
  constexpr operator int() const { return storage; }

  int8_t storage;
};

enum class TPosition : int32_t {
  GM,
  A1,
  A2,
  B1,
  B2,
  C1,
  C2,
  CO1,
  CO2,
  VECIN,
  VECOUT,
  VECCALC,
  LCM = VECCALC,
  SPM,
  SHM = SPM,
  TSCM,
  C2PIPE2GM,
  MAX
};
using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

enum class RoundMode : uint8_t {
  CAST_NONE = OW_ROUND_NONE,
  CAST_RINT = OW_ROUND_NEAREST_EVEN,
  CAST_FLOOR = OW_ROUND_DOWN,
  CAST_CEIL = OW_ROUND_UP,
  CAST_ROUND = OW_ROUND_NEAREST_AWAY,
  CAST_TRUNC = OW_ROUND_TO_ZERO,
  CAST_ODD = OW_ROUND_TO_ODD
};

enum class CMPMODE : uint8_t {
  LT = OW_LT,
  GT = OW_GT,
  EQ = OW_EQ,
  LE = OW_LE,
  GE = OW_GE,
  NE = OW_NE
};
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
enum class MaskMode : uint8_t { NORMAL, COUNTER };

enum class ReduceOrder : uint8_t {
  ORDER_VALUE_INDEX = OW_VALUE_THEN_INDEX,
  ORDER_INDEX_VALUE = OW_INDEX_THEN_VALUE,
  ORDER_ONLY_VALUE = OW_VALUE_ONLY,
  ORDER_ONLY_INDEX = OW_INDEX_ONLY
};

enum class CacheMode : uint8_t { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_PERSISTENT };
enum class CacheRwMode : uint8_t { READ = 1, WRITE, RW };
enum class CacheLine : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC };

constexpr int32_t MIX = 0;
constexpr int32_t AIC = 1;
constexpr int32_t AIV = 2;

constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr uint8_t MAX_REPEAT_TIMES = 255;
constexpr int32_t BLOCK_CUBE = 16;
constexpr int32_t CUBE_MAX_SIZE = 256;
constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr uint8_t B16_BYTE_SIZE = 2;
constexpr uint8_t B32_BYTE_SIZE = 4;
constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16;
constexpr uint8_t B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
constexpr int32_t ONE_REPEAT_HALF_SIZE = 128;
constexpr int32_t ONE_REPEAT_FLOAT_SIZE = 64;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;
constexpr float PI = 3.14159265F;
constexpr uint32_t CACHE_LINE_SIZE = 64;
constexpr uint64_t FULL_MASK = ~uint64_t{0};
constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};
constexpr uint32_t TOTAL_UB_SIZE = 192 * 1024;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = 184 * 1024;
constexpr uint32_t TOTAL_L1_SIZE = 512 * 1024;
constexpr uint32_t TOTAL_L0A_SIZE = 64 * 1024;
constexpr uint32_t TOTAL_L0B_SIZE = 64 * 1024;
constexpr uint32_t TOTAL_L0C_SIZE = 128 * 1024;
constexpr uint64_t RESERVED_WORKSPACE = uint64_t{16} << 20;

template <typename T, typename U>
struct IsSameType : std::is_same<T, U> {};

template <bool kCondition, typename T, typename U>
struct Conditional : std::conditional<kCondition, T, U> {};

template <typename T, typename... Listed>
constexpr bool SupportType() {
  return (std::is_same_v<T, Listed> || ...);
}

namespace Std {
using std::conditional;
using std::conditional_t;
using std::enable_if;
using std::enable_if_t;
using std::is_same;
using std::is_same_v;
}  // namespace Std

}  // namespace AscendC

using AscendC::int4b_t;

namespace opwright::ascendc {

namespace lowering = opwright::ascendc;  // for OW_REQUIRE

// A parameter of this type takes any number, and plays no part in deduction.
template <typename T>
using Scalar = typename std::enable_if<true, T>::type;

// Sets of element types, as bits.
enum TypeSet : unsigned {
  kInt4 = 1U << OW_INT4,
  kInt8 = 1U << OW_INT8,
  kUint8 = 1U << OW_UINT8,
  kInt16 = 1U << OW_INT16,
  kUint16 = 1U << OW_UINT16,
  kInt32 = 1U << OW_INT32,
  kUint32 = 1U << OW_UINT32,
  kInt64 = 1U << OW_INT64,
  kUint64 = 1U << OW_UINT64,
  kHalf = 1U << OW_FLOAT16,
  kBFloat16 = 1U << OW_BFLOAT16,
  kFloat = 1U << OW_FLOAT32,
  kReals = kHalf | kFloat,
  kAllReals = kReals | kBFloat16,
  kRealsAndInt32 = kReals | kInt32,
  kTruths = kReals | kUint8,
  kNumbers = kReals | kInt16 | kInt32,
  kShortIntegers = kInt16 | kUint16,
  kIntegers = kShortIntegers | kInt32 | kUint32,
  kWords = kIntegers | kReals | kBFloat16
};

// OW_TYPE_COUNT for a type that no instruction takes.
template <typename T>
constexpr ow_type type_of() {
  if constexpr (std::is_integral_v<T>) {
    constexpr ow_type kBySize[] = {OW_INT8, OW_INT16, OW_INT32, OW_INT32, OW_INT64};
    return static_cast<ow_type>(kBySize[sizeof(T) / 2] + (std::is_signed_v<T> ? 0 : 1));
  }
  if (std::is_same_v<T, AscendC::int4b_t>) return OW_INT4;
  if (std::is_same_v<T, half>) return OW_FLOAT16;
  if (std::is_same_v<T, bfloat16>) return OW_BFLOAT16;
  return std::is_same_v<T, float> ? OW_FLOAT32 : OW_TYPE_COUNT;
}

template <typename T>
constexpr ow_type kTypeOf = type_of<std::remove_cv_t<T>>();

template <typename T>
constexpr bool is_in(unsigned set) {
  return ((set >> kTypeOf<T>)&1) != 0;
}

template <typename T>
constexpr int64_t kBitsOf = kTypeOf<T> == OW_INT4 ? 4 : 8 * sizeof(T);

template <typename T>
constexpr int64_t bytes_of(uint64_t count) {
  return static_cast<int64_t>(kTypeOf<T> == OW_INT4 ? count / 2 : count * sizeof(T));
}

template <typename T>
uint64_t bits_of(const T& value) {
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value < sizeof bits ? sizeof value : sizeof bits);
  return bits;
}

// Eight bytes filled with the element.
template <typename T>
uint64_t filler_of(uint64_t bits) {
  if constexpr (sizeof(T) < sizeof bits) {
    constexpr uint64_t kOnes = (uint64_t{1} << 8 * sizeof(T)) - 1;
    return (bits & kOnes) * (~uint64_t{0} / kOnes);
  }
  return bits;
}

constexpr ow_memory memory_of(AscendC::TPosition position) {
  using Position = AscendC::TPosition;
  switch (position) {
    case Position::GM:
      return OW_GLOBAL;
    case Position::VECIN:
    case Position::VECOUT:
    case Position::VECCALC:
    case Position::CO2:
      return OW_UB;
    case Position::A1:
    case Position::B1:
    case Position::C1:
      return OW_L1;
    case Position::TSCM:
      return OW_TSCM;
    case Position::C2:
      return OW_BIAS_TABLE;
    case Position::C2PIPE2GM:
      return OW_FIXPIPE_BUFFER;
    case Position::A2:
      return OW_L0A;
    case Position::B2:
      return OW_L0B;
    case Position::CO1:
      return OW_L0C;
    default:
      return OW_NO_MEMORY;
  }
}

}  // namespace opwright::ascendc

#define OW_NAMES_OF_kReals "half or float"
#define OW_NAMES_OF_kAllReals "half, bfloat16_t or float"
#define OW_NAMES_OF_kRealsAndInt32 "half, float or int32_t"
#define OW_NAMES_OF_kTruths "uint8_t, bool, half or float"
#define OW_NAMES_OF_kNumbers "half, float, int16_t or int32_t"
#define OW_NAMES_OF_kShortIntegers "int16_t or uint16_t"
#define OW_NAMES_OF_kIntegers "16- and 32-bit integers"
#define OW_NAMES_OF_kWords "16- and 32-bit types"

// The one error that a refused element type gives.
#define OW_REQUIRE_NAMED(call, T, set, names) \
  static_assert(lowering::is_in<T>(set),      \
                #call ": on this chip it takes " names " only. Cast the data first.")
#define OW_REQUIRE(call, T, set) OW_REQUIRE_NAMED(call, T, lowering::set, OW_NAMES_OF_##set)

namespace AscendC {
namespace lowering = opwright::ascendc;
}
