// What all operators with weights and a bias for each output channel have in common.
#pragma once

#include "firmware/operation.h"
#include "firmware/quantisation.h"

namespace opwright::firmware {

// Throws unless the types go together, and the bias, if it is present, has `channels` elements.
void check_filter(const Tensor& input, const Tensor& filter, const Tensor& bias, int64_t channels);

// From a sum of products to the output, for each channel along the filter's `axis`.
std::vector<ow_scale> channel_scales(const Tensor& input, const Tensor& filter,
                                     const Tensor& output, int64_t axis);

// As for a FULLY_CONNECTED whose weights have one scale: the product is rounded to a float.
ow_scale tensor_scale(const Tensor& input, const Tensor& filter, float output_scale);

// Whether the sums have 64 bits, and are rescaled by ow_rescale_wide.
bool has_wide_sums(const Operation& operation, const Tensor& input, const Tensor& bias);
void require_wide_scales(const std::vector<ow_scale>& scales);

}  // namespace opwright::firmware
