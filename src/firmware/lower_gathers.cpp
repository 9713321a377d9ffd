// Operators that go by indices. One that is out of range makes the run fail.
#include "firmware/elementwise.h"
#include "firmware/kernels/moves.h"
#include "firmware/moves.h"

namespace opwright::firmware {
namespace {

// The indices share the first `shared` axes with the source, and name `depth` axes from `axis` on.
struct Gathering {
  const Tensor& source;
  const Tensor& indices;
  size_t shared = 0;
  size_t axis = 0;
  size_t depth = 1;
  bool has_index_axis = false;  // the indices' last one, of that depth
  bool counts_from_end = false;

  void into(Operation& operation, const Tensor& output) const {
    require_dtype(output, source.dtype());
    require_shape(output, result_dims());
    if (output.count() == 0) return;
    const int64_t count = span_of(indices, shared, index_axes());
    const int64_t bytes = span_of(source, axis + depth) * width_of(source);
    ow_gathering gathering = {static_cast<int32_t>(count), static_cast<int32_t>(bytes),
                              counts_from_end ? 1 : 0, static_cast<int32_t>(depth)};
    if (depth > std::size(gathering.sizes))
      fail(OW_UNSUPPORTED, "it is not supported for indices of {} axes", depth);
    for (size_t i = 0; i < depth; ++i)
      gathering.sizes[i] = static_cast<int32_t>(source.dims()[axis + i]);
    if (indices.is_constant()) check_constant_indices();

    Call call = {.arguments = {in(source), in(indices), out(output)}};
    const auto loop = [&](size_t first, size_t last, int64_t index_stride) {
      if (span_of(source, first, last) == 1) return;
      call.loops.push_back(span_of(source, first, last));
      call.arguments[0].strides.push_back(span_of(source, last) * width_of(source));
      call.arguments[1].strides.push_back(index_stride);
      call.arguments[2].strides.push_back(span_of(source, last, axis) * count * bytes);
    };
    loop(0, shared, span_of(indices, shared) * width_of(indices));
    loop(shared, axis, 0);
    with_type<int16_t, int32_t, int64_t>(indices.dtype(), [&]<typename Index> {
      operation.call(OW_KERNEL((ow_gather<Index>), Index), gathering, call.arguments, call.loops);
    });
  }

  size_t index_axes() const { return indices.dims().size() - (has_index_axis ? 1 : 0); }

  ir::Dims result_dims() const {
    const std::span all = source.dims();
    require(shared <= std::min(axis, index_axes()) && axis + depth <= all.size() &&
                std::equal(all.begin(), all.begin() + shared, indices.dims().begin()),
            "the indices {} do not suit {}", describe(indices.type), describe(source.type));
    ir::Dims dims(all.begin(), all.begin() + axis);
    for (size_t i = shared; i < index_axes(); ++i) dims.push_back(indices.dims()[i]);
    dims.insert(dims.end(), all.begin() + axis + depth, all.end());
    return dims;
  }

  void check_constant_indices() const {
    for (size_t i = 0; const int64_t index : indices.wholes()) {
      const int64_t size = source.dims()[axis + i++ % depth];
      require(index >= (counts_from_end ? -size : 0) && index < size,
              "the index {} is out of range for a size of {}", index, size);
    }
  }
};

void gather(Operation& operation) {
  const Tensor& indices = operation.input(1);
  const int64_t shared = operation.whole("batch_dims");
  Gathering{.source = operation.input(0),
            .indices = indices,
            .shared = static_cast<size_t>(shared < 0 ? shared + indices.rank() : shared),
            .axis = axis_of(operation.input(0), operation.whole("axis"))}
      .into(operation, operation.output());
}

void take(Operation& operation) {
  Gathering{.source = operation.input(0),
            .indices = operation.input(1),
            .axis = axis_of(operation.input(0), operation.whole("axis")),
            .counts_from_end = true}
      .into(operation, operation.output());
}

// As numpy.take_along_axis.
void take_along(Operation& operation) {
  const Tensor& source = operation.input(0);
  const Tensor& indices = operation.input(1);
  const Tensor& output = operation.output();
  if (output.count() == 0) return;
  const size_t axis = axis_of(source, operation.whole("axis"));
  const auto width = static_cast<int32_t>(width_of(source));
  const ow_picking picking = {static_cast<int32_t>(span_of(indices, axis)),
                              static_cast<int32_t>(source.dims()[axis]),
                              static_cast<int32_t>(span_of(source, axis + 1)), width};
  with_type<int32_t, int64_t>(indices.dtype(), [&]<typename Index> {
    operation.call(OW_KERNEL((ow_pick<Index>), Index), picking,
                   {in(source, 0, {span_of(source, axis) * width}),
                    in(indices, 0, {picking.count * width_of(indices)}),
                    out(output, 0, {int64_t{picking.count} * width})},
                   {span_of(source, 0, axis)});
  });
}

void gather_slices(Operation& operation, size_t shared, bool counts_from_end) {
  Gathering{.source = operation.input(0),
            .indices = operation.input(1),
            .shared = shared,
            .axis = shared,
            .depth = static_cast<size_t>(operation.input(1).dim(-1)),
            .has_index_axis = true,
            .counts_from_end = counts_from_end}
      .into(operation, operation.output());
}

void look_up_embeddings(Operation& operation) {
  const Tensor& table = operation.input(1);
  const Tensor& output = operation.output();
  const Gathering gathering = {table, operation.input(0)};
  if (table.dtype() == output.dtype()) return gathering.into(operation, output);
  Tensor rows = operation.scratch(output.count() * width_of(table));
  rows.type = {table.dtype(), output.dims()};
  gathering.into(operation, rows);
  dequantise(operation, table, out(rows));
}

}  // namespace

void add_gather_lowerings(Lowerings& all) {
  all["GATHER"] = gather;
  all["Gather"] = take;
  all["GatherElements"] = take_along;
  all["GATHER_ND"] = [](Operation& operation) { gather_slices(operation, 0, false); };
  all["GatherSlices"] = [](Operation& operation) {
    gather_slices(operation, operation.whole("shared_axes"), true);
  };
  all["EMBEDDING_LOOKUP"] = look_up_embeddings;
}

}  // namespace opwright::firmware
