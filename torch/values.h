// The tensors inside the dispatcher's values.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/core/function_schema.h>
#include <ATen/core/ivalue.h>
#include <c10/util/FunctionRef.h>

namespace opwright::bridge {

// These two pass over undefined tensors. The second makes new lists, as callers may share theirs.
void for_each_tensor(const c10::IValue& value, c10::function_ref<void(const at::Tensor&)> visit);
c10::IValue map_tensors(const c10::IValue& value,
                        c10::function_ref<at::Tensor(const at::Tensor&)> change);

std::vector<at::Tensor> tensors_in(c10::ArrayRef<c10::IValue> values);

inline bool is_written(const c10::Argument& argument) {
  return argument.alias_info() != nullptr && argument.alias_info()->isWrite();
}

// With the type and layout of `like`, on the storage's device.
at::Tensor view_on(c10::Storage storage, const at::Tensor& like);

}  // namespace opwright::bridge
