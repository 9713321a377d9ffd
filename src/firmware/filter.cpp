#include "firmware/filter.h"

namespace opwright::firmware {

void check_filter(const Tensor& input, const Tensor& filter, const Tensor& bias, int64_t channels) {
  with_type<int8_t, int16_t, float>(input.dtype(), []<typename> {});
  const bool is_real = input.dtype() == OW_DTYPE_FLOAT32;
  const bool is_whole = filter.dtype() == OW_DTYPE_INT8 || filter.dtype() == OW_DTYPE_INT4;
  if (is_real ? filter.dtype() != OW_DTYPE_FLOAT32 : !is_whole)
    fail(OW_UNSUPPORTED, "it is not supported for {} with weights of {}",
         ow_dtype_name(input.dtype()), ow_dtype_name(filter.dtype()));
  if (!bias.is_present()) return;
  if (input.dtype() != OW_DTYPE_INT16 || bias.dtype() != OW_DTYPE_INT64)
    require_dtype(bias, is_real ? OW_DTYPE_FLOAT32 : OW_DTYPE_INT32);
  require(bias.count() == channels, "its bias is {}, but it has {} output channels",
          describe(bias.type), channels);
}

std::vector<ow_scale> channel_scales(const Tensor& input, const Tensor& filter,
                                     const Tensor& output, int64_t axis) {
  require(!filter.is_per_channel() ||
              (filter.type.quantisation->axis == axis &&
               std::ssize(filter.type.quantisation->scales) == filter.dim(axis)),
          "the tensor {} must have one scale, or one for each of the {} channels along its axis {}",
          filter.name, filter.dim(axis), axis);
  std::vector<ow_scale> scales(filter.dim(axis));
  for (int64_t i = 0; i < std::ssize(scales); ++i)
    scales[i] = fixed_scale(static_cast<double>(input.scale()) * filter.scale(i) / output.scale());
  return scales;
}

ow_scale tensor_scale(const Tensor& input, const Tensor& filter, float output_scale) {
  const float product = input.scale() * filter.scale();
  return fixed_scale(static_cast<double>(product) / output_scale);
}

bool has_wide_sums(const Operation& operation, const Tensor& input, const Tensor& bias) {
  constexpr int64_t kSchemaInt32 = 2;
  if (input.dtype() != OW_DTYPE_INT16) return false;
  if (bias.is_present()) return bias.dtype() == OW_DTYPE_INT64;
  return !operation.has("quantized_bias_type") ||
         operation.whole("quantized_bias_type") != kSchemaInt32;
}

void require_wide_scales(const std::vector<ow_scale>& scales) {
  for (const ow_scale& scale : scales)
    require(scale.shift < 8, "its scales give a factor of 128 or more, which is out of range");
}

}  // namespace opwright::firmware
