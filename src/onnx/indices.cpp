// Operators that go by indices, or find them.
#include <algorithm>

#include "onnx/call.h"

namespace opwright::onnx {
namespace {

Outputs gather_elements(const Call& call) {
  Value x = call[0];
  const int64_t along = x.axis(call.whole("axis", 0));
  // The indices may cover only a corner.
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (axis != along && (x.size(axis) != call[1].size(axis) || x.size(axis) == ir::kUnknown))
      x = slice(x, axis, 0, size_of(call[1], axis));
  }
  return op("GatherElements", {x, call[1]}, {{"axis", along}});
}

Value scatter(const Call& call, std::string_view name, const Value& indices,
              ir::Settings settings) {
  const std::string_view reduction = call.text("reduction", "none");
  settings.emplace_back("reduction", reduction == "mean" ? "add" : reduction);
  if (reduction != "mean") return op(name, {call[0], indices, call[2]}, settings);
  const auto ones_like = [](const Value& x) { return expand(widened(x).like(1), shape_of(x)); };
  const Value sums = op(name, {widened(call[0]), indices, widened(call[2])}, settings);
  const Value means = sums / op(name, {ones_like(call[0]), indices, ones_like(call[2])}, settings);
  return cast(is_real(call[0]) ? means : op("Floor", {means}), call[0].dtype());
}

Outputs scatter_elements(const Call& call) {
  return scatter(call, "ScatterElements", call[1], {{"axis", call.whole("axis", 0)}});
}

Outputs update_cache(const Call& call) {
  const Value update = call[1];
  const int64_t axis = update.axis(call.whole("axis", -2));
  Value places = along(indices_to(size_of(update, axis)), axis, update.rank());
  if (call.has(2)) places = places + along(call[2], 0, update.rank());
  if (call.choice("mode", {"linear", "circular"}) == 1)
    places = op("Mod", {places, size_of(call[0], axis)});
  return op("ScatterElements", {call[0], expand(places, shape_of(update)), update},
            {{"axis", axis}});
}

Outputs compress(const Call& call) {
  const Value x = call.sets("axis") ? call[0] : reshape(call[0], Sizes{-1});
  return gather(x, squeeze(op("NonZero", {call[1]}), {0}), call.whole("axis", 0));
}

Outputs one_hot(const Call& call) {
  const int64_t axis = call.whole("axis", -1);
  const Value depth = as_scalar(cast(call[1], OW_DTYPE_INT64));
  const Value indices = unsqueeze(cast(call[0], OW_DTYPE_INT64), {axis});
  const Value is_hot = equal(where(indices < 0, indices + depth, indices),
                             along(indices_to(depth), axis, indices.rank()));
  return where(is_hot, element(call[2], 1), element(call[2], 0));
}

Outputs reverse_sequences(const Call& call) {
  const Value x = call[0];
  const int64_t axis = call.whole("time_axis", 0);
  const Value times = along(indices_to(size_of(x, axis)), axis, x.rank());
  const Value lengths = along(call[1], call.whole("batch_axis", 1), x.rank());
  return op("GatherElements",
            {x, expand(where(times < lengths, lengths - 1 - times, times), shape_of(x))},
            {{"axis", axis}});
}

Value in_reverse_order(const Value& x) { return op(is_real(x) ? "Neg" : "BitNot", {x}); }

Value place_of_largest(const Call& call, const Value& x) {
  const int64_t axis = call.whole("axis", 0);
  const bool takes_last = call.flag("select_last_index");
  Value place = op("ArgMax", {takes_last ? flip(x, axis) : x}, {{"axis", axis}});
  if (takes_last) place = as_scalar(size_of(x, axis)) - 1 - place;
  return call.flag("keepdims", true) ? unsqueeze(place, {axis}) : place;
}

Outputs top_k(const Call& call) {
  const bool takes_largest = call.flag("largest", true);
  const Value k = reshape(call.setting(1, "k"), Sizes{1});
  const Values found =
      op_outputs("TopKOfInput", {takes_largest ? call[0] : in_reverse_order(call[0]), k},
                 {{"axis", call.whole("axis", -1)}});
  return {takes_largest ? found[0] : in_reverse_order(found[0]), found[1]};
}

Outputs unique(const Call& call) {
  const Value x = call.sets("axis") ? call[0] : reshape(call[0], Sizes{-1});
  const int64_t axis = call.whole("axis", 0);
  const Values found = op_outputs("DistinctRows", {as_matrix(move_axis(x, axis, 0), 1)},
                                  {{"sorts", call.flag("sorted", true)}});
  return {gather(x, found[0], axis), found[0], found[1], found[2]};
}

Outputs suppress_boxes(const Call& call) {
  Values limits;
  for (const double fallback : std::initializer_list<double>{0, 0, -INFINITY}) {
    const size_t input = 2 + limits.size();
    const Value limit = call.has(input) ? call[input] : call[0].like(fallback);
    limits.push_back(reshape(cast(limit, OW_DTYPE_FLOAT64), Sizes{1}));
  }
  return op("SuppressBoxes", {call[0], call[1], concat(limits, 0)},
            {{"is_centred", call.flag("center_point_box")}});
}

}  // namespace

Translations index_translations() {
  return {
      {"Gather", "axis",
       [](const Call& call) -> Outputs { return gather(call[0], call[1], call.whole("axis", 0)); }},
      {"GatherElements", "axis", gather_elements},
      {"GatherND", "batch_dims",
       [](const Call& call) -> Outputs {
         return op("GatherSlices", {call[0], with_fixed_size(call[1], -1)},
                   {{"shared_axes", call.whole("batch_dims", 0)}});
       }},
      {"Scatter", "axis", scatter_elements},
      {"ScatterElements", "axis reduction", scatter_elements},
      {"ScatterND", "reduction",
       [](const Call& call) -> Outputs {
         return scatter(call, "ScatterSlices", with_fixed_size(call[1], -1), {});
       }},
      {"TensorScatter", "axis mode", update_cache},
      {"NonZero", "", [](const Call& call) -> Outputs { return op("NonZero", {call[0]}); }},
      {"Compress", "axis", compress},
      {"OneHot", "axis", one_hot},
      {"ReverseSequence", "batch_axis time_axis", reverse_sequences},
      {"ArgMax", "axis keepdims select_last_index",
       [](const Call& call) -> Outputs { return place_of_largest(call, call[0]); }},
      {"ArgMin", "axis keepdims select_last_index",
       [](const Call& call) -> Outputs {
         return place_of_largest(call, in_reverse_order(call[0]));
       }},
      {"TopK", "axis k largest sorted", top_k},
      {"Unique", "axis sorted", unique},
      {"NonMaxSuppression", "center_point_box", suppress_boxes}};
}

}  // namespace opwright::onnx
