// The parts of add_move_lowerings. Where the graph engine has a like operator, they list it too.
#pragma once

#include "firmware/region.h"

namespace opwright::firmware {

void add_shape_lowerings(Lowerings& lowerings);
void add_slice_lowerings(Lowerings& lowerings);
void add_padding_lowerings(Lowerings& lowerings);
void add_gather_lowerings(Lowerings& lowerings);
void add_resizing_lowerings(Lowerings& lowerings);

}  // namespace opwright::firmware
