// The text of printf and DumpTensor.
#pragma once

#include <string>

#include "aicore/core.h"

namespace opwright::aicore {

// As printf, but arguments know their types, so one that does not suit its conversion is converted
// and never misread.
std::string format_text(const ow_text& text);

void dump(Core& core, const ow_span& span, ow_type type, uint32_t label, uint32_t count,
          uint32_t row_length);

}  // namespace opwright::aicore
