#include "opbuild/names.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <span>

#include "base/ascii.h"
#include "base/error.h"

namespace opwright::opbuild {
namespace {

std::string without_underscores(std::string_view name) {
  std::string plain = ascii::lower_case(name);
  std::erase(plain, '_');
  return plain;
}

}  // namespace

std::string snake_case(std::string_view name) {
  std::string text;
  for (size_t i = 0; i < name.size(); ++i) {
    const bool ends_acronym = i + 1 < name.size() && ascii::is_lower(name[i + 1]);
    if (i > 0 && ascii::is_upper(name[i]) && name[i - 1] != '_' &&
        (!ascii::is_upper(name[i - 1]) || ends_acronym))
      text += '_';
    text += name[i];
  }
  return ascii::lower_case(text);
}

std::string camel_case(std::string_view name) {
  std::string text;
  bool starts_word = true;
  for (const char letter : name) {
    const bool is_gap = letter == '_' || letter == '-';
    if (!is_gap) text += starts_word ? ascii::upper_case({&letter, 1}) : std::string{letter};
    starts_word = is_gap;
  }
  return text;
}

bool is_same_name(std::string_view a, std::string_view b) {
  return without_underscores(a) == without_underscores(b);
}

bool is_identifier(std::string_view name) {
  const auto is_plain = [](char c) {
    return ascii::is_upper(c) || ascii::is_lower(c) || ascii::is_digit(c) || c == '_';
  };
  return !name.empty() && !ascii::is_digit(name[0]) &&
         std::all_of(name.begin(), name.end(), is_plain);
}

std::string kernel_file_of(const ow_operator_def& op) {
  return op.kernel_file != nullptr ? op.kernel_file : snake_case(op.name);
}

std::string kernel_name_of(const ow_operator_def& op) {
  return op.kernel_name != nullptr ? op.kernel_name : snake_case(op.name);
}

std::string chip_family_of(const std::string& soc) {
  std::string name = ascii::lower_case(soc);
  for (const char* family : {"ascend910_93", "ascend910_95", "ascend910b", "ascend310p",
                             "ascend310b", "ascend950", "ascend910"}) {
    if (name.starts_with(family)) return family;
  }
  return name;
}

bool is_modelled_chip(const std::string& soc) {
  const std::string family = chip_family_of(soc);
  return family == "ascend910b" || family == "ascend910_93";
}

bool is_for_modelled_chip(const ow_operator_def& op) {
  const std::span chips(op.chips, op.chip_count);
  return chips.empty() || std::any_of(chips.begin(), chips.end(), is_modelled_chip);
}

std::string vendor_dtype_name(int32_t dtype) {
  return dtype == OW_DTYPE_FLOAT64 ? "double" : ow_dtype_name(dtype);
}

std::string vendor_dtype_constant(int32_t dtype) {
  if (dtype == OW_DTYPE_FLOAT32) return "DT_FLOAT";
  return dtype == OW_DTYPE_BFLOAT16 ? "DT_BF16"
                                    : "DT_" + ascii::upper_case(vendor_dtype_name(dtype));
}

int32_t parse_dtype(const std::string& name) {
  static const std::map<std::string, int32_t> known = {
#define OW_NAMED_DTYPE(NAME, number, bits, name, kernel_type) {#name, number},
      OW_DTYPES(OW_NAMED_DTYPE)
#undef OW_NAMED_DTYPE
          {"float", OW_DTYPE_FLOAT32},
      {"fp32", OW_DTYPE_FLOAT32},
      {"half", OW_DTYPE_FLOAT16},
      {"fp16", OW_DTYPE_FLOAT16},
      {"bf16", OW_DTYPE_BFLOAT16},
      {"double", OW_DTYPE_FLOAT64}};
  const std::string plain = ascii::lower_case(name);
  const auto found = known.find(plain.starts_with("dt_") ? plain.substr(3) : plain);
  if (found != known.end()) return found->second;
  std::string names;
  for (const auto& entry : known) names += " " + entry.first;
  fail(OW_INVALID_ARGUMENT, "'{}' is no data type. There are:{}", name, names);
}

int32_t parse_format(const std::string& name) {
  std::string names;
#define OW_NAMED_FORMAT(NAME, number, is_tiled)        \
  if (ascii::upper_case(name) == #NAME) return number; \
  names += " " #NAME;
  OW_FORMATS(OW_NAMED_FORMAT)
#undef OW_NAMED_FORMAT
  fail(OW_INVALID_ARGUMENT, "'{}' is no format. There are:{}", name, names);
}

}  // namespace opwright::opbuild
