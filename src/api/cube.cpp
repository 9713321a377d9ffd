// The entries of the cube unit's instructions.
#include "aicore/cube_unit.h"
#include "aicore/sync.h"
#include "api/execute.h"

using opwright::aicore::Core;
using opwright::aicore::announced::Matrices;
using opwright::api::execute;
using opwright::api::issue;

ow_cube_registers* ow_cube() {
  return execute(nullptr, [](Core& core) { return &core.registers().cube; });
}

int ow_has_cube_unit() {
  return execute(nullptr, [](const Core& core) { return core.has_cube_unit() ? 1 : 0; });
}

int ow_has_vector_unit() {
  return execute(nullptr, [](const Core& core) { return core.has_vector_unit() ? 1 : 0; });
}

OW_DEFINE_ENTRY(copy_to_fractals, ow_fractal_copy, instruction)
OW_DEFINE_ENTRY(load_fractals, ow_fractal_load, instruction)
OW_DEFINE_ENTRY(load_patches, ow_patch_load, instruction)
OW_DEFINE_ENTRY(fill_fractals, ow_transfer, instruction)

void ow_mmad(const ow_product* product, const ow_matrix* sums, int accumulates) {
  issue(
      product->name, [&](Core& core) { mmad(core, *product, *sums, accumulates != 0); },
      [&] { return Matrices{product, sums, nullptr, product->m, product->n, accumulates != 0}; });
}

void ow_move_matrix(const ow_output* output, const ow_matrix* src, uint32_t rows,
                    uint32_t columns) {
  issue(
      output->name, [&](Core& core) { move_matrix(core, *output, *src, rows, columns); },
      [&] {
        return Matrices{nullptr, src, output, rows, columns};
      });
}

void ow_matmul(const ow_product* product, const ow_output* output) {
  issue(
      product->name, [&](Core& core) { matmul(core, *product, *output); },
      [&] {
        return Matrices{product, nullptr, output, product->m, product->n};
      });
}

void ow_matmul_keep(const void* owner, const ow_product* product, int accumulates) {
  issue(
      product->name, [&](Core& core) { keep_product(core, owner, *product, accumulates != 0); },
      [&] {
        return Matrices{product, nullptr, nullptr, product->m, product->n};
      });
}

void ow_matmul_emit(const void* owner, const ow_output* output, uint32_t first_row,
                    uint32_t first_column, uint32_t rows, uint32_t columns) {
  issue(
      output->name,
      [&](Core& core) {
        emit_product(core, owner, *output, first_row, first_column, rows, columns);
      },
      [&] {
        return Matrices{nullptr, nullptr, output, rows, columns};
      });
}

void ow_matmul_stage(const char* name, const void* owner, ow_span* span) {
  const ow_span tensor = *span;
  issue(
      name, [&](Core& core) { stage_input(core, owner, *span); },
      [&] {
        return opwright::aicore::announced::Run{
            &tensor, static_cast<uint64_t>(span->end - span->data), OW_PIPE_ALL, false};
      });
}

void ow_matmul_meet() {
  opwright::api::synchronise("IterateAll", [](Core& core) { meet_partner(core); });
}
