#include "toolchain/symbols.h"

#include <fmt/format.h>

#include <sstream>

#include "toolchain/process.h"

namespace opwright::toolchain {

std::vector<Symbol> defined_symbols(const fs::path& object) {
  std::vector<Symbol> symbols;
  std::istringstream lines(output_of({"nm", "-P", fs::absolute(object).string()}));
  for (std::string line; std::getline(lines, line);) {
    std::string name;
    char type = '\0';
    std::istringstream(line) >> name >> type;
    const bool is_shared = std::string_view("WVun").find(type) != std::string_view::npos;
    if (is_shared || std::string_view("BCDGRST").find(type) != std::string_view::npos)
      symbols.push_back({std::move(name), is_shared});
  }
  return symbols;
}

std::string with_suffix(const std::string& symbol, uint64_t number) {
  return fmt::format("{}.{}", symbol, number);
}

uint64_t suffix_for(std::string_view contents) {
  return std::stoull(digest(contents).substr(16), nullptr, 16);
}

void rename_symbols(const fs::path& object, const Renames& renames, const fs::path& result) {
  // objcopy refuses an empty list.
  std::string list = "# old new\n";
  for (const auto& [from, to] : renames) list += fmt::format("{} {}\n", from, to);
  const TemporaryDirectory scratch;
  write_file(scratch.path() / "renames", list);
  output_of({"objcopy", "--redefine-syms", (scratch.path() / "renames").string(),
             fs::absolute(object).string(), fs::absolute(result).string()});
}

}  // namespace opwright::toolchain
