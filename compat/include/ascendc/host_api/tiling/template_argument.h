// Tiling keys that stand for a kernel's template arguments. A key packs one field for each declared
// parameter, the first in its lowest bits. Needs only C++11 on the host.
#pragma once

#include <cstddef>
#include <cstdint>

#if __cplusplus >= 201402L
#define OPWRIGHT_CONSTEXPR14 constexpr
#else
#define OPWRIGHT_CONSTEXPR14 inline
#endif

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8
// After RANGE and MIX come a number of ranges and both ends of each; after MIX, then single values.
#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

namespace opwright {
namespace templates {

constexpr uint64_t kInvalidKey = ~uint64_t{0};

// The values that one parameter may take.
struct Choices {
  const char* name;
  int bits;
  bool is_stored_by_index;
  int form;
  size_t word_count;
  int64_t words[64];
};

constexpr size_t count_words() { return 0; }
template <typename First, typename... Rest>
constexpr size_t count_words(First /*first*/, Rest... /*rest*/) {
  return 1 + sizeof...(Rest);
}

// Calls visit(lowest, highest) for each run of values, in order, until it returns true.
template <typename Visit>
OPWRIGHT_CONSTEXPR14 void for_each_run(const Choices& choices, Visit& visit) {
  size_t word = 0;
  if (choices.form != ASCENDC_TPL_UI_LIST) {
    const size_t end = 1 + 2 * static_cast<size_t>(choices.words[0]);
    for (word = 1; word < end; word += 2) {
      if (visit(choices.words[word], choices.words[word + 1])) return;
    }
  }
  for (; word < choices.word_count; ++word) {
    if (visit(choices.words[word], choices.words[word])) return;
  }
}

struct IndexFinder {
  int64_t value;
  int64_t index;
  bool is_found;

  OPWRIGHT_CONSTEXPR14 bool operator()(int64_t lowest, int64_t highest) {
    is_found = lowest <= value && value <= highest;
    index += (is_found ? value : highest + 1) - lowest;
    return is_found;
  }
};

// kInvalidKey if a value was not declared, or if the fields do not fit.
OPWRIGHT_CONSTEXPR14 uint64_t encode(const Choices* declared, const int64_t* values, size_t count) {
  uint64_t key = 0;
  int shift = 0;
  for (size_t i = 0; i < count; ++i) {
    IndexFinder finder = {values[i], 0, false};
    for_each_run(declared[i], finder);
    const auto field =
        static_cast<uint64_t>(declared[i].is_stored_by_index ? finder.index : values[i]);
    if (!finder.is_found || shift + declared[i].bits > 64 ||
        (field >> 1 >> (declared[i].bits - 1)) != 0)
      return kInvalidKey;
    key |= field << shift;
    shift += declared[i].bits;
  }
  return key;
}

template <size_t kCount, typename... Values>
OPWRIGHT_CONSTEXPR14 uint64_t key_of(const Choices (&declared)[kCount], Values... values) {
  static_assert(kCount == sizeof...(Values),
                "GET_TPL_TILING_KEY needs one value for each parameter of ASCENDC_TPL_ARGS_DECL.");
  const int64_t all[] = {static_cast<int64_t>(values)...};
  return encode(declared, all, kCount);
}

}  // namespace templates
}  // namespace opwright

#define OPWRIGHT_CHOICES(name, bits, is_stored_by_index, form, ...)                          \
  {                                                                                          \
    name, bits, is_stored_by_index, form, ::opwright::templates::count_words(__VA_ARGS__), { \
      __VA_ARGS__                                                                            \
    }                                                                                        \
  }
#define OPWRIGHT_LISTED_CHOICES(name, bits, ...) \
  OPWRIGHT_CHOICES(name, bits, false, ASCENDC_TPL_UI_LIST, __VA_ARGS__)

#define ASCENDC_TPL_ARGS_DECL(Operator, ...)                                                      \
  __attribute__((unused)) static constexpr ::opwright::templates::Choices opwright_declared[] = { \
      __VA_ARGS__}
#define ASCENDC_TPL_DTYPE_DECL(name, ...) OPWRIGHT_LISTED_CHOICES(#name, 8, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) OPWRIGHT_LISTED_CHOICES(#name, 8, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) OPWRIGHT_LISTED_CHOICES(#name, 1, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, bits, form, ...) \
  OPWRIGHT_CHOICES(#name, bits, true, form, __VA_ARGS__)

#define GET_TPL_TILING_KEY(...) ::opwright::templates::key_of(opwright_declared, __VA_ARGS__)

#ifdef OPWRIGHT_BUILDS_OPERATOR
#include "opwright_ascendc/template_kernel.h"
#else
// Which combinations have a kernel is found when one is called.
#define ASCENDC_TPL_SEL(...) static_assert(true, "")
#endif
