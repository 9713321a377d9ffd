#include "isa/normalize.h"

#include "aicore/library_unit.h"
#include "aicore/row_operands.h"

namespace opwright::aicore {
namespace {

void prepare_statistics(RowOperands& operands, const ow_normalization& instruction) {
  if (instruction.moments == OW_MOMENTS_GIVEN) {
    operands.settle("the mean", instruction.mean, instruction.groups, 1);
    operands.settle("the variance", instruction.variance, instruction.groups, 1);
  } else {
    operands.write_whole("the mean", instruction.mean, instruction.groups);
    operands.write_whole("the variance", instruction.variance, instruction.groups);
  }
  operands.write_whole("the inverse deviation", instruction.inverse_deviation, instruction.groups);
}

}  // namespace

void normalize(Core& core, const ow_normalization& instruction) {
  const uint64_t rows = uint64_t{instruction.groups} * instruction.rows_in_group;
  const uint64_t columns = instruction.columns;
  const uint64_t channels = instruction.channels;
  RowOperands operands(core, instruction.src, rows, columns);
  if (rows == 0) return;
  const auto is_mixed = [&](const ow_rows& weights) {
    return channels == 0 && weights.span != nullptr && weights.type != instruction.src.type;
  };
  const bool runs_reference = is_mixed(instruction.gain) || is_mixed(instruction.bias);
  if (runs_reference) operands.settle("the source", instruction.src, rows, columns);
  const Rows src = operands.read("the source", instruction.src);
  operands.settle("gamma", instruction.gain, 1, channels != 0 ? channels : columns);
  operands.settle("beta", instruction.bias, 1, channels != 0 ? channels : columns);
  prepare_statistics(operands, instruction);
  operands.require_no_overtaking(instruction.dst, instruction.src);
  const Rows dst = operands.write_whole("the destination", instruction.dst, rows);
  if (runs_reference) return isa::normalize(instruction);

  const Rows gain(instruction.gain);
  const Rows bias(instruction.bias);
  const simd::RowPasses& pass = core.simd().row[src.type()];
  for (uint64_t group = 0, row = 0; group < instruction.groups; ++group) {
    const isa::Moments moments = isa::moments_of(
        instruction, group, [&](uint64_t i) { return pass.sum(src.at(i), columns); },
        [&](uint64_t i, float center) { return pass.squares(src.at(i), columns, center); });
    for (; row < (group + 1) * instruction.rows_in_group; ++row) {
      simd::Affine affine{.center = moments.mean, .factor = moments.inverse_deviation};
      if (gain.exists() && channels == 0) affine.gains = gain.at(0);
      if (bias.exists() && channels == 0) affine.biases = bias.at(0);
      if (gain.exists() && channels != 0) affine.factor *= gain.get(0, row % channels);
      if (bias.exists() && channels != 0) affine.bias = bias.get(0, row % channels);
      pass.transform(dst.at(row), src.at(row), columns, affine);
      clear_padding(dst, row, columns);
    }
  }
}

}  // namespace opwright::aicore
