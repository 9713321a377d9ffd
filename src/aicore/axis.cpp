// The instructions that go along one axis of a matrix.
#include "isa/axis.h"

#include <algorithm>
#include <cstring>

#include "aicore/library_unit.h"
#include "aicore/row_operands.h"

namespace opwright::aicore {
namespace {

constexpr ow_op kCombiners[] = {OW_OP_ADD, OW_OP_ADD, OW_OP_MUL, OW_OP_MAX, OW_OP_MIN};

// Each strip is read whole before its results are written, so dst may be the first row of src.
void reduce_columns(const Core& core, const ow_axis_reduction& instruction, const Rows& src) {
  const auto& maps = core.simd().map;
  const simd::Map combine = maps[kCombiners[instruction.aggregate]][OW_FLOAT32][simd::kArray];
  const auto rows = static_cast<float>(instruction.rows);
  for_each_strip(instruction.columns, [&](uint64_t first, uint64_t count) {
    float results[kStripLength];
    float next[kStripLength];
    load_floats(core, results, src, 0, first, count);
    for (uint64_t row = 1; row < instruction.rows; ++row) {
      load_floats(core, next, src, row, first, count);
      combine(results, results, next, count);
    }
    if (instruction.aggregate == OW_AGGREGATE_MEAN)
      maps[OW_OP_DIV][OW_FLOAT32][simd::kScalar](results, results, &rows, count);
    store_floats(core, instruction.dst, 0, first, results, count);
  });
}

float reduce_row(const Core& core, uint32_t aggregate, const Rows& src, uint64_t row,
                 uint64_t columns) {
  const simd::Routines& simd = core.simd();
  if (aggregate == OW_AGGREGATE_MAXIMUM || aggregate == OW_AGGREGATE_MINIMUM) {
    const ow_reducer reducer = aggregate == OW_AGGREGATE_MAXIMUM ? OW_MAXIMUM : OW_MINIMUM;
    return simd.total[reducer][src.type()](src.at(row), columns);
  }
  const float sum = simd.row[src.type()].sum(src.at(row), columns);
  return aggregate == OW_AGGREGATE_MEAN ? sum / static_cast<float>(columns) : sum;
}

void accumulate_columns(const Core& core, const ow_running_sum& instruction, const Rows& src) {
  const simd::Map add = core.simd().map[OW_OP_ADD][OW_FLOAT32][simd::kArray];
  auto* sums = reinterpret_cast<float*>(core.scratch());
  std::fill_n(sums, instruction.columns, -0.0F);
  for (uint64_t row = 0; row < instruction.rows; ++row) {
    for_each_strip(instruction.columns, [&](uint64_t first, uint64_t count) {
      float next[kStripLength];
      load_floats(core, next, src, row, first, count);
      add(sums + first, sums + first, next, count);
      store_floats(core, instruction.dst, row, first, sums + first, count);
    });
  }
}

void accumulate_rows(const Core& core, const ow_running_sum& instruction, const Rows& src) {
  for (uint64_t row = 0; row < instruction.rows; ++row) {
    float sum = -0.0F;
    for_each_strip(instruction.columns, [&](uint64_t first, uint64_t count) {
      float values[kStripLength];
      load_floats(core, values, src, row, first, count);
      for (uint64_t i = 0; i < count; ++i) values[i] = sum += values[i];
      store_floats(core, instruction.dst, row, first, values, count);
    });
  }
}

// Leaves the keys of the row's k best in `keys`, best first. They form a heap with the worst on
// top, so most columns cost one comparison.
void find_best(const Core& core, const ow_ranking& instruction, const Rows& src, uint64_t row,
               uint64_t* keys) {
  uint64_t* const end = keys + instruction.k;
  for_each_strip(instruction.columns, [&](uint64_t first, uint64_t count) {
    float scores[kStripLength];
    load_floats(core, scores, src, row, first, count);
    for (uint64_t column = first; column < first + count; ++column) {
      const uint64_t key =
          isa::ranking_key(scores[column - first], column, instruction.prefers_small != 0);
      if (column < instruction.k) {
        keys[column] = key;
        std::push_heap(keys, keys + column + 1);
      } else if (key < keys[0]) {
        std::pop_heap(keys, end);
        end[-1] = key;
        std::push_heap(keys, end);
      }
    }
  });
  std::sort_heap(keys, end);
}

}  // namespace

void reduce_axis(Core& core, const ow_axis_reduction& instruction) {
  const uint64_t rows = instruction.rows;
  const uint64_t columns = instruction.columns;
  const bool is_vertical = instruction.is_vertical != 0;
  RowOperands operands(core, instruction.src, rows, columns);
  if (rows == 0 && is_vertical)
    fail(OW_HAZARD_INVALID_ARGUMENT, "it has {} columns, but no rows", columns);
  const bool is_fast = instruction.aggregate <= OW_AGGREGATE_MINIMUM &&
                       (is_vertical || instruction.aggregate != OW_AGGREGATE_PRODUCT);
  if (!is_fast) operands.settle("the source", instruction.src, rows, columns);
  const Rows src = operands.read("the source", instruction.src);
  const Rows dst =
      operands.write("the destination", instruction.dst, 1, is_vertical ? columns : rows);
  if (!is_fast) return isa::reduce_axis(instruction);
  if (is_vertical) return reduce_columns(core, instruction, src);
  for_each_strip(rows, [&](uint64_t first, uint64_t count) {
    float results[kStripLength];
    for (uint64_t i = 0; i < count; ++i)
      results[i] = reduce_row(core, instruction.aggregate, src, first + i, columns);
    store_floats(core, dst, 0, first, results, count);
  });
}

void accumulate(Core& core, const ow_running_sum& instruction) {
  const uint64_t rows = instruction.rows;
  const uint64_t columns = instruction.columns;
  RowOperands operands(core, instruction.src, rows, columns);
  if (rows == 0) return;
  const Rows src = operands.read("the source", instruction.src);
  operands.require_no_overtaking(instruction.dst, instruction.src);
  const Rows dst = operands.write("the destination", instruction.dst, rows, columns);
  const Rows last_row = operands.write("the last row", instruction.last_row, 1, columns);
  (instruction.is_vertical != 0 ? accumulate_columns : accumulate_rows)(core, instruction, src);
  if (last_row.exists()) std::memmove(last_row.at(0), dst.at(rows - 1), dst.bytes_of(columns));
}

void rank(Core& core, const ow_ranking& instruction) {
  const uint64_t rows = instruction.rows;
  const uint64_t k = instruction.k;
  RowOperands operands(core, instruction.src, rows, instruction.columns);
  if (rows == 0) return;
  if (k == 0 || k > instruction.columns) {
    fail(OW_HAZARD_INVALID_ARGUMENT, "k is {}, but must be from 1 to the row's length of {}",
         static_cast<int32_t>(k), instruction.columns);
  }
  const Rows src = operands.read("the source", instruction.src);
  operands.settle("the source's indices", instruction.labels, rows, instruction.columns);
  operands.settle("the marks of finished rows", instruction.finished, 1, rows);
  const Rows values = operands.write("the values", instruction.values, rows, k);
  const Rows indices = operands.write("the indices", instruction.indices, rows, k);

  // The indices fit in UB, so twice their size fits here.
  auto* best = reinterpret_cast<uint64_t*>(core.scratch());
  for (uint64_t row = 0; row < rows; ++row) {
    find_best(core, instruction, src, row, best);
    // All is read first, since the results may replace the inputs.
    for (uint64_t place = 0; place < k; ++place) {
      const uint64_t column = best[place] & UINT32_MAX;
      best[place] = isa::ranked_index(instruction, row, column) << 32 | src.bits(row, column);
    }
    for (uint64_t place = 0; place < k; ++place) {
      values.set_bits(row, place, best[place]);
      indices.set_bits(row, place, best[place] >> 32);
    }
  }
}

}  // namespace opwright::aicore
