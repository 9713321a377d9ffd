// Changes to a project's files, which are shown, or made and then kept or taken back.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "toolchain/files.h"
#include "toolchain/signals.h"

namespace opwright::torchify {

namespace fs = std::filesystem;

struct Change {
  fs::path path;                        // relative to the project
  std::optional<std::string> contents;  // none, to remove the file
};

// As `diff -u` and `patch -p1` have it.
std::string unified_diff(const fs::path& folder, const std::vector<Change>& changes);

// Makes the changes, and gives the project an empty folder `build` if there are any. Unless it is
// committed, it puts all back when it ends.
class Transaction {
 public:
  explicit Transaction(fs::path folder) : folder_(std::move(folder)) {}
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void apply(const std::vector<Change>& changes);
  // Keeps the backups, and what the old `build` had that the new one has not. Says what was done.
  std::vector<std::string> commit();

 private:
  struct Backup {
    fs::path original;
    fs::path copy;
  };

  Backup set_aside(const fs::path& path);
  void make_folder(const fs::path& path);

  toolchain::DeferredSignals signals_;
  fs::path folder_;
  std::vector<fs::path> created_;
  std::vector<Backup> backups_;
  std::optional<Backup> old_build_;
  std::vector<std::string> report_;
};

}  // namespace opwright::torchify
