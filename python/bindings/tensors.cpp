#include <nanobind/ndarray.h>

#include "arrays.h"
#include "errors.h"
#include "graphs.h"

namespace opwright::python {
namespace {

nb::capsule owner_when_ready(const ow::Tensor& tensor) {
  without_gil([&] { tensor.wait(); });
  return {new ow::Tensor(tensor),
          [](void* held) noexcept { delete static_cast<ow::Tensor*>(held); }};
}

nb::object as_numpy(const ow::Tensor& tensor) {
  return array_over(tensor.view(), owner_when_ready(tensor));
}

// NumPy exports all the other types.
nb::ndarray<> as_bfloat16_dlpack(const ow::Tensor& tensor) {
  const ow_tensor view = tensor.view();
  const std::vector<size_t> shape(view.dims, view.dims + view.rank);
  const nb::dlpack::dtype type = {static_cast<uint8_t>(nb::dlpack::dtype_code::Bfloat), 16, 1};
  return {view.data, shape.size(), shape.data(),          owner_when_ready(tensor),
          nullptr,   type,         nb::device::cpu::value};
}

}  // namespace

nb::tuple describe(const ow::Type& type) {
  nb::list sizes;
  for (const int64_t size : type.shape) sizes.append(size);
  return nb::make_tuple(ow_dtype_name(type.dtype), nb::tuple(sizes));
}

ow::Tensor tensor_of(nb::handle object, const std::string& role) {
  if (nb::isinstance<ow::Tensor>(object)) return nb::cast<ow::Tensor>(object);
  try {
    const auto view = hold<ArrayView>(object);
    return ow::Tensor(view->tensor(), view);
  } catch (const std::invalid_argument& error) {
    raise("InvalidArgumentError",
          role + " takes a NumPy or DLPack array on the CPU, not " + error.what());
  }
}

std::vector<ow::Tensor> inputs_of(const nb::list& objects) {
  std::vector<ow::Tensor> tensors;
  tensors.reserve(objects.size());
  for (const nb::handle object : objects)
    tensors.push_back(tensor_of(object, "the input " + std::to_string(tensors.size())));
  return tensors;
}

void bind_tensors(nb::module_& module) {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const ow::Error& error) {
      set_error(error_type_of(error.status()), error.what());
    }
  });
  nb::class_<ow::Tensor>(module, "Tensor")
      .def("numpy", &as_numpy)
      .def("bfloat16_dlpack", &as_bfloat16_dlpack)
      .def("address",
           [](const ow::Tensor& tensor) { return reinterpret_cast<uintptr_t>(tensor.view().data); })
      .def("type", [](const ow::Tensor& tensor) { return describe(tensor.type()); });
}

}  // namespace opwright::python
