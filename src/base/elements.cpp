#include "base/elements.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "opwright/isa/elements.h"

namespace opwright {
namespace {

unsigned char* address_in(const ow_tensor& tensor, size_t index) {
  return static_cast<unsigned char*>(tensor.data) + index * width_of(tensor.dtype);
}

template <typename T>
T load(const ow_tensor& tensor, size_t index) {
  T value;
  std::memcpy(&value, static_cast<const unsigned char*>(tensor.data) + index * sizeof(T),
              sizeof(T));
  return value;
}

template <typename T>
void put(const ow_tensor& tensor, size_t index, T value) {
  std::memcpy(static_cast<unsigned char*>(tensor.data) + index * sizeof(T), &value, sizeof(T));
}

}  // namespace

Kind kind_of(int32_t dtype) {
  if (dtype == OW_DTYPE_BOOL) return Kind::kBool;
  if (dtype == OW_DTYPE_FLOAT64) return Kind::kReal;
  const std::optional<ow_type> type = isa_type_of(dtype);
  if (!type) return Kind::kNone;
  return isa::is_real(*type) ? Kind::kReal : Kind::kInteger;
}

bool is_signed(int32_t dtype) {
  const std::optional<ow_type> type = isa_type_of(dtype);
  return type ? !isa::is_unsigned(*type) : dtype != OW_DTYPE_BOOL;
}

std::optional<ow_type> isa_type_of(int32_t dtype) {
  switch (dtype) {
#define OW_SAME(NAME)   \
  case OW_DTYPE_##NAME: \
    return OW_##NAME;
    OW_SAME(FLOAT32)
    OW_SAME(FLOAT16)
    OW_SAME(BFLOAT16)
    OW_SAME(INT8)
    OW_SAME(UINT8)
    OW_SAME(INT16)
    OW_SAME(UINT16)
    OW_SAME(INT32)
    OW_SAME(UINT32)
    OW_SAME(INT64)
    OW_SAME(UINT64)
#undef OW_SAME
    default:
      return std::nullopt;
  }
}

double real_at(const ow_tensor& tensor, size_t index) {
  switch (tensor.dtype) {
    case OW_DTYPE_FLOAT32:
      return load<float>(tensor, index);
    case OW_DTYPE_FLOAT64:
      return load<double>(tensor, index);
    case OW_DTYPE_FLOAT16:
      return isa::real_value(OW_FLOAT16, load<uint16_t>(tensor, index));
    case OW_DTYPE_BFLOAT16:
      return isa::real_value(OW_BFLOAT16, load<uint16_t>(tensor, index));
    default:
      return static_cast<double>(whole_at(tensor, index));
  }
}

Whole whole_at(const ow_tensor& tensor, size_t index) {
  if (tensor.dtype == OW_DTYPE_INT64) return load<int64_t>(tensor, index);
  if (tensor.dtype == OW_DTYPE_INT32) return load<int32_t>(tensor, index);
  if (tensor.dtype == OW_DTYPE_BOOL) return load<uint8_t>(tensor, index) != 0 ? 1 : 0;
  uint64_t bits = 0;
  std::memcpy(&bits, address_in(tensor, index), width_of(tensor.dtype));
  if (!is_signed(tensor.dtype)) return bits;
  return isa::integer_value(*isa_type_of(tensor.dtype), bits);
}

void store(const ow_tensor& tensor, size_t index, double value) {
  const auto narrow = static_cast<float>(value);
  switch (tensor.dtype) {
    case OW_DTYPE_FLOAT32:
      return put(tensor, index, narrow);
    case OW_DTYPE_FLOAT64:
      return put(tensor, index, value);
    case OW_DTYPE_FLOAT16:
      return put<uint16_t>(tensor, index, isa::real_bits(OW_FLOAT16, narrow));
    case OW_DTYPE_BFLOAT16:
      return put<uint16_t>(tensor, index, isa::real_bits(OW_BFLOAT16, narrow));
    case OW_DTYPE_BOOL:
      return put<uint8_t>(tensor, index, value != 0 ? 1 : 0);
    default:
      const bool has_sign = is_signed(tensor.dtype);
      const Whole end = Whole{1} << (std::max(ow_dtype_bits(tensor.dtype), 8) - (has_sign ? 1 : 0));
      const auto whole = static_cast<Whole>(std::isnan(value) ? 0 : std::clamp(value, -1e20, 1e20));
      store(tensor, index, std::clamp(whole, has_sign ? -end : Whole{0}, end - 1));
  }
}

void store(const ow_tensor& tensor, size_t index, Whole value) {
  if (kind_of(tensor.dtype) != Kind::kInteger)
    return store(tensor, index, static_cast<double>(value));
  const auto bits = static_cast<uint64_t>(value);
  std::memcpy(address_in(tensor, index), &bits, width_of(tensor.dtype));
}

void copy_element(const ow_tensor& to, size_t to_index, const ow_tensor& from, size_t from_index) {
  if (to.dtype == from.dtype) {
    std::memmove(address_in(to, to_index), address_in(from, from_index), width_of(to.dtype));
  } else if (kind_of(from.dtype) == Kind::kReal) {
    store(to, to_index, real_at(from, from_index));
  } else {
    store(to, to_index, whole_at(from, from_index));
  }
}

}  // namespace opwright
