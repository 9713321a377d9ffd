#include "aot/verify/harness.h"

#include <fmt/ranges.h>

#include <climits>
#include <cstring>

#include "aot/emit/build_files.h"
#include "base/ascii.h"
#include "base/settings.h"
#include "base/words.h"
#include "toolchain/progress.h"
#include "toolchain/text.h"

namespace opwright::aot {
namespace {

namespace fs = toolchain::fs;
using ascii::words_of;
using toolchain::Command;
using toolchain::operator+;  // NOLINT(misc-unused-using-decls)

constexpr const char* kCrossCompiler = "arm-none-eabi-gcc";
constexpr int kDefaultSeconds = 120;

Command words_in(const char* variable) { return words_of(text_setting(variable).value_or("")); }

void require_program(const std::string& name, std::string_view remedy) {
  if (!toolchain::find_program(name))
    fail(OW_SYSTEM_ERROR, "cannot verify without {}, which is not on the PATH; {}", name, remedy);
}

Command compiler_for(const Target& target) {
  Command compiler = words_in("OPWRIGHT_VERIFY_CC");
  if (!compiler.empty()) {
    require_program(compiler[0], "OPWRIGHT_VERIFY_CC names it");
  } else if (!target.board.empty()) {
    compiler = {kCrossCompiler};
    require_program(kCrossCompiler, "on Debian, install gcc-arm-none-eabi");
  } else {
    compiler = {"cc"};
    for (const char* name : {"cc", "gcc", "clang"}) {
      if (!toolchain::find_program(compiler[0])) compiler = {name};
    }
    require_program(compiler[0], "install a C compiler, or name one in OPWRIGHT_VERIFY_CC");
  }
  // A fused multiply-add rounds once, which can change what a float is quantised to.
  return compiler + words_of(target.flags) + Command{"-O2", "-ffp-contract=off"} +
         words_in("OPWRIGHT_VERIFY_CFLAGS");
}

void build_step(const Command& command, const std::string& action) {
  const toolchain::Outcome outcome = toolchain::run_captured(command);
  if (outcome.status != 0) fail(OW_SYSTEM_ERROR, "cannot {}:\n{}", action, outcome.errors);
  toolchain::print_message(outcome.errors);
}

// For the initialiser of an array of char: no path needs escapes so.
std::string as_characters(const std::string& text) {
  std::string list;
  for (const unsigned char letter : text) list += fmt::format("'\\{:o}', ", letter);
  return list;
}

std::string harness_source(const ModuleFacts& module, const Samples& samples,
                           const std::vector<Tap>& taps) {
  std::string table;
  for (const Tap& tap : taps) {
    const firmware::Buffer& buffer = module.program.buffers[tap.port->buffer];
    table += fmt::format("{{{}, {}, {}, {}}},\n", tap.operator_index, buffer.arena, buffer.offset,
                         tap.port->type.bytes());
  }
  const std::vector<size_t>& sizes = module.program.arena_bytes;
  return module.resource("harness.c.in",
                         {{"samples", std::to_string(samples.count)},
                          {"carries_state", samples.carries_state ? "1" : "0"},
                          {"arena_bytes", fmt::format("{}", fmt::join(sizes, ", "))},
                          {"arena_spans", fmt::format("SPAN({})", fmt::join(sizes, ") + SPAN("))},
                          {"init", sizes.size() > 1 ? "init_arenas(&context, arenas, arena_bytes)"
                                                    : "init(&context, arenas[0], arena_bytes[0])"},
                          {"tap_count", std::to_string(taps.size())},
                          {"taps", table}});
}

std::string inputs_in_order(const Samples& samples) {
  std::string bytes;
  for (size_t sample = 0; sample < samples.count; ++sample) {
    for (const std::string& input : samples.inputs) bytes += samples.part_of(input, sample);
  }
  return bytes;
}

std::vector<std::string> sources_in(const fs::path& folder) {
  std::vector<std::string> sources;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".c" || entry.path().extension() == ".cpp")
      sources.push_back(entry.path());
  }
  std::ranges::sort(sources);
  return sources;
}

}  // namespace

Harness::Harness(const fs::path& folder, const ModuleFacts& module, const Samples& samples,
                 const std::vector<Tap>& taps)
    : board_(module.target.board.empty() ? nullptr : &board_named(module.target.board)),
      compiler_(compiler_for(module.target)) {
  if (board_ != nullptr)
    require_program(board_->emulator("")[0], "on Debian, install that package");
  write("samples", inputs_in_order(samples));
  write("harness.h", module.resource("harness.h"));
  std::vector<std::string> sources = sources_in(fs::absolute(folder) / "src");
  sources.push_back(write("harness.c", harness_source(module, samples, taps)));
  sources.push_back(write(
      "platform.c", board_ == nullptr
                        ? module.resource("harness_host.c")
                        : module.resource("harness_board.c.in",
                                          {{"counter", std::to_string(board_->counter)},
                                           {"samples_path", as_characters(path_of("samples"))},
                                           {"records_path", as_characters(path_of("records"))}})));
  link(compile(sources, fs::absolute(folder), module.layout.prefix), module);
}

std::string Harness::path_of(const std::string& name) const {
  return fs::absolute(work_.path() / name);
}

std::string Harness::write(const std::string& name, std::string_view contents) const {
  toolchain::write_file(path_of(name), contents);
  return path_of(name);
}

Command Harness::compile(const std::vector<std::string>& sources, const fs::path& folder,
                         const std::string& prefix) const {
  Command objects(sources.size());
  toolchain::run_jobs("compiling the module", sources.size(), [&](size_t i) {
    const std::string name = fs::path(sources[i]).filename();
    // The linker script knows the constants by their object's name.
    objects[i] = path_of(name == prefix + "_constants.c" ? "constants.o" : fmt::format("{}.o", i));
    const Command language = name.ends_with(".cpp") ? words_of(kFreestandingFlags) : Command();
    build_step(compiler_ + language +
                   Command{"-ffunction-sections", "-fdata-sections", "-I", folder / "include", "-c",
                           sources[i], "-o", objects[i]},
               "compile " + name);
  });
  return objects;
}

void Harness::link(const Command& objects, const ModuleFacts& module) {
  const Command rest = objects + Command{"-lm", "-o", path_of("program")};
  if (board_ == nullptr) return build_step(compiler_ + rest, "link the module");

  Command linker = compiler_;
  // Clang has no C library of its own for these chips.
  if (fs::path(linker[0]).filename().string().starts_with("clang")) {
    require_program(kCrossCompiler, "it links what clang compiles");
    linker = Command{kCrossCompiler, "-Wl,-z,noexecstack,--no-enum-size-warning"} +
             words_of(module.target.flags);
  }
  const std::string script = write(
      "board.ld",
      module.resource("harness_board.ld.in", {{"code_origin", std::to_string(board_->code_origin)},
                                              {"ram_origin", std::to_string(board_->ram_origin)},
                                              {"stack_bytes", std::to_string(kBoardStackBytes)}}));
  build_step(
      linker + Command{"-nostartfiles", "--specs=nosys.specs", "-Wl,--gc-sections", "-T", script} +
          rest,
      "link the module");
  image_.emplace(toolchain::read_file(path_of("program"))).require_fit(*board_);
}

Harness::Run Harness::run() const {
  constexpr int kTimedOut = 124;
  const int seconds =
      integer_setting("OPWRIGHT_VERIFY_SECONDS", 1, INT_MAX).value_or(kDefaultSeconds);
  const toolchain::Progress progress("running the module");
  const std::string records = write("records", "");
  const toolchain::Outcome outcome = toolchain::run_captured(
      Command{"timeout", "--foreground", "--kill-after=5", std::to_string(seconds)} +
      (board_ != nullptr ? board_->emulator(path_of("program"))
                         : Command{path_of("program"), path_of("samples"), records}));
  Run result = {toolchain::read_file(records)};
  if (outcome.status == kTimedOut) {
    result.ending = fmt::format("did not end within {} (OPWRIGHT_VERIFY_SECONDS sets that limit)",
                                counted(seconds, "second"));
  } else if (outcome.status != 0) {
    result.ending = outcome.status > 128
                        ? fmt::format("was killed ({})", strsignal(outcome.status - 128))
                        : fmt::format("ended with status {}", outcome.status);
    for (const std::string& line : toolchain::split(outcome.errors, '\n')) {
      // QEMU always warns that the board's network chip is not connected.
      if (!line.ends_with("has no peer")) result.ending.append("\n").append(line);
    }
  } else if (board_ == nullptr) {
    toolchain::print_message(outcome.errors);  // a sanitiser's, for one
  }
  return result;
}

}  // namespace opwright::aot
