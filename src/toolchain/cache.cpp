#include "toolchain/cache.h"

#include <unistd.h>

#include <chrono>

#include "base/error.h"
#include "base/settings.h"

namespace opwright::toolchain {

fs::path cache_directory() {
  fs::path directory = fs::path(text_setting("HOME").value_or("/")) / ".cache/opwright";
  if (const auto base = text_setting("XDG_CACHE_HOME")) directory = fs::path(*base) / "opwright";
  if (const auto chosen = text_setting("OPWRIGHT_CACHE_DIR")) directory = *chosen;
  std::error_code failure;
  fs::create_directories(directory, failure);
  const fs::path real = fs::canonical(directory, failure);
  return failure ? directory : real;
}

fs::path writable_cache_directory() {
  fs::path directory = cache_directory();
  if (access(directory.c_str(), W_OK | X_OK) != 0 || !fs::is_directory(directory)) {
    fail(OW_INVALID_ARGUMENT,
         "cannot write to the cache {}; set OPWRIGHT_CACHE_DIR to another folder",
         directory.string());
  }
  return directory;
}

fs::path cache_location(std::string_view kind, std::string_view key) {
  return cache_directory() / kind / digest(key);
}

fs::path cached_directory(std::string_view kind, std::string_view key,
                          const std::function<void(const fs::path&)>& fill) {
  fs::path entry = cache_location(kind, key);
  const fs::path parent = entry.parent_path();
  std::error_code failure;
  if (!fs::exists(entry, failure)) {
    fs::create_directories(writable_cache_directory() / kind);
    const TemporaryDirectory partial(parent);
    fill(partial.path());
    fs::permissions(partial.path(), fs::status(parent).permissions());
    fs::rename(partial.path(), entry, failure);
    // Losing the race to another process is as good as winning it.
    if (failure && !fs::exists(entry))
      throw fs::filesystem_error("cannot fill the cache", entry, failure);
  }
  fs::last_write_time(entry, fs::file_time_type::clock::now(), failure);
  return entry;
}

void prune_cache(std::string_view kind) {
  const auto oldest = fs::file_time_type::clock::now() - std::chrono::days(30);
  std::error_code failure;
  const fs::path folder = cache_directory() / kind;
  if (access(folder.c_str(), W_OK) != 0) return;
  for (const auto& entry : fs::directory_iterator(folder, failure)) {
    const auto used = entry.last_write_time(failure);
    if (failure || used >= oldest) continue;
    // Moved aside first, so that nobody finds a part of it.
    const TemporaryDirectory bin(entry.path().parent_path());
    fs::rename(entry.path(), bin.path() / "entry", failure);
  }
}

}  // namespace opwright::toolchain
