// Operators that sum or rank along axes.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/define.h"

namespace opwright::ops {
namespace {

enum Fold { kSum, kMean, kProduct, kMax, kMin };

double log_of_summed_powers(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return a + b;
  const double larger = std::max(a, b);
  return std::isinf(larger) ? larger : larger + std::log1p(std::exp(-std::abs(a - b)));
}

// With no axes, all are reduced.
Dims reduced(const Arguments& given, bool keeps_dims) {
  const std::vector<bool> are_listed = axes_in(given.integers(0), given[0].rank);
  Dims dims;
  for (size_t axis = 0; axis < given[0].rank; ++axis) {
    const bool is_reduced = are_listed[axis] || given.integers(0).empty();
    if (!is_reduced || keeps_dims) dims.push_back(is_reduced ? 1 : given[0].dims[axis]);
  }
  return dims;
}

template <typename Number>
void fold_all(const Arguments& given, Fold fold, Number (*at)(const ow_tensor&, size_t)) {
  const ow_tensor& x = given[0];
  const Dims kept = reduced(given, true);
  const size_t count = size_of(x);
  std::vector<Number> totals(count_of(kept), fold == kProduct ? 1 : 0);
  std::vector<bool> is_started(totals.size());
  for (size_t i = 0; i < count; ++i) {
    const size_t place = broadcast_index(kept, dims_of(x), i);
    Number& total = totals[place];
    const Number value = at(x, i);
    if (fold == kSum || fold == kMean) {
      total += value;
    } else if (fold == kProduct) {
      total = product_of(total, value);
    } else if (!is_started[place] || std::isnan(static_cast<double>(value)) ||
               (fold == kMax ? value > total : value < total)) {
      total = value;
    }
    is_started[place] = true;
  }
  for (size_t i = 0; i < totals.size(); ++i) {
    // Only reals have a mean.
    if constexpr (std::is_floating_point_v<Number>) {
      const size_t terms = fold == kMean ? count / totals.size() : 1;
      totals[i] /= static_cast<Number>(terms);
    }
    store(given.output(), i, totals[i]);
  }
}

// The largest of no elements is the lowest value of their type, and the other way round.
void fill_with_far_end(const ow_tensor& y, Fold fold) {
  const double lowest = y.dtype == OW_DTYPE_BOOL ? 0 : -INFINITY;
  for (size_t i = 0, count = size_of(y); i < count; ++i)
    store(y, i, fold == kMax ? lowest : INFINITY);
}

Definition reduction(const char* name, Fold fold) {
  const auto infer = [fold](const Arguments& given) -> Types {
    if (fold == kMean) require_kind(given[0], Kind::kReal, "x");
    const Dims dims = reduced(given, given.flag(1));
    return {
        {fold == kSum && given[0].dtype == OW_DTYPE_BOOL ? OW_DTYPE_INT64 : given[0].dtype, dims}};
  };
  const auto reference = [fold](const Arguments& given) {
    if (fold >= kMax && size_of(given[0]) == 0) return fill_with_far_end(given.output(), fold);
    if (kind_of(given[0].dtype) == Kind::kReal) return fold_all(given, fold, real_at);
    fold_all(given, fold, whole_at);
  };
  return {.name = name,
          .inputs = {{"x"}},
          .attributes = {optional_integers("axes"), optional<false>("keepdims")},
          .infer = infer,
          .reference = reference};
}

Definition arg_max() {
  const auto infer = [](const Arguments& given) -> Types {
    Dims dims = given.type(0).dims;
    const size_t axis = axis_in(given.integer(0), dims.size());
    if (dims[axis] == 0) refuse("{} has no element to choose", describe(given[0]));
    dims.erase(dims.begin() + axis);
    return {{OW_DTYPE_INT64, dims}};
  };
  const auto reference = [](const Arguments& given) {
    const AroundAxis x(given[0], given.integer(0));
    x.for_each_line([&](size_t before, size_t behind) {
      size_t best = 0;
      for (size_t i = 1; i < x.length; ++i) {
        if (is_above(given[0], x.at(before, i, behind), x.at(before, best, behind))) best = i;
      }
      store(given.output(), before * x.inner + behind, Whole{best});
    });
  };
  return {.name = "ArgMax",
          .inputs = {{"x"}},
          .attributes = {optional<-1>("axis")},
          .infer = infer,
          .reference = reference};
}

Types highest(const Arguments& given, std::optional<int64_t> k) {
  Dims dims = given.type(0).dims;
  int64_t& size = dims[axis_in(given.integer(1), dims.size())];
  if (k && (*k < 0 || (size != kUnknown && *k > size)))
    refuse("k is {}, for an axis of size {}", *k, size);
  size = k.value_or(kUnknown);
  return {{given[0].dtype, dims}, {OW_DTYPE_INT64, dims}};
}

// The largest first, and of equals the earlier.
Definition top_k() {
  const auto infer = [](const Arguments& given) { return highest(given, given.integer(0)); };
  const auto reference = [](const Arguments& given) {
    const AroundAxis x(given[0], given.integer(1));
    const AroundAxis y(given.output(), given.integer(1));
    std::vector<size_t> order(x.length);
    x.for_each_line([&](size_t before, size_t behind) {
      std::iota(order.begin(), order.end(), 0);
      std::partial_sort(
          order.begin(), order.begin() + y.length, order.end(), [&](size_t a, size_t b) {
            const size_t first = x.at(before, a, behind);
            const size_t second = x.at(before, b, behind);
            return a < b ? !is_above(given[0], second, first) : is_above(given[0], first, second);
          });
      for (size_t i = 0; i < y.length; ++i) {
        copy_element(given.output(0), y.at(before, i, behind), given[0],
                     x.at(before, order[i], behind));
        store(given.output(1), y.at(before, i, behind), Whole{order[i]});
      }
    });
  };
  return {.name = "TopK",
          .inputs = {{"x"}},
          .attributes = {required("k", OW_VALUE_INT), optional<-1>("axis")},
          .outputs = {{"values"}, {"indices"}},
          .infer = infer,
          .reference = reference};
}

// The same, with k as an input. The attribute in its place keeps the axis second, and saved models
// store it.
Definition top_k_of_input() {
  Definition definition = top_k();
  definition.name = "TopKOfInput";
  definition.inputs.push_back(shaping("k"));
  definition.attributes[0] = optional<0>("unused");
  definition.infer = [](const Arguments& given) {
    require_type(given[1], {OW_DTYPE_INT64, {1}}, "k");
    const int64_t k = integers_in(given[1], "k")[0];
    return highest(given, given[1].data != nullptr ? std::optional(k) : std::nullopt);
  };
  return definition;
}

template <typename Number>
void accumulate(const Arguments& given, Number (*at)(const ow_tensor&, size_t),
                Number (*combine)(Number, Number)) {
  const AroundAxis x(given[0], given.integer(0));
  x.for_each_line([&](size_t before, size_t behind) {
    Number total = 0;
    for (size_t i = 0; i < x.length; ++i) {
      const Number value = at(given[0], x.at(before, i, behind));
      store(given.output(), x.at(before, i, behind),
            total = i == 0 ? value : combine(total, value));
    }
  });
}

Definition running(const char* name, double (*on_reals)(double, double),
                   Whole (*on_wholes)(Whole, Whole)) {
  const auto infer = [=](const Arguments& given) -> Types {
    if (on_wholes == nullptr) require_kind(given[0], Kind::kReal, "x");
    axis_in(given.integer(0), given[0].rank);
    return {
        {given[0].dtype == OW_DTYPE_BOOL ? OW_DTYPE_INT64 : given[0].dtype, given.type(0).dims}};
  };
  const auto reference = [=](const Arguments& given) {
    if (kind_of(given[0].dtype) == Kind::kReal) return accumulate(given, real_at, on_reals);
    accumulate(given, whole_at, on_wholes);
  };
  return {.name = name,
          .inputs = {{"x"}},
          .attributes = {optional<-1>("axis")},
          .infer = infer,
          .reference = reference};
}

}  // namespace

void add_reductions(ir::Registry& registry) {
  define(registry, reduction("ReduceSum", kSum));
  define(registry, reduction("ReduceMean", kMean));
  define(registry, reduction("ReduceMax", kMax));
  define(registry, reduction("ReduceMin", kMin));
  for (const auto make : {arg_max, top_k}) define(registry, make());
  const auto sum = [](auto a, auto b) { return a + b; };
  define(registry, running("CumSum", sum, sum));
}

void add_rare_reductions(ir::Registry& registry) {
  define(registry, reduction("ReduceProduct", kProduct));
  define(registry, top_k_of_input());
  define(registry, running("CumProduct", product_of, product_of));
  define(registry, running("CumLogSumExp", log_of_summed_powers, nullptr));
}

}  // namespace opwright::ops
