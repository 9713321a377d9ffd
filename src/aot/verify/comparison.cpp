#include "aot/verify/comparison.h"

#include <fmt/ranges.h>

#include <cmath>

#include "base/elements.h"

namespace opwright::aot {
namespace {

std::string position_of(int64_t index, const ir::Dims& dims) {
  ir::Dims position(dims.size());
  for (size_t axis = dims.size(); axis-- > 0; index /= dims[axis])
    position[axis] = index % dims[axis];
  return fmt::format("[{}]", fmt::join(position, ", "));
}

std::string text_at(const ow_tensor& tensor, int64_t index) {
  if (kind_of(tensor.dtype) == Kind::kReal) return fmt::format("{:.9g}", real_at(tensor, index));
  return fmt::format("{}", whole_at(tensor, index));
}

}  // namespace

Comparison compare(const ir::Type& type, std::string_view found, std::string_view expected,
                   double absolute) {
  if (kind_of(type.dtype) == Kind::kNone) return compare(as_bytes(type), found, expected, 0);
  if (found.size() != expected.size())
    return {fmt::format("it has {} bytes, not {}", found.size(), expected.size())};
  const std::string aligned[] = {std::string(found), std::string(expected)};
  const ow_tensor ours = type.view(aligned[0].data());
  const ow_tensor theirs = type.view(aligned[1].data());
  const size_t width = width_of(type.dtype);
  double largest = 0;
  const auto agrees = [&](int64_t i) {
    if (found.substr(i * width, width) == expected.substr(i * width, width)) return true;
    if (type.dtype != OW_DTYPE_FLOAT32) return false;
    const double value = real_at(ours, i);
    const double wanted = real_at(theirs, i);
    if (!std::isfinite(value) || !std::isfinite(wanted))
      return std::isnan(value) && std::isnan(wanted);
    largest = std::max(largest, std::abs(value - wanted));
    return std::abs(value - wanted) <= kRelativeTolerance * std::abs(wanted) + absolute;
  };

  const int64_t count = ir::count_of(type.dims);
  int64_t wrong = 0;
  int64_t first = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (!agrees(i) && wrong++ == 0) first = i;
  }
  Comparison result;
  if (type.dtype == OW_DTYPE_FLOAT32) result.largest_real_error = largest;
  if (wrong > 0) {
    result.difference =
        fmt::format("element {} is {}, not {} ({} of {} differ)", position_of(first, type.dims),
                    text_at(ours, first), text_at(theirs, first), wrong, count);
  }
  return result;
}

}  // namespace opwright::aot
