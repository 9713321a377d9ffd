#include "base/tensor.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"

namespace opwright {
namespace {

// Calls visit(the tensor's bytes, their offset in dense order, their number) for each run.
template <typename Visit>
void for_each_run(const ow_tensor& tensor, Visit visit) {
  auto* const data = static_cast<unsigned char*>(tensor.data);
  const size_t bytes = bytes_of(tensor);
  if (bytes == 0) return;
  if (is_dense(tensor)) return visit(data, 0, bytes);

  const int64_t width = ow_dtype_bits(tensor.dtype) / 8;
  if (width == 0) fail(OW_UNSUPPORTED, "a tensor of {} must be dense", ow_dtype_name(tensor.dtype));
  uint32_t outer = tensor.rank;
  int64_t run = 1;
  while (tensor.strides[outer - 1] == run || tensor.dims[outer - 1] == 1)
    run *= tensor.dims[--outer];

  int64_t index[OW_MAX_RANK] = {};
  int64_t offset = 0;
  for (size_t done = 0; done < bytes; done += run * width) {
    visit(data + offset * width, done, run * width);
    for (uint32_t axis = outer; axis-- > 0;) {
      offset += tensor.strides[axis];
      if (++index[axis] < tensor.dims[axis]) break;
      offset -= index[axis] * tensor.strides[axis];
      index[axis] = 0;
    }
  }
}

}  // namespace

std::span<const int64_t> stored_dims_of(const ow_tensor& tensor) {
  if (tensor.storage_rank == 0 || ow_format_is_tiled(tensor.format) == 0) return dims_of(tensor);
  return {tensor.storage_dims, tensor.storage_rank};
}

size_t bytes_of(int32_t dtype, std::span<const int64_t> dims) {
  int64_t bits = ow_dtype_bits(dtype);
  bool overflows = false;
  for (const int64_t size : dims) {
    if (size < 0)
      fail(OW_INVALID_ARGUMENT, "the shape {} has a negative size", describe_dims(dims));
    overflows |= __builtin_mul_overflow(bits, size, &bits);
  }
  if (overflows && std::find(dims.begin(), dims.end(), 0) == dims.end())
    fail(OW_INVALID_ARGUMENT, "the shape {} is too large", describe_dims(dims));
  return (static_cast<size_t>(bits) + 7) / 8;
}

int32_t dtype_named(std::string_view name) {
#define OW_MATCH(NAME, number, bits, spelling, kernel_type) \
  if (name == #spelling) return number;
  OW_DTYPES(OW_MATCH)
#undef OW_MATCH
#define OW_LISTED(NAME, number, bits, spelling, kernel_type) " " #spelling
  fail(OW_INVALID_ARGUMENT, "'{}' is no data type. There are:" OW_DTYPES(OW_LISTED), name);
#undef OW_LISTED
}

bool is_dense(const ow_tensor& tensor) {
  if (tensor.strides == nullptr || ow_format_is_tiled(tensor.format) != 0) return true;
  int64_t expected = 1;
  for (uint32_t axis = tensor.rank; axis-- > 0;) {
    if (tensor.dims[axis] > 1 && tensor.strides[axis] != expected) return false;
    expected *= tensor.dims[axis];
  }
  return true;
}

void gather(const ow_tensor& from, void* to) {
  for_each_run(from, [to](const unsigned char* run, size_t offset, size_t bytes) {
    std::memcpy(static_cast<unsigned char*>(to) + offset, run, bytes);
  });
}

void scatter(const void* from, const ow_tensor& to) {
  for_each_run(to, [from](unsigned char* run, size_t offset, size_t bytes) {
    std::memcpy(run, static_cast<const unsigned char*>(from) + offset, bytes);
  });
}

bool has_values(const ow_tensor& tensor, const void* dense) {
  bool is_same = true;
  for_each_run(tensor, [&](const unsigned char* run, size_t offset, size_t bytes) {
    is_same =
        is_same && std::memcmp(run, static_cast<const unsigned char*>(dense) + offset, bytes) == 0;
  });
  return is_same;
}

std::string describe_dims(std::span<const int64_t> dims) {
  return fmt::format("[{}]", fmt::join(dims, ", "));
}

std::string describe(const ow_tensor& tensor) {
  return ow_dtype_name(tensor.dtype) + describe_dims(dims_of(tensor));
}

}  // namespace opwright
