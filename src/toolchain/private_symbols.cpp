#include "toolchain/private_symbols.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "toolchain/symbols.h"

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

}  // namespace

void make_device_symbols_private(const fs::path& object,
                                 const std::set<std::string, std::less<>>& device_names,
                                 uint64_t suffix) {
  if (device_names.empty()) return;
  Renames renames;
  for (const auto& [symbol, is_shared] : defined_symbols(object)) {
    if (is_shared && belongs_to(symbol, device_names))
      renames[symbol] = with_suffix(symbol, suffix);
  }
  if (!renames.empty()) rename_symbols(object, renames, object);
}

}  // namespace opwright::toolchain
