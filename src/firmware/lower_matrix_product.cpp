#include "firmware/filter.h"
#include "firmware/kernels/matrix_product.h"
#include "firmware/layer_lowerings.h"

namespace opwright::firmware {
namespace {

ow_factor factor_of(const Tensor& tensor, bool has_depth_last) {
  const auto rows = static_cast<int32_t>(tensor.dim(-2));
  const auto columns = static_cast<int32_t>(tensor.dim(-1));
  const int32_t zero_point = tensor.dtype() == OW_DTYPE_FLOAT32 ? 0 : tensor.zero_point();
  return has_depth_last ? ow_factor{rows, columns, 1, zero_point}
                        : ow_factor{columns, 1, columns, zero_point};
}

ir::Dims batch_dims(const Tensor& tensor, int64_t rank) {
  ir::Dims dims(tensor.dims().begin(), tensor.dims().end() - 2);
  dims.insert(dims.begin(), rank - tensor.rank(), 1);
  return dims;
}

ir::Dims batch_strides(const Tensor& tensor, int64_t rank) {
  ir::Dims strides = batch_dims(tensor, rank);
  int64_t bytes = tensor.dim(-2) * tensor.dim(-1) * ow_dtype_bits(tensor.dtype()) / 8;
  for (int64_t axis = rank - 3; axis >= 0; --axis) {
    const int64_t size = strides[axis];
    strides[axis] = size == 1 ? 0 : bytes;
    bytes *= size;
  }
  return strides;
}

Kernel kernel_for(int32_t dtype) {
  if (dtype == OW_DTYPE_FLOAT32)
    return OW_KERNEL((ow_multiply_matrices<float, float, ow_finish_real>));
  if (dtype == OW_DTYPE_INT8) return OW_KERNEL((ow_multiply_matrices<int8_t, uint32_t, ow_finish>));
  if (dtype != OW_DTYPE_INT16) refuse_type(dtype);
  return OW_KERNEL((ow_multiply_matrices<int16_t, uint64_t, ow_finish_wide>));
}

}  // namespace

void lower_matrix_product(Operation& operation) {
  const Tensor& left = operation.input(0);
  const Tensor& right = operation.input(1);
  const Tensor& output = operation.output();
  const Kernel kernel = kernel_for(left.dtype());
  if (right.dtype() != left.dtype() || right.is_per_channel())
    fail(OW_UNSUPPORTED, "its inputs {} and {} must have one type, and one scale each",
         describe(left.type), describe(right.type));
  require_dtype(output, left.dtype());
  const bool turns_left = operation.whole("adj_x") != 0;
  const bool turns_right = operation.whole("adj_y") != 0;
  const int64_t depth = left.dim(turns_left ? -2 : -1);
  const bool is_real = left.dtype() == OW_DTYPE_FLOAT32;
  ow_matrix_product parameters = {
      static_cast<int32_t>(depth), factor_of(left, !turns_left), factor_of(right, turns_right),
      result_of(kNoActivation, output, is_real ? 0 : output.zero_point())};

  const int64_t rank = std::max(left.rank(), right.rank());
  const ir::Dims others = batch_dims(right, rank);
  ir::Dims loops = batch_dims(left, rank);
  bool do_agree = depth == right.dim(turns_right ? -1 : -2);
  for (size_t axis = 0; axis < loops.size(); ++axis) {
    if (loops[axis] == 1) loops[axis] = others[axis];
    do_agree = do_agree && (others[axis] == 1 || others[axis] == loops[axis]);
  }
  require(do_agree, "its inputs {} and {} cannot be multiplied", describe(left.type),
          describe(right.type));
  ir::Dims dims = loops;
  dims.insert(dims.end(), {parameters.left.length, parameters.right.length});
  require_dims(output, dims);
  if (output.count() == 0) return;

  std::vector<ow_scale> scales;
  if (!is_real) scales = {tensor_scale(left, right, output.scale())};
  if (left.dtype() == OW_DTYPE_INT16) {
    require(left.zero_point() == 0 && right.zero_point() == 0,
            "its inputs are int16, but have zero points");
    require_wide_scales(scales);
  }
  const Tensor table = scale_table(operation, scales, parameters.result);
  operation.call(kernel, parameters,
                 {in(left, 0, batch_strides(left, rank)), in(right, 0, batch_strides(right, rank)),
                  in(table), out(output, 0, batch_strides(output, rank))},
                 loops);
  operation.count_multiplies(output.count() * depth);
}

}  // namespace opwright::firmware
