#include "aot/ascendc/carried_sources.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "aot/embedded.h"
#include "aot/emit/c_text.h"
#include "base/ascii.h"
#include "toolchain/encoding.h"
#include "toolchain/files.h"

namespace opwright::aot {
namespace {

namespace fs = std::filesystem;

// Those that add nothing to a program by being included.
bool is_standard(std::string_view name) {
  constexpr std::string_view kNames =
      " algorithm array assert.h cassert cfloat climits cmath csetjmp cstddef cstdint cstdio "
      "cstdlib cstring float.h functional initializer_list limits limits.h math.h numeric optional"
      " setjmp.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h tuple type_traits utility ";
  return kNames.find(fmt::format(" {} ", name)) != std::string_view::npos;
}

// What the line includes, if it does.
std::string included_by(std::string_view line) {
  for (const std::string_view word : {"#", "include"}) {
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    if (!line.starts_with(word)) return "";
    line.remove_prefix(word.size());
  }
  const size_t start = line.find_first_not_of(" \t");
  if (start == std::string_view::npos || (line[start] != '"' && line[start] != '<')) return "";
  return std::string(line.substr(start + 1, line.find_first_of("\">", start + 1) - start - 1));
}

std::string plain_name(std::string name) {
  std::ranges::replace_if(
      name, [](char each) { return !ascii::is_alphanumeric(each) && each != '.'; }, '_');
  name.erase(0, name.find_first_not_of("._"));
  // No build that gathers sources by their ending must take it for one.
  return name.ends_with(".h") ? name : name + ".h";
}

}  // namespace

CarriedSources::CarriedSources(std::string prefix, Folders own)
    : prefix_(std::move(prefix)), own_(std::move(own)) {}

std::string CarriedSources::rewrite(std::string_view text, const Folders& folders,
                                    const std::string& way) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::string copy;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const std::string spelt = included_by(line);
    if (is_standard(spelt)) {
      standard_.insert(spelt);
      // The others have guards, but these would take the place of a kernel's own assert.
      copy += fmt::format("{}#include <{}>", spelt.find("assert") != std::string::npos ? "// " : "",
                          spelt);
    } else if (const std::string name = spelt.empty() ? "" : carry(spelt, folders); !name.empty()) {
      copy += fmt::format("#include \"{}{}\"", way, name);
    } else {
      copy += with_prefix(line, prefix_);
    }
    copy += '\n';
  }
  return copy;
}

std::string CarriedSources::add(const std::string& origin, const std::string& name,
                                std::string_view text, const Folders& folders) {
  std::string free = plain_name(name);
  for (int twin = 2; files_.contains(fmt::format("src/{}/{}", prefix_, free)); ++twin)
    free = fmt::format("{}_{}", twin, plain_name(name));
  names_[origin] = free;
  std::string& copy = files_[fmt::format("src/{}/{}", prefix_, free)];
  // Firmware is built with strict warnings, which kernels were not written for.
  copy = "#ifdef __cplusplus\n#pragma GCC system_header\n#endif\n#line 1\n";
  copy += rewrite(text, folders, "");
  return free;
}

std::string CarriedSources::carry(const std::string& spelt, const Folders& folders) {
  for (const Folders* list : {&folders, &std::as_const(own_)}) {
    for (const fs::path& folder : *list) {
      std::error_code ignored;
      if (!fs::is_regular_file(folder / spelt, ignored)) continue;
      const fs::path path = fs::canonical(folder / spelt);
      if (names_.contains(path)) return names_.at(path);
      // Its own folder comes first, in the place of its includer's.
      Folders inner = list == &own_ ? Folders(1) : folders;
      inner[0] = path.parent_path();
      const std::string text = toolchain::read_file(path);
      return add(path, spelt, toolchain::repair_encoding(text).value_or(text), inner);
    }
  }
  if (names_.contains(spelt)) return names_.at(spelt);
  const std::span<const EmbeddedFile> built_in = embedded_files();
  const auto found = std::ranges::find(built_in, spelt, &EmbeddedFile::path);
  return found == built_in.end() ? "" : add(spelt, spelt, found->text, {});
}

std::string CarriedSources::adopt(std::string_view text, const Folders& folders) {
  return rewrite(text, folders, prefix_ + "/");
}

std::string CarriedSources::include(const fs::path& source, const Folders& folders) {
  Folders all = {source.parent_path()};
  all.insert(all.end(), folders.begin(), folders.end());
  return fmt::format("#include \"{}/{}\"\n", prefix_, carry(source.filename(), all));
}

std::string CarriedSources::standard_includes() const {
  std::string lines;
  for (const std::string& name : standard_) lines += fmt::format("#include <{}>\n", name);
  return lines;
}

}  // namespace opwright::aot
