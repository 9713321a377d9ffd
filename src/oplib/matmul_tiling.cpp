// Kernels compute their offsets from a tiling, and many assume that it leaves no tails. So an even
// split goes before a few more cores, and a base tile that divides before a larger one.
#include "oplib/matmul_tiling.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/error.h"

namespace opwright::oplib {
namespace {

using Request = ow_matmul_request;
using Size = int64_t;

enum Axis { kM, kN, kK };

constexpr std::array<const char*, 3> kAxisNames = {"M", "N", "K"};
constexpr Size kFractal = 16;
constexpr Size kSumBytes = 4;
constexpr Size kL0InputBytes = Size{64} * 1024;
constexpr Size kL0CBytes = Size{128} * 1024;
constexpr Size kL1Bytes = Size{512} * 1024;
constexpr Size kUbBytes = Size{192} * 1024;
constexpr std::array<Size, 3> kUsualBase = {128, 256, 256};

int32_t narrow(Size size) { return static_cast<int32_t>(size); }
Size divide_up(Size value, Size unit) { return (value + unit - 1) / unit; }
Size round_up(Size value, Size unit) { return divide_up(value, unit) * unit; }
Size given_or(Size given, Size otherwise) { return given > 0 ? given : otherwise; }
Size room(Size given, Size capacity) { return std::min(given_or(given, capacity), capacity); }

void require(bool holds, const std::string& cause) {
  if (!holds) throw Error(OW_INVALID_ARGUMENT, cause);
}

void check(const Request& request) {
  require(request.cores > 0, "SetDim needs at least one core");
  require(request.a_bits > 0 && request.b_bits > 0 && request.c_bits > 0,
          "the cube unit takes float, half, bfloat16, int32, int8 and int4 only");
  for (const Axis axis : {kM, kN, kK}) {
    const std::string name = kAxisNames[axis];
    require(request.shape[axis] > 0,
            name + " is " + std::to_string(request.shape[axis]) + ", but must be positive");
    require(request.base[axis] <= 0 || request.base[axis] % (axis == kK ? 8 : kFractal) == 0,
            "base" + name + " is " + std::to_string(request.base[axis]) +
                ", which is no whole number of fractals");
  }
}

// The parts that an axis may be cut into, largest first.
std::vector<Size> single_sizes(const Request& request, Axis axis) {
  const Size whole = request.shape[axis];
  if (request.single[axis] > 0) return {std::min<Size>(request.single[axis], whole)};
  const Size unit = given_or(request.single_unit[axis], given_or(request.base[axis], kFractal));
  const Size most = given_or(request.most_single[axis], whole);
  const Size least = std::min<Size>(request.least_single[axis], whole);
  std::vector<Size> sizes;
  for (Size parts = 1; parts <= (axis == kK ? 1 : std::min<Size>(request.cores, whole)); ++parts) {
    const Size size = std::min(round_up(divide_up(whole, parts), unit), whole);
    if (size >= least && size <= most) sizes.push_back(size);
  }
  if (sizes.empty()) sizes.push_back(std::min(whole, most >= unit ? most / unit * unit : most));
  return sizes;
}

struct Split {
  Size m;
  Size n;
  Size parts;

  // Of two with as many parts, the squarer reads less.
  auto merit() const { return std::tuple(parts, -(m + n), n); }
};

Split choose_split(const Request& request, Size cores) {
  std::optional<Split> best;
  std::optional<Split> best_even;
  std::optional<Split> fewest;
  for (const Size m : single_sizes(request, kM)) {
    for (const Size n : single_sizes(request, kN)) {
      const Split split = {m, n, divide_up(request.shape[kM], m) * divide_up(request.shape[kN], n)};
      if (!fewest) fewest = split;
      if (split.parts > cores) continue;
      if (!best || split.merit() > best->merit()) best = split;
      const bool is_even = request.shape[kM] % m == 0 && request.shape[kN] % n == 0;
      if (is_even && (!best_even || split.merit() > best_even->merit())) best_even = split;
    }
  }
  // With more parts than cores, which only a given single shape causes, the kernel loops.
  if (!best) return fewest.value();
  return best_even && 2 * best_even->parts > best->parts ? *best_even : *best;
}

Size choose_base(const Request& request, Axis axis, Size single, Size fitting, Size unit) {
  if (request.base[axis] > 0) return request.base[axis];
  const Size padded = round_up(single, unit);
  const Size least = round_up(given_or(request.least_base[axis], unit), unit);
  const Size usual = given_or(request.most_base[axis], std::max(kUsualBase[axis], least));
  const Size most = std::max(std::min({padded, usual, fitting}) / unit * unit, least);
  for (Size base = most; base >= least && padded == single; base -= unit) {
    if (single % base == 0) return base;
  }
  return most;
}

void choose_bases(const Request& request, ow_matmul_tiling& tiling) {
  // A kernel that takes tiles into UB often has two buffers for them.
  Size area = room(request.l0c_bytes, kL0CBytes) / kSumBytes;
  if (request.result_is_in_ub != 0)
    area = std::min(area, room(request.ub_bytes, kUbBytes) / 3 * 8 / request.c_bits);
  const Size depth_unit = std::max<Size>(256 / std::min(request.a_bits, request.b_bits), kFractal);
  const Size least_k = given_or(request.base[kK], depth_unit);
  const auto in_l0 = [](Size bits, Size other) { return kL0InputBytes * 8 / bits / other; };

  const Size least_n = given_or(request.base[kN], given_or(request.least_base[kN], kFractal));
  const Size m = choose_base(request, kM, tiling.single[kM],
                             std::min(area / least_n, in_l0(request.a_bits, least_k)), kFractal);
  const Size n = choose_base(request, kN, tiling.single[kN],
                             std::min(area / m, in_l0(request.b_bits, least_k)), kFractal);
  const Size deepest = std::min(in_l0(request.a_bits, m), in_l0(request.b_bits, n));
  const Size k = choose_base(request, kK, tiling.single[kK], deepest / 2, depth_unit);
  const std::string tile = "a base tile of " + std::to_string(m) + " by " + std::to_string(n) +
                           " by " + std::to_string(k) + " does not fit in ";
  require(m * n <= room(request.l0c_bytes, kL0CBytes) / kSumBytes, tile + "L0C");
  require(k <= deepest, tile + "L0A and L0B");
  const Size step_bytes = (m * request.a_bits + n * request.b_bits) * k / 8;
  const Size steps = room(request.l1_bytes, kL1Bytes) / step_bytes;
  require(steps > 0, tile + "L1");

  tiling.base[kM] = narrow(m);
  tiling.base[kN] = narrow(n);
  tiling.base[kK] = narrow(k);
  tiling.tiles_in_l1_load = narrow(std::clamp<Size>(steps / 2, 1, divide_up(tiling.single[kK], k)));
  tiling.tiles_in_l1 = narrow(std::min(steps, Size{2} * tiling.tiles_in_l1_load));
  tiling.l0_buffers = 2 * k <= deepest ? 2 : 1;
  tiling.l1_bytes = narrow(step_bytes * tiling.tiles_in_l1);
  tiling.l0c_bytes = narrow(m * n * kSumBytes);
}

}  // namespace

ow_matmul_tiling tile_matmul(const Request& request) {
  check(request);
  const Size k = single_sizes(request, kK).front();
  const Size depth_parts = divide_up(request.shape[kK], k);
  const Split split = choose_split(request, request.cores / depth_parts);
  const Size parts = std::min<Size>(split.parts, request.cores) * depth_parts;
  ow_matmul_tiling tiling{.cores = narrow(std::min<Size>(parts, request.cores)),
                          .single = {narrow(split.m), narrow(split.n), narrow(k)}};
  choose_bases(request, tiling);
  return tiling;
}

}  // namespace opwright::oplib
