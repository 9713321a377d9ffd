// The Helium kernels, each written for the shapes at hand. The functions that define one return
// its name. No kernel touches a byte outside its operands and its scratch.
#pragma once

#include "aot/helium/requantise.h"

namespace opwright::aot::helium {

// A run of pixels, for which a kernel computes a slice of the output channels. Its parameters are
// (const ow_length* pixels, input, stream, output). It takes two pixels at a time.
struct Run {
  int32_t depth;        // the weights of an output channel
  int32_t channels;     // of the slice
  int64_t input_step;   // in bytes, from a pixel to the next
  int32_t output_step;  // likewise
  bool has_pairs;       // whether a run may have two pixels or more
  bool has_single;      // whether it may have an odd number
};

inline const std::vector<std::string> kRunParameters = {
    "const ow_length* pixels", "const int8_t* input", "const uint32_t* stream", "int8_t* output"};

// A layer's constants, with each filter's weights in the order in which a kernel meets the inputs.
struct Filters {
  std::function<int8_t(int32_t channel, int32_t index)> weight;
  std::vector<int32_t> biases;
  Requantiser requantiser;
};

// A pixel's inputs are `depth` bytes in a row, and each output channel reads all of them.
std::string define_product(firmware::Operation& operation, const Run& run, const Filters& filters);
void add_product_stream(Stream& stream, const Run& run, const Filters& filters, int32_t first);

// A pixel's inputs are [depth][channels]. It reads up to kDepthwiseSlack bytes behind the last.
inline constexpr size_t kDepthwiseSlack = 7;
std::string define_depthwise(firmware::Operation& operation, const Run& run,
                             const Filters& filters);
void add_depthwise_stream(Stream& stream, const Run& run, const Filters& filters, int32_t first);

// Copies pieces of a row, and pads them: (to, from, pieces before, pieces to copy, pieces after).
struct Gather {
  int32_t piece_bytes;
  int64_t from_step;
  int32_t to_step;
  std::optional<int32_t> padding;  // none if there is never any
};
std::string define_gather(firmware::Operation& operation, const Gather& gather);

// (const ow_length* elements, first, second, output). The output may be an input, or start before.
std::string define_add(firmware::Operation& operation, const firmware::SumScales& sum);

// For `prefer`.
bool lower_layer(firmware::Operation& operation);
bool lower_add(firmware::Operation& operation);
bool lower_pool(firmware::Operation& operation);

}  // namespace opwright::aot::helium
