// Arrays from Python as tensors, and new NumPy arrays. All of it needs the GIL.
#pragma once

#include <nanobind/nanobind.h>

#include "opwright/operators.h"

namespace opwright::python {

namespace nb = nanobind;

// Keeps an array's memory in place while it exists.
class ArrayView {
 public:
  // Takes a buffer or DLPack. Throws std::invalid_argument, with what the object is instead.
  explicit ArrayView(nb::handle array);
  ArrayView(const ArrayView&) = delete;
  ArrayView& operator=(const ArrayView&) = delete;
  ~ArrayView();

  const ow_tensor& tensor() const { return tensor_; }
  void mark_fresh() { tensor_.flags |= OW_TENSOR_FRESH; }

 private:
  bool read_buffer(nb::handle array);
  bool read_torch_tensor(nb::handle array);
  bool read_dlpack(nb::handle array);
  void set_rank(size_t rank);

  ow_tensor tensor_{};
  int64_t dims_[OW_MAX_RANK];
  int64_t strides_[OW_MAX_RANK];
  Py_buffer buffer_{};
  nb::object owner_;
};

// On the memory of a dense tensor, which `owner` keeps.
nb::object array_over(const ow_tensor& tensor, nb::handle owner);

// Its values are not set.
nb::object new_array(int32_t dtype, const ow_shape& shape);

}  // namespace opwright::python
