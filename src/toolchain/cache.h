// The per-user cache. Any number of processes may share it, and it may be deleted when none runs.
#pragma once

#include <functional>
#include <string_view>

#include "toolchain/files.h"

namespace opwright::toolchain {

// OPWRIGHT_CACHE_DIR, else under XDG_CACHE_HOME or ~/.cache.
fs::path cache_directory();
// The same, and throws if it is read-only.
fs::path writable_cache_directory();

// Where cached_directory puts an entry.
fs::path cache_location(std::string_view kind, std::string_view key);

// The folder for `key`, which must say all that its contents depend on. If it is not there yet,
// `fill` gets an empty one, which takes its place whole or not at all.
fs::path cached_directory(std::string_view kind, std::string_view key,
                          const std::function<void(const fs::path&)>& fill);

// Removes the entries of a kind that were not asked for in a month.
void prune_cache(std::string_view kind);

}  // namespace opwright::toolchain
