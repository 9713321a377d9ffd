#include "aot/emit/build_files.h"

#include <algorithm>

namespace opwright::aot {
namespace {

std::string cmake_quoted(const std::string& path) {
  std::string text = "\"";
  for (const char letter : path) {
    if (std::string_view("\\\"$;").find(letter) != std::string_view::npos) text += '\\';
    text += letter;
  }
  return text + '"';
}

std::string list_sources(const Files& files, const std::string& indent, const std::string& root) {
  std::string list;
  for (const auto& [path, contents] : files) {
    if (path.starts_with("src/") && (path.ends_with(".c") || path.ends_with(".cpp")))
      list.append("\n").append(indent).append(cmake_quoted(root + path));
  }
  return list;
}

}  // namespace

Files emit_build_files(const ModuleFacts& module, const Files& files) {
  const std::string target(module.target.name);
  // Without its FPU option Zephyr builds for the soft ABI, which has no Helium.
  std::string needs = module.target.instructions == InstructionSet::kHelium ? "\n\timply FPU" : "";
  const bool has_kernels =
      std::ranges::any_of(files, [](const auto& file) { return file.first.ends_with(".cpp"); });
  if (has_kernels) needs += "\n\tselect CPP\n\tselect REQUIRES_FULL_LIBCPP";
  const std::string cxx_options =
      fmt::format("\"$<$<COMPILE_LANGUAGE:CXX>:SHELL:{}>\"", kFreestandingFlags);
  return {
      {"CMakeLists.txt",
       module.resource("module.cmake.in", {{"target", target},
                                           {"languages", has_kernels ? "C CXX" : "C"},
                                           {"options", has_kernels ? "\n    " + cxx_options : ""},
                                           {"sources", list_sources(files, "  ", "")}})},
      {"zephyr/CMakeLists.txt",
       module.resource("zephyr.cmake.in", {{"options", has_kernels ? "\n      " + cxx_options : ""},
                                           {"sources", list_sources(files, "    ", "../")}})},
      {"zephyr/Kconfig",
       module.resource("zephyr_kconfig.in", {{"target", target}, {"needs", needs}})},
      {"zephyr/module.yml", module.resource("zephyr_module.yml.in")}};
}

}  // namespace opwright::aot
