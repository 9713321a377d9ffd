#include "aot/report/report.h"

#include <fmt/ranges.h>

#include "aot/display.h"
#include "aot/report/arena_picture.h"
#include "base/ascii.h"

namespace opwright::aot {
namespace {

// So that Markdown shows it as it is. An underscore within a word marks nothing.
std::string escaped(const std::string& raw) {
  const std::string text = printable(raw);
  const auto is_word_at = [&](size_t at) {
    return at < text.size() && ascii::is_alphanumeric(text[at]);
  };
  std::string result;
  for (size_t at = 0; at < text.size(); ++at) {
    if (std::string_view("\\`*[]<>|&~$#").find(text[at]) != std::string_view::npos ||
        (text[at] == '_' && !(is_word_at(at - 1) && is_word_at(at + 1))))
      result += '\\';
    result += text[at];
  }
  return result;
}

std::string memory_section(const ModuleFacts& module, const Measurements* measured) {
  std::string text = "## Memory\n\n| In | What | Bytes |\n|---|---|--:|\n";
  const auto add = [&](std::string_view memory, const std::string& what, size_t bytes) {
    text += fmt::format("| {} | {} | {} |\n", memory, escaped(what), grouped(bytes));
  };
  for (size_t i = 0; i < module.program.arena_bytes.size(); ++i)
    add("RAM", "arena " + module.layout.arena_names.at(i), module.program.arena_bytes[i]);
  if (measured != nullptr) {
    add("RAM", "context", measured->context_bytes);
    add("RAM", "stack", measured->stack_bytes);
    add("flash", "code, with the C library and a small harness", measured->code_bytes);
  }
  std::map<std::string, size_t> sections;
  for (const firmware::BufferId id : used_constants(module.program)) {
    const auto found = module.layout.sections.find(id);
    sections[found == module.layout.sections.end() ? "" : " in " + found->second] +=
        module.program.buffers[id].bytes();
  }
  for (const auto& [place, bytes] : sections) add("flash", "constants" + place, bytes);
  if (measured == nullptr)
    text += "\n`--verify` with a Cortex-M target also measures code, stack and instructions.\n";
  return text + "\n![Each buffer's place in the arena, from operator to operator](arena.svg)\n";
}

std::string port_rows(std::string_view side, const std::vector<firmware::Port>& ports) {
  std::string text;
  for (size_t i = 0; i < ports.size(); ++i) {
    const ir::Quantisation* scales = ports[i].type.quantisation.get();
    text += fmt::format("| {} {} | {} | {} | {} | {} |\n", side, i, escaped(ports[i].name),
                        describe(ports[i].type),
                        scales ? fmt::format("{}", fmt::join(scales->scales, ", ")) : "",
                        scales ? fmt::format("{}", fmt::join(scales->zero_points, ", ")) : "");
  }
  return text;
}

std::string operator_section(const ModuleFacts& module, const Measurements* measured) {
  std::string text =
      "## Operators\n\n| Index | Name | Does | Gives | Multiplies | Constant bytes |";
  text += measured ? " Instructions |\n|--:|---|---|---|--:|--:|--:|\n"
                   : "\n|--:|---|---|---|--:|--:|\n";
  const std::vector<const firmware::Step*> operators = module.operators();
  for (size_t i = 0; i < operators.size(); ++i) {
    const firmware::Step& step = *operators[i];
    text += fmt::format(
        "| {} | {} | {} | {} | {} | {} |", i, escaped(step.name),
        escaped(fmt::format("{}", fmt::join(step.keys, " + "))),
        step.writes.empty() ? "" : describe(module.program.buffers[step.writes[0]].array.type),
        grouped(step.multiplies), grouped(module.constant_bytes(step)));
    text += measured ? fmt::format(" {} |\n", grouped(measured->operator_instructions[i])) : "\n";
  }
  return text;
}

std::string verification_section(const ModuleFacts& module, const Verification* verification) {
  std::string text = "## Verification\n\n";
  if (verification == nullptr) return text + "Not verified: convert with `--verify GOLDEN.npz`.\n";
  text += escaped(verdict_of(*verification, module)) + "\n\n";
  text += "Compiled with " + escaped(verification->compiler) + "\n";
  if (verification->measurements) {
    text += fmt::format("\nA run takes {} instructions. These are not cycles.\n",
                        grouped(verification->measurements->instructions));
  }
  return text;
}

std::string report_as_markdown(const ModuleFacts& module, const Verification* verification) {
  const Measurements* measured = verification != nullptr && verification->measurements
                                     ? &*verification->measurements
                                     : nullptr;
  return fmt::format(
      "# {} for {}\n\n{}\n{}\n## Inputs and outputs\n\n| | Name | Type | Scale | Zero point |\n"
      "|---|---|---|--:|--:|\n{}{}\n{}",
      escaped(module.model_name), module.target.name, verification_section(module, verification),
      memory_section(module, measured), port_rows("input", module.program.inputs),
      port_rows("output", module.program.outputs), operator_section(module, measured));
}

}  // namespace

Files emit_report(const ModuleFacts& module, const Verification* verification) {
  return {{"REPORT.md", report_as_markdown(module, verification)},
          {"report.json", report_as_json(module, verification)},
          {"arena.svg", draw_arenas(module)}};
}

}  // namespace opwright::aot
