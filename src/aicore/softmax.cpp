#include "isa/softmax.h"

#include <cmath>

#include "aicore/library_unit.h"
#include "aicore/row_operands.h"

namespace opwright::aicore {

void softmax(Core& core, const ow_softmax_rows& instruction) {
  const uint64_t rows = instruction.rows;
  const uint64_t columns = instruction.columns;
  RowOperands operands(core, instruction.src, rows, columns);
  const Rows src = operands.read("the source", instruction.src);
  operands.settle("the given maximum", instruction.old_max, rows, 1);
  operands.settle("the given sum", instruction.old_sum, rows, 1);
  operands.require_no_overtaking(instruction.dst, instruction.src);
  const Rows dst = operands.write_whole("the destination", instruction.dst, rows);
  const Rows max = operands.write_whole("the maximum", instruction.max, rows);
  const Rows sum = operands.write_whole("the sum", instruction.sum, rows);
  const Rows rescale = operands.write_whole("the rescaling factor", instruction.rescale, rows);

  const simd::RowPasses& pass = core.simd().row[src.type()];
  const simd::Total largest = core.simd().total[OW_MAXIMUM][src.type()];
  for (uint64_t row = 0; row < rows; ++row) {
    const Byte* in = src.at(row);
    Byte* out = dst.at(row);
    isa::SoftmaxRow state(instruction, row, largest(in, columns));
    if (instruction.form == OW_SOFTMAX_UNNORMALIZED) {
      state.add(pass.exponentiate(out, in, columns, state.max()));
    } else if (instruction.form == OW_SOFTMAX_LOGARITHM) {
      state.add(pass.exponentiate_to_floats(core.scratch(), in, columns, state.max()));
      pass.transform(out, in, columns, {.center = state.max(), .bias = -std::log(state.sum())});
    } else {
      Byte* powers = dst.type() == OW_FLOAT32 ? out : core.scratch();
      state.add(pass.exponentiate_to_floats(powers, in, columns, state.max()));
      pass.transform_floats(out, powers, columns, {.factor = 1 / state.divisor()});
    }
    clear_padding(dst, row, columns);
    set_statistic(core, max, row, state.max());
    set_statistic(core, sum, row, state.sum());
    set_statistic(core, rescale, row, state.rescale());
  }
}

void softmax_gradient(Core& core, const ow_softmax_gradient_rows& instruction) {
  const uint64_t rows = instruction.rows;
  const uint64_t columns = instruction.columns;
  RowOperands operands(core, instruction.output, rows, columns);
  const Rows output = operands.read("the source", instruction.output);
  const Rows gradient = operands.read("the gradient", instruction.gradient);
  operands.require_no_overtaking(instruction.dst, instruction.output);
  operands.require_no_overtaking(instruction.dst, instruction.gradient);
  const Rows dst = operands.write_whole("the destination", instruction.dst, rows);
  const Rows dots = operands.write_whole("the destination", instruction.dot, rows);

  const simd::RowPasses& pass = core.simd().row[output.type()];
  for (uint64_t row = 0; row < rows; ++row) {
    const float dot = pass.dot(gradient.at(row), output.at(row), columns);
    set_statistic(core, dots, row, dot);
    if (!dst.exists()) continue;
    pass.transform(dst.at(row), gradient.at(row), columns,
                   {.center = dot, .gains = output.at(row)});
    clear_padding(dst, row, columns);
  }
}

}  // namespace opwright::aicore
