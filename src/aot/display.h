// Numbers and names as messages and reports show them.
#pragma once

#include <cstdint>
#include <string>

namespace opwright::aot {

// As "1,234,567".
std::string grouped(uint64_t number);

// Control characters and bytes that are no UTF-8 become "?".
std::string printable(const std::string& text);

}  // namespace opwright::aot
