#include "arguments.h"

#include <algorithm>

using opwright::acl::guarded;
using opwright::acl::guarded_nn;
using opwright::acl::required;

namespace {

template <typename Kept, typename Given>
std::vector<Kept> copy_of(const Given* values, uint64_t count, const char* name) {
  if (count > 0) required(values, name);
  return {values, values + count};
}

template <typename Array, typename Given>
Array* create_array(const char* call, const Given* values, uint64_t count) {
  using Kept = typename decltype(Array::values)::value_type;
  Array* array = nullptr;
  guarded(call, [&] { array = new Array{copy_of<Kept>(values, count, "the values")}; });
  return array;
}

template <typename Object>
aclnnStatus destroy(const Object* object) {
  delete object;
  return ACLNN_SUCCESS;
}

}  // namespace

ow_tensor aclTensor::view() const {
  return {.data = data,
          .dtype = type,
          .format = format,
          .rank = static_cast<uint32_t>(dims.size()),
          .dims = dims.data(),
          .strides = strides.empty() ? nullptr : strides.data(),
          .storage_rank = static_cast<uint32_t>(storage_dims.size()),
          .storage_dims = storage_dims.data()};
}

aclTensor* aclCreateTensor(const int64_t* dims, uint64_t rank, aclDataType type,
                           const int64_t* strides, int64_t offset, aclFormat format,
                           const int64_t* storage_dims, uint64_t storage_rank, void* data) {
  aclTensor* tensor = nullptr;
  guarded(__func__, [&] {
    const uint64_t stored = storage_dims != nullptr ? storage_rank : 0;
    void* first =
        data != nullptr ? static_cast<char*>(data) + offset * ow_dtype_bits(type) / 8 : nullptr;
    tensor = new aclTensor{copy_of<int64_t>(dims, rank, "dims"),
                           copy_of<int64_t>(strides, strides != nullptr ? rank : 0, "strides"),
                           copy_of<int64_t>(storage_dims, stored, "the storage shape"),
                           type,
                           format,
                           first};
  });
  return tensor;
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return destroy(tensor); }

aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* type) {
  return guarded_nn(__func__,
                    [&] { required(type, "the type") = required(tensor, "the tensor").type; });
}

aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) {
  return guarded_nn(
      __func__, [&] { required(format, "the format") = required(tensor, "the tensor").format; });
}

aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** dims, uint64_t* rank) {
  return guarded_nn(__func__, [&] {
    const std::vector<int64_t>& own = required(tensor, "the tensor").dims;
    required(rank, "the rank") = own.size();
    int64_t*& copy = required(dims, "dims");
    copy = new int64_t[own.size()];
    std::copy(own.begin(), own.end(), copy);
  });
}

aclTensorList* aclCreateTensorList(const aclTensor* const* tensors, uint64_t count) {
  aclTensorList* list = nullptr;
  guarded(__func__, [&] {
    list = new aclTensorList{copy_of<const aclTensor*>(tensors, count, "the tensors")};
  });
  return list;
}

aclnnStatus aclDestroyTensorList(const aclTensorList* list) {
  if (list != nullptr) std::for_each(list->tensors.begin(), list->tensors.end(), aclDestroyTensor);
  return destroy(list);
}

aclnnStatus aclGetTensorListSize(const aclTensorList* list, uint64_t* count) {
  return guarded_nn(
      __func__, [&] { required(count, "the count") = required(list, "the list").tensors.size(); });
}

aclIntArray* aclCreateIntArray(const int64_t* values, uint64_t count) {
  return create_array<aclIntArray>(__func__, values, count);
}

aclFloatArray* aclCreateFloatArray(const float* values, uint64_t count) {
  return create_array<aclFloatArray>(__func__, values, count);
}

aclBoolArray* aclCreateBoolArray(const bool* values, uint64_t count) {
  return create_array<aclBoolArray>(__func__, values, count);
}

aclnnStatus aclDestroyIntArray(const aclIntArray* array) { return destroy(array); }
aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) { return destroy(array); }
aclnnStatus aclDestroyBoolArray(const aclBoolArray* array) { return destroy(array); }
