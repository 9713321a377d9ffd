#include <elf.h>

#include <fstream>

#include "base/error.h"
#include "cli/verbs.h"
#include "opbuild/library.h"
#include "toolchain/cache.h"

namespace opwright::cli {
namespace {

// A slip such as -o add.cpp must not cost a source.
void check_replaceable(const toolchain::fs::path& output) {
  if (!toolchain::fs::exists(output)) return;
  std::string start(SELFMAG, '\0');
  std::ifstream(output, std::ios::binary).read(start.data(), SELFMAG);
  if (!toolchain::fs::is_regular_file(output) ||
      (start != ELFMAG && !toolchain::fs::is_empty(output))) {
    fail(OW_INVALID_ARGUMENT, "{} exists and is no library, so it is not replaced",
         output.string());
  }
}

}  // namespace

int build(const LibraryRequest& request) {
  check_replaceable(request.output);
  const toolchain::Compiler compiler(toolchain::Installation::of_this_program());
  toolchain::prune_cache("builds");
  opbuild::LibraryBuild library(
      compiler, opbuild::find_projects({request.folders.begin(), request.folders.end()}),
      request.flags);
  library.add_kernels();
  if (!request.header_folder.empty()) library.add_aclnn_functions(request.header_folder);
  library.linker().link(request.output);
  return kSuccess;
}

}  // namespace opwright::cli
