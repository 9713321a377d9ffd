#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "opwright/graph.h"

namespace ow {

class Error : public std::runtime_error {
 public:
  Error(ow_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  ow_status status() const { return status_; }

 private:
  ow_status status_;
};

inline void check(ow_status status) {
  if (status != OW_OK) throw Error(status, ow_last_error());
}

using Shape = std::vector<int64_t>;

struct Type {
  static Type of(const ow_tensor& tensor) {
    return {tensor.dtype, {tensor.dims, tensor.dims + tensor.rank}};
  }

  int32_t dtype;
  Shape shape;
};

template <typename T>
constexpr int32_t dtype_of() {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "give other types as an ow_tensor");
  if (std::is_same_v<T, bool>) return OW_DTYPE_BOOL;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? OW_DTYPE_FLOAT32 : OW_DTYPE_FLOAT64;
  if (sizeof(T) == 1) return std::is_signed_v<T> ? OW_DTYPE_INT8 : OW_DTYPE_UINT8;
  if (sizeof(T) == 2) return std::is_signed_v<T> ? OW_DTYPE_INT16 : OW_DTYPE_UINT16;
  if (sizeof(T) == 4) return std::is_signed_v<T> ? OW_DTYPE_INT32 : OW_DTYPE_UINT32;
  return std::is_signed_v<T> ? OW_DTYPE_INT64 : OW_DTYPE_UINT64;
}

// A dense array, which a queued run may still be filling. Copies share it. Thread-safe.
class Tensor {
 public:
  // Takes it over.
  explicit Tensor(ow_array* array) : array_(array, &ow_array_release) {}

  // Borrows the memory, and keeps `owner` until no run needs it. With no owner it copies.
  explicit Tensor(const ow_tensor& tensor, std::shared_ptr<void> owner = nullptr) {
    using Owner = std::shared_ptr<void>;
    void (*release)(void*) = [](void* held) { delete static_cast<Owner*>(held); };
    Owner* held = owner ? new Owner(std::move(owner)) : nullptr;
    ow_array* array = nullptr;
    check(ow_array_wrap(&tensor, held != nullptr ? release : nullptr, held, &array));
    array_.reset(array, &ow_array_release);
  }

  // Copies the values.
  template <typename T>
  Tensor(const std::vector<T>& values, const Shape& shape) : Tensor(view_of(values, shape)) {}
  template <typename T>
  explicit Tensor(const std::vector<T>& values)
      : Tensor(values, {static_cast<int64_t>(values.size())}) {}

  // It does not wait.
  ow_tensor view() const { return ow_array_describe(array_.get()); }
  Type type() const { return Type::of(view()); }

  // These block until the values are there, and throw if their run has failed.
  void wait() const { check(ow_array_wait(array_.get())); }
  template <typename T>
  std::vector<T> values() const {
    wait();
    const ow_tensor tensor = view();
    if (tensor.dtype != dtype_of<T>())
      throw Error(OW_INVALID_ARGUMENT,
                  std::string("the tensor is of ") + ow_dtype_name(tensor.dtype));
    const auto* first = static_cast<const T*>(tensor.data);
    return {first, first + count_of(type().shape)};
  }

  static std::vector<const ow_array*> handles_of(const std::vector<Tensor>& tensors) {
    std::vector<const ow_array*> handles;
    handles.reserve(tensors.size());
    for (const Tensor& tensor : tensors) handles.push_back(tensor.array_.get());
    return handles;
  }

 private:
  static size_t count_of(const Shape& shape) {
    size_t count = 1;
    for (const int64_t size : shape) count *= static_cast<size_t>(size);
    return count;
  }

  template <typename T>
  static ow_tensor view_of(const std::vector<T>& values, const Shape& shape) {
    if (count_of(shape) != values.size())
      throw Error(OW_INVALID_ARGUMENT, "the shape has another number of elements than the values");
    ow_tensor tensor{};
    tensor.data = const_cast<T*>(values.data());
    tensor.dtype = dtype_of<T>();
    tensor.rank = static_cast<uint32_t>(shape.size());
    tensor.dims = shape.data();
    return tensor;
  }

  std::shared_ptr<ow_array> array_;
};

}  // namespace ow
