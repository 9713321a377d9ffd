#include "toolchain/sources.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>

#include "toolchain/encoding.h"
#include "toolchain/text.h"

namespace opwright::toolchain {
namespace {

// Windows tools may change an extension's case.
std::string extension_of(const fs::path& path) {
  std::string extension = path.extension().string();
  for (char& letter : extension)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension;
}

bool is_hidden(const fs::path& path) { return path.filename().string().starts_with('.'); }

}  // namespace

bool holds_no_sources(const fs::path& folder) {
  std::error_code ignored;
  return is_hidden(folder) || fs::exists(folder / "CMakeCache.txt", ignored);
}

bool is_source(const fs::path& path) {
  static const std::set<fs::path> extensions = {".asc", ".cce", ".cpp", ".cc", ".cxx", ".c"};
  return extensions.contains(extension_of(path));
}

std::string source_text(const fs::path& path) {
  std::string text = read_file(path);
  text = repair_encoding(text).value_or(text);
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

// Projects also keep kernels in .cpp files.
Language language_of(const fs::path& path) {
  if (path.extension() == ".c") return Language::kC;
  if (is_one_of(extension_of(path), {".asc", ".cce"})) return Language::kAscendC;
  const std::string text = source_text(path);
  // The first two end an #include.
  for (const char* sign : {".asc\"", ".cce\"", "__global__", "<<<", "kernel_operator.h"}) {
    if (text.find(sign) != std::string::npos) return Language::kAscendC;
  }
  return Language::kCxx;
}

std::vector<fs::path> find_sources(const fs::path& folder) {
  std::vector<fs::path> paths;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
    if (entry->is_directory() && holds_no_sources(entry->path())) entry.disable_recursion_pending();
    if (!is_hidden(entry->path()) && entry->is_regular_file() && is_source(entry->path()))
      paths.push_back(entry->path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

// A source that another one includes is no unit of its own.
std::vector<fs::path> without_included(std::vector<fs::path> paths) {
  std::set<fs::path> included;
  for (const fs::path& path : paths) {
    std::istringstream lines(source_text(path));
    for (std::string line; std::getline(lines, line);) {
      const size_t hash = line.find_first_not_of(" \t");
      const size_t open = line.find('"');
      if (open == std::string::npos || line[hash] != '#' || line.find("include") > open) continue;
      const fs::path name = line.substr(open + 1, line.find('"', open + 1) - open - 1);
      if (!is_source(name)) continue;
      const fs::path beside = (path.parent_path() / name).lexically_normal();
      included.insert(fs::exists(beside) ? beside : name.filename());
    }
  }
  std::erase_if(paths, [&](const fs::path& path) {
    return included.contains(path) || included.contains(path.filename());
  });
  return paths;
}

}  // namespace opwright::toolchain
