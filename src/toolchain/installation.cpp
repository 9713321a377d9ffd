#include "toolchain/installation.h"

#include "base/error.h"

namespace opwright::toolchain {

Installation Installation::of_this_program() {
  Installation installation{fs::canonical("/proc/self/exe").parent_path().parent_path()};
  for (const fs::path& part : {installation.compat_directory(), installation.core_library()}) {
    if (!fs::exists(part))
      fail(OW_SYSTEM_ERROR, "the installation is incomplete: {} is missing", part.string());
  }
  return installation;
}

}  // namespace opwright::toolchain
