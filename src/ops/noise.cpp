#include <random>

#include "ops/define.h"

namespace opwright::ops {
namespace {

// As numpy.random.RandomState, which the seeded operators of ONNX's own reference use.
double next_uniform(std::mt19937& generator) {
  const auto high = static_cast<double>(generator() >> 5);
  return (high * 0x1p26 + static_cast<double>(generator() >> 6)) * 0x1p-53;
}

}  // namespace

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

}  // namespace opwright::ops
