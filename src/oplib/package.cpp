#include "oplib/package.h"

#include <algorithm>
#include <filesystem>
#include <tuple>

namespace opwright::oplib {

namespace fs = std::filesystem;

std::vector<std::string> files_in_package(const std::string& folder, const std::string& name) {
  const fs::path home = fs::path(folder) / "op_impl/ai_core/tbe";
  const std::string prefix = name.empty() ? "" : name + '_';
  std::error_code ignored;
  // Those for the modelled chips come first. Installers leave old files behind, so next the newest.
  std::vector<std::tuple<bool, fs::file_time_type, std::string>> found;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(
           home / "kernel", fs::directory_options::follow_directory_symlink, ignored)) {
    const fs::path& file = entry.path();
    const fs::path chip = file.parent_path().parent_path().filename();
    if (file.extension() == ".o" && file.filename().string().starts_with(prefix))
      found.emplace_back(chip == "ascend910b" || chip == "ascend910_93",
                         fs::last_write_time(file, ignored), file.string());
  }
  std::sort(found.rbegin(), found.rend());
  std::vector<std::string> files;
  files.reserve(found.size() + 1);
  for (const auto& each : found) files.push_back(std::get<std::string>(each));
  if (!files.empty()) files.push_back(home / "op_tiling/liboptiling.so");
  return files;
}

}  // namespace opwright::oplib
