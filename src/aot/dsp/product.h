// The product of a layer's filters with three widened patches, or with one row of bytes.
//
// A word of weights holds two weights of each of two filters, `low` and `high`. Where it can, it
// holds them as two halves of 256 * high + low. SMLAD then takes it as it is, and one SXTB16 gives
// the low weights alone, whose sum is taken out again at the end. That saves half of the unpacking,
// but leaves 24 bits for the high filter's sum.
#pragma once

#include "aot/dsp/layer.h"

namespace opwright::aot::dsp {

enum class Operand { kThreePatches, kOneRow };

struct Product {
  std::string function;  // it takes the parameters, the operand, the filters and the output
  firmware::ow_dsp_product parameters;
  firmware::Tensor filters;
};

// The filters' weights are whole words.
Product define_product(firmware::Operation& operation, Operand operand, std::vector<Filter> filters,
                       const Rounding& rounding);

}  // namespace opwright::aot::dsp
