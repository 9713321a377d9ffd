// Operators that rearrange or repeat a tensor. Where the output's shape says all, the operands that
// state that shape are not read, and so need not be constants.
#include <algorithm>
#include <numeric>

#include "base/elements.h"
#include "firmware/kernels/arithmetic.h"
#include "firmware/lowerings.h"
#include "firmware/moves.h"

namespace opwright::firmware {
namespace {

void permute(Operation& operation, ir::Dims axes) {
  const Tensor& input = operation.input(0);
  for (int64_t& axis : axes) axis = static_cast<int64_t>(axis_of(input, axis));
  const Region region = Region(input).permuted(axes);
  require_shape(operation.output(), region.dims);
  give(operation, region);
}

void permute_by_attribute(Operation& operation) {
  ir::Dims axes = operation.wholes("axes");
  if (axes.empty()) {
    axes.resize(operation.input(0).rank());
    std::iota(axes.rbegin(), axes.rend(), 0);
  }
  permute(operation, axes);
}

void broadcast(Operation& operation) {
  give(operation, Region(operation.input(0)).broadcast(operation.output().dims()));
}

void tile(Operation& operation) {
  const Tensor& input = operation.input(0);
  require_rank(operation.output(), input.rank());
  ir::Dims once;
  ir::Dims repeated;
  for (int64_t axis = 0; axis < input.rank(); ++axis) {
    const int64_t size = input.dim(axis);
    once.insert(once.end(), {1, size});
    repeated.insert(repeated.end(), {size == 0 ? 0 : operation.output().dim(axis) / size, size});
  }
  give(operation, Region(input, once).broadcast(repeated));
}

void reverse(Operation& operation) {
  const Tensor& input = operation.input(0);
  require_shape(operation.output(), input.dims());
  Region region(input);
  for (const int64_t axis : operation.input(1).wholes())
    region = region.cut(axis_of(input, axis), input.dim(axis) - 1, input.dim(axis), -1);
  give(operation, region);
}

// `deep` has a block of pixels of `wide` in each of its own.
ir::Dims blocks_of(const Operation& operation, const Tensor& wide, const Tensor& deep) {
  require_rank(wide, 4);
  const int64_t block = operation.whole("block_size");
  require(block > 0 && wide.dim(1) % block == 0 && wide.dim(2) % block == 0 && wide.count() > 0,
          "the block size {} does not suit {}", block, describe(wide.type));
  require_dims(
      deep, {wide.dim(0), wide.dim(1) / block, wide.dim(2) / block, wide.dim(3) * block * block});
  return {wide.dim(0) * deep.dim(1), block, deep.dim(2), block * wide.dim(3)};
}

void space_to_depth(Operation& operation) {
  const Tensor& input = operation.input(0);
  give(operation,
       Region(input, blocks_of(operation, input, operation.output())).permuted({0, 2, 1, 3}));
}

void depth_to_space(Operation& operation) {
  ir::Dims blocks = blocks_of(operation, operation.output(), operation.input(0));
  std::swap(blocks[1], blocks[2]);
  give(operation, Region(operation.input(0), blocks).permuted({0, 2, 1, 3}));
}

void give_wholes(Operation& operation, const ir::Dims& wholes) {
  const int32_t dtype = operation.output().dtype();
  if (dtype != OW_DTYPE_INT32 && dtype != OW_DTYPE_INT64) refuse_type(dtype);
  const ir::Array array = ir::Array::make({dtype, {std::ssize(wholes)}});
  for (size_t i = 0; i < wholes.size(); ++i) store(array.view(), i, Whole{wholes[i]});
  give(operation, array);
}

void broadcast_shapes(Operation& operation) {
  const Tensor& output = operation.output();
  const bool is_first_longer = operation.input(0).count() >= operation.input(1).count();
  const Tensor& longer = operation.input(is_first_longer ? 0 : 1);
  const Tensor& shorter = operation.input(is_first_longer ? 1 : 0);
  require_dtype(shorter, output.dtype());
  copy(operation, Region(longer), Region(output));
  const int64_t offset = (longer.count() - shorter.count()) * width_of(output);
  with_type<int32_t, int64_t>(output.dtype(), [&]<typename T> {
    operation.call(OW_KERNEL((ow_zip<T, ow_broadcast_size>), T),
                   ow_pairs{static_cast<int32_t>(shorter.count()), 1, 1},
                   {in(longer, offset), in(shorter), out(output, offset)});
  });
}

}  // namespace

void add_shape_lowerings(Lowerings& all) {
  for (const char* key : {"RESHAPE", "SQUEEZE", "EXPAND_DIMS", "Identity", "Reshape", "ReshapeTo",
                          "Squeeze", "Unsqueeze"}) {
    all[key] = [](Operation& operation) { operation.view(); };
  }
  all["TRANSPOSE"] = [](Operation& operation) { permute(operation, operation.input(1).wholes()); };
  all["Transpose"] = permute_by_attribute;
  all["BROADCAST_TO"] = all["Expand"] = broadcast;
  all["BROADCAST_ARGS"] = broadcast_shapes;
  all["TILE"] = tile;
  all["REVERSE_V2"] = reverse;
  all["SPACE_TO_DEPTH"] = space_to_depth;
  all["DEPTH_TO_SPACE"] = depth_to_space;
  all["FILL"] = [](Operation& operation) {
    fill(operation, operation.input(1), operation.output());
  };
  // TFLite Micro stores 0, whatever the zero point is.
  all["ZEROS_LIKE"] = [](Operation& operation) {
    Tensor plain = operation.output();
    plain.type.quantisation = nullptr;
    fill_with_zero(operation, plain);
  };
  all["SHAPE"] = all["Shape"] = [](Operation& operation) {
    give_wholes(operation, operation.input(0).dims());
  };
  all["RANK"] = [](Operation& operation) { give_wholes(operation, {operation.input(0).rank()}); };
}

void add_move_lowerings(Lowerings& lowerings) {
  for (const auto add : {add_shape_lowerings, add_slice_lowerings, add_padding_lowerings,
                         add_gather_lowerings, add_resizing_lowerings}) {
    add(lowerings);
  }
}

}  // namespace opwright::firmware
