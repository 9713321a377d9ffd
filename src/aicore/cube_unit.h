// The cube unit's instructions, as opwright/isa/cube.h describes them. They throw on a fault.
#pragma once

#include "aicore/core.h"
#include "opwright/isa/cube.h"

namespace opwright::aicore {

void copy_to_fractals(Core& core, const ow_fractal_copy& copy);
void load_fractals(Core& core, const ow_fractal_load& load);
void load_patches(Core& core, const ow_patch_load& load);
void fill_fractals(Core& core, const ow_transfer& fill);

void move_matrix(Core& core, const ow_output& output, const ow_matrix& src, uint32_t rows,
                 uint32_t columns);

void mmad(Core& core, const ow_product& product, const ow_matrix& sums, bool accumulates);
void matmul(Core& core, const ow_product& product, const ow_output& output);
void keep_product(Core& core, const void* owner, const ow_product& product, bool accumulates);
void emit_product(Core& core, const void* owner, const ow_output& output, uint32_t first_row,
                  uint32_t first_column, uint32_t rows, uint32_t columns);
void stage_input(Core& core, const void* owner, ow_span& span);

}  // namespace opwright::aicore
