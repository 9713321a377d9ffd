#include "formats/model_port.h"

namespace opwright::formats {

std::string describe(const ModelPort& port) {
  std::string sizes = port.has_rank ? "" : "...";
  for (size_t axis = 0; axis < port.type.dims.size(); ++axis) {
    const int64_t size = port.type.dims[axis];
    sizes += axis > 0 ? ", " : "";
    sizes += size != ir::kUnknown            ? std::to_string(size)
             : port.size_names[axis].empty() ? "?"
                                             : port.size_names[axis];
  }
  return ow_dtype_name(port.type.dtype) + ('[' + sizes + ']');
}

}  // namespace opwright::formats
