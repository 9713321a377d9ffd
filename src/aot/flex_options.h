// A custom operator's options, which LiteRT's converter stores as a FlexBuffers map.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "ir/attribute_value.h"

namespace opwright::aot {

using Options = std::map<std::string, ir::AttributeValue>;

// Named and typed as ow_aot_option says. No bytes are no options. Throws if they are no such map.
Options read_flex_options(std::string_view bytes);

}  // namespace opwright::aot
