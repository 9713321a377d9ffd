#include "ir/array.h"

#include <algorithm>
#include <cstdlib>

#include "base/elements.h"
#include "base/error.h"
#include "base/pages.h"
#include "base/tensor.h"

namespace opwright::ir {

int64_t count_of(std::span<const int64_t> dims) {
  if (std::ranges::count(dims, 0) > 0) return 0;
  if (std::ranges::count(dims, kUnknown) > 0) return kUnknown;
  return static_cast<int64_t>(bytes_of(OW_DTYPE_UINT8, dims));
}

bool Type::is_static() const { return std::ranges::count(dims, kUnknown) == 0; }

size_t Type::bytes() const { return bytes_of(dtype, dims); }

bool Type::agrees_with(const Type& other) const {
  const auto agree = [](int64_t a, int64_t b) { return a == b || a == kUnknown || b == kUnknown; };
  return dtype == other.dtype && std::ranges::equal(dims, other.dims, agree);
}

bool Type::is_quantised_like(const Type& other) const {
  return quantisation && other.quantisation ? *quantisation == *other.quantisation
                                            : quantisation == other.quantisation;
}

ow_tensor Type::view(const void* data) const {
  return {.data = const_cast<void*>(data),
          .dtype = dtype,
          .format = OW_FORMAT_ANY,
          .flags = data == nullptr ? uint32_t{OW_TENSOR_UNSET} : 0,
          .rank = static_cast<uint32_t>(dims.size()),
          .dims = dims.data()};
}

std::string describe(const Type& type) {
  return ow_dtype_name(type.dtype) + describe_dims(type.dims);
}

Array Array::make(Type type) {
  constexpr size_t kAlignment = 64;
  void* data = std::aligned_alloc(kAlignment, round_up(type.bytes() + 1, kAlignment));
  if (data == nullptr) fail(OW_OUT_OF_MEMORY, "cannot allocate {}", describe(type));
  return {std::move(type), {data, &std::free}};
}

Array Array::copy_of(const ow_tensor& tensor) {
  Array copy = make(Type::of(tensor));
  gather(tensor, copy.data.get());
  return copy;
}

Array Array::of_wholes(const Dims& wholes) {
  Array list = make({OW_DTYPE_INT64, {static_cast<int64_t>(wholes.size())}});
  std::ranges::copy(wholes, static_cast<int64_t*>(list.data.get()));
  return list;
}

Array Array::of_number(int32_t dtype, double number) {
  Array scalar = make({dtype});
  store(scalar.view(), 0, number);
  return scalar;
}

bool Array::is_aligned() const {
  return reinterpret_cast<uintptr_t>(data.get()) % std::max<size_t>(width_of(type.dtype), 1) == 0;
}

Dims Array::wholes() const {
  Dims all(count_of(type.dims));
  const ow_tensor list = {.data = all.data(), .dtype = OW_DTYPE_INT64};
  for (size_t i = 0; i < all.size(); ++i) copy_element(list, i, view(), i);
  return all;
}

}  // namespace opwright::ir
