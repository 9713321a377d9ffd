// QUANTIZE, DEQUANTIZE and CAST.
#include <algorithm>
#include <limits>

#include "firmware/elementwise.h"

namespace opwright::firmware {
namespace {

void require_one_scale(const Tensor& tensor) {
  if (tensor.is_per_channel())
    fail(OW_UNSUPPORTED, "the tensor {} has a scale for each channel, which only constants may",
         tensor.name);
}

void requantise(Operation& operation) {
  const Tensor& input = operation.input(0);
  const Tensor& output = operation.output();
  const ow_scale scale = fixed_scale(double{input.scale()} / output.scale());
  if (input.type == output.type && input.type.is_quantised_like(output.type))
    return operation.view();
  const ow_requantisation parameters = {0, input.zero_point(), outcome_of(output, scale)};
  with_type<int8_t, uint8_t, int16_t, int32_t>(input.dtype(), [&]<typename From> {
    with_type<int8_t, uint8_t, int16_t, int32_t>(output.dtype(), [&]<typename To> {
      map_or_tabulate(operation, OW_KERNEL((ow_requantise<From, To>), From, To), parameters);
    });
  });
}

void quantise(Operation& operation) {
  const Tensor& output = operation.output();
  require_one_scale(operation.input(0));
  require_one_scale(output);
  if (operation.input(0).dtype() != OW_DTYPE_FLOAT32) return requantise(operation);
  with_type<int8_t, uint8_t, int16_t>(output.dtype(), [&]<typename T> {
    const ow_outcome bounds = outcome_of(output, {});
    const ow_quantisation parameters = {count_of_map(operation), output.scale(), bounds.zero_point,
                                        static_cast<float>(bounds.least),
                                        static_cast<float>(bounds.most)};
    operation.call(OW_KERNEL((ow_quantise<T>), T), parameters,
                   {in(operation.input(0)), out(output)});
  });
}

std::vector<float> real_values_of(const Tensor& constant) {
  if (constant.dtype() == OW_DTYPE_FLOAT16 || constant.dtype() == OW_DTYPE_BFLOAT16)
    return constant.reals();
  const size_t axis =
      constant.is_per_channel() ? axis_of(constant, constant.type.quantisation->axis) : SIZE_MAX;
  const int64_t channels = constant.is_per_channel() ? constant.dims()[axis] : 1;
  const int64_t run = constant.is_per_channel() ? span_of(constant, axis + 1) : 1;
  std::vector<float> reals;
  for (const int64_t stored : constant.wholes()) {
    const int64_t channel = std::ssize(reals) / run % channels;
    const double steps = static_cast<double>(stored) - constant.zero_point(channel);
    reals.push_back(static_cast<float>(steps * constant.scale(channel)));
  }
  return reals;
}

void give_reals(Operation& operation) {
  const Tensor& input = operation.input(0);
  const ir::Type type = {OW_DTYPE_FLOAT32, input.dims()};
  give(operation, ir::Array::copy_of(type.view(real_values_of(input).data())));
}

void dequantise_input(Operation& operation) {
  if (operation.input(0).is_constant()) return give_reals(operation);
  count_of_map(operation);
  dequantise(operation, operation.input(0), in(operation.input(0)));
}

template <typename Visit>
void with_integer(int32_t dtype, Visit visit) {
  with_type<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t>(dtype, visit);
}

template <typename From>
Kernel caster_to(int32_t dtype) {
  if (dtype == OW_DTYPE_BOOL) return OW_KERNEL((ow_cast_to_bool<From>), From);
  if (dtype == OW_DTYPE_FLOAT32) return OW_KERNEL((ow_cast<From, float>), From);
  // Only the low bits count, whatever their sign.
  Kernel kernel;
  with_integer(dtype, [&]<typename Stated> {
    using To = std::make_signed_t<Stated>;
    kernel = OW_KERNEL((ow_cast<From, To>), From, To);
  });
  return kernel;
}

void cast(Operation& operation) {
  const Tensor& input = operation.input(0);
  const Tensor& output = operation.output();
  if (input.dtype() == output.dtype()) return operation.view();
  if (input.is_constant() && input.dtype() == OW_DTYPE_FLOAT16) return give_reals(operation);
  const ow_length length = {count_of_map(operation)};
  const std::vector<Argument> arguments = {in(input), out(output)};
  if (input.dtype() != OW_DTYPE_FLOAT32) {
    return with_integer(input.dtype(), [&]<typename From> {
      operation.call(caster_to<From>(output.dtype()), length, arguments);
    });
  }
  if (output.dtype() == OW_DTYPE_BOOL)
    return operation.call(OW_KERNEL((ow_cast_to_bool<float>)), length, arguments);
  with_integer(output.dtype(), [&]<typename To> {
    using Limits = std::numeric_limits<To>;
    const ow_truncation truncation = {length.count, static_cast<float>(Limits::min()),
                                      std::ldexp(1.0F, Limits::digits)};
    operation.call(OW_KERNEL((ow_truncate<To>), To), truncation, arguments);
  });
}

}  // namespace

void dequantise(Operation& operation, const Tensor& like, Argument input) {
  const Tensor& output = operation.output();
  require_dtype(output, OW_DTYPE_FLOAT32);
  require_one_scale(like);
  with_type<int8_t, uint8_t, int16_t, int32_t>(like.dtype(), [&]<typename T> {
    const ow_dequantisation parameters = {static_cast<int32_t>(output.count()), like.scale(),
                                          like.zero_point()};
    operation.call(OW_KERNEL((ow_dequantise<T>), T), parameters, {input, out(output)});
  });
}

void add_conversion_lowerings(Lowerings& all) {
  all["QUANTIZE"] = quantise;
  all["DEQUANTIZE"] = dequantise_input;
  all["CAST"] = all["Cast"] = cast;
}

}  // namespace opwright::firmware
