#include <algorithm>
#include <cmath>
#include <numbers>

#include "ops/define.h"

namespace opwright::ops {
namespace {

enum Form { kUnary, kBinary, kSymmetric };

// An operator lacks the function for the types that it does not take.
struct Row {
  const char* name;
  Form form;
  double (*on_reals)(double, double);
  Whole (*on_wholes)(Whole, Whole) = nullptr;
  enum Result { kNumber, kReal, kTruth, kLogical } result = kNumber;
};

// As Python's // and %, and zero for a zero divisor.
Whole floored_quotient(Whole a, Whole b) {
  return b == 0 ? 0 : a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}
Whole floored_remainder(Whole a, Whole b) { return b == 0 ? 0 : a - floored_quotient(a, b) * b; }
double floored_remainder(double a, double b) {
  const double rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(0.0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}
double floored_quotient(double a, double b) {
  if (b == 0) return a / b;
  const double rest = std::fmod(a, b);
  return std::round((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
}

#define OW_OF(T, ...) []([[maybe_unused]] T a, [[maybe_unused]] T b) -> T { return __VA_ARGS__; }
#define OW_REAL(...) OW_OF(double, __VA_ARGS__)
#define OW_ANY(...) OW_OF(double, __VA_ARGS__), OW_OF(Whole, __VA_ARGS__)

constexpr Row kRows[] = {
    {"Add", kSymmetric, OW_ANY(a + b)},
    {"Sub", kBinary, OW_ANY(a - b)},
    {"Mul", kSymmetric, product_of, product_of},
    {"Div", kBinary, OW_REAL(a / b), nullptr, Row::kReal},
    {"FloorDiv", kBinary, floored_quotient, floored_quotient},
    {"Mod", kBinary, floored_remainder, floored_remainder},
    {"Pow", kBinary, OW_REAL(std::pow(a, b)), nullptr, Row::kReal},
    {"Max", kSymmetric, OW_REAL(std::isnan(b) ? b : std::max(a, b)), OW_OF(Whole, std::max(a, b))},
    {"Min", kSymmetric, OW_REAL(std::isnan(b) ? b : std::min(a, b)), OW_OF(Whole, std::min(a, b))},
    {"Neg", kUnary, OW_ANY(-a)},
    {"Abs", kUnary, OW_REAL(std::abs(a)), OW_OF(Whole, std::max(a, -a))},
    {"Relu", kUnary, OW_ANY(a < 0 ? 0 : a)},
    {"Exp", kUnary, OW_REAL(std::exp(a))},
    {"Log", kUnary, OW_REAL(std::log(a))},
    {"Sqrt", kUnary, OW_REAL(std::sqrt(a))},
    {"Sin", kUnary, OW_REAL(std::sin(a))},
    {"Cos", kUnary, OW_REAL(std::cos(a))},
    {"Tanh", kUnary, OW_REAL(std::tanh(a))},
    {"Erf", kUnary, OW_REAL(std::erf(a))},
    {"Floor", kUnary, OW_REAL(std::floor(a))},
    {"Ceil", kUnary, OW_REAL(std::ceil(a))},
    {"Sigmoid", kUnary, OW_REAL(1 / (1 + std::exp(-a)))},
    {"Silu", kUnary, OW_REAL(a / (1 + std::exp(-a)))},
    {"Gelu", kUnary, OW_REAL(a / 2 * std::erfc(-a / std::numbers::sqrt2))},
    {"Equal", kSymmetric, OW_ANY(a == b), Row::kTruth},
    {"NotEqual", kSymmetric, OW_ANY(a != b), Row::kTruth},
    {"Less", kBinary, OW_ANY(a < b), Row::kTruth},
    {"LessOrEqual", kBinary, OW_ANY(a <= b), Row::kTruth},
    {"Greater", kBinary, OW_ANY(a > b), Row::kTruth},
    {"GreaterOrEqual", kBinary, OW_ANY(a >= b), Row::kTruth},
    {"And", kSymmetric, nullptr, OW_OF(Whole, std::min(a, b)), Row::kLogical},
    {"Or", kSymmetric, nullptr, OW_OF(Whole, std::max(a, b)), Row::kLogical},
    {"Not", kUnary, nullptr, OW_OF(Whole, 1 - a), Row::kLogical},
};

// What C's operators and fmod do, and zero for a zero divisor.
Whole truncated_quotient(Whole a, Whole b) { return b == 0 ? 0 : a / b; }
Whole truncated_remainder(Whole a, Whole b) { return b == 0 ? 0 : a % b; }

Whole whole_power(Whole base, Whole exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? whole_power(base, -exponent) : 0;
  Whole result = 1;
  for (; exponent > 0; exponent /= 2, base = product_of(base, base)) {
    if (exponent % 2 != 0) result = product_of(result, base);
  }
  return result;
}

int shift_of(Whole count) { return count < 0 || count > 64 ? 64 : static_cast<int>(count); }

double gelu_by_tanh(double x) {
  const double inner = std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x);
  return x / (1 + std::exp(-2 * inner));
}

#define OW_WHOLE(...) nullptr, OW_OF(Whole, __VA_ARGS__)

constexpr Row kRareRows[] = {
    {"Tan", kUnary, OW_REAL(std::tan(a))},
    {"Asin", kUnary, OW_REAL(std::asin(a))},
    {"Acos", kUnary, OW_REAL(std::acos(a))},
    {"Atan", kUnary, OW_REAL(std::atan(a))},
    {"Sinh", kUnary, OW_REAL(std::sinh(a))},
    {"Cosh", kUnary, OW_REAL(std::cosh(a))},
    {"Asinh", kUnary, OW_REAL(std::asinh(a))},
    {"Acosh", kUnary, OW_REAL(std::acosh(a))},
    {"Atanh", kUnary, OW_REAL(std::atanh(a))},
    {"Expm1", kUnary, OW_REAL(std::expm1(a))},
    {"Log1p", kUnary, OW_REAL(std::log1p(a))},
    {"Round", kUnary, OW_REAL(std::nearbyint(a))},
    {"Sign", kUnary,
     OW_ANY(a > 0   ? 1
            : a < 0 ? -1
                    : a)},
    {"Softplus", kUnary, OW_REAL(std::max(a, 0.0) + std::log1p(std::exp(-std::abs(a))))},
    {"GeluByTanh", kUnary, OW_REAL(gelu_by_tanh(a))},
    {"HardSwish", kUnary, OW_REAL(a* std::clamp(a / 6 + 0.5, 0.0, 1.0))},
    {"TruncatedDiv", kBinary, nullptr, truncated_quotient},
    {"TruncatedMod", kBinary, OW_REAL(std::fmod(a, b)), truncated_remainder},
    {"IntegerPow", kBinary, nullptr, whole_power},
    {"BitAnd", kSymmetric, OW_WHOLE(a& b)},
    {"BitOr", kSymmetric, OW_WHOLE(a | b)},
    {"BitXor", kSymmetric, OW_WHOLE(a ^ b)},
    {"BitNot", kUnary, OW_WHOLE(~a)},
    {"ShiftLeft", kBinary,
     OW_WHOLE(shift_of(b) == 64 ? 0 : static_cast<uint64_t>(a) << shift_of(b))},
    {"ShiftRight", kBinary, OW_WHOLE(a >> shift_of(b))},
};

size_t index_for(const ow_tensor& input, const ow_tensor& output, size_t index) {
  return broadcast_index(dims_of(input), dims_of(output), index);
}

Types infer(const Row& row, const Arguments& given) {
  const ow_tensor& a = given[0];
  if (row.result == Row::kLogical) require_kind(a, Kind::kBool, "the input");
  if (row.on_wholes == nullptr) require_kind(a, Kind::kReal, "the input");
  if (row.on_reals == nullptr && row.result == Row::kNumber)
    require_kind(a, Kind::kInteger, "the input");
  if (row.result == Row::kNumber && a.dtype == OW_DTYPE_BOOL)
    refuse("it takes numbers, not bool; cast first");
  return {{row.result == Row::kTruth ? OW_DTYPE_BOOL : a.dtype,
           broadcast(dims_of(a), dims_of(given[row.form == kUnary ? 0 : 1]))}};
}

void evaluate(const Row& row, const Arguments& given) {
  const ow_tensor& a = given[0];
  const ow_tensor& b = given[row.form == kUnary ? 0 : 1];
  const ow_tensor& y = given.output();
  const bool is_real = kind_of(a.dtype) == Kind::kReal;
  for (size_t i = 0, count = size_of(y); i < count; ++i) {
    if (is_real) {
      store(y, i, row.on_reals(real_at(a, index_for(a, y, i)), real_at(b, index_for(b, y, i))));
    } else {
      store(y, i, row.on_wholes(whole_at(a, index_for(a, y, i)), whole_at(b, index_for(b, y, i))));
    }
  }
}

Definition from_row(const Row& row) {
  return {.name = row.name,
          .inputs = row.form == kUnary ? std::vector<ir::Port>{{"x"}}
                                       : std::vector{promoted("a"), promoted("b")},
          .traits = ir::kElementwise | (row.form == kSymmetric ? uint32_t{ir::kCommutative} : 0) |
                    (row.result == Row::kReal ? uint32_t{ir::kPromotesToReal} : 0),
          .infer = [&row](const Arguments& given) { return infer(row, given); },
          .reference = [&row](const Arguments& given) { evaluate(row, given); }};
}

Definition cast() {
  const auto infer = [](const Arguments& given) -> Types {
    const int32_t dtype = dtype_named(given.text(0));
    if (kind_of(dtype) == Kind::kNone)
      fail(OW_UNSUPPORTED, "it cannot give {}", ow_dtype_name(dtype));
    return {{dtype, given.type(0).dims}};
  };
  const auto reference = [](const Arguments& given) {
    for (size_t i = 0, count = size_of(given[0]); i < count; ++i)
      copy_element(given.output(), i, given[0], i);
  };
  return {.name = "Cast",
          .inputs = {{"x"}},
          .attributes = {required("to", OW_VALUE_TEXT)},
          .traits = ir::kElementwise,
          .infer = infer,
          .reference = reference};
}

Definition where() {
  const auto infer = [](const Arguments& given) -> Types {
    require_kind(given[0], Kind::kBool, "the condition");
    return {{given[1].dtype,
             broadcast(dims_of(given[0]), broadcast(dims_of(given[1]), dims_of(given[2])))}};
  };
  const auto reference = [](const Arguments& given) {
    const ow_tensor& y = given.output();
    for (size_t i = 0, count = size_of(y); i < count; ++i) {
      const ow_tensor& chosen = given[whole_at(given[0], index_for(given[0], y, i)) != 0 ? 1 : 2];
      copy_element(y, i, chosen, index_for(chosen, y, i));
    }
  };
  return {.name = "Where",
          .inputs = {{"condition"}, promoted("a"), promoted("b")},
          .traits = ir::kElementwise,
          .infer = infer,
          .reference = reference};
}

}  // namespace

void add_elementwise(ir::Registry& registry) {
  for (const Row& row : kRows) define(registry, from_row(row));
  define(registry, cast());
  define(registry, where());
}

void add_rare_elementwise(ir::Registry& registry) {
  for (const Row& row : kRareRows) define(registry, from_row(row));
}

const std::shared_ptr<const ir::OpDef>& fused_elementwise() {
  const auto infer_types = [](const ow_call& call) -> Types {
    const Arguments given{call};
    const ir::Graph& body = given.graph(0);
    const auto has_type = [&](ir::ValueId id, const ow_tensor& input) {
      return body.values[id].type.dtype == input.dtype;
    };
    const auto is_simple = [&](const ir::Node& node) {
      const auto is_constant = [&](ir::ValueId id) { return body.values[id].data != nullptr; };
      return node.op->has(ir::kElementwise) && node.op->reference &&
             std::ranges::none_of(node.inputs, is_constant);
    };
    if (!std::ranges::equal(body.inputs, given.list(0), has_type) || body.nodes.empty() ||
        body.outputs != body.nodes.back().outputs || !std::ranges::all_of(body.nodes, is_simple))
      refuse("its graph is not one of elementwise nodes on its inputs");
    Type result = {body.values[body.outputs[0]].type.dtype};
    for (const ow_tensor& input : given.list(0))
      result.dims = broadcast(result.dims, dims_of(input));
    return {result};
  };
  static const auto* const op = new std::shared_ptr<const ir::OpDef>(
      new ir::OpDef{.name = "FusedElementwise",
                    .inputs = {{"inputs", OW_LIST}},
                    .outputs = {{"y"}},
                    .attributes = {required("body", OW_VALUE_GRAPH)},
                    .traits = ir::kPure | ir::kElementwise,
                    .infer_types = infer_types,
                    .control = [](const ir::Node& /*node*/, std::span<const ir::Array> inputs,
                                  const ir::RunBody& run) { return run(0, inputs); }});
  return *op;
}

}  // namespace opwright::ops
