#include <cstdio>

#include "base/error.h"
#include "cli/verbs.h"
#include "torchify/verify.h"

namespace opwright::cli {
namespace {

void print(std::FILE* stream, const char* prefix, const std::vector<std::string>& lines) {
  for (const std::string& line : lines) std::fprintf(stream, "%s%s\n", prefix, line.c_str());
}

}  // namespace

int torchify_project(const torchify::Options& options) {
  namespace fs = toolchain::fs;
  if (!fs::is_directory(options.folder))
    fail(OW_INVALID_ARGUMENT, "there is no folder {}. torchify takes a project's folder",
         options.folder);
  const fs::path folder = fs::canonical(options.folder);
  const torchify::Plan plan = torchify::make_plan(folder, options);
  print(stderr, "opwright: ", plan.notes);
  if (plan.changes.empty()) std::fputs("opwright: nothing to change\n", stderr);
  if (options.is_dry_run) {
    print(stderr, "", plan.summary);
    const std::string diff = torchify::unified_diff(folder, plan.changes);
    std::fwrite(diff.data(), 1, diff.size(), stdout);
    return kSuccess;
  }

  torchify::require_tools();
  torchify::Transaction transaction(folder);
  transaction.apply(plan.changes);
  if (!torchify::build_and_test(folder, plan)) {
    print(stderr, "", plan.summary);
    std::fputs("opwright: the project is as it was; --dry-run shows what was tried\n", stderr);
    return kProgramFailed;
  }
  print(stdout, "", transaction.commit());
  std::printf("built build/lib%s_ops.so\n", plan.name.c_str());
  print(stdout, "", plan.summary);
  return kSuccess;
}

}  // namespace opwright::cli
