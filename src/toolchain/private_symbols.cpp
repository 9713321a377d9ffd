#include "toolchain/private_symbols.h"

#include <algorithm>
#include <charconv>
#include <sstream>

#include "base/error.h"
#include "toolchain/process.h"

namespace opwright::toolchain {
namespace {

// Follows a mangled symbol's qualified name as far as its first template arguments. Statics, their
// guards and virtual tables count under what they belong to.
bool belongs_to(std::string_view symbol,
                const std::set<std::string, std::less<>>& qualified_names) {
  if (!symbol.starts_with("_Z")) return false;
  symbol.remove_prefix(std::min(symbol.find_first_not_of("_ZNKLTVG"), symbol.size()));
  for (std::string name; !qualified_names.contains(name);) {
    size_t length = 0;
    const auto [rest, error] =
        std::from_chars(symbol.data(), symbol.data() + symbol.size(), length);
    if (error != std::errc()) return false;
    symbol.remove_prefix(rest - symbol.data());
    name += fmt::format("::{}", symbol.substr(0, length));
    symbol.remove_prefix(std::min(length, symbol.size()));
  }
  return true;
}

std::string output_of(const Command& command) {
  Outcome outcome = run_captured(command);
  if (outcome.status != 0) fail(OW_SYSTEM_ERROR, "{} failed: {}", command[0], outcome.errors);
  return std::move(outcome.output);
}

}  // namespace

void make_device_symbols_private(const fs::path& object,
                                 const std::set<std::string, std::less<>>& device_names,
                                 const std::string& suffix) {
  if (device_names.empty()) return;
  std::string renames;
  std::istringstream symbols(output_of({"nm", "-P", fs::absolute(object).string()}));
  for (std::string line; std::getline(symbols, line);) {
    std::string symbol;
    char type = '\0';
    std::istringstream(line) >> symbol >> type;
    // Weak or unique definitions, and the names of their section groups.
    if (std::string_view("WVun").find(type) == std::string_view::npos) continue;
    if (belongs_to(symbol, device_names)) renames += fmt::format("{0} {0}.{1}\n", symbol, suffix);
  }
  if (renames.empty()) return;
  const TemporaryDirectory scratch;
  write_file(scratch.path() / "renames", renames);
  output_of({"objcopy", "--redefine-syms", (scratch.path() / "renames").string(),
             fs::absolute(object).string()});
}

}  // namespace opwright::toolchain
