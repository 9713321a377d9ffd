// A call of an operator project's operator, from the dispatcher's arguments.
#pragma once

#include "opwright/operators.h"
#include "values.h"

namespace opwright::bridge {

// The input that an output of the same name updates.
std::optional<size_t> updated_input(const ow_operator_def& definition, size_t output);

class OperatorCall {
 public:
  using Sizes = c10::function_ref<int64_t(const c10::SymInt&)>;

  // The arguments are the inputs and then the attributes, and must outlive it. With `sizes`, which
  // says what symbolic sizes stand for, the tensors have no data.
  OperatorCall(const ow_operator* op, c10::ArrayRef<c10::IValue> arguments, Sizes sizes = {});

  // For each output.
  std::vector<ow_tensor_type> infer() const;
  // Allocates the outputs that update no input, and returns those.
  std::vector<at::Tensor> make_outputs(c10::Device device);

  ow_call call() const {
    return {ports_.data(), attributes_.data(), ports_.data() + definition_.input_count};
  }

 private:
  ow_tensor describe(const at::Tensor& tensor, Sizes sizes = {});
  ow_value describe(const c10::IValue& value, uint32_t kind);
  template <typename T>
  const T* keep(std::vector<T> values);

  const ow_operator* op_;
  const ow_operator_def& definition_;
  std::vector<ow_tensors> ports_;
  std::vector<ow_value> attributes_;
  std::vector<std::shared_ptr<void>> kept_;
};

c10::ScalarType scalar_type_of(int32_t dtype);

}  // namespace opwright::bridge
