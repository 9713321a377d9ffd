#pragma once

#include <cstdint>
#include <string_view>

namespace opwright {

// The program, or a shared library that is loaded.
struct Module {
  uintptr_t begin = 0;
  uintptr_t end = 0;
  std::string_view path;  // empty for the program

  bool holds(uintptr_t address) const { return begin <= address && address < end; }
};

// It holds nothing if none has that address. Unlike dladdr, this searches no symbols.
Module find_module(uintptr_t address);

}  // namespace opwright
