// Where opwright's own files are. A build tree has the same layout as an installation.
#pragma once

#include <string>

#include "toolchain/files.h"

namespace opwright::toolchain {

struct Installation {
  // The one that this program, or this library, belongs to.
  static Installation of_this_program();

  fs::path include_directory() const { return prefix / "include"; }
  fs::path library_directory() const { return prefix / "lib"; }
  fs::path cmake_directory() const { return prefix / "lib/cmake/opwright"; }
  fs::path compat_directory() const { return prefix / "share/opwright/compat"; }
  fs::path torch_directory() const { return prefix / "share/opwright/torch"; }
  fs::path core_library() const { return library_directory() / OPWRIGHT_CORE_LIBRARY; }
  fs::path acl_library() const { return library_directory() / OPWRIGHT_ACL_LIBRARY; }

  fs::path prefix;
};

}  // namespace opwright::toolchain
