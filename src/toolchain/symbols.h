// The symbols of object files.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "toolchain/files.h"

namespace opwright::toolchain {

struct Symbol {
  std::string name;
  bool is_shared;  // the linker keeps one of its definitions, in silence
};

// Those that other objects can see, and the names of section groups.
std::vector<Symbol> defined_symbols(const fs::path& object);

// Debuggers take a number after a dot for the suffix of a clone, and so still know the function.
std::string with_suffix(const std::string& symbol, uint64_t number);
// A number that other contents are unlikely to have.
uint64_t suffix_for(std::string_view contents);

using Renames = std::map<std::string, std::string>;

// `result` may be `object`.
void rename_symbols(const fs::path& object, const Renames& renames, const fs::path& result);

}  // namespace opwright::toolchain
