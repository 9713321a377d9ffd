// Operators that resample images.
#include <algorithm>

#include "onnx/call.h"

namespace opwright::onnx {
namespace {

bool is_given(const Value& list) { return list && ir::count_of(list.dims()) != 0; }

bool is_old(const Call& call) { return call.opset < 11 || call.node.op == "Upsample"; }

// For each of the axes, as int64 and as float64.
struct Target {
  Value sizes;
  Value scales;
};

Target target_of(const Call& call, const Value& before) {
  const Value scales = call.setting(is_old(call) ? 1 : 2, "scales");
  if (!is_given(call.optional(3))) {
    return {cast(cast(before, OW_DTYPE_FLOAT32) * scales, OW_DTYPE_INT64),
            cast(scales, OW_DTYPE_FLOAT64)};
  }
  const Value old_sizes = cast(before, OW_DTYPE_FLOAT64);
  const Value ratios = cast(call[3], OW_DTYPE_FLOAT64) / old_sizes;
  const size_t policy =
      call.choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
  if (policy == 0) return {call[3], ratios};
  const Value common = reduce(policy == 1 ? "ReduceMin" : "ReduceMax", ratios, {0});
  return {cast(common * old_sizes + 0.5, OW_DTYPE_INT64), expand(common, shape_of(before))};
}

Outputs resize(const Call& call) {
  const std::string_view mode = call.text("mode", "nearest");
  const std::string_view mapping =
      call.text("coordinate_transformation_mode", is_old(call) ? "asymmetric" : "half_pixel");
  const bool crops = mapping == "tf_crop_and_resize";
  const bool moves_pixels = crops || mapping == "tf_half_pixel_for_nn";
  Value y = mode == "nearest" || is_real(call[0]) ? call[0] : widened(call[0]);
  const Dims axes = call.wholes("axes", axes_between(0, y.rank()));
  const Target target = target_of(call, gather(shape_of(y), y.list(axes), 0));
  for (int64_t i = 0; i < std::ssize(axes); ++i) {
    const Value size = gather(target.sizes, y.list({i}), 0);
    const Value scale = gather(target.scales, y.list({i}), 0);
    const bool stretches =
        is_given(call.optional(3)) && call.text("keep_aspect_ratio_policy", "stretch") == "stretch";
    const bool stays = scale.is_constant()
                           ? scale.real() == 1
                           : stretches && size.is_constant() && size.whole() == y.size(axes[i]);
    if (stays && !moves_pixels) continue;
    const Value region =
        cast(crops ? gather(call[1], y.list({i, std::ssize(axes) + i}), 0) : y.list({0, 1}),
             OW_DTYPE_FLOAT64);
    y = op("Resize", {y, size, concat({scale, region}, 0)},
           {{"axis", y.axis(axes[i])},
            {"mode", mode == "bilinear" ? "linear" : mode},
            {"mapping", mapping},
            {"rounding", call.text("nearest_mode", is_old(call) ? "floor" : "round_prefer_floor")},
            {"slope", call.real("cubic_coeff_a", -0.75)},
            {"excludes_outside", call.flag("exclude_outside")},
            {"antialiases", call.flag("antialias")},
            {"filler", call.real("extrapolation_value", 0)}});
  }
  return y.dtype() == call[0].dtype() ? y : cast(op("Round", {y}), call[0].dtype());
}

Outputs grid_sample(const Call& call) {
  std::string_view mode = call.text("mode", "linear");
  if (mode.starts_with("bi")) mode.remove_prefix(2);
  return op("GridSample", call.tensors(),
            {{"mode", mode},
             {"outside", call.text("padding_mode", "zeros")},
             {"aligns_corners", call.flag("align_corners")}});
}

Outputs affine_grid(const Call& call) {
  const Value theta = call[0];
  const int64_t axes = call[1].fixed_size(0) - 2;
  if (axes != 2 && axes != 3) refuse("its size must have 4 or 5 numbers");
  const Value shape = slice(call[1], 0, 2);
  const auto column = [&](int64_t index) {
    return unsqueeze(element(theta, index, 2), axes_between(1, axes + 1));
  };
  Value grid = column(axes);
  for (int64_t axis = 0; axis < axes; ++axis) {
    const Value size = cast(element(shape, axis), theta.dtype());
    const Value twice = cast(indices_to(element(shape, axis)), theta.dtype()) * 2;
    const Value places =
        call.flag("align_corners") ? twice / maximum(size - 1, 1) - 1 : (twice + 1) / size - 1;
    grid = grid + along(places, axis + 1, axes + 2) * column(axes - 1 - axis);
  }
  return grid;
}

Outputs roi_align(const Call& call) {
  const bool is_centred =
      call.text("coordinate_transformation_mode",
                call.opset < 16 ? "output_half_pixel" : "half_pixel") == "half_pixel";
  return op("RoiAlign", call.tensors(),
            {{"size", Dims{call.whole("output_height", 1), call.whole("output_width", 1)}},
             {"scale", call.real("spatial_scale", 1)},
             {"samples", call.whole("sampling_ratio", 0)},
             {"takes_largest", call.choice("mode", {"avg", "max"})},
             {"is_centred", is_centred}});
}

}  // namespace

Translations image_translations() {
  return {{"Resize",
           "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside "
           "extrapolation_value keep_aspect_ratio_policy mode nearest_mode",
           resize},
          {"Upsample", "mode scales", resize},
          {"GridSample", "align_corners mode padding_mode", grid_sample},
          {"AffineGrid", "align_corners", affine_grid},
          {"RoiAlign",
           "coordinate_transformation_mode mode output_height output_width sampling_ratio "
           "spatial_scale",
           roi_align}};
}

}  // namespace opwright::onnx
