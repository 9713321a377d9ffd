// Operators that put a border around a tensor, and those between space and batches, which pad too.
#include <algorithm>

#include "firmware/kernels/moves.h"
#include "firmware/moves.h"

namespace opwright::firmware {
namespace {

enum class Border { kConstant, kReflect, kSymmetric, kEdge, kWrap };

// A negative one cuts.
struct Margin {
  int64_t before;
  int64_t behind;
};

std::vector<Margin> margins_of(const Tensor& pairs, int64_t axes) {
  const ir::Dims amounts = wholes_of(pairs, 2 * axes);
  std::vector<Margin> margins;
  for (size_t i = 0; i < amounts.size(); i += 2) {
    require(std::min(amounts[i], amounts[i + 1]) >= 0 &&
                std::max(amounts[i], amounts[i + 1]) <= INT32_MAX,
            "the tensor {} has the amounts {} and {}", pairs.name, amounts[i], amounts[i + 1]);
    margins.push_back({amounts[i], amounts[i + 1]});
  }
  return margins;
}

// `region` is the output, whole along this axis and those behind it.
void extend(Operation& operation, const Region& region, size_t axis, Margin margin, Border border) {
  const int64_t first = margin.before;
  const int64_t last = region.dims[axis] - margin.behind - 1;
  const Region inside = region.cut(axis, first, last + 1 - first);
  const int64_t size = inside.dims[axis];
  const auto source = [&](bool is_before, int64_t count) {
    const int64_t skipped = border == Border::kReflect ? 1 : 0;
    if (border == Border::kWrap) return inside.cut(axis, is_before ? size - count : 0, count);
    if (border != Border::kEdge)
      return inside.cut(axis, is_before ? count - 1 + skipped : size - 1 - skipped, count, -1);
    Region edge = inside.cut(axis, is_before ? 0 : size - 1, std::min<int64_t>(count, 1), 0);
    edge.dims[axis] = count;
    edge.strides[axis] = 0;
    return edge;
  };
  copy(operation, source(true, margin.before), region.cut(axis, 0, margin.before));
  copy(operation, source(false, margin.behind), region.cut(axis, last + 1, margin.behind));
}

void pad(Operation& operation, std::vector<Margin> margins, Border border) {
  const Tensor& input = operation.input(0);
  const Tensor& output = operation.output();
  ir::Dims padded = input.dims();
  Region kept(input);
  for (size_t axis = 0; axis < margins.size(); ++axis) {
    const Margin stated = margins[axis];
    Margin& margin =
        margins[axis] = {std::max<int64_t>(stated.before, 0), std::max<int64_t>(stated.behind, 0)};
    padded[axis] += stated.before + stated.behind;
    kept =
        kept.cut(axis, margin.before - stated.before, padded[axis] - margin.before - margin.behind);
  }
  require_dims(output, padded);
  if (kept.dims == padded) return give(operation, kept);

  // For each axis, the output without the borders of the axes before it.
  std::vector<Region> stages = {Region(output)};
  for (size_t axis = 0; axis < margins.size(); ++axis)
    stages.push_back(stages.back().cut(axis, margins[axis].before, kept.dims[axis]));
  if (border == Border::kConstant) {
    const Tensor& value = operation.optional_input(2);
    value.is_present() ? fill(operation, value, output) : fill_with_zero(operation, output);
  }
  copy(operation, kept, stages.back());
  for (size_t axis = margins.size(); border != Border::kConstant && axis-- > 0;)
    extend(operation, stages[axis], axis, margins[axis], border);
}

void pad_by_pairs(Operation& operation, Border border) {
  pad(operation, margins_of(operation.input(1), operation.input(0).rank()), border);
}

void pad_by_attribute(Operation& operation) {
  const ir::Dims amounts = operation.input(1).wholes();
  std::vector<Margin> margins;
  for (size_t axis = 0, rank = amounts.size() / 2; axis < rank; ++axis)
    margins.push_back({amounts[axis], amounts[rank + axis]});
  const std::string_view mode = operation.text("mode");
  pad(operation, margins,
      mode == "constant"  ? Border::kConstant
      : mode == "reflect" ? Border::kReflect
      : mode == "edge"    ? Border::kEdge
                          : Border::kWrap);
}

void move_blocks(Operation& operation, bool goes_to_batch) {
  const Tensor& input = operation.input(0);
  const Tensor& output = operation.output();
  const Tensor& space = goes_to_batch ? input : output;
  const Tensor& batch = goes_to_batch ? output : input;
  const ir::Dims blocks = operation.input(1).wholes();
  const int64_t axes = std::ssize(blocks);
  if (axes != 1 && axes != 2) fail(OW_UNSUPPORTED, "it is not supported for {} axes", axes);
  require_dtype(output, input.dtype());
  require(space.count() > 0, "the tensor {} is empty", space.name);

  ow_blocked_axis both[2] = {{1, 1, 1, 0}, {1, 1, 1, 0}};
  ir::Dims batched = space.dims();
  for (int64_t i = 0; const Margin margin : margins_of(operation.input(2), axes)) {
    const int64_t padded = space.dim(i + 1) + margin.before + margin.behind;
    require(blocks[i] > 0 && padded % blocks[i] == 0 && padded <= batch.count(),
            "blocks of {} do not suit a size of {}", blocks[i], padded);
    batched[0] = ir::count_of(ir::Dims{batched[0], blocks[i]});
    batched[i + 1] = padded / blocks[i];
    both[i] = {static_cast<int32_t>(space.dim(i + 1)), static_cast<int32_t>(batched[i + 1]),
               static_cast<int32_t>(blocks[i]), static_cast<int32_t>(margin.before)};
    ++i;
  }
  require_dims(batch, batched);
  if (output.count() > input.count()) fill_with_zero(operation, output);
  const ow_blocking blocking = {static_cast<int32_t>(space.dim(0)), both[0], both[1],
                                static_cast<int32_t>(span_of(space, axes + 1) * width_of(space)),
                                goes_to_batch ? 1 : 0};
  operation.call(OW_KERNEL((ow_move_blocks)), blocking, {in(input), out(output)});
}

}  // namespace

void add_padding_lowerings(Lowerings& all) {
  all["PAD"] =
      all["PADV2"] = [](Operation& operation) { pad_by_pairs(operation, Border::kConstant); };
  all["MIRROR_PAD"] = [](Operation& operation) {
    pad_by_pairs(operation, operation.whole("mode") == 0 ? Border::kReflect : Border::kSymmetric);
  };
  all["Pad"] = pad_by_attribute;
  all["SPACE_TO_BATCH_ND"] = [](Operation& operation) { move_blocks(operation, true); };
  all["BATCH_TO_SPACE_ND"] = [](Operation& operation) { move_blocks(operation, false); };
}

}  // namespace opwright::firmware
