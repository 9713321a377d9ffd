#include "torchify/arithmetic.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "toolchain/files.h"
#include "toolchain/text.h"
#include "torchify/number_types.h"

namespace opwright::torchify {
namespace {

using toolchain::is_one_of;

int precedence_of(std::string_view symbol) {
  if (is_one_of(symbol, {"*", "/", "%"})) return 6;
  if (is_one_of(symbol, {"+", "-"})) return 5;
  if (is_one_of(symbol, {"<<", ">>"})) return 4;
  if (is_one_of(symbol, {"<", ">", "<=", ">=", "==", "!="})) return 3;
  if (symbol == "&&") return 2;
  return symbol == "||" ? 1 : 0;
}

Value truth(bool holds) { return Value::of(holds ? 1 : 0); }

Value combine_numbers(double a, std::string_view symbol, double b, bool is_integer) {
  if (symbol == "+") return Value::of(a + b, is_integer);
  if (symbol == "-") return Value::of(a - b, is_integer);
  if (symbol == "*") return Value::of(a * b, is_integer);
  if (symbol == "/") return b == 0 ? Value{} : Value::of(a / b, is_integer);
  if (symbol == "%") return b == 0 ? Value{} : Value::of(std::fmod(a, b));
  if (symbol == "<<") return Value::of(a * std::exp2(b));
  if (symbol == ">>") return Value::of(a / std::exp2(b));
  if (symbol == "&&") return truth(a != 0 && b != 0);
  if (symbol == "||") return truth(a != 0 || b != 0);
  if (symbol == "!=") return truth(a != b);
  return truth((symbol[0] == '<' && a < b) || (symbol[0] == '>' && a > b) ||
               (symbol.ends_with('=') && a == b));
}

Value combine(const Value& a, std::string_view symbol, const Value& b) {
  const bool is_integer = a.is_integer && b.is_integer;
  if (a.number && b.number) return combine_numbers(*a.number, symbol, *b.number, is_integer);
  if (symbol == "&&" && a.number == 0) return a;
  if (symbol == "||" && a.number.value_or(0) != 0) return truth(true);
  if (!a.is_known() || !b.is_known() || !is_integer || precedence_of(symbol) < 5) return {};
  return {.formula = fmt::format("({} {} {})", a.formula, symbol, b.formula)};
}

Value converted(const Value& value, const NumberType* type) {
  if (type == nullptr) return {};
  if (value.number) return Value::of(*value.number, !type->is_floating());
  return type->is_floating() ? Value{} : value;
}

Value parse_number(const std::string& spelling) {
  const std::string text = toolchain::replace_all(spelling, "'", "");
  if (!name_has(text, {"x"}) && name_has(text, {".", "e"}))
    return Value::of(std::strtod(text.c_str(), nullptr), false);
  if (name_has(text, {"0b"}) && !name_has(text, {"x"})) return {};
  return Value::of(static_cast<double>(std::strtoull(text.c_str(), nullptr, 0)));
}

class Evaluator {
 public:
  Evaluator(const Code& code, const Lookup& lookup) : code_(code), lookup_(lookup) {}

  Value whole() {
    Value value = binary(1);
    if (code_[at_] != "?") return at_ == code_.size() ? value : Value{};
    const size_t colon = code_.find_outside(":", at_);
    if (!value.number) return {};
    return evaluate(*value.number != 0 ? code_.part(at_ + 1, colon) : code_.part(colon + 1),
                    lookup_);
  }

 private:
  Value binary(int lowest) {
    Value value = unary();
    for (;;) {
      const bool is_shift = code_[at_] == ">" && code_[at_ + 1] == ">";
      const std::string symbol = is_shift ? ">>" : code_[at_].text;
      if (precedence_of(symbol) < lowest) return value;
      at_ += is_shift ? 2 : 1;
      value = combine(value, symbol, binary(precedence_of(symbol) + 1));
    }
  }

  Code take_brackets() {
    Code inside = code_.inside(at_);
    at_ = code_.closing(at_) + 1;
    return inside;
  }

  Value unary() {
    const Word& word = code_[at_];
    if (word.is_name()) return named();
    if (word == "(") {
      const Code inside = take_brackets();
      const NumberType* type = find_number_type(inside);
      return type != nullptr ? converted(unary(), type) : evaluate(inside, lookup_);
    }
    ++at_;
    if (word.is_any({"-", "+"})) return combine(Value::of(0), word.text, unary());
    if (word == "!") return combine(Value::of(0), "==", unary());
    return word.is_number() ? parse_number(word.text) : Value{};
  }

  Value named() {
    while (code_[at_ + 1] == "::") at_ += 2;
    const size_t first = at_;
    const Word& name = code_[at_++];
    if (name.is_any({"true", "false", "nullptr", "NULL"})) return truth(name == "true");
    if (code_[code_.after_name(first)] == "(") at_ = code_.after_name(first);
    if (code_[at_] == "(") {
      const Code inside = take_brackets();
      if (name == "sizeof") return lookup_(code_.part(first, at_));
      if (name.is_any({"min", "max"})) return extreme(name == "min", inside.split());
      const Code type = name == "static_cast" ? code_.inside(first + 1) : Code(name.text);
      return converted(evaluate(inside, lookup_), find_number_type(type));
    }
    while (code_[at_].is_any({".", "->", "[", "("}))
      at_ = code_[at_].is_any({"[", "("}) ? code_.closing(at_) + 1 : at_ + 2;
    return lookup_(code_.part(first, at_));
  }

  Value extreme(bool is_least, const std::vector<Code>& arguments) const {
    if (arguments.size() != 2) return {};
    const Value a = evaluate(arguments[0], lookup_);
    const Value b = evaluate(arguments[1], lookup_);
    if (!a.number || !b.number) return {};
    return (*a.number < *b.number) == is_least ? a : b;
  }

  const Code& code_;
  const Lookup& lookup_;
  size_t at_ = 0;
};

}  // namespace

Value Value::of(double number, bool is_integer) {
  if (!std::isfinite(number)) return {};
  if (!is_integer) return {number, false, fmt::format("{}", number)};
  const double whole = std::trunc(number) + 0.0;
  return {whole, true, fmt::format("{:.0f}", whole)};
}

Value evaluate(const Code& expression, const Lookup& lookup) {
  return Evaluator(expression, lookup).whole();
}

std::vector<Code> factors_of(const Code& expression) {
  const Code code = without_casts(expression);
  const std::vector<Code> operands = code.split("*");
  const bool has_others = std::ranges::any_of(
      std::initializer_list<std::string_view>{"+", "-", "/", "%", "<<", "?", "&", "|"},
      [&](std::string_view symbol) { return code.find_outside(symbol) < code.size(); });
  if (has_others || operands.size() < 2 || operands[0].empty()) return {code};
  std::vector<Code> factors;
  for (const Code& operand : operands) {
    for (Code& factor : factors_of(operand)) factors.push_back(std::move(factor));
  }
  return factors;
}

}  // namespace opwright::torchify
