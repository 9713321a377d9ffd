#include <cstdio>

#include "cli/models.h"
#include "cli/verbs.h"

namespace opwright::cli {

int compile(const ModelRequest& request) {
  refuse_to_replace(request);
  const ow::Model model(request.path, request.options());
  model.save(request.output);
  try {
    std::fputs(describe_error(request, model).c_str(), stdout);
  } catch (const std::runtime_error& error) {
    if (!request.inputs.empty()) throw;
    std::fprintf(stderr,
                 "opwright: the error of bf16 is not measured, since made-up inputs fail; give "
                 "some with --input: %s\n",
                 error.what());
  }
  return kSuccess;
}

}  // namespace opwright::cli
