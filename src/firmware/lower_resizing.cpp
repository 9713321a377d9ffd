// RESIZE_NEAREST_NEIGHBOR and RESIZE_BILINEAR. The new size is the output's.
#include <algorithm>
#include <cmath>

#include "firmware/kernels/resizing.h"
#include "firmware/moves.h"

namespace opwright::firmware {
namespace {

// The height or the width. Positions are rounded as in TFLite Micro.
class Stretch {
 public:
  Stretch(const Operation& operation, int64_t axis)
      : size_(operation.input(0).dim(axis)),
        places_(operation.output().dim(axis)),
        stride_(span_of(operation.input(0), axis + 1)),
        aligns_corners_(operation.whole("align_corners") != 0),
        has_centres_(operation.whole("half_pixel_centers") != 0) {}

  int64_t places() const { return places_; }

  int32_t offset_of(int64_t source) const {
    return static_cast<int32_t>(std::clamp<int64_t>(source, 0, size_ - 1) * stride_);
  }

  int64_t nearest(int64_t place) const {
    const float position = scaled(place);
    return static_cast<int64_t>(aligns_corners_ ? std::round(position) : std::floor(position));
  }

  // These give the lower of two sources, and the weights of both.
  int64_t between(int64_t place, float (&weights)[2]) const {
    const float position = scaled(place) - (has_centres_ ? 0.5F : 0);
    weights[1] = position - std::floor(position);
    weights[0] = 1 - weights[1];
    return static_cast<int64_t>(std::floor(position));
  }

  int64_t between(int64_t place, int16_t (&weights)[2]) const {
    const int64_t steps = places_ - corners();
    const int64_t scale = (1024 * (size_ - corners()) + steps / 2) / steps;
    const int64_t position = place * scale + (has_centres_ ? scale / 2 - 512 : 0);
    weights[1] = static_cast<int16_t>(position & 1023);
    weights[0] = static_cast<int16_t>(1024 - weights[1]);
    return position >> 10;
  }

 private:
  int64_t corners() const { return aligns_corners_ && places_ > 1 ? 1 : 0; }

  float scaled(int64_t place) const {
    const float scale =
        static_cast<float>(size_ - corners()) / static_cast<float>(places_ - corners());
    return (static_cast<float>(place) + (has_centres_ ? 0.5F : 0)) * scale;
  }

  int64_t size_;
  int64_t places_;
  int64_t stride_;
  bool aligns_corners_;
  bool has_centres_;
};

ow_picture picture_of(const Operation& operation) {
  const Tensor& input = operation.input(0);
  const Tensor& output = operation.output();
  require_rank(input, 4);
  require_dtype(output, input.dtype());
  require_dims(output, {input.dim(0), output.dim(1), output.dim(2), input.dim(3)});
  require(input.count() > 0 && output.count() > 0, "its input or its output is empty");
  return {static_cast<int32_t>(output.dim(1)), static_cast<int32_t>(output.dim(2)),
          static_cast<int32_t>(output.dim(3))};
}

void call_for_images(Operation& operation, Kernel kernel, const ow_picture& picture,
                     std::vector<Argument> arguments) {
  const Tensor& input = operation.input(0);
  const Tensor& output = operation.output();
  arguments.insert(arguments.begin(), in(input));
  arguments.push_back(out(output));
  ir::Dims loops;
  if (input.dim(0) > 1) {
    loops = {input.dim(0)};
    arguments.front().strides = {span_of(input, 1) * width_of(input)};
    arguments.back().strides = {span_of(output, 1) * width_of(output)};
  }
  operation.call(std::move(kernel), picture, std::move(arguments), loops);
}

void resize_nearest(Operation& operation) {
  ow_picture picture = picture_of(operation);
  const auto width = static_cast<int32_t>(width_of(operation.input(0)));
  picture.depth *= width;
  std::vector<int32_t> offsets;
  for (const Stretch& stretch : {Stretch(operation, 1), Stretch(operation, 2)}) {
    for (int64_t place = 0; place < stretch.places(); ++place)
      offsets.push_back(stretch.offset_of(stretch.nearest(place)) * width);
  }
  call_for_images(operation, OW_KERNEL((ow_resize_nearest)), picture,
                  {in(operation.constant("offsets", offsets))});
}

template <typename Weight>
void interpolate(Operation& operation, Kernel kernel) {
  const ow_picture picture = picture_of(operation);
  std::vector<int32_t> offsets;
  std::vector<Weight> weights;
  for (const Stretch& stretch : {Stretch(operation, 1), Stretch(operation, 2)}) {
    for (int64_t place = 0; place < stretch.places(); ++place) {
      Weight pair[2];
      const int64_t lower = stretch.between(place, pair);
      offsets.insert(offsets.end(), {stretch.offset_of(lower), stretch.offset_of(lower + 1)});
      weights.insert(weights.end(), {pair[0], pair[1]});
    }
  }
  call_for_images(
      operation, std::move(kernel), picture,
      {in(operation.constant("offsets", offsets)), in(operation.constant("weights", weights))});
}

void resize_bilinear(Operation& operation) {
  if (operation.input(0).dtype() == OW_DTYPE_FLOAT32) {
    return interpolate<float>(operation,
                              OW_KERNEL((ow_resize_bilinear<float, float, float, ow_keep_blend>)));
  }
  with_type<int8_t, uint8_t, int16_t>(operation.input(0).dtype(), [&]<typename T> {
    using Sum = std::conditional_t<sizeof(T) == 1, int32_t, int64_t>;
    interpolate<int16_t>(operation,
                         OW_KERNEL((ow_resize_bilinear<T, int16_t, Sum, ow_round_blend>), T, Sum));
  });
}

}  // namespace

void add_resizing_lowerings(Lowerings& all) {
  all["RESIZE_NEAREST_NEIGHBOR"] = resize_nearest;
  all["RESIZE_BILINEAR"] = resize_bilinear;
}

}  // namespace opwright::firmware
