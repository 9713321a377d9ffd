#include "packages.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <sstream>
#include <tuple>
#include <vector>

#include "errors.h"

namespace opwright::acl {
namespace {

namespace fs = std::filesystem;

constexpr const char* kImplementation = "op_impl/ai_core/tbe";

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

// Those for the modelled chips come first. Installers leave old files behind, so next the newest.
std::vector<std::string> kernel_files(const fs::path& package, const std::string& name) {
  std::vector<std::tuple<bool, fs::file_time_type, std::string>> found;
  for (const fs::path& chip : children_of(package / kImplementation / "kernel")) {
    const bool is_modelled = chip.filename() == "ascend910b" || chip.filename() == "ascend910_93";
    for (const fs::path& folder : children_of(chip)) {
      for (const fs::path& file : children_of(folder)) {
        std::error_code ignored;
        if (file.extension() == ".o" && file.filename().string().starts_with(name + "_"))
          found.emplace_back(is_modelled, fs::last_write_time(file, ignored), file.string());
      }
    }
  }
  std::sort(found.rbegin(), found.rend());
  std::vector<std::string> files;
  files.reserve(found.size());
  for (const auto& each : found) files.push_back(std::get<std::string>(each));
  return files;
}

std::vector<std::string> files_of(const opwright_acl_function& function) {
  const std::string name = function.operator_name;
  for (const fs::path& package : packages_for(function)) {
    std::vector<std::string> files = kernel_files(package, name);
    if (files.empty()) continue;
    files.push_back((package / kImplementation / "op_tiling/liboptiling.so").string());
    return files;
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
  if (function.loaded == nullptr) {
    const auto files = function.linked == nullptr ? files_of(function) : std::vector<std::string>();
    std::vector<const char*> paths;
    paths.reserve(files.size());
    for (const std::string& file : files) paths.push_back(file.c_str());
    ow_library* library = nullptr;
    check(ow_library_open(paths.data(), paths.size(), function.linked, &library));
    function.loaded = library;
  }
  const ow_operator* found = nullptr;
  check(ow_library_find(static_cast<ow_library*>(function.loaded), function.operator_name, &found));
  return found;
}

}  // namespace opwright::acl
