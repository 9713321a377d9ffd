#include "firmware/tensor.h"

#include <cmath>
#include <cstring>

#include "base/elements.h"
#include "base/error.h"

namespace opwright::firmware {
namespace {

void require_constant(const Tensor& tensor) {
  if (!tensor.is_constant())
    fail(OW_UNSUPPORTED, "the tensor {} must be a constant, but is computed at run time",
         tensor.name);
}

template <typename T>
T of_channel(const Tensor& tensor, const std::vector<T>& all, int64_t channel) {
  if (all.size() == 1) return all[0];
  if (channel >= std::ssize(all))
    fail(OW_INVALID_ARGUMENT, "the tensor {} has {} scales, too few for its channels", tensor.name,
         all.size());
  return all[channel];
}

}  // namespace

int64_t Tensor::dim(int64_t axis) const {
  if (axis < -rank() || axis >= rank())
    fail(OW_INVALID_ARGUMENT, "the tensor {} is {}, and has no axis {}", name, describe(type),
         axis);
  return type.dims[axis < 0 ? axis + rank() : axis];
}

float Tensor::scale(int64_t channel) const {
  if (!is_quantised())
    fail(OW_INVALID_ARGUMENT, "the tensor {} is {}, but has no scale", name, describe(type));
  const float found = of_channel(*this, type.quantisation->scales, channel);
  if (!std::isfinite(found) || found < 0)
    fail(OW_INVALID_ARGUMENT, "the tensor {} has the scale {}", name, found);
  return found;
}

int32_t Tensor::zero_point(int64_t channel) const {
  if (!is_quantised()) return 0;
  const int64_t found = of_channel(*this, type.quantisation->zero_points, channel);
  const int64_t span = int64_t{1} << std::min<size_t>(ow_dtype_bits(dtype()), 32);
  const int64_t least = is_signed(dtype()) || dtype() == OW_DTYPE_INT4 ? -span / 2 : 0;
  if (found < least || found >= least + span)
    fail(OW_INVALID_ARGUMENT, "the tensor {} is {}, but has the zero point {}", name,
         describe(type), found);
  return found;
}

ir::Dims Tensor::wholes() const {
  require_constant(*this);
  ir::Dims all(count());
  if (dtype() == OW_DTYPE_INT4) {
    const auto* pairs = static_cast<const uint8_t*>(data.get());
    for (size_t i = 0; i < all.size(); ++i) all[i] = ((pairs[i / 2] >> (i % 2 * 4) & 15) ^ 8) - 8;
    return all;
  }
  if (kind_of(dtype()) != Kind::kInteger && kind_of(dtype()) != Kind::kBool)
    fail(OW_INVALID_ARGUMENT, "the tensor {} is {}, but must hold integers", name, describe(type));
  const ow_tensor view = type.view(data.get());
  for (size_t i = 0; i < all.size(); ++i) all[i] = static_cast<int64_t>(whole_at(view, i));
  return all;
}

std::vector<float> Tensor::reals() const {
  require_constant(*this);
  if (kind_of(dtype()) == Kind::kNone) refuse_type(dtype());
  std::vector<float> all(count());
  const ow_tensor view = type.view(data.get());
  for (size_t i = 0; i < all.size(); ++i) all[i] = static_cast<float>(real_at(view, i));
  return all;
}

void refuse_type(int32_t dtype) {
  if (dtype == OW_DTYPE_UNDEFINED) fail(OW_INVALID_ARGUMENT, "an input is missing");
  fail(OW_UNSUPPORTED, "it is not supported for {}", ow_dtype_name(dtype));
}

}  // namespace opwright::firmware
