// Copies C++ sources into a module, with all the headers that they include.
#pragma once

#include <filesystem>
#include <set>
#include <vector>

#include "aot/files.h"

namespace opwright::aot {

// The copies lie side by side in one folder, so they need no include path. Each ow_ in them becomes
// the prefix of the instructions.
class CarriedSources {
 public:
  using Folders = std::vector<std::filesystem::path>;

  // `own` has opwright's headers.
  CarriedSources(std::string prefix, Folders own);

  // Gives the text for a file in src/, and carries what it includes.
  std::string adopt(std::string_view text, const Folders& folders = {});
  // Gives the line that includes the copy.
  std::string include(const std::filesystem::path& source, const Folders& folders);

  // Kernels are compiled within a namespace, so these must come before it.
  std::string standard_includes() const;
  const Files& files() const { return files_; }

 private:
  std::string rewrite(std::string_view text, const Folders& folders, const std::string& way);
  // Empty if there is no such file.
  std::string carry(const std::string& spelt, const Folders& folders);
  std::string add(const std::string& origin, const std::string& name, std::string_view text,
                  const Folders& folders);

  std::string prefix_;
  Folders own_;
  std::map<std::string, std::string> names_;  // by their origins
  std::set<std::string> standard_;
  Files files_;
};

}  // namespace opwright::aot
