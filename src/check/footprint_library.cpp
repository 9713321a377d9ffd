// The footprints of the high-level library's instructions.
#include "check/footprint.h"
#include "isa/rows.h"

namespace opwright::check {
namespace {

using aicore::Core;

void add(Footprint& print, const char* role, const ow_rows& operand, uint64_t rows,
         uint64_t columns, Access::Mode mode) {
  if (operand.span == nullptr) return;
  const isa::Rows view(operand);
  print.add(role, *operand.span, mode)
      .add_rows(rows, view.bytes_of(view.pitch()), view.bytes_of(columns));
}

void read(Footprint& print, const char* role, const ow_rows& operand, uint64_t rows,
          uint64_t columns) {
  add(print, role, operand, rows, columns, Access::kRead);
}

void write(Footprint& print, const char* role, const ow_rows& operand, uint64_t rows,
           uint64_t columns) {
  add(print, role, operand, rows, columns, Access::kWrite);
}

void write_whole(Footprint& print, const char* role, const ow_rows& operand, uint64_t rows) {
  write(print, role, operand, rows, operand.pitch);
}

}  // namespace

void trace(Footprint& print, Core& /*core*/, const ow_softmax_rows* instruction) {
  const uint64_t rows = instruction->rows;
  read(print, kSource, instruction->src, rows, instruction->columns);
  read(print, "the given maximum", instruction->old_max, rows, 1);
  read(print, "the given sum", instruction->old_sum, rows, 1);
  write_whole(print, kDestination, instruction->dst, rows);
  write_whole(print, "the maximum", instruction->max, rows);
  write_whole(print, "the sum", instruction->sum, rows);
  write_whole(print, "the rescaling factor", instruction->rescale, rows);
}

void trace(Footprint& print, Core& /*core*/, const ow_softmax_gradient_rows* instruction) {
  read(print, kSource, instruction->output, instruction->rows, instruction->columns);
  read(print, "the gradient", instruction->gradient, instruction->rows, instruction->columns);
  write_whole(print, kDestination, instruction->dst, instruction->rows);
  write_whole(print, kDestination, instruction->dot, instruction->rows);
}

void trace(Footprint& print, Core& /*core*/, const ow_normalization* instruction) {
  const uint64_t groups = instruction->groups;
  const uint64_t rows = groups * instruction->rows_in_group;
  if (rows == 0) return;
  const uint64_t weights =
      instruction->channels != 0 ? instruction->channels : instruction->columns;
  read(print, kSource, instruction->src, rows, instruction->columns);
  read(print, "gamma", instruction->gain, 1, weights);
  read(print, "beta", instruction->bias, 1, weights);
  if (instruction->moments == OW_MOMENTS_GIVEN) {
    read(print, "the mean", instruction->mean, groups, 1);
    read(print, "the variance", instruction->variance, groups, 1);
  } else {
    write_whole(print, "the mean", instruction->mean, groups);
    write_whole(print, "the variance", instruction->variance, groups);
  }
  write_whole(print, "the inverse deviation", instruction->inverse_deviation, groups);
  write_whole(print, kDestination, instruction->dst, rows);
}

void trace(Footprint& print, Core& /*core*/, const ow_axis_reduction* instruction) {
  if (instruction->rows == 0) return;
  read(print, kSource, instruction->src, instruction->rows, instruction->columns);
  write(print, kDestination, instruction->dst, 1,
        instruction->is_vertical != 0 ? instruction->columns : instruction->rows);
}

void trace(Footprint& print, Core& /*core*/, const ow_running_sum* instruction) {
  if (instruction->rows == 0) return;
  read(print, kSource, instruction->src, instruction->rows, instruction->columns);
  write(print, kDestination, instruction->dst, instruction->rows, instruction->columns);
  write(print, "the last row", instruction->last_row, 1, instruction->columns);
}

void trace(Footprint& print, Core& /*core*/, const ow_ranking* instruction) {
  const uint64_t rows = instruction->rows;
  read(print, kSource, instruction->src, rows, instruction->columns);
  read(print, "the source's indices", instruction->labels, rows, instruction->columns);
  read(print, "the marks of finished rows", instruction->finished, 1, rows);
  write(print, "the values", instruction->values, rows, instruction->k);
  write(print, "the indices", instruction->indices, rows, instruction->k);
}

void trace(Footprint& print, Core& /*core*/, const ow_rescaling* instruction) {
  const uint64_t rows = instruction->rows;
  const uint64_t columns = instruction->columns;
  if (rows == 0 || columns == 0) return;
  read(print, kSource, instruction->src, rows, columns);
  for (const auto& [role, each] :
       {std::pair("the scale", &instruction->scale), {"the offset", &instruction->offset}}) {
    if (each->table.span == nullptr) continue;
    read(print, role, each->table, (rows - 1) / each->rows_sharing + 1,
         (columns - 1) / each->columns_sharing + 1);
  }
  write(print, kDestination, instruction->dst, rows, columns);
}

void trace(Footprint& print, Core& /*core*/, const ow_masking* instruction) {
  const uint64_t rows = instruction->rows;
  if (rows == 0) return;
  const uint64_t marks = (rows - 1) * instruction->mask_pitch + instruction->columns;
  read(print, kSource, instruction->src, rows, instruction->columns);
  print.add("the mask", *instruction->mask, Access::kRead)
      .add(0, (marks * instruction->mask_bits + 7) / 8);
  write(print, kDestination, instruction->dst, rows, instruction->columns);
}

void trace(Footprint& print, Core& /*core*/, const ow_gating* instruction) {
  read(print, "the first source", instruction->value, 1, instruction->count);
  read(print, "the second source", instruction->gate, 1, instruction->count);
  write(print, kDestination, instruction->dst, 1, instruction->count);
}

void trace(Footprint& print, Core& /*core*/, const ow_padding* instruction) {
  read(print, kSource, instruction->src, instruction->rows,
       uint64_t{instruction->skipped} + instruction->columns);
  write_whole(print, kDestination, instruction->dst, instruction->rows);
}

}  // namespace opwright::check
