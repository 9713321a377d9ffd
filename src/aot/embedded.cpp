#include "aot/embedded.h"

#include "base/error.h"
#include "toolchain/text.h"

namespace opwright::aot {

std::span<const EmbeddedFile> embedded_files() {
  static const EmbeddedFile files[] = {
#include "embedded_files.inc"
  };
  return files;
}

std::string_view embedded(std::string_view path) {
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.path == path) return file.text;
  }
  fail(OW_INTERNAL_ERROR, "the file {} is not built in", path);
}

std::string filled_resource(const std::string& name,
                            const std::map<std::string, std::string>& values) {
  return toolchain::filled(embedded("resources/" + name), values);
}

}  // namespace opwright::aot
