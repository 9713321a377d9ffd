#include "ir/promotion.h"

#include "base/elements.h"
#include "base/error.h"

namespace opwright::ir {

int32_t promote(int32_t a, int32_t b) {
  if (a == b || b == OW_DTYPE_UNDEFINED) return a;
  if (a == OW_DTYPE_UNDEFINED) return b;
  if (kind_of(a) != kind_of(b)) return kind_of(a) > kind_of(b) ? a : b;
  if (width_of(a) < width_of(b) || (width_of(a) == width_of(b) && is_signed(a))) std::swap(a, b);
  if (kind_of(a) == Kind::kReal) return width_of(a) > width_of(b) ? a : OW_DTYPE_FLOAT32;
  if (is_signed(a) || !is_signed(b)) return a;
  for (const int32_t wider : {OW_DTYPE_INT16, OW_DTYPE_INT32, OW_DTYPE_INT64}) {
    if (width_of(wider) > width_of(a)) return wider;
  }
  fail(OW_INVALID_ARGUMENT, "no type holds both {} and {}; cast one of them", ow_dtype_name(a),
       ow_dtype_name(b));
}

int32_t promote_with_number(int32_t tensors, int32_t number) {
  if (kind_of(number) <= kind_of(tensors)) return tensors;
  return kind_of(number) == Kind::kReal ? OW_DTYPE_FLOAT32 : number;
}

Array number_as(const Array& number, int32_t dtype) {
  Array converted = Array::make({dtype});
  copy_element(converted.view(), 0, number.view(), 0);
  if (kind_of(dtype) == Kind::kInteger &&
      whole_at(converted.view(), 0) != whole_at(number.view(), 0)) {
    fail(OW_INVALID_ARGUMENT, "the number {} does not fit {}",
         static_cast<int64_t>(whole_at(number.view(), 0)), ow_dtype_name(dtype));
  }
  return converted;
}

}  // namespace opwright::ir
