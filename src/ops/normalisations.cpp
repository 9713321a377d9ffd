#include <cmath>

#include "ops/define.h"

namespace opwright::ops {
namespace {

constexpr double kEpsilon = 1e-5;

ir::Attribute epsilon() { return {"epsilon", false, {OW_VALUE_FLOAT, 1, &kEpsilon}}; }

// All further inputs have a value for each place along the axis.
Types infer_with_vectors(const Arguments& given, size_t ports, int64_t axis) {
  require_kind(given[0], Kind::kReal, "x");
  const Type vector = {given[0].dtype, {given[0].dims[axis_in(axis, given[0].rank)]}};
  for (size_t port = 1; port < ports; ++port) {
    if (given.has(port) && !vector.agrees_with(given.type(port)))
      refuse("x is {}, so its parameters must be {}, not {}", describe(given[0]), describe(vector),
             describe(given[port]));
  }
  return {given.type(0)};
}

Definition softmax() {
  const auto reference = [](const Arguments& given) {
    const AroundAxis x(given[0], given.integer(0));
    x.for_each_line([&](size_t before, size_t behind) {
      const auto at = [&](size_t i) { return real_at(given[0], x.at(before, i, behind)); };
      double largest = -INFINITY;
      double total = 0;
      for (size_t i = 0; i < x.length; ++i) largest = std::max(largest, at(i));
      for (size_t i = 0; i < x.length; ++i) total += std::exp(at(i) - largest);
      for (size_t i = 0; i < x.length; ++i)
        store(given.output(), x.at(before, i, behind), std::exp(at(i) - largest) / total);
    });
  };
  return {.name = "Softmax",
          .inputs = {{"x"}},
          .attributes = {optional<-1>("axis")},
          .infer =
              [](const Arguments& given) { return infer_with_vectors(given, 1, given.integer(0)); },
          .reference = reference};
}

// The largest term is left out of the sum, so that a result near zero keeps its digits.
Definition log_softmax() {
  Definition definition = softmax();
  definition.name = "LogSoftmax";
  definition.reference = [](const Arguments& given) {
    const AroundAxis x(given[0], given.integer(0));
    x.for_each_line([&](size_t before, size_t behind) {
      const auto at = [&](size_t i) { return real_at(given[0], x.at(before, i, behind)); };
      size_t best = 0;
      double others = 0;
      for (size_t i = 1; i < x.length; ++i) best = at(i) > at(best) ? i : best;
      for (size_t i = 0; i < x.length; ++i)
        others += std::exp(at(i) - at(best)) - (i == best ? 1 : 0);
      for (size_t i = 0; i < x.length; ++i)
        store(given.output(), x.at(before, i, behind), at(i) - at(best) - std::log1p(others));
    });
  };
  return definition;
}

// Over the last axis.
Definition row_norm(const char* name, bool centers) {
  const auto reference = [centers](const Arguments& given) {
    const AroundAxis x(given[0], -1);
    const auto length = static_cast<double>(x.length);
    for (size_t first = 0; first < x.outer * x.length; first += x.length) {
      double mean = 0;
      double variance = 0;
      for (size_t i = 0; i < x.length && centers; ++i)
        mean += real_at(given[0], first + i) / length;
      for (size_t i = 0; i < x.length; ++i)
        variance += std::pow(real_at(given[0], first + i) - mean, 2) / length;
      for (size_t i = 0; i < x.length; ++i) {
        const double normal =
            (real_at(given[0], first + i) - mean) / std::sqrt(variance + given.real(0));
        store(given.output(), first + i,
              normal * (given.has(1) ? real_at(given[1], i) : 1) +
                  (given.has(2) ? real_at(given[2], i) : 0));
      }
    }
  };
  return {.name = name,
          .inputs = {promoted("x"), promoted("gain", OW_OPTIONAL), promoted("bias", OW_OPTIONAL)},
          .attributes = {epsilon()},
          .infer = [](const Arguments& given) { return infer_with_vectors(given, 3, -1); },
          .reference = reference};
}

// With given statistics, for the channels of axis 1.
Definition batch_norm() {
  const auto reference = [](const Arguments& given) {
    const AroundAxis x(given[0], 1);
    for (size_t row = 0; row < x.outer * x.length; ++row) {
      const auto at = [&](size_t port) { return real_at(given[port], row % x.length); };
      const double factor = at(1) / std::sqrt(at(4) + given.real(0));
      const double bias = at(2);
      const double mean = at(3);
      for (size_t i = row * x.inner; i < (row + 1) * x.inner; ++i)
        store(given.output(), i, (real_at(given[0], i) - mean) * factor + bias);
    }
  };
  return {.name = "BatchNorm",
          .inputs = {promoted("x"), promoted("gain"), promoted("bias"), promoted("mean"),
                     promoted("variance")},
          .attributes = {epsilon()},
          .infer = [](const Arguments& given) { return infer_with_vectors(given, 5, 1); },
          .reference = reference};
}

}  // namespace

void add_normalisations(ir::Registry& registry) {
  define(registry, softmax());
  define(registry, row_norm("LayerNorm", true));
  define(registry, row_norm("RmsNorm", false));
  define(registry, batch_norm());
}

void add_rare_normalisations(ir::Registry& registry) { define(registry, log_softmax()); }

}  // namespace opwright::ops
