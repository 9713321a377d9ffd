#include "aot/ascendc/probe.h"

#include <fmt/ranges.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#include "aot/embedded.h"
#include "aot/emit/build_files.h"
#include "aot/output_folder.h"
#include "base/ascii.h"
#include "device/soc.h"
#include "formats/bytes.h"
#include "toolchain/cache.h"
#include "toolchain/text.h"

namespace opwright::aot {
namespace {

namespace fs = std::filesystem;
using toolchain::Command;
using toolchain::operator+;  // NOLINT(misc-unused-using-decls)

constexpr const char* kSymbol = "probe_kernel";
constexpr int kMostSeconds = 20;

// Not optimised, so that it names all that any build of the module could call.
void compile(const toolchain::Compiler& compiler, const Command& arguments) {
  const toolchain::Outcome outcome =
      toolchain::run_captured(compiler.program() + toolchain::split(kFreestandingFlags, ' ') +
                              Command{"-O0", "-w", "-ffp-contract=off"} + arguments);
  if (outcome.status == 0) return;
  const std::vector<std::string> lines = toolchain::split(outcome.errors, '\n');
  const auto first = std::ranges::find_if(
      lines, [](const std::string& line) { return line.find("error") != std::string::npos; });
  const std::string cause = first != lines.end() ? *first : outcome.errors;
  fail(OW_UNSUPPORTED, "its kernel does not compile as freestanding C++: {}",
       cause.substr(cause.rfind('/', cause.find(':')) + 1));
}

Instructions called_by(const fs::path& object, const std::string& prefix) {
  Instructions called;
  for (const std::string& line :
       toolchain::split(toolchain::output_of({"nm", "-uP", object}), '\n')) {
    const std::string name = line.substr(0, line.find(' '));
    if (name.starts_with(prefix + "_")) called.insert("ow" + name.substr(prefix.size()));
    if (name == "malloc" || name.starts_with("_Znw") || name.starts_with("_Zna"))
      fail(OW_UNSUPPORTED, "its kernel allocates memory on the heap");
  }
  return called;
}

TilingSizes tiling_sizes_in(const fs::path& object) {
  constexpr std::string_view kChecker = "opwright_check_tiling<";
  const std::string names = toolchain::output_of({"nm", "-C", object});
  TilingSizes sizes;
  for (size_t at = names.find(kChecker); at != std::string::npos; at = names.find(kChecker, at + 1))
    sizes.insert(std::strtoul(&names[at + kChecker.size()], nullptr, 10));
  return sizes;
}

}  // namespace

Probe::Probe(const toolchain::Compiler& compiler, const opbuild::StandaloneKernel& kernel,
             uint64_t key) {
  AscendcSources sources(toolchain::Installation::of_this_program(), "probe");
  sources.add_kernel(kSymbol, "", kernel, key, {});
  sources.add("src/main.cpp",
              filled_resource("ascendc_probe.cpp.in",
                              {{"symbol", kSymbol},
                               {"buffer_bytes", std::to_string(device::buffer_bytes())},
                               {"seconds", std::to_string(kMostSeconds)}}));
  std::string contents = compiler.identity();
  for (const auto& [path, text] : sources.files()) contents += path + text;
  for (const EmbeddedFile& file : embedded_files()) contents += file.text;
  folder_ = toolchain::cached_directory("builds", contents, [&](const fs::path& empty) {
    const toolchain::TemporaryDirectory work;
    const auto source = [&](const std::string& name) {
      return work.path() / "src" / (name + ".cpp");
    };
    const fs::path object = work.path() / "kernel.o";
    write_files(work.path(), sources.files());
    compile(compiler, {"-c", source(kSymbol), "-o", object});
    const Instructions called = called_by(object, sources.prefix());
    sources.add_instructions(called);
    write_files(work.path(), sources.files());
    compile(compiler, {source(sources.prefix()), source("main"), object, "-o", empty / "probe"});
    toolchain::write_file(empty / "instructions", fmt::format("{}", fmt::join(called, " ")));
    toolchain::write_file(empty / "tiling_sizes",
                          fmt::format("{}", fmt::join(tiling_sizes_in(object), " ")));
  });
  const auto words_in = [&](const char* file) {
    return ascii::words_of(toolchain::read_file(folder_ / file));
  };
  for (const std::string& name : words_in("instructions")) instructions_.insert(name);
  for (const std::string& size : words_in("tiling_sizes")) tiling_sizes_.insert(std::stoul(size));
}

size_t Probe::run(uint32_t blocks, std::vector<Region>& regions) const {
  std::string given;
  formats::append_number<uint64_t>(given, blocks);
  formats::append_number<uint64_t>(given, regions.size());
  for (const Region& region : regions) {
    formats::append_number<uint64_t>(given, region.updated.value_or(regions.size()));
    formats::append_number<uint64_t>(given, region.is_writable ? 1 : 0);
    formats::append_number<uint64_t>(given, region.bytes.size());
    given += region.bytes;
  }
  const toolchain::TemporaryDirectory work;
  toolchain::write_file(work.path() / "given", given);
  const toolchain::Outcome outcome =
      toolchain::run_captured({folder_ / "probe", work.path() / "given", work.path() / "results"});
  if (outcome.signal == SIGALRM) fail(OW_UNSUPPORTED, "its kernel does not end on one core");
  if (outcome.status != 0)
    fail(OW_UNSUPPORTED, "its kernel stops on one core: {}",
         outcome.signal != 0 ? strsignal(outcome.signal) : outcome.output);
  const std::string results = toolchain::read_file(work.path() / "results");
  formats::Cursor cursor(results);
  for (Region& region : regions) region.bytes = cursor.take(region.bytes.size());
  return std::stoul(outcome.output);
}

}  // namespace opwright::aot
