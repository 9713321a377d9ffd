// LocalTensor and GlobalTensor: typed views of a span.
#pragma once

#include "opwright_ascendc/diagnostics.h"

namespace AscendC {

struct ShapeInfo {
  static constexpr uint8_t kMaxDimensions = 8;

  ShapeInfo() = default;
  ShapeInfo(uint8_t dimensions, const uint32_t sizes[], DataFormat format = DataFormat::ND)
      : ShapeInfo(dimensions, sizes, dimensions, sizes, format) {}
  ShapeInfo(uint8_t dimensions, const uint32_t sizes[], uint8_t original_dimensions,
            const uint32_t original_sizes[], DataFormat format)
      : shapeDim(dimensions), originalShapeDim(original_dimensions), dataFormat(format) {
    if (dimensions > kMaxDimensions || original_dimensions > kMaxDimensions) {
      lowering::fail("ShapeInfo: a shape has at most %d dimensions", +kMaxDimensions);
    }
    for (int i = 0; i < dimensions; ++i) shape[i] = sizes[i];
    for (int i = 0; i < original_dimensions; ++i) originalShape[i] = original_sizes[i];
  }

  uint8_t shapeDim = 0;
  uint8_t originalShapeDim = 0;
  DataFormat dataFormat = DataFormat::ND;
  uint8_t reserved = 0;  // in place of padding, since shapes are compared by their bytes
  uint32_t shape[kMaxDimensions] = {};
  uint32_t originalShape[kMaxDimensions] = {};
};

}  // namespace AscendC

namespace opwright::ascendc {

// Wraps around, since kernels form addresses that they never use.
inline unsigned char* advanced(unsigned char* address, int64_t bytes) {
  return reinterpret_cast<unsigned char*>(reinterpret_cast<uintptr_t>(address) +
                                          static_cast<uintptr_t>(bytes));
}

template <typename Operand, typename Operation>
struct Expression {
  Operand left;
  Operand right;
};

template <typename T>
class TensorView {
 public:
  using PrimType = T;

  T GetValue(uint64_t index) const {
    const void* element = ow_scalar_read(&span_, bytes_of<T>(index), sizeof(T));
    std::remove_cv_t<T> value;
    __builtin_memcpy(static_cast<void*>(&value), element, sizeof value);
    if constexpr (kTypeOf<T> == OW_INT4) return value.storage >> (index % 2 * 4);
    return value;
  }

  template <typename Number = T>
  void SetValue(uint64_t index, const Number& value) const {
    T element = static_cast<T>(value);
    if constexpr (kTypeOf<T> == OW_INT4) {
      const int low = index % 2 == 0 ? element : GetValue(index - 1);
      const int high = index % 2 == 0 ? GetValue(index + 1) : element;
      element.storage = static_cast<int8_t>(high * 16 + (low & 0xF));
    }
    __builtin_memcpy(ow_scalar_write(&span_, bytes_of<T>(index), sizeof(T)), &element, sizeof(T));
  }

  T& operator()(uint64_t index) const {
    return *static_cast<T*>(ow_scalar_reference(&span_, bytes_of<T>(index), sizeof(T)));
  }

  T* GetPhyAddr(uint64_t index = 0) const {
    ow_expose(&span_);
    return reinterpret_cast<T*>(advanced(span_.data, bytes_of<T>(index)));
  }

  void SetShapeInfo(const AscendC::ShapeInfo& shape) {
    shape_ = static_cast<const AscendC::ShapeInfo*>(ow_intern(&shape, sizeof shape));
  }
  AscendC::ShapeInfo GetShapeInfo() const {
    return shape_ != nullptr ? *shape_ : AscendC::ShapeInfo();
  }

  const ow_span& span() const { return span_; }

 protected:
  uint64_t elements() const {
    return span_.end > span_.data ? static_cast<uint64_t>(span_.end - span_.data) * 8 / kBitsOf<T>
                                  : 0;
  }

  ow_span span_ = {};
  const AscendC::ShapeInfo* shape_ = nullptr;
};

}  // namespace opwright::ascendc

namespace AscendC {

struct TBuffAddr {
  uint32_t dataLen = 0;
  uint32_t bufferAddr = 0;
  uint8_t logicPos = 0;
};

template <typename T>
class LocalTensor : public lowering::TensorView<T> {
 public:
  LocalTensor() = default;

  LocalTensor(TPosition position, uint32_t address, uint32_t count) : position_(position) {
    ow_chip_span(&this->span_, lowering::memory_of(position), address,
                 lowering::bytes_of<T>(count));
  }

  // `is_taken` is the mark of a queue's buffer, which FreeTensor clears.
  LocalTensor(const ow_span& span, TPosition position, bool* is_taken = nullptr)
      : is_taken_(is_taken), position_(position) {
    this->span_ = span;
  }

  // `a = b + c` computes all of a.
  template <typename Operand, typename Operation>
  const LocalTensor& operator=(const lowering::Expression<Operand, Operation>& expression) const {
    Operation::compute(*this, expression.left, expression.right, GetSize());
    return *this;
  }

  LocalTensor operator[](uint32_t index) const {
    LocalTensor rest = *this;
    // The chip's addresses wrap at 32 bits, so a negative index goes back.
    rest.span_.data =
        lowering::advanced(rest.span_.data, static_cast<int32_t>(lowering::bytes_of<T>(index)));
    return rest;
  }

  template <typename U>
  LocalTensor<U> ReinterpretCast() const {
    LocalTensor<U> other(this->span_, position_, is_taken_);
    other.SetUserTag(tag_);
    return other;
  }

  uint32_t GetSize() const { return static_cast<uint32_t>(this->elements()); }
  uint32_t GetLength() const { return static_cast<uint32_t>(lowering::bytes_of<T>(GetSize())); }
  void SetSize(uint32_t count) {
    SetBufferLen(static_cast<uint32_t>(lowering::bytes_of<T>(count)));
  }
  void SetBufferLen(uint32_t bytes) {
    this->span_.end = lowering::advanced(this->span_.data, bytes);
  }
  int32_t GetPosition() const { return static_cast<int32_t>(position_); }
  void SetUserTag(int32_t tag) { tag_ = tag; }
  int32_t GetUserTag() const { return tag_; }

  void SetAddr(const TBuffAddr& address) {
    position_ = static_cast<TPosition>(address.logicPos);
    ow_chip_span(&this->span_, lowering::memory_of(position_), address.bufferAddr, address.dataLen);
  }

  template <typename U>
  void SetAddrWithOffset(const LocalTensor<U>& other, uint32_t index) {
    *this = other[index].template ReinterpretCast<T>();
  }

  bool* taken_mark() const { return is_taken_; }

 private:
  bool* is_taken_ = nullptr;
  TPosition position_ = TPosition::MAX;
  int32_t tag_ = 0;
};

template <typename T>
class GlobalTensor : public lowering::TensorView<T> {
 public:
  GlobalTensor() { this->span_.memory = OW_GLOBAL; }

  void SetGlobalBuffer(const T* buffer) {
    address_ = const_cast<T*>(buffer);
    auto* bytes =
        static_cast<unsigned char*>(const_cast<void*>(static_cast<const volatile void*>(buffer)));
    this->span_ = {bytes, bytes, nullptr, OW_GLOBAL};
  }

  void SetGlobalBuffer(const T* buffer, uint64_t count) {
    SetGlobalBuffer(buffer);
    this->span_.end = lowering::advanced(this->span_.data, lowering::bytes_of<T>(count));
  }

  GlobalTensor operator[](uint64_t index) const {
    GlobalTensor rest = *this;
    rest.span_.data = lowering::advanced(rest.span_.data, lowering::bytes_of<T>(index));
    rest.address_ = reinterpret_cast<T*>(rest.span_.data);
    return rest;
  }

  template <typename U>
  GlobalTensor<U> ReinterpretCast() const {
    GlobalTensor<U> other;
    other.span_ = this->span_;
    other.address_ = reinterpret_cast<U*>(this->span_.data);
    return other;
  }

  uint64_t GetSize() const { return this->elements(); }

  // A hint about speed, which changes no value.
  template <CacheRwMode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode /*mode*/) {}

  T* address_ = nullptr;  // projects read this member directly

 private:
  template <typename U>
  friend class GlobalTensor;
};

inline int GetShapeSize(const ShapeInfo& info) {
  uint32_t size = 1;
  for (int i = 0; i < info.shapeDim; ++i) size *= info.shape[i];
  return static_cast<int>(size);
}

template <typename T>
void DumpTensor(const lowering::TensorView<T>& tensor, uint32_t label, uint32_t count,
                const ShapeInfo& info = {}) {
  static_assert(lowering::kTypeOf<T> != OW_TYPE_COUNT,
                "DumpTensor: it takes only the chip's number types.");
  ow_dump(&tensor.span(), lowering::kTypeOf<T>, label, count,
          info.shapeDim > 1 ? info.shape[info.shapeDim - 1] : 0);
}

template <typename Tensor>
void DumpAccChkPoint(const Tensor& tensor, uint32_t label, uint32_t first, uint32_t count) {
  AscendC::DumpTensor(tensor[first], label, count);
}

}  // namespace AscendC
