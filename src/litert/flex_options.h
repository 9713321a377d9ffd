// A custom operator's options, which LiteRT's converter stores as a FlexBuffers map.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "ir/attribute_value.h"

namespace opwright::litert {

using CustomOptions = std::map<std::string, ir::AttributeValue>;

// Named and typed as ow_aot_option says. No bytes are no options. Throws if they are no such map.
CustomOptions read_flex_options(std::string_view bytes);

}  // namespace opwright::litert
