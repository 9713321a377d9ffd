#include "aot/output_folder.h"

#include <algorithm>
#include <set>
#include <sstream>

#include "firmware/operation.h"
#include "toolchain/files.h"

namespace opwright::aot {
namespace {

namespace fs = std::filesystem;
using firmware::require;
using Paths = std::set<std::string>;

constexpr const char* kList = ".opwright-module";
constexpr const char* kListTitle =
    "# opwright convert --force replaces these files, and no others.";

bool is_there(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

std::string list_of(const Paths& paths) {
  std::string text = std::string(kListTitle) + '\n';
  for (const std::string& path : paths) text += path + '\n';
  return text;
}

Paths listed_in(const fs::path& folder) {
  if (!is_there(folder / kList)) return {};
  std::istringstream lines(toolchain::read_file(folder / kList));
  Paths paths;
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with('\r')) line.pop_back();
    if (line.empty() || line.find(kListTitle) != std::string::npos) continue;
    const fs::path path = line;
    require(path.is_relative() && std::count(path.begin(), path.end(), "..") == 0,
            "{} is damaged: it names {}, which is outside the module", (folder / kList).string(),
            line);
    paths.insert(line);
  }
  return paths;
}

// Through a link, it would be a file somewhere else.
void require_plain_parents(const fs::path& folder, const fs::path& path) {
  for (fs::path parent = path.parent_path(); !parent.empty(); parent = parent.parent_path())
    require(!is_there(folder / parent) || fs::is_directory(fs::symlink_status(folder / parent)),
            "{} must be a folder, and not a link; move it away", (folder / parent).string());
}

// Takes them back unless they are kept.
class Renames {
 public:
  Renames() = default;
  Renames(const Renames&) = delete;
  Renames& operator=(const Renames&) = delete;
  ~Renames() {
    std::error_code ignored;
    for (; !done_.empty(); done_.pop_back())
      fs::rename(done_.back().second, done_.back().first, ignored);
  }

  void add(const fs::path& from, const fs::path& to) {
    fs::create_directories(to.parent_path());
    fs::rename(from, to);
    done_.emplace_back(from, to);
  }
  void keep() { done_.clear(); }

 private:
  std::vector<std::pair<fs::path, fs::path>> done_;
};

// The folder itself stays, with its permissions, the user's files and any shell that is in it.
void replace(const fs::path& folder, const Files& files, const Paths& paths) {
  const Paths old = listed_in(folder);
  Paths both = old;
  both.insert(paths.begin(), paths.end());
  for (const std::string& path : both) {
    require_plain_parents(folder, path);
    const fs::file_status status = fs::symlink_status(folder / path);
    require(!fs::exists(status) || (old.contains(path) && !fs::is_directory(status)),
            "the module needs {}, which opwright did not write; move it away",
            (folder / path).string());
  }

  const toolchain::TemporaryDirectory stage(folder);
  const fs::path incoming = stage.path() / "new";
  const fs::path outgoing = stage.path() / "old";
  write_files(incoming, files);
  // If the process is killed half way, the next --force still knows every file.
  toolchain::write_file(stage.path() / kList, list_of(both));
  Renames renames;
  if (is_there(folder / kList)) renames.add(folder / kList, outgoing / kList);
  renames.add(stage.path() / kList, folder / kList);
  for (const std::string& path : both) {
    const auto file = files.find(path);
    // A file that keeps its time is not built again.
    if (file != files.end() && fs::is_regular_file(folder / path) &&
        toolchain::read_file(folder / path) == file->second)
      continue;
    if (is_there(folder / path)) renames.add(folder / path, outgoing / path);
    if (file != files.end()) renames.add(incoming / path, folder / path);
  }
  toolchain::update_file(folder / kList, list_of(paths));
  renames.keep();
}

}  // namespace

void check_output(const fs::path& folder, bool may_replace) {
  if (!is_there(folder)) return;
  const bool is_ours =
      fs::is_directory(folder) && (fs::is_regular_file(folder / kList) || fs::is_empty(folder));
  require(
      is_ours,
      "Output path {} already exists, and is no module that opwright wrote, so not even --force "
      "replaces it",
      folder.string());
  require(may_replace, "Output path {} already exists; pass --force to replace it",
          folder.string());
}

void write_output(const fs::path& folder, const Files& files, bool may_replace) {
  Paths paths;
  for (const auto& each : files) paths.insert(each.first);
  try {
    check_output(folder, may_replace);
    if (is_there(folder)) return replace(folder, files, paths);
    fs::path whole = fs::weakly_canonical(fs::absolute(folder));
    if (!whole.has_filename()) whole = whole.parent_path();
    fs::create_directories(whole.parent_path());
    const toolchain::TemporaryDirectory stage(whole.parent_path());
    write_files(stage.path() / "new", files);
    toolchain::write_file(stage.path() / "new" / kList, list_of(paths));
    fs::rename(stage.path() / "new", whole);
  } catch (const fs::filesystem_error& error) {
    fail(OW_SYSTEM_ERROR, "cannot write {}: {}", folder.string(), error.code().message());
  }
}

void write_files(const fs::path& folder, const Files& files) {
  for (const auto& [path, text] : files) {
    fs::create_directories((folder / path).parent_path());
    toolchain::write_file(folder / path, text);
  }
}

}  // namespace opwright::aot
