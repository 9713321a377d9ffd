#include "aot/helium/code.h"

namespace opwright::aot::helium {

void Code::set(std::string_view to, int32_t value) {
  const auto bits = static_cast<uint32_t>(value);
  if (bits < 256) return (*this)("movs {}, #{}", to, bits);
  if (~bits < 256) return (*this)("mvn {}, #{}", to, ~bits);
  (*this)("movw {}, #{}", to, bits & 0xffff);
  if (bits > 0xffff) (*this)("movt {}, #{}", to, bits >> 16);
}

void Code::add(std::string_view to, std::string_view from, int64_t value) {
  const auto size = static_cast<uint32_t>(std::abs(value));
  if (size == 0 && to != from) (*this)("mov {}, {}", to, from);
  // Each part is an immediate that one instruction can hold.
  for (const uint32_t part : {0xfffU, 0xff000U, 0xff00000U, 0xf0000000U}) {
    if ((size & part) == 0) continue;
    (*this)("{}{} {}, {}, #{}", value < 0 ? "sub" : "add", size < 256 ? "s" : "", to, from,
            size & part);
    from = to;
  }
}

void Code::access(const Access& how, int vector, std::string_view pointer, int64_t step) {
  constexpr int64_t kLongestStep = 127;
  const bool is_inline = step != 0 && std::abs(step) <= kLongestStep;
  if (how.is_predicated) (*this)("vpst");
  (*this)("{}{}.{} q{}, [{}]{}", how.mnemonic, how.is_predicated ? "t" : "", how.type, vector,
          pointer, is_inline ? fmt::format(", #{}", step) : "");
  if (!is_inline) add(pointer, pointer, step);
}

void Code::repeat(int64_t count, int64_t most_copies, std::string_view counter,
                  const std::function<void()>& body) {
  if (count > most_copies) {
    const int64_t copies = count / ((count + most_copies - 1) / most_copies);
    const int start = fresh_label();
    set(counter, static_cast<int32_t>(count / copies));
    (*this)("{}:", start);
    for (int64_t i = 0; i < copies; ++i) body();
    if (counter == "lr") {
      (*this)("le lr, {}b", start);
    } else {
      (*this)("subs {}, #1", counter);
      (*this)("bne {}b", start);
    }
    count %= copies;
  }
  for (int64_t i = 0; i < count; ++i) body();
}

std::string Code::define(firmware::Operation& operation, std::string_view comment,
                         std::string_view stem, const std::vector<std::string>& parameters) const {
  return define_once(operation, stem,
                     [&](std::string_view name) { return function(comment, name, parameters); });
}

std::string define_once(firmware::Operation& operation, std::string_view stem,
                        const std::function<std::string(std::string_view name)>& text) {
  uint32_t hash = 2166136261U;  // FNV-1a, which is the same on every host
  for (const char each : text(stem)) hash = (hash ^ static_cast<uint8_t>(each)) * 16777619U;
  std::string name = fmt::format("ow_{}_{:08x}", stem, hash);
  operation.define(text(name));
  return name;
}

}  // namespace opwright::aot::helium
