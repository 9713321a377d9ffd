#include "aot/ascendc/sources.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "aot/embedded.h"
#include "aot/emit/c_text.h"
#include "base/error.h"
#include "opwright/isa/shapes.h"
#include "toolchain/text.h"

namespace opwright::aot {
namespace {

// Stands where the standard headers go, once all of them are known.
constexpr const char* kStandardHeaders = "// standard headers\n";

// Its paragraph, or nothing.
std::string entry_of(const std::string& instruction) {
#define OW_ROW(name, NAME) {"ow_" #name, "OW_OP_" #NAME},
  static const std::map<std::string, std::string> elementwise = {
      OW_ELEMENTWISE_INSTRUCTIONS(OW_ROW)};
#undef OW_ROW
  const auto op = elementwise.find(instruction);
  const std::string_view all = embedded("resources/ascendc_entries.txt");
  const size_t found = all.find(" " + (op != elementwise.end() ? "ow_NAME" : instruction) + "(");
  if (found == std::string_view::npos) return "";
  const size_t start = all.rfind("\n\n", found) + 2;
  std::string entry(all.substr(start, all.find("\n\n", found) - start));
  if (op == elementwise.end()) return entry;
  return toolchain::replace_all(toolchain::replace_all(entry, "ow_NAME", op->first), "OW_OP_OP",
                                op->second);
}

[[noreturn]] void refuse(const std::string& instruction) {
  const auto is_about = [&](std::initializer_list<const char*> words) {
    return std::ranges::any_of(
        words, [&](const char* word) { return instruction.find(word) != std::string::npos; });
  };
  const char* reason = is_about({"cube", "fractals", "patches", "mmad", "matrix", "matmul"})
                           ? "uses the cube unit"
                       : is_about({"cross_core", "mailbox", "counter"})
                           ? "signals to other cores"
                           : "uses what only the chip or its emulator has";
  fail(OW_UNSUPPORTED, "its kernel {} ({})", reason, instruction);
}

}  // namespace

AscendcSources::AscendcSources(const toolchain::Installation& installation,
                               const std::string& module_prefix)
    : prefix_(module_prefix + "_ascendc"),
      carried_(prefix_,
               {installation.compat_directory() / "include", installation.include_directory()}) {}

std::string AscendcSources::launch_header() {
  const std::string line = carried_.adopt("#include \"isa/launch.h\"");
  return toolchain::split(line, '"').at(1);
}

void AscendcSources::add(const std::string& path, const std::string& text) {
  sources_[path] = carried_.adopt(text);
}

void AscendcSources::add_kernel(const std::string& symbol, const std::string& operator_name,
                                const opbuild::StandaloneKernel& kernel, uint64_t key,
                                const TilingSizes& tiling_sizes) {
  const std::string& function = kernel.function;
  const std::string call =
      kernel.is_template
          ? fmt::format(
                "::opwright::templates::TemplateKernel<opwright_declared, opwright_selected, "
                "OpwrightCaller>::call_only<{}U>(regions)",
                key)
          : fmt::format("opwright_call(&{}, regions)", function);
  const std::string has_host_size =
      tiling_sizes.empty() ? "true"
                           : fmt::format("kBytes == {}", fmt::join(tiling_sizes, " || kBytes == "));
  add(fmt::format("src/{}.cpp", symbol),
      filled_resource(
          "ascendc_kernel.cpp.in",
          {{"operator", string_literal(operator_name)},
           {"standard", kStandardHeaders},
           {"function_name", function.substr(function.rfind(':') + 1)},
           {"symbol", symbol},
           {"has_host_size", has_host_size},
           {"before", kernel.before},
           {"source", carried_.include(kernel.source, kernel.include_folders)},
           {"caller", kernel.is_template ? filled_resource("ascendc_template_caller.cpp.in",
                                                           {{"function", function}})
                                         : ""},
           {"call", call}}));
}

void AscendcSources::add_instructions(const Instructions& instructions) {
  std::set<std::string> includes;
  std::string entries;
  for (const std::string& instruction : instructions) {
    const std::string entry = entry_of(instruction);
    if (entry.empty()) refuse(instruction);
    entries += "\n";
    for (const std::string& line : toolchain::split(entry, '\n')) {
      if (line.starts_with("#include")) includes.insert(line + "\n");
      if (!line.starts_with("#include") && !line.empty()) entries += line + "\n";
    }
  }
  add(fmt::format("src/{}.cpp", prefix_),
      filled_resource("ascendc_instructions.cpp.in",
                      {{"standard", kStandardHeaders},
                       {"includes", fmt::format("{}", fmt::join(includes, ""))},
                       {"entries", entries}}));
}

Files AscendcSources::files() const {
  Files all = carried_.files();
  for (const auto& [path, text] : sources_)
    all[path] = toolchain::replace_all(text, kStandardHeaders, carried_.standard_includes());
  return all;
}

}  // namespace opwright::aot
