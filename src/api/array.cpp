#include "api/handles.h"
#include "api/interruptible.h"

namespace opwright::api {

const ow_tensor& checked(const ow_tensor* given) {
  const ow_tensor& tensor = required(given);
  if (tensor.rank > OW_MAX_RANK || ow_dtype_bits(tensor.dtype) == 0)
    fail(OW_INVALID_ARGUMENT, "a tensor has no known data type, or a rank above {}",
         int{OW_MAX_RANK});
  required(tensor.dims, tensor.rank);
  required(static_cast<const char*>(tensor.data), bytes_of(tensor));
  return tensor;
}

ir::Array copy_of(const ow_tensor& tensor) {
  ir::Array copy = engine::allocate_pooled(ir::Type::of(tensor));
  gather(tensor, copy.data.get());
  return copy;
}

std::vector<engine::Tensor> tensors_of(const ow_array* const* arrays, size_t count) {
  std::vector<engine::Tensor> tensors;
  tensors.reserve(count);
  for (const ow_array* array : required(arrays, count)) tensors.push_back(required(array).tensor);
  return tensors;
}

std::vector<ir::Array> await_arrays(const ow_array* const* arrays, size_t count) {
  const std::vector<engine::Tensor> tensors = tensors_of(arrays, count);
  for (const engine::Tensor& tensor : tensors) tensor.wait();
  return {tensors.begin(), tensors.end()};
}

}  // namespace opwright::api

using opwright::api::checked;
using opwright::api::copy_of;
using opwright::api::releasing;
using opwright::api::required;
namespace engine = opwright::engine;
namespace ir = opwright::ir;

ow_status ow_array_wrap(const ow_tensor* tensor, void (*release)(void*), void* context,
                        ow_array** array) {
  return releasing([&] {
    std::shared_ptr<void> lent;
    if (release != nullptr)
      lent = engine::borrow(tensor != nullptr ? tensor->data : nullptr, [=] { release(context); });
    ow_array*& result = required(array);
    const ow_tensor& given = checked(tensor);
    const bool is_aligned = reinterpret_cast<uintptr_t>(given.data) %
                                std::max<size_t>(opwright::width_of(given.dtype), 1) ==
                            0;
    result = new ow_array{{lent && is_aligned && opwright::is_dense(given)
                               ? ir::Array{ir::Type::of(given), lent}
                               : copy_of(given)}};
  });
}

ow_tensor ow_array_describe(const ow_array* array) {
  return array != nullptr ? array->tensor.view() : ow_tensor{};
}

ow_status ow_array_wait(const ow_array* array) {
  return releasing([&] {
    const opwright::api::Interruptible waiting;
    required(array).tensor.wait();
  });
}

void ow_array_release(ow_array* array) {
  releasing([&] { delete array; });
}
