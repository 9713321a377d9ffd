#include "torchify/changes.h"

#include <utility>

#include "base/error.h"
#include "toolchain/process.h"

namespace opwright::torchify {
namespace {

bool is_there(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

// Moves what `to` lacks.
void merge(const fs::path& from, const fs::path& to) {
  for (const fs::path& path : std::vector<fs::path>(fs::directory_iterator(from), {})) {
    const fs::path target = to / path.filename();
    if (!is_there(target)) {
      fs::rename(path, target);
    } else if (fs::is_directory(fs::symlink_status(path)) && fs::is_directory(target) &&
               path.filename() != "CMakeFiles") {
      merge(path, target);
    }
  }
}

}  // namespace

std::string unified_diff(const fs::path& folder, const std::vector<Change>& changes) {
  const toolchain::TemporaryDirectory scratch;
  const fs::path fresh = scratch.path() / "new";
  std::string text;
  for (const auto& [path, contents] : changes) {
    const bool exists = fs::exists(folder / path);
    toolchain::write_file(fresh, contents.value_or(""));
    const toolchain::Outcome outcome = toolchain::run_captured(
        {"diff", "-au", "--label", exists ? "a/" + path.string() : "/dev/null", "--label",
         contents ? "b/" + path.string() : "/dev/null",
         exists ? (folder / path).string() : "/dev/null", fresh.string()});
    if (outcome.status > 1) fail(OW_INVALID_ARGUMENT, "{}", outcome.errors);
    text += outcome.output;
  }
  return text;
}

Transaction::~Transaction() {
  std::error_code ignored;
  for (size_t i = created_.size(); i-- > 0;) fs::remove_all(created_[i], ignored);
  if (old_build_) backups_.push_back(*old_build_);
  for (const auto& [original, copy] : backups_) fs::rename(copy, original, ignored);
}

Transaction::Backup Transaction::set_aside(const fs::path& path) {
  fs::path copy = path.string() + ".bak";
  for (int number = 2; is_there(copy); ++number)
    copy = fmt::format("{}.bak{}", path.string(), number);
  fs::rename(path, copy);
  return {path, copy};
}

void Transaction::make_folder(const fs::path& path) {
  if (is_there(path)) return;
  make_folder(path.parent_path());
  fs::create_directory(path);
  created_.push_back(path);
}

void Transaction::apply(const std::vector<Change>& changes) {
  try {
    for (const auto& [name, contents] : changes) {
      const fs::path path = folder_ / name;
      if (is_there(path)) {
        backups_.push_back(set_aside(path));
        report_.push_back(fmt::format("{} {} (backup: {})", contents ? "changed" : "removed",
                                      name.string(),
                                      backups_.back().copy.lexically_relative(folder_).string()));
      } else {
        report_.push_back("wrote " + name.string());
      }
      if (!contents) continue;
      make_folder(path.parent_path());
      created_.push_back(path);
      toolchain::write_file(path, *contents);
    }
    if (!changes.empty() && is_there(folder_ / "build")) old_build_ = set_aside(folder_ / "build");
    make_folder(folder_ / "build");
  } catch (const fs::filesystem_error& error) {
    fail(OW_INVALID_ARGUMENT, "cannot change {}: {}", error.path1().string(),
         error.code().message());
  }
}

std::vector<std::string> Transaction::commit() {
  const std::optional<Backup> old = std::exchange(old_build_, std::nullopt);
  created_.clear();
  backups_.clear();
  if (old && fs::is_directory(fs::symlink_status(old->copy))) {
    merge(old->copy, old->original);
    fs::remove_all(old->copy);
  }
  return report_;
}

}  // namespace opwright::torchify
