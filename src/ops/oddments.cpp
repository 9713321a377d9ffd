// Operators of models that belong to no family.
#include <algorithm>
#include <cmath>
#include <random>

#include "ops/define.h"

namespace opwright::ops {
namespace {

Definition bit_cast() {
  const auto infer = [](const Arguments& given) -> Types {
    const int32_t dtype = dtype_named(given.text(0));
    if (kind_of(dtype) == Kind::kNone || width_of(dtype) != width_of(given[0].dtype))
      refuse("{} cannot be read as {}", describe(given[0]), given.text(0));
    return {{dtype, given.type(0).dims}};
  };
  return {.name = "BitCast",
          .inputs = {{"x"}},
          .attributes = {required("to", OW_VALUE_TEXT)},
          .traits = ir::kView,
          .infer = infer,
          .reference = [](const Arguments& given) { gather(given[0], given.output().data); }};
}

// By elimination, with the largest pivot of each column.
double determinant_of(std::vector<double> matrix, size_t size) {
  double product = 1;
  for (size_t column = 0; column < size && product != 0; ++column) {
    double* const top = &matrix[column * size];
    double* pivot = top;
    for (double* row = top; row < matrix.data() + matrix.size(); row += size) {
      if (std::abs(row[column]) > std::abs(pivot[column])) pivot = row;
    }
    if (pivot != top) std::swap_ranges(top, top + size, pivot);
    product *= pivot != top ? -top[column] : top[column];
    for (double* row = top + size; row < matrix.data() + matrix.size(); row += size) {
      const double factor = row[column] / top[column];
      for (size_t i = column; i < size; ++i) row[i] -= factor * top[i];
    }
  }
  return product;
}

Definition determinant() {
  const auto infer = [](const Arguments& given) -> Types {
    const ow_tensor& x = given[0];
    require_kind(x, Kind::kReal, "x");
    if (x.rank < 2 || !agree(x.dims[x.rank - 1], x.dims[x.rank - 2]))
      refuse("{} holds no square matrices", describe(x));
    return {{x.dtype, {x.dims, x.dims + x.rank - 2}}};
  };
  const auto reference = [](const Arguments& given) {
    const size_t size = dims_of(given[0]).back();
    std::vector<double> matrix(size * size);
    for (size_t i = 0, next = 0; i < size_of(given.output()); ++i) {
      for (double& element : matrix) element = real_at(given[0], next++);
      store(given.output(), i, determinant_of(matrix, size));
    }
  };
  return {.name = "Determinant", .inputs = {{"x"}}, .infer = infer, .reference = reference};
}

// As numpy.random.RandomState, which the seeded operators of ONNX's own reference use.
double next_uniform(std::mt19937& generator) {
  const auto high = static_cast<double>(generator() >> 5);
  return (high * 0x1p26 + static_cast<double>(generator() >> 6)) * 0x1p-53;
}

// Uniform in [0, 1), or standard normal, as float64. With a seed, every run gives the same.
void add_noise(ir::Registry& registry) {
  const auto infer = [](const ow_call& call) -> Types {
    const Arguments given{call};
    const Dims dims = integers_in(given[0], "the shape");
    if (given[0].data != nullptr) bytes_of(OW_DTYPE_FLOAT64, dims);
    return {{OW_DTYPE_FLOAT64, dims}};
  };
  const auto reference = [](const ow_call& call) {
    const Arguments given{call};
    std::mt19937 generator(given.integers(1).empty() ? std::random_device()()
                                                     : static_cast<uint32_t>(given.integers(1)[0]));
    std::normal_distribution<double> normal;
    for (size_t i = 0, count = size_of(given.output()); i < count; ++i)
      store(given.output(), i, given.flag(0) ? normal(generator) : next_uniform(generator));
  };
  registry.add(std::make_shared<ir::OpDef>(
      ir::OpDef{.name = "Noise",
                .inputs = {shaping("shape")},
                .outputs = {{"y"}},
                .attributes = {optional<false>("is_normal"), optional_integers("seed")},
                .infer_types = infer,
                .reference = reference}));
}

}  // namespace

void add_oddments(ir::Registry& registry) {
  for (const auto make : {bit_cast, determinant}) define(registry, make());
  add_noise(registry);
}

}  // namespace opwright::ops
