// The footprints of copies, and of the cube unit's instructions.
#include <functional>

#include "check/footprint.h"
#include "isa/fractal.h"
#include "isa/matrix.h"

namespace opwright::check {
namespace {

using aicore::Core;
using isa::kFractalBytes;

ow_pipe pipe_between(uint32_t to, uint32_t from) {
  if (from == OW_GLOBAL) return OW_PIPE_MTE2;
  if (from == OW_L0C && to != OW_UB) return OW_PIPE_FIX;
  if (to == OW_FIXPIPE_BUFFER) return OW_PIPE_FIX;
  if (to == OW_GLOBAL || (from == OW_UB && (to == OW_L1 || to == OW_TSCM))) return OW_PIPE_MTE3;
  return from == OW_L1 || from == OW_TSCM ? OW_PIPE_MTE1 : OW_PIPE_V;
}

// Returns false where the core has passed over the move.
bool start_move(Footprint& print, Core& core, const ow_span& dst, const ow_span& src) {
  print.pipe = pipe_between(dst.memory, src.memory);
  return core.runs_move(dst.memory, src.memory);
}

void add_matrix(Footprint& print, const char* role, const ow_matrix& matrix, uint64_t rows,
                uint64_t columns, Access::Mode mode) {
  if (matrix.span == nullptr) return;
  Access& access = print.add(role, *matrix.span, mode);
  const uint64_t bits = isa::bit_width(static_cast<ow_type>(matrix.type));
  const bool runs_down = !isa::has_runs(matrix.columns) && isa::has_runs(matrix.rows);
  const ow_axis& inner = runs_down ? matrix.rows : matrix.columns;
  const ow_axis& outer = runs_down ? matrix.columns : matrix.rows;
  if (runs_down) std::swap(rows, columns);
  for (uint64_t column = 0, run = 0; column < columns; column += run) {
    run = std::min(columns - column, isa::run_along(inner, column));
    const uint64_t across = isa::offset_along(inner, column);
    for (uint64_t row = 0; row < rows; ++row) {
      const uint64_t first = (across + isa::offset_along(outer, row)) * bits;
      access.add(first / 8, (first % 8 + run * bits + 7) / 8);
    }
  }
}

void add_factors(Footprint& print, const ow_product& product) {
  add_matrix(print, "matrix A", product.a, product.m, product.k, Access::kRead);
  add_matrix(print, "matrix B", product.b, product.k, product.n, Access::kRead);
  add_matrix(print, "the bias", product.bias, 1, product.n, Access::kRead);
}

void trace_mmad(Footprint& print, Core& core, const announced::Matrices& instruction) {
  constexpr uint64_t kFractalsThatHideLatency = 10;
  const ow_product& product = *instruction.product;
  print.pipe = OW_PIPE_M;
  print.fields = {{"m", product.m, true}, {"n", product.n, true}, {"k", product.k, true}};
  if (!core.has_cube_unit() || product.m == 0 || product.n == 0 || product.k == 0) return;
  print.is_small_product =
      isa::divide_up(product.m, 16) * isa::divide_up(product.n, 16) < kFractalsThatHideLatency;
  add_factors(print, product);
  add_matrix(print, kDestination, *instruction.sums, product.m, product.n,
             instruction.accumulates ? Access::kUpdate : Access::kWrite);
}

}  // namespace

ow_transfer without_added_zeros(Core& core, const ow_transfer& copy) {
  const isa::AtomicMode& atomic = core.registers().atomic;
  if (!atomic.is_on || atomic.reducer != OW_SUM || copy.bursts != 1 || copy.src == nullptr ||
      copy.src->memory != OW_UB || copy.dst->memory != OW_GLOBAL || !core.has_vector_unit() ||
      copy.dst->end <= copy.dst->data) {
    return copy;
  }
  const uint64_t room = copy.dst->end - copy.dst->data;
  if (copy.burst_bytes <= room || copy.burst_bytes - room >= isa::kBlockBytes) return copy;
  ow_transfer trimmed = copy;
  if (std::all_of(copy.src->data + room, copy.src->data + copy.burst_bytes, std::logical_not()))
    trimmed.burst_bytes = room;
  return trimmed;
}

void trace(Footprint& print, Core& core, const ow_transfer* instruction) {
  const ow_transfer& copy = *instruction;
  const bool is_fill = copy.src == nullptr;
  if (!start_move(print, core, *copy.dst, is_fill ? *copy.dst : *copy.src)) return;
  const uint64_t written = uint64_t{copy.left_pad} + copy.burst_bytes + copy.right_pad;
  print.fields.push_back({"number of bursts", copy.bursts, true});
  for (const uint64_t unit : {uint64_t{1}, isa::kBlockBytes}) {
    print.fields.push_back({"length", copy.burst_bytes / unit, unit == 1});
    if (copy.bursts <= 1) continue;
    print.fields.push_back({"source's gap", (copy.src_pitch - copy.burst_bytes) / unit, false});
    print.fields.push_back({"destination's gap", (copy.dst_pitch - written) / unit, false});
  }
  if (copy.burst_bytes == 0) return;
  if (is_fill) {
    print.pipe =
        copy.dst->memory == OW_L0A || copy.dst->memory == OW_L0B ? OW_PIPE_MTE1 : OW_PIPE_MTE2;
  } else {
    print.add(kSource, *copy.src, Access::kRead)
        .add_rows(copy.bursts, copy.src_pitch, copy.burst_bytes);
  }
  print.is_atomic = copy.dst->memory == OW_GLOBAL && core.registers().atomic.is_on;
  print.pads_with_garbage =
      written != copy.burst_bytes && copy.filler_is_defined == 0 && !core.registers().pad_value;
  print.add(kDestination, *copy.dst, print.is_atomic ? Access::kUpdate : Access::kWrite)
      .add_rows(copy.bursts, copy.dst_pitch, written);
}

void trace(Footprint& print, Core& core, const ow_fractal_copy* instruction) {
  const ow_fractal_copy& copy = *instruction;
  if (!start_move(print, core, *copy.dst, *copy.src)) return;
  print.fields.push_back({"number of rows", copy.rows, true});
  for (const uint64_t element_bytes : {1, 2, 4}) {
    print.fields.push_back({"row's length", copy.row_bytes / element_bytes, element_bytes == 1});
    print.fields.push_back({"source's row stride", copy.src_row_pitch / element_bytes, false});
  }
  Access& src = print.add(kSource, *copy.src, Access::kRead);
  for (uint64_t matrix = 0; matrix < copy.matrices; ++matrix)
    src.add_rows(copy.rows, copy.src_row_pitch, copy.row_bytes, matrix * copy.src_matrix_pitch);
  Access& dst = print.add(kDestination, *copy.dst, Access::kWrite);
  for (uint64_t matrix = 0; matrix < copy.matrices; ++matrix) {
    for (uint64_t piece = 0; piece * isa::kFractalRowBytes < copy.row_bytes; ++piece) {
      dst.add_rows(copy.rows, copy.dst_row_pitch, isa::kFractalRowBytes,
                   matrix * copy.dst_matrix_pitch + piece * copy.dst_piece_pitch);
    }
  }
}

void trace(Footprint& print, Core& core, const ow_fractal_load* instruction) {
  const ow_fractal_load& load = *instruction;
  if (!start_move(print, core, *load.dst, *load.src) || !core.has_cube_unit()) return;
  print.fields.push_back({"number of repeats", load.repeats, true});
  const uint64_t each = isa::fractals_per_repeat(load);
  Access& src = print.add(kSource, *load.src, Access::kRead);
  for (int64_t repeat = 0; repeat < load.repeats; ++repeat)
    src.add((load.src_first + repeat * load.src_step) * kFractalBytes, each * kFractalBytes);
  Access& dst = print.add(kDestination, *load.dst, Access::kWrite);
  for (uint64_t repeat = 0; repeat < load.repeats; ++repeat)
    dst.add_rows(each, load.dst_step_in_square * kFractalBytes, kFractalBytes,
                 repeat * load.dst_step * kFractalBytes);
}

// The channel groups before the first column are not read.
void trace(Footprint& print, Core& core, const ow_patch_load* instruction) {
  const ow_patch_load& load = *instruction;
  print.pipe = OW_PIPE_MTE1;
  if (!core.has_cube_unit() || load.rows == 0 || load.columns == 0) return;
  const isa::Patches patches(load);
  const uint64_t columns_in_group = uint64_t{load.height.filter} * load.width.filter *
                                    isa::Square{load.element_bits}.fractal_columns();
  const uint64_t skipped =
      std::min(patches.src_bytes(), load.first_column / columns_in_group * load.height.size *
                                        load.width.size * isa::kFractalRowBytes);
  print.add(kSource, *load.src, Access::kRead).add(skipped, patches.src_bytes() - skipped);
  print.add(kDestination, *load.dst, Access::kWrite).add(0, patches.dst_fractals() * kFractalBytes);
}

void trace(Footprint& print, Core& core, const announced::Matrices& instruction) {
  if (instruction.is_mmad()) return trace_mmad(print, core, instruction);
  const auto& [product, src, output, rows, columns, accumulates] = instruction;
  if (rows == 0 || columns == 0) return;
  if (src != nullptr && !start_move(print, core, *output->dst.span, *src->span)) return;
  // The Matmul object's own moves are the only ones that start in global memory.
  print.orders_itself = src == nullptr || src->span->memory == OW_GLOBAL;
  if (print.orders_itself) print.pipe = OW_PIPE_S;
  if (product != nullptr) add_factors(print, *product);
  if (src != nullptr) add_matrix(print, kSource, *src, rows, columns, Access::kRead);
  if (output == nullptr) return;
  if (output->is_scaled != 0 && output->scales != nullptr) {
    print.add("the scales", *output->scales, Access::kRead)
        .add(output->first_scale * sizeof output->scale, columns * sizeof output->scale);
  }
  print.is_atomic = output->dst.span->memory == OW_GLOBAL && output->merge != OW_MERGE_REPLACE &&
                    (output->merge != OW_MERGE_BY_REGISTER || core.registers().atomic.is_on);
  add_matrix(print, kDestination, output->dst, rows, columns,
             print.is_atomic ? Access::kUpdate : Access::kWrite);
}

}  // namespace opwright::check
