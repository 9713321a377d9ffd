#include "torchify/number_types.h"

#include <algorithm>

namespace opwright::torchify {
namespace {

struct Row {
  NumberType type;
  std::string_view spellings;
};

constexpr Row kRows[] = {
    {{"float16", "kHalf", 2}, ",half,float16_t,aclFloat16,_Float16,__fp16,"},
    {{"bfloat16", "kBFloat16", 2}, ",bfloat16_t,"},
    {{"float32", "kFloat", 4}, ",float,float32_t,"},
    {{"float64", "kDouble", 8}, ",double,"},
    {{"int8", "kChar", 1}, ",int8_t,char,signed char,"},
    {{"uint8", "kByte", 1}, ",uint8_t,unsigned char,"},
    {{"int16", "kShort", 2}, ",int16_t,short,"},
    {{"uint16", "kUInt16", 2}, ",uint16_t,unsigned short,"},
    {{"int32", "kInt", 4}, ",int32_t,int,"},
    {{"uint32", "kUInt32", 4}, ",uint32_t,unsigned,unsigned int,"},
    {{"int64", "kLong", 8}, ",int64_t,long,long long,ssize_t,ptrdiff_t,"},
    {{"uint64", "kUInt64", 8}, ",uint64_t,size_t,unsigned long,unsigned long long,"},
    {{"bool", "kBool", 1}, ","},
};

}  // namespace

const NumberType* find_number_type(const Code& type) {
  const std::string text = type.without({"const", "constexpr", "static", "inline", "volatile",
                                         "__gm__", "std", "AscendC", "::"})
                               .text();
  const auto* row = std::ranges::find_if(kRows, [&](const Row& row) {
    return row.type.name == text || row.spellings.find("," + text + ",") != std::string_view::npos;
  });
  return row == std::end(kRows) ? nullptr : &row->type;
}

}  // namespace opwright::torchify
