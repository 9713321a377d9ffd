// RNN, GRU and LSTM. The products with the inputs come first, for all steps at once.
#include <algorithm>

#include "onnx/call.h"

namespace opwright::onnx {
namespace {

using Activation = std::function<Value(const Value&)>;

// Those of all directions, in a row.
std::vector<Activation> activations_of(const Call& call, std::vector<std::string_view> names,
                                       size_t directions) {
  const size_t count = names.size() * directions;
  for (size_t i = 0; names.size() < count; ++i) names.push_back(names[i]);
  if (call.sets("activations")) names = call.find("activations")->texts;
  if (names.size() < count) refuse("it takes {} activations, not {}", count, names.size());
  std::vector<double> parameters[] = {call.reals("activation_alpha"),
                                      call.reals("activation_beta")};
  const auto next = [&](size_t which, double fallback) {
    if (parameters[which].empty()) return fallback;
    const double first = parameters[which].front();
    parameters[which].erase(parameters[which].begin());
    return first;
  };
  std::vector<Activation> all;
  for (const std::string_view name : names) {
    if (name == "Relu" || name == "Tanh" || name == "Sigmoid" || name == "Softplus") {
      all.emplace_back([name](const Value& x) { return op(name, {x}); });
    } else if (name == "Affine") {
      all.emplace_back([a = next(0, 1), b = next(1, 0)](const Value& x) { return x * a + b; });
    } else if (name == "ScaledTanh") {
      all.emplace_back(
          [a = next(0, 1), b = next(1, 1)](const Value& x) { return op("Tanh", {x * b}) * a; });
    } else if (name == "HardSigmoid") {
      all.emplace_back([a = next(0, 0.2), b = next(1, 0.5)](const Value& x) {
        return minimum(maximum(x * a + b, 0), 1);
      });
    } else if (name == "LeakyRelu") {
      all.emplace_back([a = next(0, 0.01)](const Value& x) { return where(x < 0, x * a, x); });
    } else {
      fail(OW_UNSUPPORTED, "the activation {} is not supported", name);
    }
  }
  return all;
}

// One direction.
struct Cell {
  // Of an input with an axis for the directions. It may be nothing.
  Value own(size_t input) const {
    return call.has(input) ? element(call[input], direction) : Value();
  }

  Value gates(const Value& all, int64_t first, int64_t end, int64_t axis = -1) const {
    return slice(all, axis, first * width, end * width);
  }

  // Gates from `first` up to `end`, from the inputs (side 0) or from the state (side 1).
  Value product(const Value& x, int64_t side, int64_t first, int64_t end) const {
    Value y = matmul(x, transpose(gates(own(1 + side), first, end, 0), {1, 0}));
    return call.has(3) ? y + gates(own(3), side * gate_count + first, side * gate_count + end) : y;
  }

  Value activate(size_t which, const Value& x) const {
    const double limit = call.real("clip", INFINITY);
    return activations[which](call.sets("clip") ? minimum(maximum(x, -limit), limit) : x);
  }

  const Call& call;
  int64_t direction;
  int64_t width;
  int64_t gate_count;
  std::span<const Activation> activations;
};

// From the product with one step's input, and the states, to the next states.
using Step = Values (*)(const Cell& cell, const Value& given, const Values& states);

Values plain_step(const Cell& cell, const Value& given, const Values& states) {
  return {cell.activate(0, given + cell.product(states[0], 1, 0, 1))};
}

Values gru_step(const Cell& cell, const Value& given, const Values& states) {
  const Value& old = states[0];
  const Value both = cell.activate(0, cell.gates(given, 0, 2) + cell.product(old, 1, 0, 2));
  const Value keep = cell.gates(both, 0, 1);
  const Value reset = cell.gates(both, 1, 2);
  const Value recalled = cell.call.flag("linear_before_reset") ? reset * cell.product(old, 1, 2, 3)
                                                               : cell.product(reset * old, 1, 2, 3);
  return {(1 - keep) * cell.activate(1, cell.gates(given, 2, 3) + recalled) + keep * old};
}

Values lstm_step(const Cell& cell, const Value& given, const Values& states) {
  enum { kInput, kOutput, kForget, kCandidate };
  const Values sums = op_outputs("Split", {given + cell.product(states[0], 1, 0, 4)},
                                 {{"sizes", Dims(4, cell.width)}, {"axis", -1}});
  const auto gate = [&](int64_t which, const Value& memory) {
    return cell.activate(0, cell.call.has(7)
                                ? sums[which] + cell.gates(cell.own(7), which, which + 1) * memory
                                : sums[which]);
  };
  const Value input = gate(kInput, states[1]);
  const Value forget = cell.call.flag("input_forget") ? 1 - input : gate(kForget, states[1]);
  const Value memory = forget * states[1] + input * cell.activate(1, sums[kCandidate]);
  return {gate(kOutput, memory) * cell.activations[2](memory), memory};
}

// Gives the last states, and then all outputs. A sequence that has ended keeps its states.
Values run(const Cell& cell, Step step, const Value& x, const Values& first_states,
           bool is_reversed) {
  const Value given = cell.product(x, 0, 0, cell.gate_count);
  const Value steps = as_scalar(size_of(x, 0));
  const Value lengths =
      cell.call.has(4) ? unsqueeze(cast(cell.call[4], OW_DTYPE_INT64), {1}) : Value();
  Values results = loop(
      steps, {}, first_states, [&](const Value& turn, const Value& goes_on, const Values& states) {
        const Value time = is_reversed ? steps - 1 - turn : turn;
        Values next = step(cell, gather(given, time, 0), states);
        next.push_back(Value(next[0]));
        for (size_t i = 0; i < next.size() && lengths; ++i)
          next[i] = where(time < lengths, next[i], i < states.size() ? states[i] : x.like(0));
        next.insert(next.begin(), goes_on);
        return next;
      });
  if (is_reversed) results.back() = flip(results.back(), 0);
  return results;
}

Outputs recur(const Call& call, Step step, int64_t gate_count,
              const std::vector<std::string_view>& defaults) {
  const size_t direction = call.choice("direction", {"forward", "reverse", "bidirectional"});
  const size_t directions = direction == 2 ? 2 : 1;
  const std::vector<Activation> activations = activations_of(call, defaults, directions);
  const bool is_batch_first = call.flag("layout");
  const auto swapped = [&](const Value& x) { return is_batch_first ? move_axis(x, 0, 1) : x; };
  const Value x = swapped(call[0]);
  const int64_t width = call[2].fixed_size(2);
  if (x.rank() != 3 || width > INT32_MAX)
    refuse("it does not take {} and {}", describe(x.type()), describe(call[2].type()));
  const size_t state_count = step == lstm_step ? 2 : 1;
  std::vector<Values> parts(state_count + 1);
  for (size_t i = 0; i < directions; ++i) {
    const Cell cell = {call, static_cast<int64_t>(i), width, gate_count,
                       std::span(activations).subspan(i * defaults.size())};
    Values states;
    for (size_t input = 5; states.size() < state_count; ++input)
      states.push_back(call.has(input) ? element(swapped(call[input]), cell.direction)
                                       : filled(x.like(0), {size_of(x, 1), width}));
    const Values results = run(cell, step, x, states, direction == 1 || i == 1);
    for (size_t k = 0; k < results.size(); ++k) parts[k].push_back(unsqueeze(results[k], {-3}));
  }
  const Value y = concat(parts.back(), 1);
  Values outputs = {is_batch_first ? move_axis(y, 2, 0) : y};
  for (size_t k = 0; k < state_count; ++k) outputs.push_back(swapped(concat(parts[k], 0)));
  return outputs;
}

}  // namespace

#define OW_COMMON "activation_alpha activation_beta activations clip direction hidden_size layout"

Translations recurrence_translations() {
  constexpr const char* kLimits = "not the activations Elu, Softsign and ThresholdedRelu";
  return {{"RNN", OW_COMMON, [](const Call& call) { return recur(call, plain_step, 1, {"Tanh"}); },
           kLimits},
          {"GRU", OW_COMMON " linear_before_reset",
           [](const Call& call) {
             return recur(call, gru_step, 3, {"Sigmoid", "Tanh"});
           },
           kLimits},
          {"LSTM", OW_COMMON " input_forget",
           [](const Call& call) {
             return recur(call, lstm_step, 4, {"Sigmoid", "Tanh", "Tanh"});
           },
           kLimits}};
}

}  // namespace opwright::onnx
