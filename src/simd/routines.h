// CPU routines on plain pointers. They need no alignment and touch nothing past `count` elements.
// An output may be the same as an input of its own size; any other overlap is undefined.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "opwright/isa/shapes.h"
#include "simd/gemm_kernels.h"

namespace opwright::simd {

// Indexes a routine by whether `b` is an array or points at one element.
enum Second { kArray, kScalar, kSecondCount };

using Map = void (*)(void* dst, const void* a, const void* b, size_t count);
// One bit for each element, lowest first. Other bits of the last byte are kept.
using Compare = void (*)(uint8_t* bits, const void* a, const void* b, size_t count);
using Select = void (*)(void* dst, const uint8_t* bits, const void* a, const void* b, size_t count);
// Reduces each `group` neighbours to one, pairwise. `group` is a power of two from 2 to 128.
using Fold = void (*)(void* dst, const void* src, size_t groups, size_t group);
// Sums in the order of isa::Reducer::sum_all.
using Total = float (*)(const void* src, size_t count);
// The first element that equals `value` or is NaN; `count` if there is none.
using Find = size_t (*)(const void* src, size_t count, float value);

// One step of a chain on floats: value = op(value, operand), or the other way round.
struct Link {
  ow_op op;
  Second second;
  bool is_reversed;
  const void* operand;
};

inline constexpr size_t kChainElements = 128;
constexpr bool is_chainable(ow_op op) {
  return op == OW_OP_ADD || op == OW_OP_SUB || op == OW_OP_MUL || op == OW_OP_DIV ||
         op == OW_OP_MAX || op == OW_OP_MIN || op == OW_OP_RELU || op == OW_OP_ABS ||
         op == OW_OP_EXP || op == OW_OP_SIGMOID;
}
// As the links' maps in a row, with the value in registers. `count` is a multiple of
// kChainElements.
using Chain = void (*)(void* dst, const void* src, const Link* links, size_t link_count,
                       size_t count);

// (x - center) * factor * gain + bias. The arrays have the output's type, and may be null.
struct Affine {
  float center = 0;
  float factor = 1;
  const void* gains = nullptr;
  const void* biases = nullptr;
  float bias = -0.0F;  // where there are no biases
};

// Passes over a row of one type, computed in float. The order of their sums depends on the target.
struct RowPasses {
  // dst = exp(src - shift), and returns their sum before they are rounded to dst's type.
  using Exponentiate = float (*)(void* dst, const void* src, size_t count, float shift);
  using Transform = void (*)(void* dst, const void* src, size_t count, const Affine& affine);

  Total sum;
  float (*squares)(const void* src, size_t count, float center);  // of the distances, summed
  float (*dot)(const void* a, const void* b, size_t count);
  Exponentiate exponentiate;
  Exponentiate exponentiate_to_floats;
  Transform transform;
  Transform transform_floats;  // to the row's type
};

// Ranges that are about to be read. A streaming copy fetches them as it goes.
struct Lookahead {
  struct Range {
    const unsigned char* start;
    size_t bytes;
  };

  static constexpr size_t kMaxRanges = 4;
  Range ranges[kMaxRanges];
  size_t count = 0;
};
// Writes past the caches. Call stream_fence before another thread may read.
using Stream = void (*)(void* dst, const void* src, size_t bytes, const Lookahead& lookahead);

// One instruction set's routines. A null entry has no fast form: use the reference.
struct Routines {
  GemmKernels gemm;
  Map map[OW_OP_COUNT][OW_TYPE_COUNT][kSecondCount];
  Chain chain;
  Map mul_add_half_to_float[kSecondCount];
  Map iota[OW_TYPE_COUNT];                                       // *a + *b * index
  Map convert[OW_TYPE_COUNT][OW_TYPE_COUNT][OW_ROUNDING_COUNT];  // [dst][src]
  Compare compare[OW_PREDICATE_COUNT][OW_TYPE_COUNT][kSecondCount];
  Select select[OW_TYPE_COUNT][kSecondCount];
  Fold fold[OW_REDUCER_COUNT][OW_TYPE_COUNT];
  Total total[OW_REDUCER_COUNT][OW_TYPE_COUNT];
  Find find[OW_TYPE_COUNT];
  RowPasses row[OW_TYPE_COUNT];
  Stream stream;
  void (*stream_fence)();
};

// The instruction sets that this CPU runs, best first.
std::vector<std::string> supported_targets();

// Throws unless `target` is one of them. The result is never freed.
const Routines& routines_for(const std::string& target);

// For OPWRIGHT_SIMD, else the best.
const Routines& routines();

}  // namespace opwright::simd
