#include "engine/block_routines.h"

#include <algorithm>
#include <functional>
#include <map>

#include "base/elements.h"
#include "simd/layers.h"

namespace opwright::engine {
namespace {

using simd::kArray;
using simd::kScalar;

template <typename Visit>
auto with_word(size_t width, Visit visit) {
  if (width == 1) return visit(uint8_t{});
  if (width == 2) return visit(uint16_t{});
  return width == 4 ? visit(uint32_t{}) : visit(uint64_t{});
}

template <typename Out, typename In, typename Op, simd::Second kSecond>
void apply(void* dst, const void* a, const void* b, size_t count) {
  const auto* left = static_cast<const In*>(a);
  const auto* right = static_cast<const In*>(b);
  const In fixed = *right;
  for (size_t i = 0; i < count; ++i)
    static_cast<Out*>(dst)[i] = Op()(left[i], kSecond == kScalar ? fixed : right[i]);
}

template <typename Out, typename In, typename Op>
simd::Map loop(simd::Second second) {
  return second == kScalar ? apply<Out, In, Op, kScalar> : apply<Out, In, Op, kArray>;
}

template <typename T>
simd::Map comparison(std::string_view op, simd::Second second) {
  if (op == "Equal") return loop<uint8_t, T, std::equal_to<>>(second);
  if (op == "NotEqual") return loop<uint8_t, T, std::not_equal_to<>>(second);
  if (op == "Less") return loop<uint8_t, T, std::less<>>(second);
  if (op == "LessOrEqual") return loop<uint8_t, T, std::less_equal<>>(second);
  if (op == "Greater") return loop<uint8_t, T, std::greater<>>(second);
  return op == "GreaterOrEqual" ? loop<uint8_t, T, std::greater_equal<>>(second) : nullptr;
}

struct First {
  auto operator()(auto a, auto /*b*/) const { return a; }
};
struct Negated {
  auto operator()(auto a, auto /*b*/) const { return -a; }
};
struct IsClear {
  bool operator()(auto a, auto /*b*/) const { return a == 0; }
};
struct IsSet {
  bool operator()(auto a, auto /*b*/) const { return a != 0; }
};

template <simd::Activation kActivation>
void activate(void* dst, const void* x, const void* /*b*/, size_t count) {
  simd::layer_kernels().activate[kActivation](static_cast<float*>(dst),
                                              static_cast<const float*>(x), 0, 1, count);
}

simd::Map on_floats(std::string_view op, simd::Second second) {
  if (op == "Neg") return apply<float, float, Negated, kArray>;
  if (op == "Round") return simd::routines().convert[OW_FLOAT32][OW_FLOAT32][OW_ROUND_NEAREST_EVEN];
  if (op == "Silu") return activate<simd::kSilu>;
  if (op == "Gelu") return activate<simd::kGelu>;
  if (op == "GeluByTanh") return activate<simd::kGeluByTanh>;
  return op == "HardSwish" ? activate<simd::kHardSwish> : comparison<float>(op, second);
}

}  // namespace

std::optional<ow_op> instruction_for(std::string_view op) {
  static const auto* const kInstructions = new std::map<std::string_view, ow_op>{
      {"Add", OW_OP_ADD},   {"Sub", OW_OP_SUB},        {"Mul", OW_OP_MUL},   {"Div", OW_OP_DIV},
      {"Max", OW_OP_MAX},   {"Min", OW_OP_MIN},        {"Abs", OW_OP_ABS},   {"Relu", OW_OP_RELU},
      {"Exp", OW_OP_EXP},   {"Log", OW_OP_LN},         {"Sqrt", OW_OP_SQRT}, {"Sin", OW_OP_SIN},
      {"Cos", OW_OP_COS},   {"Tanh", OW_OP_TANH},      {"Erf", OW_OP_ERF},   {"Floor", OW_OP_FLOOR},
      {"Ceil", OW_OP_CEIL}, {"Sigmoid", OW_OP_SIGMOID}};
  const auto found = kInstructions->find(op);
  return found != kInstructions->end() ? std::optional(found->second) : std::nullopt;
}

simd::Map routine_for(std::string_view op, int32_t dtype, simd::Second second) {
  const std::optional<ow_op> instruction = instruction_for(op);
  const std::optional<ow_type> type = isa_type_of(dtype);
  if (instruction && type) {
    if (const simd::Map map = simd::routines().map[*instruction][*type][second]) return map;
  }
  switch (dtype) {
    case OW_DTYPE_FLOAT32:
      return on_floats(op, second);
    case OW_DTYPE_INT32:
      return comparison<int32_t>(op, second);
    case OW_DTYPE_INT64:
      if (op == "Add") return loop<uint64_t, uint64_t, std::plus<>>(second);
      if (op == "Sub") return loop<uint64_t, uint64_t, std::minus<>>(second);
      return op == "Mul" ? loop<uint64_t, uint64_t, std::multiplies<>>(second)
                         : comparison<int64_t>(op, second);
    case OW_DTYPE_BOOL:
      if (op == "Not") return apply<uint8_t, uint8_t, IsClear, kArray>;
      if (op == "And") return loop<uint8_t, uint8_t, std::logical_and<>>(second);
      return op == "Or" ? loop<uint8_t, uint8_t, std::logical_or<>>(second) : nullptr;
    default:
      return nullptr;
  }
}

simd::Map conversion_for(int32_t to, int32_t from) {
  if (to == OW_DTYPE_FLOAT32 && from == OW_DTYPE_BOOL) return apply<float, uint8_t, IsSet, kArray>;
  if (from == OW_DTYPE_INT64) {
    if (to == OW_DTYPE_INT32) return apply<uint32_t, uint64_t, First, kArray>;
    if (to == OW_DTYPE_FLOAT32) return apply<float, int64_t, First, kArray>;
    if (to == OW_DTYPE_BOOL) return apply<uint8_t, int64_t, IsSet, kArray>;
  }
  const std::optional<ow_type> dst = isa_type_of(to);
  const std::optional<ow_type> src = isa_type_of(from);
  // The instructions saturate where a cast between integers wraps.
  const bool wraps =
      kind_of(to) == Kind::kInteger && kind_of(from) == Kind::kInteger && to != OW_DTYPE_INT64;
  if (!dst || !src || wraps) return nullptr;
  return simd::routines()
      .convert[*dst][*src][kind_of(to) == Kind::kInteger ? OW_ROUND_TO_ZERO : OW_ROUND_NONE];
}

Choose choice_for(size_t width) {
  return with_word(width, []<typename Word>(Word /*word*/) -> Choose {
    return [](void* dst, const void* condition, const void* a, const void* b, size_t count) {
      for (size_t i = 0; i < count; ++i) {
        const Word first = static_cast<const Word*>(a)[i];
        const Word second = static_cast<const Word*>(b)[i];
        static_cast<Word*>(dst)[i] =
            static_cast<const uint8_t*>(condition)[i] != 0 ? first : second;
      }
    };
  });
}

void fill_block(void* dst, const void* element, size_t width, size_t count) {
  with_word(width, [&]<typename Word>(Word /*word*/) {
    std::fill_n(static_cast<Word*>(dst), count, *static_cast<const Word*>(element));
  });
}

}  // namespace opwright::engine
