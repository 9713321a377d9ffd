#include <algorithm>

#include "firmware/kernels/softmax.h"
#include "firmware/layer_lowerings.h"
#include "firmware/quantisation.h"
#include "firmware/tables.h"

namespace opwright::firmware {
namespace {

int32_t row_length(const Operation& operation, int64_t most = INT32_MAX) {
  const Tensor& input = operation.input(0);
  require_dims(operation.output(), input.dims());
  if (input.dim(-1) > most)
    fail(OW_UNSUPPORTED, "its rows have {} values, but the sum of only {} is sure to fit 32 bits",
         input.dim(-1), most);
  return input.dim(-1);
}

template <typename Parameters>
void call_on_rows(Operation& operation, Kernel kernel, const Parameters& parameters,
                  std::vector<Argument> tables = {}) {
  const Tensor& input = operation.input(0);
  const Tensor& output = operation.output();
  if (input.count() == 0) return;
  const int64_t rows = input.count() / input.dim(-1);
  tables.insert(tables.begin(), in_parts(input, rows));
  tables.push_back(out_parts(output, rows));
  operation.call(std::move(kernel), parameters, std::move(tables), {rows});
  if (input.dtype() == output.dtype()) operation.may_overwrite(input);
}

void require_steps(const Tensor& output, int32_t steps, int32_t zero_point) {
  require(std::abs(output.scale() * steps - 1) <= 0.001 && output.zero_point() == zero_point,
          "its output has the scale {} and the zero point {}, but must have 1/{} and {}",
          output.scale(), output.zero_point(), steps, zero_point);
}

// Of the distances between int8 values.
struct Exponentials {
  ow_scale to_q5;
  int32_t radius;
  std::vector<int32_t> table;
};

Exponentials exponentials_of(const Tensor& input, double beta) {
  const double factor = std::min(beta * input.scale() * 0x1p26, 0x1p31 - 1);
  require(factor > 1, "its input's scale times beta is {}, which is too small",
          beta * input.scale());
  ow_scale scale = fixed_scale(factor / 8);
  scale.shift += 3;
  Exponentials all = {scale, std::min((31 << 26) >> scale.shift, 255), {}};
  for (int32_t distance = 0; distance <= all.radius; ++distance)
    all.table.push_back(ow_exp_negative(ow_rescale(-distance, scale.multiplier, scale.shift), 5));
  while (all.table.back() == 0) all.table.pop_back();
  return all;
}

void lower_softmax_8(Operation& operation, double beta) {
  const Exponentials exps = exponentials_of(operation.input(0), beta);
  with_type<int8_t, int16_t>(operation.output().dtype(), [&]<typename T> {
    constexpr int32_t kSteps = 1 << (8 * sizeof(T));
    require_steps(operation.output(), kSteps, -kSteps / 2);
    call_on_rows(operation, OW_KERNEL((ow_softmax_8<T>), T),
                 ow_exp_row{row_length(operation), static_cast<int32_t>(exps.table.size())},
                 {in(operation.constant("exponentials", exps.table))});
  });
}

void lower_softmax_16(Operation& operation, double beta) {
  constexpr float kRange = 65535;
  constexpr Steps kResults = {2 / kRange, 0};
  require_steps(operation.output(), 32768, 0);
  const auto exps =
      interpolation_table([](float x) { return std::exp(x); }, {10 / kRange, INT16_MAX}, kResults);
  const auto inverses =
      interpolation_table([](float x) { return 1 / (1 + x); }, {1 / kRange, INT16_MIN}, kResults);
  call_on_rows(
      operation, OW_KERNEL((ow_softmax_16)),
      ow_scaled_row{row_length(operation, 65536),
                    fixed_scale(operation.input(0).scale() * beta / (10.0 / kRange))},
      {in(operation.constant("exponentials", exps)), in(operation.constant("inverses", inverses))});
}

// Whether it has floats rather than int8.
bool is_real(const Operation& operation) {
  const int32_t dtype = operation.input(0).dtype();
  with_type<int8_t, float>(dtype, []<typename> {});
  require_dtype(operation.output(), dtype);
  return dtype == OW_DTYPE_FLOAT32;
}

}  // namespace

void lower_softmax(Operation& operation) {
  const int32_t dtype = operation.input(0).dtype();
  const auto beta = static_cast<float>(operation.real("beta"));
  require(std::isfinite(beta), "its beta is {}", beta);
  if (dtype == OW_DTYPE_INT8) return lower_softmax_8(operation, beta);
  require_dtype(operation.output(), dtype);
  if (dtype == OW_DTYPE_INT16) return lower_softmax_16(operation, beta);
  if (dtype != OW_DTYPE_FLOAT32) refuse_type(dtype);
  call_on_rows(operation, OW_KERNEL((ow_softmax_real)), ow_real_row{row_length(operation), beta});
}

void lower_log_softmax(Operation& operation) {
  const int32_t length = row_length(operation);
  if (is_real(operation))
    return call_on_rows(operation, OW_KERNEL((ow_log_softmax_real)), ow_real_row{length, 1});
  require_steps(operation.output(), 16, 127);
  const Exponentials exps = exponentials_of(operation.input(0), 1);
  const ow_scale back = fixed_scale(std::ldexp(1.0, 31 - exps.to_q5.shift) / exps.to_q5.multiplier);
  call_on_rows(
      operation, OW_KERNEL((ow_log_softmax_8)),
      ow_log_row{{length, static_cast<int32_t>(exps.table.size())}, exps.radius, exps.to_q5, back},
      {in(operation.constant("exponentials", exps.table))});
}

void lower_l2_normalisation(Operation& operation) {
  if (operation.whole("fused_activation_function") != kNoActivation)
    fail(OW_UNSUPPORTED, "a fused activation is not supported");
  if (is_real(operation))
    return call_on_rows(operation, OW_KERNEL((ow_normalise_real)),
                        ow_norm_row{row_length(operation), 0});
  call_on_rows(
      operation, OW_KERNEL((ow_normalise_8)),
      ow_norm_row{row_length(operation, INT32_MAX / (255 * 255)), operation.input(0).zero_point()});
}

}  // namespace opwright::firmware
