// Shapes and tensors, as shape inference and tiling see them. Needs only C++11.
#pragma once

#include <initializer_list>
#include <limits>

#include "graph/types.h"
#include "opwright/operator_library.h"

// One copy for each library, whatever visibility it is built with.
#define OPWRIGHT_PRIVATE __attribute__((visibility("hidden")))

namespace opwright {
namespace host {

OPWRIGHT_PRIVATE inline ow_host_call*& running_call() {
  static __thread ow_host_call* call = nullptr;
  return call;
}

// The language's classes add no member to the C structures that they are made of.
template <typename Class, typename Plain>
Class* as(Plain* plain) {
  static_assert(sizeof(Class) == sizeof(Plain), "the class must add nothing");
  return reinterpret_cast<Class*>(plain);
}

}  // namespace host
}  // namespace opwright

namespace gert {

class Shape {
 public:
  static constexpr size_t kMaxDimNum = OW_MAX_RANK;
  static constexpr int64_t kInvalidDimValue = std::numeric_limits<int64_t>::min();

  Shape() = default;
  Shape(const std::initializer_list<int64_t>& dims) {
    for (const int64_t size : dims) AppendDim(size);
  }

  size_t GetDimNum() const { return shape_.rank; }
  bool IsScalar() const { return shape_.rank == 0; }
  void SetScalar() { SetDimNum(0); }

  void SetDimNum(size_t rank) {
    shape_.rank = static_cast<uint32_t>(rank < kMaxDimNum ? rank : kMaxDimNum);
    shape_.input_number = 0;
  }

  int64_t GetDim(size_t axis) const {
    note_read(axis);
    if (axis >= kMaxDimNum) return kInvalidDimValue;
    return shape_.dims[axis];
  }

  // The rank grows to include the axis.
  void SetDim(size_t axis, int64_t size) {
    if (axis >= kMaxDimNum) return;
    shape_.dims[axis] = size;
    if (axis >= shape_.rank) SetDimNum(axis + 1);
  }

  Shape& AppendDim(int64_t size) {
    SetDim(shape_.rank, size);
    return *this;
  }

  const int64_t& operator[](size_t axis) const {
    note_read(axis);
    return shape_.dims[axis < kMaxDimNum ? axis : kMaxDimNum - 1];
  }
  int64_t& operator[](size_t axis) {
    return const_cast<int64_t&>(static_cast<const Shape&>(*this)[axis]);
  }

  int64_t GetShapeSize() const {
    int64_t count = 1;
    for (uint32_t axis = 0; axis < shape_.rank; ++axis) {
      if (__builtin_mul_overflow(count, shape_.dims[axis], &count)) return kInvalidDimValue;
    }
    return count;
  }

  bool operator==(const Shape& other) const {
    for (uint32_t axis = 0; axis < shape_.rank; ++axis) {
      if (shape_.dims[axis] != other.shape_.dims[axis]) return false;
    }
    return shape_.rank == other.shape_.rank;
  }
  bool operator!=(const Shape& other) const { return !(*this == other); }

 private:
  // An operator declares no ranks, so this is how a wrong one is found.
  void note_read(size_t axis) const {
    if (axis < shape_.rank || axis >= kMaxDimNum || shape_.input_number == 0) return;
    ow_host_call* call = opwright::host::running_call();
    if (call == nullptr || (call->missing_axis_input != 0 && axis <= call->missing_axis)) return;
    call->missing_axis_input = shape_.input_number;
    call->missing_axis = static_cast<uint32_t>(axis);
  }

  ow_shape shape_ = {};
};

class StorageShape {
 public:
  StorageShape() = default;
  StorageShape(const std::initializer_list<int64_t>& origin,
               const std::initializer_list<int64_t>& storage)
      : origin_(origin), storage_(storage) {}

  const Shape& GetOriginShape() const { return origin_; }
  const Shape& GetStorageShape() const { return storage_; }
  const Shape& GetShape() const { return storage_; }
  Shape& MutableOriginShape() { return origin_; }
  Shape& MutableStorageShape() { return storage_; }

  bool operator==(const StorageShape& other) const {
    return origin_ == other.origin_ && storage_ == other.storage_;
  }
  bool operator!=(const StorageShape& other) const { return !(*this == other); }

 private:
  Shape origin_;
  Shape storage_;
};

class StorageFormat {
 public:
  explicit StorageFormat(ge::Format format = ge::FORMAT_ND) : format_(format) {}

  ge::Format GetStorageFormat() const { return format_; }
  ge::Format GetOriginFormat() const {
    return format_ == ge::FORMAT_FRACTAL_NZ ? ge::FORMAT_ND : format_;
  }

 private:
  ge::Format format_;
};

// Laid out as an ow_host_tensor.
class Tensor {
 public:
  const StorageShape& GetShape() const { return shape_; }
  const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
  const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
  int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
  size_t GetSize() const { return static_cast<size_t>(ge::GetSizeInBytes(GetShapeSize(), dtype_)); }

  ge::DataType GetDataType() const { return dtype_; }
  const StorageFormat& GetFormat() const { return format_; }
  ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }
  ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }

  const void* GetAddr() const { return data_; }
  template <typename Element>
  const Element* GetData() const {
    return static_cast<const Element*>(data_);
  }

 private:
  StorageShape shape_;
  ge::DataType dtype_ = ge::DT_UNDEFINED;
  StorageFormat format_;
  void* data_ = nullptr;
};

using CompileTimeTensorDesc = Tensor;

template <typename Element>
class Range {
 public:
  Range() = default;
  Range(Element* lowest, Element* highest) : lowest_(lowest), highest_(highest) {}

  Element* GetMin() const { return lowest_; }
  Element* GetMax() const { return highest_; }
  void SetMin(Element* lowest) { lowest_ = lowest; }
  void SetMax(Element* highest) { highest_ = highest; }

 private:
  Element* lowest_ = nullptr;
  Element* highest_ = nullptr;
};

}  // namespace gert
