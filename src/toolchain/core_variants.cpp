#include "toolchain/core_variants.h"

#include <fmt/format.h>

#include "toolchain/process.h"
#include "toolchain/symbols.h"

namespace opwright::toolchain {
namespace {

constexpr std::string_view kSeparator = "\n#pragma opwright end_of_cube_variant\n";

}  // namespace

CoreVariants CoreVariants::split(std::string_view text) {
  const size_t at = text.find(kSeparator);
  if (at == std::string_view::npos) return {std::nullopt, text};
  return {text.substr(0, at), text.substr(at + kSeparator.size())};
}

std::string CoreVariants::joined() const {
  return cube ? fmt::format("{}{}{}", *cube, kSeparator, vector) : std::string(vector);
}

void join_variant_objects(const fs::path& cube, const fs::path& vector, const fs::path& output) {
  const uint64_t suffix = suffix_for(read_file(cube));
  Renames renames;
  for (const Symbol& symbol : defined_symbols(cube)) {
    if (!symbol.name.starts_with('.') && symbol.name.find(kCubeBodyMark) == std::string::npos)
      renames[symbol.name] = with_suffix(symbol.name, suffix);
  }
  rename_symbols(cube, renames, cube);
  // The host's globals are constructed once, by the other object.
  output_of({"objcopy", "-R", ".init_array*", "-R", ".rela.init_array*", cube.string()});
  output_of({"ld", "-r", vector.string(), cube.string(), "-o", fs::absolute(output).string()});
}

}  // namespace opwright::toolchain
