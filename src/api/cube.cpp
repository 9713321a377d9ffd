// The entries of the cube unit's instructions.
#include "aicore/cube_unit.h"
#include "aicore/sync.h"
#include "api/execute.h"

using opwright::aicore::Core;
using opwright::api::execute;

ow_cube_registers* ow_cube() {
  return execute(nullptr, [](Core& core) { return &core.registers().cube; });
}

int ow_has_cube_unit() {
  return execute(nullptr, [](const Core& core) { return core.has_cube_unit() ? 1 : 0; });
}

int ow_has_vector_unit() {
  return execute(nullptr, [](const Core& core) { return core.has_vector_unit() ? 1 : 0; });
}

#define OW_DEFINE(unit, Shape)                                                 \
  void ow_##unit(const Shape* instruction) {                                   \
    execute(instruction->name, [&](Core& core) { unit(core, *instruction); }); \
  }
OW_DEFINE(copy_to_fractals, ow_fractal_copy)
OW_DEFINE(load_fractals, ow_fractal_load)
OW_DEFINE(load_patches, ow_patch_load)
OW_DEFINE(fill_fractals, ow_transfer)
#undef OW_DEFINE

void ow_mmad(const ow_product* product, const ow_matrix* sums, int accumulates) {
  execute(product->name, [&](Core& core) { mmad(core, *product, *sums, accumulates != 0); });
}

void ow_move_matrix(const ow_output* output, const ow_matrix* src, uint32_t rows,
                    uint32_t columns) {
  execute(output->name, [&](Core& core) { move_matrix(core, *output, *src, rows, columns); });
}

void ow_matmul(const ow_product* product, const ow_output* output) {
  execute(product->name, [&](Core& core) { matmul(core, *product, *output); });
}

void ow_matmul_keep(const void* owner, const ow_product* product, int accumulates) {
  execute(product->name,
          [&](Core& core) { keep_product(core, owner, *product, accumulates != 0); });
}

void ow_matmul_emit(const void* owner, const ow_output* output, uint32_t first_row,
                    uint32_t first_column, uint32_t rows, uint32_t columns) {
  execute(output->name, [&](Core& core) {
    emit_product(core, owner, *output, first_row, first_column, rows, columns);
  });
}

void ow_matmul_stage(const char* name, const void* owner, ow_span* span) {
  execute(name, [&](Core& core) { stage_input(core, owner, *span); });
}

void ow_matmul_meet() {
  execute("IterateAll", [](Core& core) { meet_partner(core); });
}
