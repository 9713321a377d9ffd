// Reductions, running totals and losses.
#include <algorithm>

#include "onnx/call.h"

namespace opwright::onnx {
namespace {

class Reduction {
 public:
  explicit Reduction(const Call& call) : x(call[0]), keeps_dims_(call.flag("keepdims", true)) {
    if (const Value given = call.setting(1, "axes"); given && given.size(0) != 0)
      axes_ = given.wholes();
    if (axes_.empty() && !call.flag("noop_with_empty_axes")) axes_ = axes_between(0, x.rank());
  }

  Value operator()(std::string_view name, const Value& terms) const {
    return reduce(name, terms, axes_, keeps_dims_);
  }
  Value sum(const Value& terms) const { return (*this)("ReduceSum", terms); }
  Value narrowed(const Value& wide) const { return cast(wide, x.dtype()); }

  Value log_sum_exp() const {
    const Value wide = widened(x);
    const Value largest = reduce("ReduceMax", wide, axes_);
    const Value shift = where(op("Abs", {largest}) < INFINITY, largest, 0);
    return op("Log", {sum(op("Exp", {wide - shift}))}) +
           (keeps_dims_ ? shift : squeeze(shift, axes_));
  }

  const Value x;

 private:
  Dims axes_;
  bool keeps_dims_;
};

Value running(const Call& call, std::string_view name, double neutral) {
  const int64_t axis = call[1].whole();
  const auto turned = [&](const Value& x) { return call.flag("reverse") ? flip(x, axis) : x; };
  const Value totals = op(name, {turned(call[0])}, {{"axis", axis}});
  return turned(call.flag("exclusive") ? slice(pad(totals, axis, 1, 0, neutral), axis, 0, -1)
                                       : totals);
}

Value likelihood_loss(const Call& call, const Value& logarithms) {
  const Value labels = cast(call[1], OW_DTYPE_INT64);
  const Value ignored = as_scalar(labels.list({call.whole("ignore_index", INT64_MIN)}));
  const Value is_ignored = equal(labels, ignored);
  const Value classes = where(is_ignored, 0, labels);
  const Value picked =
      squeeze(op("GatherElements", {logarithms, unsqueeze(classes, {1})}, {{"axis", 1}}), {1});
  const Value weights =
      where(is_ignored, 0, call.has(2) ? gather(call[2], classes, 0) : picked.like(1));
  Value losses = op("Neg", {where(is_ignored, 0, picked)}) * weights;
  const auto total = [](const Value& x) { return op("ReduceSum", {x}); };
  const size_t reduction = call.choice("reduction", {"mean", "sum", "none"});
  return reduction == 0 ? total(losses) / total(weights) : reduction == 1 ? total(losses) : losses;
}

Outputs cross_entropy(const Call& call) {
  const Value logarithms = softmax("LogSoftmax", call[0], 1);
  return {likelihood_loss(call, logarithms), logarithms};
}

}  // namespace

#define OW_REDUCTION(name, ...)                                                   \
  {                                                                               \
    name, "axes keepdims noop_with_empty_axes", [](const Call& call) -> Outputs { \
      const Reduction of(call);                                                   \
      return of.narrowed(__VA_ARGS__);                                            \
    }                                                                             \
  }

Translations reduction_translations() {
  return {OW_REDUCTION("ReduceSum", of.sum(of.x)),
          OW_REDUCTION("ReduceProd", of("ReduceProduct", of.x)),
          OW_REDUCTION("ReduceMean", of("ReduceMean", widened(of.x))),
          OW_REDUCTION("ReduceMax", of("ReduceMax", of.x)),
          OW_REDUCTION("ReduceMin", of("ReduceMin", of.x)),
          OW_REDUCTION("ReduceL1", of.sum(op("Abs", {of.x}))),
          OW_REDUCTION("ReduceSumSquare", of.sum(of.x * of.x)),
          OW_REDUCTION("ReduceL2", op("Sqrt", {of.sum(widened(of.x) * widened(of.x))})),
          OW_REDUCTION("ReduceLogSum", op("Log", {of.sum(widened(of.x))})),
          OW_REDUCTION("ReduceLogSumExp", of.log_sum_exp()),
          {"CumSum", "exclusive reverse",
           [](const Call& call) -> Outputs { return running(call, "CumSum", 0); }},
          {"CumProd", "exclusive reverse",
           [](const Call& call) -> Outputs { return running(call, "CumProduct", 1); }},
          {"LogCumSumExp", "axis",
           [](const Call& call) -> Outputs {
             return op("CumLogSumExp", {call[0]}, {{"axis", call.whole("axis", 0)}});
           }},
          {"NegativeLogLikelihoodLoss", "ignore_index reduction",
           [](const Call& call) -> Outputs { return likelihood_loss(call, call[0]); }},
          {"SoftmaxCrossEntropyLoss", "ignore_index reduction", cross_entropy}};
}

}  // namespace opwright::onnx
