// ADD of int8. The input with the coarser scale is only shifted, and the other is looked up.
#pragma once

#include "firmware/sum_scales.h"

namespace opwright::aot::dsp {

struct Sum {
  std::string function;  // it takes the table, the coarser input, the other, the output, a count
  firmware::Tensor table;
  size_t coarser;  // which input
};

// None if the scales do not allow it, or if so few elements are not worth a table.
std::optional<Sum> define_sum(firmware::Operation& operation, const firmware::SumScales& scales,
                              int64_t count);

// Returns false, having done nothing, for what it leaves to others.
bool lower_add(firmware::Operation& operation);

}  // namespace opwright::aot::dsp
