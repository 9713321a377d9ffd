// Works out expressions of the host program: to a number, or to a formula of the operator's sizes.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "torchify/code.h"

namespace opwright::torchify {

struct Value {
  static Value of(double number, bool is_integer = true);

  bool is_known() const { return !formula.empty(); }

  std::optional<double> number;
  bool is_integer = true;
  std::string formula;  // in C++; a number is its own formula
};

// Gives the value of a name or of `a.b`, or the size of `sizeof(type)`.
using Lookup = std::function<Value(const Code&)>;

// What it cannot follow is not known.
Value evaluate(const Code& expression, const Lookup& lookup);

// The operands of a product, or else the expression alone.
std::vector<Code> factors_of(const Code& expression);

}  // namespace opwright::torchify
