#include "toolchain/core_variants.h"

#include <cctype>
#include <sstream>

#include "base/error.h"
#include "toolchain/process.h"

namespace opwright::toolchain {
namespace {

constexpr std::string_view kSeparator = "\n#pragma opwright end_of_cube_variant\n";

std::string run_tool(const Command& command) {
  Outcome outcome = run_captured(command);
  if (outcome.status != 0) fail(OW_SYSTEM_ERROR, "{} failed: {}", command[0], outcome.errors);
  return std::move(outcome.output);
}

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
  const std::string suffix =
      std::to_string(std::stoull(digest(read_file(cube)).substr(16), nullptr, 16));
  std::string renames;
  std::istringstream symbols(run_tool({"nm", "-P", "--defined-only", cube.string()}));
  for (std::string line; std::getline(symbols, line);) {
    std::string symbol;
    char type = '\0';
    std::istringstream(line) >> symbol >> type;
    const bool is_shared = std::isupper(type) != 0 || type == 'u' || type == 'n';
    if (is_shared && !symbol.starts_with('.') && symbol.find(kCubeBodyMark) == std::string::npos)
      renames += fmt::format("{0} {0}.{1}\n", symbol, suffix);
  }
  const TemporaryDirectory scratch;
  write_file(scratch.path() / "renames", renames + "\n");
  // The host's globals are constructed once, by the other object.
  run_tool({"objcopy", "--redefine-syms", (scratch.path() / "renames").string(), "-R",
            ".init_array*", "-R", ".rela.init_array*", cube.string()});
  run_tool({"ld", "-r", vector.string(), cube.string(), "-o", fs::absolute(output).string()});
}

}  // namespace opwright::toolchain
