#include "firmware/region.h"

#include <algorithm>
#include <numeric>

#include "base/elements.h"
#include "base/tensor.h"
#include "firmware/kernels/moves.h"

namespace opwright::firmware {
namespace {

Kernel mover_of(int64_t bytes) {
  if (bytes == 1) return OW_KERNEL((ow_move<1>));
  if (bytes == 2) return OW_KERNEL((ow_move<2>));
  return bytes == 4 ? OW_KERNEL((ow_move<4>)) : OW_KERNEL((ow_move<8>));
}

ir::Dims without_ones(ir::Dims dims) {
  std::erase(dims, 1);
  return dims;
}

}  // namespace

Region::Region(const Tensor& whole, ir::Dims shape)
    : tensor(&whole), dims(std::move(shape)), strides(dims.size()) {
  require(std::ranges::none_of(dims, [](int64_t size) { return size < 0; }) &&
              ir::count_of(dims) == whole.count(),
          "the tensor {} has the shape {}, which does not suit {}", whole.name,
          describe_dims(whole.dims()), describe_dims(dims));
  if (whole.count() > 0)
    std::exclusive_scan(dims.rbegin(), dims.rend(), strides.rbegin(), int64_t{1},
                        std::multiplies());
}

Region Region::cut(size_t axis, int64_t start, int64_t count, int64_t step) const {
  const int64_t size = dims.at(axis);
  const auto exists = [&](int64_t place) { return place >= 0 && place < size; };
  if (count <= 1) step = 1;
  require(count == 0 || (count > 0 && count <= size && step >= -size && step <= size &&
                         exists(start) && exists(start + (count - 1) * step)),
          "the axis {} of the tensor {} has {} places, which is too few for {} from {} on", axis,
          tensor->name, size, count, start);
  Region part = *this;
  if (count > 0) part.first += start * strides[axis];
  part.dims[axis] = count;
  part.strides[axis] *= step;
  return part;
}

Region Region::permuted(const ir::Dims& axes) const {
  ir::Dims all(dims.size());
  std::iota(all.begin(), all.end(), 0);
  require(std::ranges::is_permutation(axes, all), "{} is no order for {} axes", describe_dims(axes),
          dims.size());
  Region result = *this;
  for (size_t i = 0; i < axes.size(); ++i) {
    result.dims[i] = dims[axes[i]];
    result.strides[i] = strides[axes[i]];
  }
  return result;
}

Region Region::broadcast(const ir::Dims& wider) const {
  Region result = *this;
  result.dims = wider;
  result.strides.assign(wider.size(), 0);
  for (size_t back = 1; back <= dims.size(); ++back) {
    const int64_t size = dims[dims.size() - back];
    if (size == 1) continue;
    require(back <= wider.size() && size == wider[wider.size() - back],
            "the tensor {} has the shape {}, which does not broadcast to {}", tensor->name,
            describe_dims(dims), describe_dims(wider));
    result.strides[wider.size() - back] = strides[dims.size() - back];
  }
  return result;
}

Region Region::without(size_t axis) const {
  Region result = *this;
  result.dims.erase(result.dims.begin() + static_cast<ptrdiff_t>(axis));
  result.strides.erase(result.strides.begin() + static_cast<ptrdiff_t>(axis));
  return result;
}

Rows::Rows(const std::vector<Region>& regions) : steps(regions.size(), 1) {
  const Region& written = regions.back();
  for (const Region& region : regions) {
    widths_.push_back(width_of(*region.tensor));
    const int64_t offset = region.first * widths_.back();
    arguments.push_back(region.tensor == written.tensor ? out(*region.tensor, offset)
                                                        : in(*region.tensor, offset));
  }
  if (ir::count_of(written.dims) == 0) {
    count = 0;
    return;
  }
  for (size_t axis = 0; axis < written.dims.size(); ++axis) {
    const int64_t size = written.dims[axis];
    if (size == 1) continue;
    bool continues = true;
    for (size_t i = 0; i < regions.size(); ++i)
      continues = continues && steps[i] == size * regions[i].strides[axis];
    if (!continues) loop_over_row();
    count *= static_cast<int32_t>(size);
    for (size_t i = 0; i < regions.size(); ++i)
      steps[i] = static_cast<int32_t>(regions[i].strides[axis]);
  }
}

void Rows::loop_over_row() {
  if (count == 1) return;
  loops.push_back(std::exchange(count, 1));
  for (size_t i = 0; i < arguments.size(); ++i)
    arguments[i].strides.push_back(steps[i] * widths_[i]);
}

void copy(Operation& operation, const Region& from, const Region& to) {
  require_dtype(*from.tensor, to.tensor->dtype());
  require(from.dims == to.dims, "the tensor {} gives the shape {}, but {} takes {}",
          from.tensor->name, describe_dims(from.dims), to.tensor->name, describe_dims(to.dims));
  Rows rows({from, to});
  if (rows.count == 0) return;
  const auto width = static_cast<int32_t>(width_of(*to.tensor));
  if (rows.steps[0] != 1 || rows.steps[1] != 1) {
    if (width > 8) refuse_type(to.tensor->dtype());
    const ow_run run = {rows.count, rows.steps[0] * width, rows.steps[1] * width};
    return operation.call(mover_of(width), run, rows.arguments, rows.loops);
  }
  const int32_t bytes = rows.count * width;
  if (rows.loops.empty() || (bytes != 2 && bytes != 4 && bytes != 8))
    return operation.call(OW_KERNEL((ow_copy)), ow_length{bytes}, rows.arguments, rows.loops);
  // So short a row moves as one element.
  const auto take_last = [](ir::Dims& list) {
    const auto last = static_cast<int32_t>(list.back());
    list.pop_back();
    return last;
  };
  const ow_run run = {take_last(rows.loops), take_last(rows.arguments[0].strides),
                      take_last(rows.arguments[1].strides)};
  operation.call(mover_of(bytes), run, rows.arguments, rows.loops);
}

void give(Operation& operation, const Region& region) {
  const Region to(operation.output(), region.dims);
  const Rows rows({region, to});
  if (region.tensor == &operation.input(0) && rows.count == region.tensor->count() &&
      rows.loops.empty() && rows.steps[0] == 1)
    return operation.view();
  copy(operation, region, to);
}

void give(Operation& operation, ir::Array values) {
  const Tensor constant = operation.constant("values", std::move(values));
  copy(operation, Region(constant), Region(operation.output(), constant.dims()));
}

void fill(Operation& operation, const Tensor& value, const Tensor& output) {
  require_dtype(value, output.dtype());
  require_shape(value, {});
  const auto* bytes = static_cast<const uint8_t*>(value.data.get());
  if (bytes == nullptr || !std::equal(bytes + 1, bytes + width_of(value), bytes))
    return copy(operation, Region(value).broadcast(output.dims()), Region(output));
  operation.call(OW_KERNEL((ow_fill)), ow_filling{static_cast<int32_t>(output.bytes()), *bytes},
                 {out(output)});
}

void fill_with_zero(Operation& operation, const Tensor& output) {
  if (kind_of(output.dtype()) == Kind::kNone) refuse_type(output.dtype());
  fill(operation,
       operation.constant("zero", ir::Array::of_number(output.dtype(), output.zero_point())),
       output);
}

int64_t width_of(const Tensor& tensor) {
  const size_t bits = tensor.is_present() ? ow_dtype_bits(tensor.dtype()) : 0;
  if (bits < 8) refuse_type(tensor.dtype());
  return static_cast<int64_t>(bits / 8);
}

size_t axis_of(const Tensor& tensor, int64_t axis) {
  tensor.dim(axis);
  return axis < 0 ? axis + tensor.rank() : axis;
}

int64_t span_of(const Tensor& tensor, size_t first, size_t last) {
  last = std::min(last, tensor.dims().size());
  return first >= last ? 1 : ir::count_of(std::span(tensor.dims()).subspan(first, last - first));
}

ir::Dims wholes_of(const Tensor& tensor, int64_t count) {
  require(tensor.count() == count, "the tensor {} has {} elements, but must have {}", tensor.name,
          tensor.count(), count);
  return tensor.wholes();
}

void require_shape(const Tensor& tensor, const ir::Dims& dims) {
  if (without_ones(tensor.dims()) != without_ones(dims)) require_dims(tensor, dims);
}

}  // namespace opwright::firmware
