#include "toolchain/toolkit.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "base/error.h"
#include "base/settings.h"
#include "toolchain/cache.h"
#include "toolchain/process.h"
#include "toolchain/text.h"

namespace opwright::toolchain {
namespace {

constexpr const char* kHome = "latest";

struct Rule {
  std::string verb;
  std::string subject;
  std::string object;
};

std::vector<Rule> parse_rules(const std::string& layout) {
  std::vector<Rule> rules;
  std::istringstream lines(layout);
  for (std::string line; std::getline(lines, line);) {
    Rule rule;
    std::istringstream(line) >> rule.verb >> rule.subject >> rule.object;
    if (!rule.verb.empty() && !rule.verb.starts_with('#')) rules.push_back(rule);
  }
  return rules;
}

bool sets_variable(const Rule& rule) {
  return is_one_of(rule.verb, {"export", "search", "default"});
}

// What users install. Unlike the cache, it must last.
fs::path data_directory() {
  if (const auto chosen = text_setting("OPWRIGHT_DATA_DIR")) return fs::absolute(*chosen);
  if (const auto base = text_setting("XDG_DATA_HOME")) return fs::absolute(*base) / "opwright";
  return fs::absolute(text_setting("HOME").value_or("/")) / ".local/share/opwright";
}

// Copied files count by their contents, and linked headers by their names.
std::string identity_of(const Installation& installation) {
  std::vector<std::string> parts = {installation.prefix.string(),
                                    installation.core_library().string(), OPWRIGHT_VERSION};
  for (const auto& entry :
       fs::recursive_directory_iterator(installation.compat_directory() / "toolkit")) {
    if (entry.is_regular_file()) parts.push_back(entry.path().string() + read_file(entry.path()));
  }
  for (const auto& entry : fs::directory_iterator(installation.compat_directory() / "include")) {
    parts.push_back(entry.path().string());
  }
  std::sort(parts.begin(), parts.end());
  std::string identity = cache_directory().string() + '\0' + data_directory().string();
  for (const std::string& part : parts) identity += part + '\0';
  return identity;
}

}  // namespace

Toolkit::Toolkit(const Installation& installation)
    : installation_(installation),
      layout_(read_file(installation.compat_directory() / "toolkit/layout.txt")) {
  const std::string identity = identity_of(installation);
  // The scripts inside name the folder's final place.
  home_ = cache_location("toolkits", identity) / kHome;
  cached_directory("toolkits", identity, [this](const fs::path& root) { fill(root); });
  for (const Rule& rule : parse_rules(layout_)) {
    // Only an installer needs it, and says so if it is missing.
    std::error_code ignored;
    if (rule.verb == "user-folder")
      fs::create_directories(data_directory() / rule.subject, ignored);
  }
}

void Toolkit::fill(const fs::path& root) const {
  const fs::path home = root / kHome;
  fs::create_directories(home / "include");
  fs::create_directory_symlink(installation_.prefix, home / "opwright");
  fs::create_directory_symlink(installation_.include_directory() / "opwright",
                               home / "include/opwright");
  for (const auto& entry : fs::directory_iterator(installation_.compat_directory() / "include")) {
    fs::create_symlink(entry.path(), home / "include" / entry.path().filename());
  }
  const std::string linker_script =
      fmt::format("INPUT(AS_NEEDED(\"{}\" \"{}\"))\n", installation_.acl_library().string(),
                  installation_.core_library().string());

  for (const Rule& rule : parse_rules(layout_)) {
    if (sets_variable(rule)) continue;
    const auto& [verb, subject, object] = rule;
    const fs::path path = (home / subject).lexically_normal();
    fs::create_directories(path.parent_path());
    if (verb == "link") {
      fs::create_symlink((home / object).lexically_relative(path.parent_path()), path);
    } else if (verb == "file" || verb == "program") {
      write_file(path, read_file(installation_.compat_directory() / "toolkit" / object));
      if (verb == "program") fs::permissions(path, fs::status(home).permissions());
    } else if (verb == "user-folder") {
      fs::create_directory_symlink(data_directory() / subject, path);
    } else if (verb == "acl-library") {
      fs::create_symlink(installation_.acl_library(), path);
    } else if (verb == "library-alias") {
      write_file(path, linker_script);
    } else if (verb == "exports") {
      write_file(path, shell_exports());
    } else {
      fail(OW_INTERNAL_ERROR, "the toolkit's layout has an unknown rule: {}", verb);
    }
  }
}

std::vector<Export> Toolkit::exports() const {
  using Old = Export::Old;
  std::vector<Export> exports = {
      {"LD_LIBRARY_PATH", installation_.library_directory().string(), Old::kAppended}};
  for (const Rule& rule : parse_rules(layout_)) {
    if (!sets_variable(rule)) continue;
    const auto& [verb, name, place] = rule;
    const Old old = verb == "search"    ? Old::kAppended
                    : verb == "default" ? Old::kKept
                                        : Old::kReplaced;
    exports.push_back({name, (place == "." ? home_ : home_ / place).string(), old});
  }
  return exports;
}

void Toolkit::enter() const {
  for (auto [name, value, old] : exports()) {
    const auto present = text_setting(name.c_str());
    if (present && old == Export::Old::kAppended) value += ":" + *present;
    if (!present || old != Export::Old::kKept) setenv(name.c_str(), value.c_str(), 1);
  }
}

std::string Toolkit::shell_exports() const {
  std::string text;
  for (const auto& [name, value, old] : exports()) {
    if (old == Export::Old::kKept) text += fmt::format("[ -n \"${{{}:-}}\" ] || ", name);
    const std::string rest =
        old == Export::Old::kAppended ? fmt::format("\"${{{0}:+:${0}}}\"", name) : "";
    text += fmt::format("export {}={}{}\n", name, shell_quoted(value), rest);
  }
  return text;
}

}  // namespace opwright::toolchain
