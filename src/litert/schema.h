// The operators and options of LiteRT's schema.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace opwright::litert {

inline constexpr int32_t kCustomCode = 32;

struct Field {
  enum Kind { kByte, kWhole, kReal, kWholes, kText, kSubgraph };

  std::string_view name;
  Kind kind;
  int32_t fallback = 0;
};

struct Options {
  std::string_view operators;
  uint8_t tag = 0;            // in the union BuiltinOptions
  std::vector<Field> fields;  // in the order of their slots
};

std::string operator_name(int32_t code);
bool is_builtin(std::string_view name);
const Options& options_of(std::string_view name);

}  // namespace opwright::litert
