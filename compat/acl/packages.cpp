#include "packages.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <sstream>
#include <vector>

#include "errors.h"

namespace opwright::acl {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> children_of(const fs::path& folder) {
  std::error_code ignored;
  std::vector<fs::path> children(fs::directory_iterator(folder, ignored), {});
  std::sort(children.begin(), children.end());
  return children;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// First the one that the function was loaded from, whose library is in op_api/lib.
std::vector<fs::path> packages_for(const opwright_acl_function& function) {
  std::vector<fs::path> packages;
  if (Dl_info own{}; dladdr(&function, &own) != 0 && own.dli_fname != nullptr) {
    std::error_code ignored;
    packages.push_back(fs::canonical(own.dli_fname, ignored).parent_path() / "../..");
  }
  std::istringstream listed(variable("ASCEND_CUSTOM_OPP_PATH"));
  for (std::string path; std::getline(listed, path, ':');) {
    if (!path.empty()) packages.emplace_back(path);
  }
  if (const fs::path opp = variable("ASCEND_OPP_PATH"); !opp.empty()) {
    for (const fs::path& vendor : children_of(opp / "vendors")) packages.push_back(vendor);
  }
  return packages;
}

ow_library* library_of(const opwright_acl_function& function) {
  ow_library* library = nullptr;
  if (function.linked != nullptr) {
    check(ow_library_open(nullptr, 0, function.linked, &library));
    return library;
  }
  const std::string name = function.operator_name;
  for (const fs::path& package : packages_for(function)) {
    check(ow_package_open(package.c_str(), name.c_str(), &library));
    if (library != nullptr) return library;
  }
  throw Failure{ACL_ERROR_INVALID_PARAM,
                "no installed package has kernels for " + name +
                    ". Build its project with ENABLE_BINARY_PACKAGE, and run the installer that "
                    "this makes. ASCEND_CUSTOM_OPP_PATH and ASCEND_OPP_PATH were searched"};
}

}  // namespace

const ow_operator* operator_of(opwright_acl_function& function) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (function.loaded == nullptr) function.loaded = library_of(function);
  const ow_operator* found = nullptr;
  check(ow_library_find(static_cast<ow_library*>(function.loaded), function.operator_name, &found));
  return found;
}

}  // namespace opwright::acl
