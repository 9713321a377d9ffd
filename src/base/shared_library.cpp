#include "base/shared_library.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>

#include "base/error.h"

namespace opwright {
namespace {

namespace fs = std::filesystem;

// The loader knows a file by its path first, and only then by its inode. So each new file at one
// path gets a spelling of its own.
std::string spelling_of(const fs::path& path, const struct stat& file) {
  static std::mutex mutex;
  static auto* const seen = new std::map<fs::path, std::pair<ino_t, std::string>>;
  const std::lock_guard lock(mutex);
  auto& [inode, padding] = seen->try_emplace(path, file.st_ino, "/").first->second;
  if (inode != file.st_ino) padding += "./";
  inode = file.st_ino;
  return path.parent_path().string() + padding + path.filename().string();
}

// The loader would crash on one whose copy or download was cut short.
bool is_truncated(const fs::path& path, uint64_t bytes) {
  ElfW(Ehdr) header{};
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header);
  const bool is_elf = std::string_view(reinterpret_cast<char*>(header.e_ident), SELFMAG) == ELFMAG;
  return is_elf && header.e_shoff + uint64_t{header.e_shnum} * header.e_shentsize > bytes;
}

}  // namespace

void* load_symbol(const std::string& path, const char* symbol) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0) {
    fail(OW_INVALID_ARGUMENT, "cannot load {}: {}", path, std::generic_category().message(errno));
  }
  if (S_ISDIR(file.st_mode)) {
    fail(OW_INVALID_ARGUMENT, "{} is a folder. Build it with: opwright build FOLDER -o LIBRARY.so",
         path);
  }
  if (is_truncated(path, file.st_size))
    fail(OW_INVALID_ARGUMENT, "cannot load {}: the file is cut short", path);
  void* library = dlopen(spelling_of(fs::canonical(path), file).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library != nullptr) return dlsym(library, symbol);
  const std::string cause = dlerror();
  if (cause.starts_with("libopwright")) {
    fail(OW_INVALID_ARGUMENT,
         "{} was built for another ABI version than that of opwright {}: it needs {}. Build it "
         "again with opwright build",
         path, OPWRIGHT_VERSION, cause.substr(0, cause.find(':')));
  }
  fail(OW_INVALID_ARGUMENT, "cannot load {}: {}", path, cause);
}

}  // namespace opwright
