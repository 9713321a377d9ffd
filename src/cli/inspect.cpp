#include <cstdio>

#include "base/error.h"
#include "cli/models.h"
#include "cli/verbs.h"

namespace opwright::cli {

int inspect(const ModelRequest& request) {
  if (request.path.empty() != request.wants_operators)
    fail(OW_INVALID_ARGUMENT, "inspect takes a model, or --operators");
  const ow::Inspection found = request.wants_operators
                                   ? ow::Inspection{ow_onnx_operators(), true}
                                   : ow::Model::inspect(request.path, request.options());
  std::fputs(found.text.c_str(), stdout);
  return found.is_supported ? kSuccess : kUnsupported;
}

}  // namespace opwright::cli
