#include "torchify/even_split.h"

#include <algorithm>
#include <numeric>

namespace opwright::torchify {
namespace {

constexpr int64_t kCopyUnitBytes = 32;

// times / over, and once the size if it is `sized`.
struct Ratio {
  bool is_sized = false;
  int64_t times = 1;
  int64_t over = 1;

  bool operator==(const Ratio&) const = default;
};

// A remainder takes a modulo, a subtraction, a choice, or a sum that is divided.
bool may_treat_remainders(const Code& code) {
  for (size_t i = 0; i < code.size(); ++i) {
    const bool subtracts =
        code[i] == "-=" || (code[i] == "-" && (code[i - 1].is_name() || code[i - 1].is_number() ||
                                               code[i - 1].is_any({")", "]"})));
    const bool rounds =
        code[i] == ")" && code[i + 1] == "/" && code.inside(code.opening(i)).has("+");
    if (subtracts || rounds || code[i].is_any({"%", "?", "~", "min", "Min"}) ||
        name_has(code[i].text, {"ceil", "align"}))
      return true;
  }
  return false;
}

class Follower {
 public:
  Follower(const Operator& op, std::string size)
      : op_(op), program_(op.trace.program), size_(std::move(size)) {}

  void read(const Code& code) {
    for (size_t i = 0; i < code.size(); ++i) {
      if (code[i].is_name() && code[i + 1] == "=") {
        const Code rest = code.part(i + 2, code.find(";", i));
        size_t end = 0;
        while (end < rest.size() && !rest[end].is_any({",", ")", "}"}))
          end = rest[end].is_any({"(", "{", "["}) ? rest.closing(end) + 1 : end + 1;
        values_.emplace(code[i].text, rest.part(0, end));
      }
      if (code[i].is_name() && code[code.after_name(i)] == "(")
        read_call(code[i].text, code.inside(code.after_name(i)).split());
      if (const Class* type = program_.project().find_class(code[i].text))
        read_aggregate(*type, code, i + 1);
    }
  }

  void bind(const std::string& name, const Code& value) { values_.emplace(name, value); }

  int64_t multiple(int64_t element_bytes) {
    for (const auto& [name, value] : values_) static_cast<void>(ratio_of(value));
    for (const Code& count : copied_) {
      const auto ratio = ratio_of(count);
      if (ratio && ratio->is_sized)
        require({true, ratio->times * element_bytes, ratio->over * kCopyUnitBytes});
    }
    return multiple_;
  }

 private:
  void read_call(const std::string& name, const std::vector<Code>& arguments) {
    if (name == "DataCopy" && arguments.size() == 3) copied_.push_back(arguments[2]);
    for (const Definition& function : program_.project().functions()) {
      if (function.name != name || function.parameters.size() != arguments.size()) continue;
      for (size_t i = 0; i < arguments.size(); ++i) {
        if (arguments[i].size() < 2 || parse_variables(arguments[i]).empty())
          bind(function.parameters[i].name, arguments[i]);
      }
    }
  }

  void read_aggregate(const Class& type, const Code& code, size_t at) {
    if (code[at].is_name()) ++at;
    if (code[at] == "=") ++at;
    if (code[at] != "{" || code.inside(at).has(";")) return;
    const std::vector<Code> arguments = code.inside(at).split();
    for (size_t i = 0; i < std::min(arguments.size(), type.fields.size()); ++i) {
      if (arguments[i][0] != ".") bind(type.fields[i].name, arguments[i]);
    }
  }

  void require(const Ratio& whole) {
    multiple_ = std::lcm(multiple_, whole.over / std::gcd(whole.times, whole.over));
  }

  // All that the name is ever given must agree.
  std::optional<Ratio> ratio_of_name(const std::string& name) {
    if (name == size_) return Ratio{true};
    if (op_.given().contains(name) || !open_.insert(name).second) return std::nullopt;
    std::optional<Ratio> result;
    bool agrees = true;
    for (auto [at, end] = values_.equal_range(name); at != end; ++at) {
      const Code value = without_casts(at->second);
      if (value.text() == "0" || (value.back() == name && !value.has_any({"*", "/", "+"})))
        continue;
      const auto ratio = ratio_of(value);
      agrees &= ratio && (!result || result == ratio);
      result = ratio;
    }
    open_.erase(name);
    return agrees ? result : std::nullopt;
  }

  std::optional<Ratio> ratio_of(const Code& expression) {
    const Code code = without_casts(expression);
    if (code.empty() || code.find_outside("+") < code.size()) return std::nullopt;
    size_t last = code.size();
    for (size_t i = 1; i < code.size(); ++i) {
      if (code[i - 1].is_any({"(", "[", "{"})) i = code.closing(i - 1);
      if (code[i].is_any({"*", "/"})) last = i;
    }
    if (last < code.size())
      return combined(ratio_of(code.part(0, last)), code[last] == "/",
                      ratio_of(code.part(last + 1)));
    if (code.has("GetBlockNum")) return ratio_of(block_count(op_));
    if (code.back().is_name() && (code.back() == size_ || values_.contains(code.back().text)))
      return ratio_of_name(code.back().text);
    const Value value = program_.value(code, op_.given());
    if (!value.number || !value.is_integer || *value.number < 1) return std::nullopt;
    return Ratio{false, static_cast<int64_t>(*value.number)};
  }

  std::optional<Ratio> combined(std::optional<Ratio> a, bool divides, std::optional<Ratio> b) {
    if (!a || !b || (b->is_sized && (a->is_sized || divides))) return std::nullopt;
    if (!divides) return Ratio{a->is_sized || b->is_sized, a->times * b->times, a->over * b->over};
    if (!a->is_sized)
      return a->times >= b->times ? std::optional(Ratio{false, a->times / b->times}) : std::nullopt;
    a->over *= b->times;
    require(*a);
    return a;
  }

  const Operator& op_;
  const HostProgram& program_;
  std::string size_;
  std::multimap<std::string, Code> values_;
  std::vector<Code> copied_;
  Names open_;
  int64_t multiple_ = 1;
};

}  // namespace

void find_multiples(Operator& op) {
  const HostProgram& program = op.trace.program;
  Code wanted = tiling_values(op);
  wanted += block_count(op);
  Code code = wanted;
  for (const size_t index : program.slice(wanted, op.trace.launch_step, op.given()).steps) {
    const Step& step = program.steps()[index];
    if (step.declared.empty() || !op.given().contains(*step.declared.begin())) code += step.code;
  }
  code += Code(op.kernel->name + ";");
  for (const Piece* piece : program.project().reached_pieces(Code(code))) {
    if (piece->kind == Piece::Kind::kDeclaration) code += piece->code;
  }
  if (may_treat_remainders(code)) return;

  // The widest type asks the least of a copy's length.
  size_t element_bytes = 1;
  for (const Buffer& buffer : op.buffers)
    element_bytes = std::max(element_bytes, buffer.type != nullptr ? buffer.type->bytes : 1);
  for (Size& size : op.sizes) {
    Follower follower(op, size.name);
    follower.read(code);
    // Its divisions count too.
    follower.bind("", block_count(op));
    for (const Launch::Argument& argument : op.trace.launch.arguments) {
      if (argument.parameter != nullptr) follower.bind(argument.parameter->name, argument.code);
    }
    const int64_t multiple = follower.multiple(static_cast<int64_t>(element_bytes));
    // The project's own size is known to work.
    if (!size.example || static_cast<int64_t>(*size.example) % multiple == 0)
      size.multiple = multiple;
  }
}

}  // namespace opwright::torchify
