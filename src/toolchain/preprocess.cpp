#include "toolchain/preprocess.h"

#include <algorithm>
#include <set>

#include "toolchain/encoding.h"
#include "toolchain/text.h"
#include "toolchain/tokenizer.h"

namespace opwright::toolchain {
namespace {

std::set<fs::path> users_files(const Outcome& outcome, const std::string& source) {
  std::set<fs::path> paths = {fs::absolute(source)};
  // clang names a UTF-16 file only in its refusal.
  constexpr std::string_view kRefusal = "byte order mark detected in '";
  if (const size_t at = outcome.errors.find(kRefusal); at != std::string::npos) {
    const size_t start = at + kRefusal.size();
    const fs::path path =
        outcome.errors.substr(start, outcome.errors.find("', but", start) - start);
    if (fs::exists(path)) paths.insert(fs::absolute(path));
  }
  const Tokens tokens(outcome.output);
  for (const auto& [path, is_system] : tokens.files()) {
    std::error_code ignored;
    if (!is_system && fs::is_regular_file(path, ignored)) paths.insert(fs::absolute(path));
  }
  return paths;
}

// The user's folders again under another root, as links, but for the files that needed repair.
class Mirror {
 public:
  std::string root() const { return directory_.path().string(); }
  std::string path_of(const fs::path& original) const {
    return root() + fs::weakly_canonical(fs::absolute(original)).string();
  }

  void replace(const fs::path& original, const std::string& contents) const {
    fs::path folder;
    for (const fs::path& part : fs::canonical(original).parent_path()) open(folder /= part);
    fs::remove(path_of(original));
    write_file(path_of(original), contents);
  }

 private:
  // Turns the link to a folder into a folder of links.
  void open(const fs::path& folder) const {
    const fs::path copy = path_of(folder);
    if (fs::is_symlink(copy)) fs::remove(copy);
    fs::create_directories(copy);
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
      fs::create_symlink(entry.path(), copy / entry.path().filename(), ignored);
    }
  }

  TemporaryDirectory directory_;
};

Outcome preprocess_in(const Mirror& mirror, const Command& compiler, Command flags,
                      const std::string& source) {
  for (size_t i = 1; i < flags.size(); ++i) {
    const bool includes_file = flags[i - 1] == "-include" && fs::path(flags[i]).is_absolute();
    if (flags[i - 1] == "-I" || flags[i - 1] == "-iquote" || includes_file)
      flags[i] = mirror.path_of(flags[i]);
  }
  Outcome outcome = run_captured(compiler + flags + Command{"-E", mirror.path_of(source)});
  outcome.output = replace_all(std::move(outcome.output), mirror.root(), "");
  outcome.errors = replace_all(std::move(outcome.errors), mirror.root(), "");
  if (const auto flag = std::find(flags.begin(), flags.end(), "-MF");
      flag != flags.end() && fs::exists(flag[1])) {
    write_file(flag[1], replace_all(read_file(flag[1]), mirror.root(), ""));
  }
  return outcome;
}

}  // namespace

Outcome preprocess(const Command& compiler, const Command& flags, const std::string& source) {
  Outcome outcome = run_captured(compiler + flags + Command{"-E", source});
  std::optional<Mirror> mirror;
  std::set<fs::path> seen;
  // A repair may bring back an #include of another file that needs one.
  while (true) {
    bool has_repaired = false;
    for (const fs::path& path : users_files(outcome, source)) {
      const auto repaired =
          seen.insert(fs::canonical(path)).second ? repair_encoding(read_file(path)) : std::nullopt;
      if (!repaired) continue;
      if (!mirror) mirror.emplace();
      mirror->replace(path, *repaired);
      has_repaired = true;
    }
    if (!has_repaired) return outcome;
    outcome = preprocess_in(*mirror, compiler, flags, source);
  }
}

}  // namespace opwright::toolchain
