// Reads a list of tensors in global memory. In 64-bit words it holds the byte offset of the data
// pointers; for each tensor, its rank (low half) and then its dimensions; and the pointers.
#pragma once

#include "opwright_ascendc/tensor.h"

namespace AscendC {

template <typename T>
class TensorDesc {
 public:
  void SetShapeAddr(uint64_t* shape) { shape_ = shape; }
  uint64_t GetDim() const { return rank_; }
  uint64_t GetIndex() const { return index_; }
  uint64_t GetShape(uint32_t axis) const { return shape_[axis]; }
  T* GetDataPtr() const { return data_; }

  GlobalTensor<T> GetDataObj() const {
    uint64_t count = 1;
    for (uint32_t axis = 0; axis < rank_; ++axis) count *= shape_[axis];
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_, count);
    return tensor;
  }

 private:
  friend class ListTensorDesc;

  uint64_t* shape_ = nullptr;
  T* data_ = nullptr;
  uint32_t rank_ = 0;
  uint32_t index_ = 0;
};

class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  ListTensorDesc(void* data, uint32_t bytes = UINT32_MAX, uint32_t shapes = UINT32_MAX) {
    Init(data, bytes, shapes);
  }

  void Init(void* data, uint32_t /*bytes*/ = UINT32_MAX, uint32_t /*shapes*/ = UINT32_MAX) {
    words_.SetGlobalBuffer(static_cast<uint64_t*>(data));
    pointers_ = words_.GetValue(0) / sizeof(uint64_t);
    count_ = 0;
    for (uint64_t at = 1; at < pointers_; at = next(at)) ++count_;
  }

  uint32_t GetSize() const { return count_; }

  template <typename T>
  T* GetDataPtr(uint32_t index) const {
    if (index >= count_)
      lowering::fail(OW_HAZARD_OUT_OF_BOUNDS,
                     "ListTensorDesc: there is no tensor %u in a list of %u", index, count_);
    return reinterpret_cast<T*>(static_cast<uintptr_t>(words_.GetValue(pointers_ + index)));
  }

  template <typename T>
  void GetDesc(TensorDesc<T>& tensor, uint32_t index) const {
    tensor.data_ = GetDataPtr<T>(index);
    uint64_t at = 1;
    for (uint32_t skipped = 0; skipped < index; ++skipped) at = next(at);
    tensor.rank_ = rank_at(at);
    tensor.index_ = index;
    if (tensor.shape_ == nullptr)
      lowering::fail("GetDesc: SetShapeAddr was not called for the TensorDesc");
    for (uint32_t axis = 0; axis < tensor.rank_; ++axis)
      tensor.shape_[axis] = words_.GetValue(at + 1 + axis);
  }

 private:
  uint32_t rank_at(uint64_t at) const { return static_cast<uint32_t>(words_.GetValue(at)); }
  // A tensor of rank zero still has one word for its shape.
  uint64_t next(uint64_t at) const { return at + 1 + (rank_at(at) > 0 ? rank_at(at) : 1); }

  GlobalTensor<uint64_t> words_;
  uint64_t pointers_ = 0;
  uint32_t count_ = 0;
};

}  // namespace AscendC
