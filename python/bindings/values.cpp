#include "values.h"

#include <cstring>

namespace opwright::python {
namespace {

bool succeeded() {
  const bool has_failed = PyErr_Occurred() != nullptr;
  PyErr_Clear();
  return !has_failed;
}

bool read_int(nb::handle object, int64_t& value) {
  value = PyLong_AsLongLong(object.ptr());
  return succeeded();
}

bool read_float(nb::handle object, double& value) {
  value = PyFloat_AsDouble(object.ptr());
  return succeeded();
}

// Also NumPy's, and 0 and 1.
bool read_bool(nb::handle object, uint8_t& value) {
  double number = 0;
  const bool is_flag = read_float(object, number) && (number == 0 || number == 1);
  value = number != 0 ? 1 : 0;
  return is_flag;
}

}  // namespace

template <typename Element, typename Read>
ow_value ValueStore::read_elements(nb::handle object, uint32_t kind, Read read_one) {
  const bool is_list = kind > OW_VALUE_TEXT;
  if (is_list && (PySequence_Check(object.ptr()) == 0 || nb::isinstance<nb::str>(object)))
    return {};
  const nb::object items = is_list ? nb::steal(PySequence_Tuple(object.ptr())) : nb::object();
  if (!succeeded()) return {};
  const size_t count = is_list ? nb::len(items) : 1;
  auto* elements = reinterpret_cast<Element*>(memory_.emplace_back(count).data());
  for (size_t i = 0; i < count; ++i) {
    Element element{};
    if (!read_one(is_list ? PyTuple_GetItem(items.ptr(), i) : object, element)) return {};
    std::memcpy(elements + i, &element, sizeof element);
  }
  return {kind, count, elements};
}

ow_value ValueStore::read(nb::handle object, uint32_t kind) {
  switch (kind) {
    case OW_VALUE_INT:
    case OW_VALUE_INTS:
      return read_elements<int64_t>(object, kind, read_int);
    case OW_VALUE_FLOAT:
    case OW_VALUE_FLOATS:
      return read_elements<double>(object, kind, read_float);
    case OW_VALUE_BOOL:
    case OW_VALUE_BOOLS:
      return read_elements<uint8_t>(object, kind, read_bool);
    case OW_VALUE_INT_LISTS:
      return read_elements<ow_value>(object, kind, [this](nb::handle item, ow_value& list) {
        list = read(item, OW_VALUE_INTS);
        return list.kind != OW_VALUE_ABSENT;
      });
    default: {
      // The text belongs to the object, which the call keeps alive.
      Py_ssize_t length = 0;
      const char* text = PyUnicode_AsUTF8AndSize(object.ptr(), &length);
      return succeeded() ? ow_value{kind, static_cast<size_t>(length), text} : ow_value{};
    }
  }
}

}  // namespace opwright::python
