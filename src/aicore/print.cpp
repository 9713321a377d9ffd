#include "aicore/print.h"

#include <algorithm>
#include <cstdio>
#include <span>
#include <string_view>

#include "aicore/launch.h"

namespace opwright::aicore {
namespace {

template <typename Value>
std::string print_one(const std::string& conversion, Value value) {
  const int length = std::snprintf(nullptr, 0, conversion.c_str(), value);
  if (length < 0) return conversion;
  std::string text(length, '\0');
  std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
  return text;
}

double as_real(const ow_print_argument& argument) {
  if (argument.kind == OW_PRINT_REAL) return isa::bit_cast<double>(argument.bits);
  return argument.kind == OW_PRINT_SIGNED ? static_cast<double>(static_cast<int64_t>(argument.bits))
                                          : static_cast<double>(argument.bits);
}

long long as_integer(const ow_print_argument& argument) {
  if (argument.kind != OW_PRINT_REAL) return static_cast<long long>(argument.bits);
  return isa::round_to_integer(isa::exact(as_real(argument)), OW_ROUND_TO_ZERO, INT64_MIN,
                               INT64_MAX);
}

// `prefix` is the percent sign with its flags, width and precision.
std::string convert(const std::string& prefix, char letter, const ow_print_argument& argument) {
  const auto* pointer = reinterpret_cast<const char*>(argument.bits);
  const auto is_one_of = [&](std::string_view letters) {
    return letters.find(letter) != std::string_view::npos;
  };
  const uint32_t unused_bits = 64 - 8 * argument.bytes;
  if (is_one_of("di"))
    return print_one(prefix + "lld", as_integer(argument) << unused_bits >> unused_bits);
  if (is_one_of("uxXo")) {
    return print_one(prefix + "ll" + letter, static_cast<unsigned long long>(as_integer(argument)) &
                                                 isa::low_bits(uint64_t{8} * argument.bytes));
  }
  if (is_one_of("fFeEgGaA")) return print_one(prefix + letter, as_real(argument));
  if (letter == 'c') return print_one(prefix + 'c', static_cast<int>(as_integer(argument)));
  if (letter == 'p') return print_one(prefix + 'p', static_cast<const void*>(pointer));
  if (letter != 's') return prefix + letter;
  if (argument.kind != OW_PRINT_TEXT) return "(not a string)";
  return print_one(prefix + 's', pointer != nullptr ? pointer : "(null)");
}

std::string element_text(ow_type type, uint64_t bits) {
  if (isa::is_real(type)) return fmt::format("{:f}", isa::real_value(type, bits));
  return type == OW_UINT64 ? std::to_string(bits) : std::to_string(isa::integer_value(type, bits));
}

}  // namespace

std::string format_text(const ow_text& text) {
  std::string_view rest = text.format != nullptr ? text.format : "";
  std::span<const ow_print_argument> arguments(text.arguments, text.argument_count);
  const auto next_argument = [&]() -> const ow_print_argument& {
    const ow_print_argument& argument = arguments.front();
    arguments = arguments.subspan(1);
    return argument;
  };
  std::string result;
  while (true) {
    const size_t percent = rest.find('%');
    const size_t letter = rest.find_first_not_of("-+ #0123456789.*hljztLq", percent + 1);
    if (percent == std::string_view::npos || letter == std::string_view::npos)
      return result += rest;
    result += rest.substr(0, percent);
    std::string prefix;
    uint32_t most_bytes = sizeof(uint64_t);
    for (const char symbol : rest.substr(percent, letter - percent)) {
      if (symbol == '*') {
        prefix += arguments.empty() ? "" : std::to_string(as_integer(next_argument()));
      } else if (symbol == 'h') {
        most_bytes = most_bytes == 2 ? 1 : 2;
      } else if (symbol < 'A') {
        prefix += symbol;
      }
    }
    if (rest[letter] == '%') {
      result += '%';
    } else if (arguments.empty()) {
      result += "(missing)";
    } else {
      ow_print_argument argument = next_argument();
      argument.bytes = std::min(argument.bytes, most_bytes);
      result += convert(prefix, rest[letter], argument);
    }
    rest.remove_prefix(letter + 1);
  }
}

void dump(Core& core, const ow_span& span, ow_type type, uint32_t label, uint32_t count,
          uint32_t row_length) {
  const uint32_t bits = isa::bit_width(type);
  const uint64_t bytes = (uint64_t{count} * bits + 7) / 8;
  core.account(bytes);
  uint64_t address = reinterpret_cast<uintptr_t>(span.data);
  if (span.memory == OW_GLOBAL) {
    core.global().check("the tensor", span, bytes, false);
  } else {
    core.memory().check("the tensor", span, bytes, 1, home_of(span));
    core.deferred().settle_local(span.data, bytes);
    address = core.memory().offset_of(span.data, span.memory);
  }
  const bool has_rows = row_length != 0 && row_length < count;
  std::string text = fmt::format(
      "DumpTensor: desc={}, core={}, addr={:x}, data_type={}, position={}\n{}", label,
      core.info().index, address, isa::type_name(type),
      span.memory == OW_GLOBAL ? "GM" : memory_name(span.memory), has_rows ? "[[" : "[");
  for (uint64_t i = 0; i < count; ++i) {
    if (i > 0) text += has_rows && i % row_length == 0 ? "],\n [" : ", ";
    text += element_text(type, isa::load_bits(span.data, i * bits, bits));
  }
  core.launch().output().write(core.slot(), text + (has_rows ? "]]\n" : "]\n"));
}

}  // namespace opwright::aicore
