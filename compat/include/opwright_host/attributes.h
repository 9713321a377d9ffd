// A call's attributes, by their place in the operator's definition. Needs only C++11.
#pragma once

#include "opwright_host/shape.h"

namespace gert {

class ContinuousVector {
 public:
  size_t GetSize() const { return list_.count; }
  size_t GetCapacity() const { return list_.count; }
  const void* GetData() const { return list_.data; }
  void* MutableData() { return const_cast<void*>(list_.data); }

 private:
  ow_host_list list_ = {};
};

template <typename Element>
class TypedContinuousVector : public ContinuousVector {
 public:
  const Element* GetData() const {
    return static_cast<const Element*>(ContinuousVector::GetData());
  }
  Element* MutableData() { return const_cast<Element*>(GetData()); }
};

class ContinuousVectorVector {
 public:
  size_t GetSize() const { return lists_.GetSize(); }
  const ContinuousVector* Get(size_t index) const {
    return index < GetSize() ? lists_.GetData() + index : nullptr;
  }

 private:
  TypedContinuousVector<ContinuousVector> lists_;
};

// Each gives null for an index that is too high.
class RuntimeAttrs {
 public:
  size_t GetAttrNum() const { return attributes_.count; }

  template <typename Value>
  const Value* GetAttrPointer(size_t index) const {
    return index < GetAttrNum() ? static_cast<const Value*>(attributes_.values[index]) : nullptr;
  }

  const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
  const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
  const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
  const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
  const TypedContinuousVector<int64_t>* GetListInt(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
  }
  const TypedContinuousVector<float>* GetListFloat(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<float>>(index);
  }
  const ContinuousVectorVector* GetListListInt(size_t index) const {
    return GetAttrPointer<ContinuousVectorVector>(index);
  }

 private:
  ow_host_attributes attributes_ = {};
};

}  // namespace gert
