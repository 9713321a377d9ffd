#include "ops/packing.h"

#include <cstring>

#include "ops/define.h"

namespace opwright::ops {
namespace {

// For the points 0, 1, -1 and infinity, and with 2 and -2 too.
constexpr Row3 kForTwo[] = {{1, 0, 0}, {0.5, 0.5, 0.5}, {0.5, -0.5, 0.5}, {0, 0, 1}};
constexpr Row3 kForFour[] = {{1. / 4, 0, 0},
                             {-1. / 6, -1. / 6, -1. / 6},
                             {-1. / 6, 1. / 6, -1. / 6},
                             {1. / 24, 1. / 12, 1. / 6},
                             {1. / 24, -1. / 12, 1. / 6},
                             {0, 0, 1}};

void check(const Packing& packing) {
  const bool is_winograd = packing.tile != 0;
  if (std::min({packing.groups, packing.outputs, packing.inputs, packing.taps}) < 1 ||
      (is_winograd && (packing.taps != 9 || (packing.tile != 2 && packing.tile != 4))) ||
      (packing.dtype != OW_DTYPE_FLOAT32 &&
       (packing.dtype != OW_DTYPE_BFLOAT16 || is_winograd || packing.inputs % 2 != 0)))
    refuse("such weights cannot be packed");
  bytes_of(OW_DTYPE_FLOAT32,
           Dims{packing.groups, packing.outputs, packing.inputs, packing.taps, kPanel});
}

template <typename Visit>
void for_each_filter(const Packing& packing, Visit visit) {
  for (int64_t group = 0; group < packing.groups; ++group) {
    for (int64_t output = 0; output < packing.outputs; ++output) {
      for (int64_t input = 0; input < packing.inputs; ++input) visit(group, output, input);
    }
  }
}

void pack(const Arguments& given) {
  const Packing packing(given);
  const ow_tensor& packed = given.output();
  std::memset(packed.data, 0, bytes_of(packed));
  for_each_filter(packing, [&](int64_t group, int64_t output, int64_t input) {
    const auto weight = [&](int64_t tap) {
      return real_at(given[0], packing.plain_place(group, output, input, tap));
    };
    for (int64_t tap = 0; tap < packing.packed_taps(); ++tap) {
      double value = packing.tile == 0 ? weight(tap) : 0;
      for (int64_t i = 0; i < 9 && packing.tile != 0; ++i) {
        const auto g = winograd_matrix(packing.tile);
        value += g[tap / g.size()][i / 3] * weight(i) * g[tap % g.size()][i % 3];
      }
      store(packed, packing.packed_place(group, output, input, tap), value);
    }
  });
}

// The row of a left inverse of G that gives one of the three taps back.
std::vector<double> undoing(int64_t tile, int64_t tap) {
  const auto g = winograd_matrix(tile);
  std::vector<double> row(g.size());
  if (tap == 0) row[0] = 1 / g[0][0];
  if (tap == 1) row[2] = -(row[1] = 0.5 / g[1][1]);
  if (tap == 2) row.back() = 1;
  return row;
}

}  // namespace

Packing::Packing(int64_t group_count, int64_t output_count, int64_t input_count, int64_t tap_count,
                 int64_t winograd_tile, int32_t packed_dtype)
    : groups(group_count),
      outputs(output_count),
      inputs(input_count),
      taps(tap_count),
      tile(winograd_tile),
      dtype(packed_dtype) {
  check(*this);
}

Packing::Packing(const Arguments& given)
    : tile(given.integer(1)), is_transposed(given.flag(0)), dtype(dtype_named(given.text(2))) {
  require_type(given[0],
               {OW_DTYPE_FLOAT32, {kUnknown, kUnknown, kUnknown, is_transposed ? 1 : kUnknown}},
               "the weights' type");
  groups = given[0].dims[0];
  outputs = given[0].dims[is_transposed ? 2 : 1];
  inputs = given[0].dims[is_transposed ? 1 : 2];
  taps = given[0].dims[3];
  check(*this);
}

size_t Packing::plain_place(int64_t group, int64_t output, int64_t input, int64_t tap) const {
  if (is_transposed) return (group * inputs + input) * outputs + output;
  return ((group * outputs + output) * inputs + input) * taps + tap;
}

size_t Packing::packed_place(int64_t group, int64_t output, int64_t input, int64_t tap) const {
  const int64_t row =
      ((group * panels_for(outputs) + output / kPanel) * packed_taps() + tap) * inputs + input;
  const int64_t together = dtype == OW_DTYPE_BFLOAT16 ? 2 : 1;
  return (row / together * kPanel + output % kPanel) * together + row % together;
}

std::span<const Row3> winograd_matrix(int64_t tile) {
  return tile == 2 ? std::span<const Row3>(kForTwo) : kForFour;
}

ir::Array unpack(const Packing& packing, const ow_tensor& packed) {
  ir::Array plain = ir::Array::make(
      {OW_DTYPE_FLOAT32, {packing.groups, packing.outputs, packing.inputs, packing.taps}});
  for_each_filter(packing, [&](int64_t group, int64_t output, int64_t input) {
    const auto weight = [&](int64_t tap) {
      return real_at(packed, packing.packed_place(group, output, input, tap));
    };
    for (int64_t tap = 0; tap < packing.taps; ++tap) {
      double value = packing.tile == 0 ? weight(tap) : 0;
      if (packing.tile != 0) {
        const auto down = undoing(packing.tile, tap / 3);
        const auto across = undoing(packing.tile, tap % 3);
        for (int64_t i = 0; i < packing.packed_taps(); ++i)
          value += down[i / down.size()] * weight(i) * across[i % down.size()];
      }
      store(plain.view(), packing.plain_place(group, output, input, tap), value);
    }
  });
  return plain;
}

void add_packing(ir::Registry& registry) {
  define(registry,
         {.name = "PackWeights",
          .inputs = {{"weights"}},
          .attributes = {optional<false>("is_transposed"), optional<0>("tile"),
                         optional_text("to", "float32")},
          .infer = [](const Arguments& given) { return Types{Packing(given).packed_type()}; },
          .reference = pack});
}

}  // namespace opwright::ops
