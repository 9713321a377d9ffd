// The text files that are built into opwright: kernels/NAME, from here and from src/firmware,
// resources/NAME, and isa/NAME.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

namespace opwright::aot {

struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

std::span<const EmbeddedFile> embedded_files();
std::string_view embedded(std::string_view path);
// resources/<name>, with each @KEY@ replaced by its value.
std::string filled_resource(const std::string& name,
                            const std::map<std::string, std::string>& values = {});

}  // namespace opwright::aot
