// The text files that are built into opwright: kernels/NAME, from here and from src/firmware,
// resources/NAME, and isa/NAME.
#pragma once

#include <span>
#include <string_view>

namespace opwright::aot {

struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

std::span<const EmbeddedFile> embedded_files();
std::string_view embedded(std::string_view path);

}  // namespace opwright::aot
