#pragma once

#include "aot/emit/module_facts.h"

namespace opwright::aot {

std::string_view name_of(firmware::Role role);

// An SVG with a box for each buffer: steps go to the right, and addresses up.
std::string draw_arenas(const ModuleFacts& module);

}  // namespace opwright::aot
