#include "aot/emit/module_facts.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "aot/embedded.h"
#include "aot/emit/c_text.h"
#include "base/error.h"
#include "toolchain/text.h"

namespace opwright::aot {
namespace {

// The bytes of the first character, or zero if it is malformed or not for print.
size_t printable_length(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first < 0x80) return first >= ' ' && first != 0x7F ? 1 : 0;
  const size_t length = __builtin_clz(~(uint32_t{first} << 24));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  uint32_t code = first & (0x7F >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    code = code << 6 | (next & 0x3F);
  }
  constexpr uint32_t kLowest[] = {0xA0, 0x800, 0x10000};
  const bool is_reserved = (code >= 0xD800 && code < 0xE000) || (code & 0xFFFE) == 0xFFFE;
  return code >= kLowest[length - 2] && code <= 0x10FFFF && !is_reserved ? length : 0;
}

}  // namespace

std::vector<const firmware::Step*> ModuleFacts::operators() const {
  std::vector<const firmware::Step*> steps;
  for (const firmware::Step& step : program.steps) {
    if (step.kind == firmware::StepKind::kOperator) steps.push_back(&step);
  }
  return steps;
}

size_t ModuleFacts::arena_bytes() const {
  return std::accumulate(program.arena_bytes.begin(), program.arena_bytes.end(), size_t{0});
}

size_t ModuleFacts::constant_bytes() const {
  size_t bytes = 0;
  for (const firmware::BufferId id : used_constants(program)) bytes += program.buffers[id].bytes();
  return bytes;
}

size_t ModuleFacts::constant_bytes(const firmware::Step& step) const {
  size_t bytes = 0;
  for (const firmware::BufferId id : std::set(step.reads.begin(), step.reads.end())) {
    if (program.buffers[id].role == firmware::Role::kConstant) bytes += program.buffers[id].bytes();
  }
  return bytes;
}

std::string ModuleFacts::resource(const std::string& name,
                                  std::map<std::string, std::string> values) const {
  values["prefix"] = layout.prefix;
  values["PREFIX"] = in_capitals(layout.prefix);
  return toolchain::filled(embedded("resources/" + name), values);
}

std::string grouped(uint64_t number) {
  std::string text = std::to_string(number);
  for (size_t at = text.size(); at > 3; at -= 3) text.insert(at - 3, ",");
  return text;
}

std::string printable(const std::string& text) {
  std::string result;
  for (std::string_view rest = text; !rest.empty();) {
    const size_t length = printable_length(rest);
    result += length == 0 ? "?" : rest.substr(0, length);
    rest.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

}  // namespace opwright::aot
