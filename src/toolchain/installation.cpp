#include "toolchain/installation.h"

#include "base/error.h"
#include "base/modules.h"

namespace opwright::toolchain {

Installation Installation::of_this_program() {
  // The command is in bin/, and the core library, which Python loads, in lib/.
  const std::string_view library = find_module(reinterpret_cast<uintptr_t>(&of_this_program)).path;
  Installation installation{
      fs::canonical(library.empty() ? "/proc/self/exe" : library).parent_path().parent_path()};
  for (const fs::path& part : {installation.compat_directory(), installation.core_library()}) {
    if (!fs::exists(part))
      fail(OW_SYSTEM_ERROR, "the installation is incomplete: {} is missing", part.string());
  }
  return installation;
}

}  // namespace opwright::toolchain
