// The terms in which ONNX's operators are written. Sizes that are not known yet are computed by
// the graph.
#pragma once

#include "onnx/writer.h"

namespace opwright::onnx {

// With one value, or none, for each port.
Values op_outputs(std::string_view name, const Values& inputs, ir::Settings settings = {});
Value op(std::string_view name, const Values& inputs, ir::Settings settings = {});

// A number takes the type of the value beside it.
struct Operand {
  Operand(Value given) : value(std::move(given)) {}
  Operand(double given) : number(given) {}

  Value beside(const Operand& other) const { return value ? value : other.value.like(number); }

  Value value;
  double number = 0;
};

Value binary(std::string_view name, const Operand& a, const Operand& b);
inline Value operator+(const Operand& a, const Operand& b) { return binary("Add", a, b); }
inline Value operator-(const Operand& a, const Operand& b) { return binary("Sub", a, b); }
inline Value operator*(const Operand& a, const Operand& b) { return binary("Mul", a, b); }
inline Value operator<(const Operand& a, const Operand& b) { return binary("Less", a, b); }
inline Value operator<=(const Operand& a, const Operand& b) { return binary("LessOrEqual", a, b); }
inline Value maximum(const Operand& a, const Operand& b) { return binary("Max", a, b); }
inline Value minimum(const Operand& a, const Operand& b) { return binary("Min", a, b); }
inline Value equal(const Operand& a, const Operand& b) { return binary("Equal", a, b); }
// Integers go towards zero.
Value operator/(const Operand& a, const Operand& b);
Value where(const Value& condition, const Operand& a, const Operand& b);
Value matmul(const Value& a, const Value& b);

bool is_real(const Value& x);
Value cast(const Value& x, int32_t dtype);
// Halves as float32, integers as float64, and the others as they are.
Value widened(const Value& x);

// One size of a shape: a number, or int64[1].
struct Size {
  Size(Value given) : value(std::move(given)) {}
  Size(int64_t given) : number(given) {}

  Value value;
  int64_t number = 0;
};

using Sizes = std::vector<Size>;

Value shape_of(const Value& x);
Value size_of(const Value& x, int64_t axis);
// The sizes of the axes from `first` up to `end`, and their product.
Sizes sizes_of(const Value& x, int64_t first, int64_t end);
Value count_of(const Value& x, int64_t first, int64_t end);
Sizes joined(Sizes first, const Sizes& second);
// As a list in the graph of `any`.
Value shape_from(const Value& any, const Sizes& sizes);

// One size may be -1.
Value reshape(const Value& x, const Value& shape, bool zero_copies = false);
Value reshape(const Value& x, const Sizes& sizes);
Value as_scalar(const Value& x);
// The axes before this one make its rows, and the others its columns.
Value as_matrix(const Value& x, int64_t axis);
// For an operator that must know the size of an axis. It may throw Unsettled.
Value with_fixed_size(const Value& x, int64_t axis);
Value unsqueeze(const Value& x, const Dims& axes);
Value squeeze(const Value& x, const Dims& axes);
// A list, so that it broadcasts along one axis of so many.
Value along(const Value& list, int64_t axis, int64_t rank);
Value transpose(const Value& x, const Dims& axes);
Value move_axis(const Value& x, int64_t from, int64_t to);
Value expand(const Value& x, const Value& shape);
Value filled(const Value& scalar, const Sizes& sizes);
Value slice(const Value& x, int64_t axis, const Size& start, const Size& end = INT64_MAX,
            int64_t step = 1);
Value flip(const Value& x, int64_t axis);
Value concat(const Values& parts, int64_t axis);
Value gather(const Value& x, const Value& indices, int64_t axis);
// Without that axis.
Value element(const Value& x, int64_t index, int64_t axis = 0);
Value pad(const Value& x, int64_t axis, const Size& before, const Size& behind, double filler = 0);
// Each element so many times in a row.
Value repeat(const Value& x, int64_t axis, int64_t times);
// From zero up to a single integer, as int64.
Value indices_to(const Value& end);
Value reduce(std::string_view name, const Value& x, const Dims& axes, bool keeps_dims = true);

// Softmax or LogSoftmax.
Value softmax(std::string_view name, const Value& x, int64_t axis);

Dims axes_between(int64_t first, int64_t end);
// A constant whose elements are `element(index)`. Throws if it would be absurdly large.
Value table(const Value& any, const ir::Type& type, const std::function<double(int64_t)>& element);

// Is given the turn, whether to go on, and the carried values. Gives whether to go on, the carried
// values, and those to collect.
using LoopBody =
    std::function<Values(const Value& turn, const Value& goes_on, const Values& carried)>;
// Gives the carried values, and then the collected ones, along a new first axis. With no
// `goes_on`, it takes all its turns.
Values loop(const Value& turns, const Value& goes_on, const Values& carried, const LoopBody& body);

}  // namespace opwright::onnx
