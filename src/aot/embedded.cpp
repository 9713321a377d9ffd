#include "aot/embedded.h"

#include "base/error.h"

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

}  // namespace opwright::aot
