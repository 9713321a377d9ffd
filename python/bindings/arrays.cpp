#include "arrays.h"

#include <nanobind/ndarray.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>

#include "errors.h"

namespace opwright::python {
namespace {

// From here on an array lives in device memory, which saves a copy of it.
constexpr size_t kDeviceArrayBytes = size_t{256} * 1024;

// Never released, as they may outlive the interpreter.
nb::handle kept(nb::object object) { return object.release(); }

nb::object numpy(const char* name) { return nb::module_::import_("numpy").attr(name); }

nb::handle numpy_dtype(int32_t dtype) {
  static nb::handle known[OW_DTYPE_INT4 + 1];
  if (dtype == OW_DTYPE_INT4) raise("UnsupportedError", "NumPy has no packed int4 arrays");
  if (!known[dtype].is_valid()) {
    if (dtype == OW_DTYPE_BFLOAT16) nb::module_::import_("ml_dtypes");
    known[dtype] = kept(numpy("dtype")(ow_dtype_name(dtype)));
  }
  return known[dtype];
}

// `kind` is NumPy's letter, or B for bfloat16.
int32_t dtype_of(char kind, size_t bytes) {
  constexpr struct {
    char kind;
    ow_dtype dtype;
  } kKinds[] = {{'f', OW_DTYPE_FLOAT32},   {'f', OW_DTYPE_FLOAT16},    {'f', OW_DTYPE_FLOAT64},
                {'i', OW_DTYPE_INT32},     {'i', OW_DTYPE_INT64},      {'i', OW_DTYPE_INT8},
                {'i', OW_DTYPE_INT16},     {'u', OW_DTYPE_UINT8},      {'u', OW_DTYPE_UINT16},
                {'u', OW_DTYPE_UINT32},    {'u', OW_DTYPE_UINT64},     {'b', OW_DTYPE_BOOL},
                {'c', OW_DTYPE_COMPLEX64}, {'c', OW_DTYPE_COMPLEX128}, {'B', OW_DTYPE_BFLOAT16}};
  for (const auto& each : kKinds) {
    if (each.kind == kind && static_cast<size_t>(ow_dtype_bits(each.dtype)) == 8 * bytes)
      return each.dtype;
  }
  return OW_DTYPE_UNDEFINED;
}

// The format is that of Python's struct module.
char kind_of(std::string_view format) {
  if (format.starts_with('@') || format.starts_with('=') || format.starts_with('<'))
    format.remove_prefix(1);
  if (format.starts_with('Z')) return 'c';
  if (format.size() != 1) return '\0';
  if (std::string_view("efd").find(format[0]) != std::string_view::npos) return 'f';
  if (std::string_view("bhilqn").find(format[0]) != std::string_view::npos) return 'i';
  if (std::string_view("BHILQN").find(format[0]) != std::string_view::npos) return 'u';
  return format[0] == '?' ? 'b' : '\0';
}

char kind_of(nb::dlpack::dtype type) {
  using Code = nb::dlpack::dtype_code;
  constexpr std::pair<Code, char> kKinds[] = {{Code::Float, 'f'},   {Code::Int, 'i'},
                                              {Code::UInt, 'u'},    {Code::Bool, 'b'},
                                              {Code::Complex, 'c'}, {Code::Bfloat, 'B'}};
  for (const auto& [code, kind] : kKinds) {
    if (static_cast<uint8_t>(code) == type.code && type.lanes == 1) return kind;
  }
  return '\0';
}

// torch.to_dlpack, for a plain tensor or a parameter. Other subclasses may own no memory.
nb::handle exporter_of_torch(nb::handle array) {
  static nb::handle tensor;
  static nb::handle parameter;
  static nb::handle exporter;
  if (!exporter.is_valid()) {
    if (!nb::hasattr(array, "is_neg") || !nb::hasattr(array, "untyped_storage")) return {};
    const nb::module_ torch = nb::module_::import_("torch");
    tensor = kept(torch.attr("Tensor"));
    parameter = kept(torch.attr("nn").attr("Parameter"));
    exporter = kept(torch.attr("to_dlpack"));
  }
  return array.type().is(tensor) || array.type().is(parameter) ? exporter : nb::handle();
}

std::string dtype_text(nb::handle array) {
  return nb::hasattr(array, "dtype") ? nb::str(nb::object(array.attr("dtype"))).c_str() : "";
}

}  // namespace

ArrayView::ArrayView(nb::handle array) {
  tensor_.format = OW_FORMAT_ANY;
  tensor_.flags = OW_TENSOR_ON_HOST;
  tensor_.dims = dims_;
  tensor_.strides = strides_;
  if (read_buffer(array) || read_torch_tensor(array)) return;
  // NumPy offers bfloat16 through neither protocol.
  const std::string dtype = dtype_text(array);
  if (dtype == "bfloat16" && nb::hasattr(array, "view") &&
      read_buffer(array.attr("view")("uint16"))) {
    tensor_.dtype = OW_DTYPE_BFLOAT16;
    return;
  }
  if (read_dlpack(array)) return;
  if (dtype.empty()) throw std::invalid_argument(std::string("a ") + nb::inst_name(array).c_str());
  throw std::invalid_argument("an array of " + dtype +
                              " with another byte order, element type, alignment or device");
}

ArrayView::~ArrayView() { PyBuffer_Release(&buffer_); }

void ArrayView::set_rank(size_t rank) {
  if (rank > OW_MAX_RANK) {
    PyBuffer_Release(&buffer_);
    throw std::invalid_argument("an array of rank " + std::to_string(rank) + ", which is too high");
  }
  tensor_.rank = rank;
}

bool ArrayView::read_buffer(nb::handle array) {
  if (PyObject_CheckBuffer(array.ptr()) == 0 || PyBytes_Check(array.ptr())) return false;
  if (PyObject_GetBuffer(array.ptr(), &buffer_, PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    return false;
  }
  set_rank(buffer_.ndim);
  tensor_.dtype = dtype_of(kind_of(buffer_.format), buffer_.itemsize);
  bool is_usable = tensor_.dtype != OW_DTYPE_UNDEFINED;
  if (buffer_.strides == nullptr) tensor_.strides = nullptr;
  for (int axis = 0; is_usable && axis < buffer_.ndim; ++axis) {
    dims_[axis] = buffer_.shape[axis];
    if (buffer_.strides == nullptr) continue;
    strides_[axis] = buffer_.strides[axis] / buffer_.itemsize;
    is_usable = strides_[axis] * buffer_.itemsize == buffer_.strides[axis];
  }
  tensor_.data = buffer_.buf;
  if (buffer_.readonly != 0) tensor_.flags |= OW_TENSOR_READ_ONLY;
  if (!is_usable) PyBuffer_Release(&buffer_);
  return is_usable;
}

// PyTorch's __dlpack__ is written in Python, and takes several times as long as a tiny operator.
// Its numpy() would leave the tensor unable to resize.
bool ArrayView::read_torch_tensor(nb::handle array) {
  static const nb::handle is_neg = kept(nb::str("is_neg"));
  const nb::handle to_dlpack = exporter_of_torch(array);
  if (!to_dlpack.is_valid() || !array.attr(is_neg)().is(Py_False)) return false;
  const nb::object capsule = nb::steal(PyObject_CallOneArg(to_dlpack.ptr(), array.ptr()));
  const auto* exported = static_cast<const nb::dlpack::dltensor*>(
      capsule.is_valid() ? PyCapsule_GetPointer(capsule.ptr(), "dltensor") : nullptr);
  if (exported == nullptr) {
    PyErr_Clear();
    return false;
  }
  // A complex tensor may have a conjugation pending, which only __dlpack__ looks for.
  const char kind = kind_of(exported->dtype);
  if (exported->device.device_type != nb::device::cpu::value || kind == 'c' ||
      exported->strides == nullptr)
    return false;
  set_rank(exported->ndim);
  std::copy_n(exported->shape, exported->ndim, dims_);
  std::copy_n(exported->strides, exported->ndim, strides_);
  tensor_.dtype = dtype_of(kind, exported->dtype.bits / 8);
  tensor_.data = static_cast<char*>(exported->data) + exported->byte_offset;
  tensor_.strides = strides_;
  owner_ = capsule;
  return tensor_.dtype != OW_DTYPE_UNDEFINED;
}

bool ArrayView::read_dlpack(nb::handle array) {
  using Writable = nb::ndarray<nb::device::cpu>;
  using ReadOnly = nb::ndarray<nb::device::cpu, nb::ro>;
  // PyTorch exports no tensor that is part of a graph.
  const bool needs_gradient =
      nb::cast<bool>(nb::bool_(nb::getattr(array, "requires_grad", nb::none())));
  const nb::object plain = needs_gradient ? array.attr("detach")() : nb::borrow(array);
  if (nb::hasattr(plain, "is_neg") && nb::cast<bool>(plain.attr("is_neg")()))
    throw std::invalid_argument("a tensor with a pending negation, which resolve_neg() applies");
  ReadOnly view;
  if (Writable writable; nb::try_cast(plain, writable, false)) {
    view = ReadOnly(writable);
  } else if (nb::try_cast(plain, view, false)) {
    tensor_.flags |= OW_TENSOR_READ_ONLY;
  }
  if (!view.is_valid()) return false;
  set_rank(view.ndim());
  tensor_.dtype = dtype_of(kind_of(view.dtype()), view.dtype().bits / 8);
  tensor_.data = const_cast<void*>(view.data());
  tensor_.strides = strides_;
  for (size_t axis = 0; axis < view.ndim(); ++axis) {
    dims_[axis] = static_cast<int64_t>(view.shape(axis));
    strides_[axis] = view.stride(axis);
  }
  owner_ = nb::capsule(new ReadOnly(view),
                       [](void* held) noexcept { delete static_cast<ReadOnly*>(held); });
  return tensor_.dtype != OW_DTYPE_UNDEFINED;
}

nb::object array_over(const ow_tensor& tensor, nb::handle owner) {
  static const nb::handle ndarray = kept(numpy("ndarray"));
  const nb::handle type = numpy_dtype(tensor.dtype);
  size_t bytes = ow_dtype_bits(tensor.dtype) / 8;
  nb::list dims;
  for (uint32_t axis = 0; axis < tensor.rank; ++axis) {
    dims.append(tensor.dims[axis]);
    bytes *= tensor.dims[axis];
  }
  return ndarray(dims, type, nb::ndarray<nb::numpy, uint8_t>(tensor.data, {bytes}, owner));
}

nb::object new_array(int32_t dtype, const ow_shape& shape) {
  static const nb::handle empty = kept(numpy("empty"));
  const nb::handle type = numpy_dtype(dtype);
  const nb::object dims = nb::steal(PyTuple_New(shape.rank));
  size_t bytes = ow_dtype_bits(dtype) / 8;
  bool overflows = false;
  for (uint32_t axis = 0; axis < shape.rank; ++axis) {
    PyTuple_SetItem(dims.ptr(), axis, PyLong_FromLongLong(shape.dims[axis]));
    overflows |= __builtin_mul_overflow(bytes, shape.dims[axis], &bytes);
  }
  if (overflows || bytes < kDeviceArrayBytes) return empty(dims, type);

  ow_buffer* buffer = nullptr;
  void* address = nullptr;
  check(ow_buffer_acquire(bytes, &buffer, &address));
  const nb::capsule owner(
      buffer, [](void* held) noexcept { ow_buffer_release(static_cast<ow_buffer*>(held)); });
  return array_over({.data = address, .dtype = dtype, .rank = shape.rank, .dims = shape.dims},
                    owner);
}

}  // namespace opwright::python
