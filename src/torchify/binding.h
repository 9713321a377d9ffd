// What the templates of the PyTorch side and of the test say about one operator.
#pragma once

#include "torchify/operator.h"
#include "torchify/templates.h"

namespace opwright::torchify {

// Such as "add(Tensor x, Tensor y, float alpha=0.5) -> Tensor".
std::string schema_of(const Operator& op);

// Such as "x: float16 [rows, 128]", for each tensor.
std::vector<std::string> describe_tensors(const Operator& op);

Values binding_values(const Operator& op);
Values test_values(const Operator& op);

}  // namespace opwright::torchify
