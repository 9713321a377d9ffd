#pragma once

#include "firmware/program.h"

namespace opwright::firmware {

// An operand of an operator. All accessors throw an Error for the user if it lacks what is asked.
struct Tensor {
  ir::Type type;  // its dtype is undefined for an optional input that is left out
  BufferId buffer = kNoBuffer;
  std::shared_ptr<void> data;  // of a constant
  std::string name;

  int32_t dtype() const { return type.dtype; }
  const ir::Dims& dims() const { return type.dims; }
  int64_t rank() const { return static_cast<int64_t>(type.dims.size()); }
  // A negative axis counts from the last.
  int64_t dim(int64_t axis) const;
  int64_t count() const { return ir::count_of(type.dims); }
  size_t bytes() const { return type.bytes(); }
  bool is_present() const { return type.dtype != OW_DTYPE_UNDEFINED; }
  bool is_constant() const { return data != nullptr; }
  bool is_quantised() const { return type.quantisation != nullptr; }
  bool is_per_channel() const { return is_quantised() && type.quantisation->scales.size() > 1; }

  // A tensor with one scale has it for every channel. Scales are finite, and not negative.
  float scale(int64_t channel = 0) const;
  // Zero if it is not quantised. It lies within the range of the type.
  int32_t zero_point(int64_t channel = 0) const;

  // A constant's elements. Those of int4 are unpacked.
  ir::Dims wholes() const;
  std::vector<float> reals() const;
  template <typename T>
  std::vector<T> values() const {
    if constexpr (std::is_floating_point_v<T>) {
      return reals();
    } else {
      const ir::Dims all = wholes();
      return {all.begin(), all.end()};
    }
  }
};

// Offsets and strides are in bytes. An absent tensor gives a null pointer.
inline Argument in(const Tensor& tensor, int64_t offset = 0, ir::Dims strides = {}) {
  return {tensor.buffer, false, offset, std::move(strides)};
}
// Also for what is both read and written: scratch and state.
inline Argument out(const Tensor& tensor, int64_t offset = 0, ir::Dims strides = {}) {
  return {tensor.buffer, true, offset, std::move(strides)};
}

template <typename T>
constexpr int32_t dtype_of() {
#define OW_MATCH(NAME, Type) \
  if constexpr (std::is_same_v<T, Type>) return OW_DTYPE_##NAME;
  OW_MATCH(FLOAT32, float)
  OW_MATCH(INT8, int8_t)
  OW_MATCH(UINT8, uint8_t)
  OW_MATCH(INT16, int16_t)
  OW_MATCH(UINT16, uint16_t)
  OW_MATCH(INT32, int32_t)
  OW_MATCH(UINT32, uint32_t)
  OW_MATCH(INT64, int64_t)
#undef OW_MATCH
  return OW_DTYPE_UNDEFINED;
}

[[noreturn]] void refuse_type(int32_t dtype);

// Calls visit.template operator()<T>() for the one of `Types` that is stored as `dtype`; a bool is
// a uint8_t. Throws "not supported" if there is none.
template <typename... Types, typename Visit>
void with_type(int32_t dtype, Visit visit) {
  const int32_t stored = dtype == OW_DTYPE_BOOL ? OW_DTYPE_UINT8 : dtype;
  if (!((stored == dtype_of<Types>() && (visit.template operator()<Types>(), true)) || ...))
    refuse_type(dtype);
}

}  // namespace opwright::firmware
