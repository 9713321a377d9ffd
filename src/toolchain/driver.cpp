#include "toolchain/driver.h"

#include <algorithm>
#include <cstdio>

#include "base/error.h"

namespace opwright::toolchain {
namespace {

using Goal = CompilerArguments::Goal;

// The host compiler would name the dependency file and its target after our temporary files.
CompileFlags with_dependency_names(CompileFlags flags, const fs::path& object) {
  Command& all = flags.preprocessor;
  const auto has = [&](const char* flag) {
    return std::find(all.begin(), all.end(), flag) != all.end();
  };
  if (!has("-MD") && !has("-MMD")) return flags;
  if (!has("-MF")) all = all + Command{"-MF", fs::path(object).replace_extension(".d").string()};
  if (!has("-MT") && !has("-MQ")) all = all + Command{"-MQ", object.string()};
  return flags;
}

void print_sources(const Compiler& compiler, const CompilerArguments& arguments) {
  std::string text;
  for (const Source& source : arguments.sources) {
    text += compiler.preprocess(source, arguments.flags);
  }
  if (!arguments.output.empty() && arguments.output != "-")
    return write_file(arguments.output, text);
  std::fwrite(text.data(), 1, text.size(), stdout);
}

void make_objects(const Compiler& compiler, const CompilerArguments& arguments) {
  if (arguments.sources.empty()) fail(OW_INVALID_ARGUMENT, "there is no source to compile");
  if (arguments.sources.size() > 1 && !arguments.output.empty()) {
    fail(OW_INVALID_ARGUMENT, "-o cannot go with -c and several sources");
  }
  for (const Source& source : arguments.sources) {
    const fs::path object =
        arguments.output.empty()
            ? fs::path(source.path).filename().replace_extension(arguments.object_extension)
            : fs::path(arguments.output);
    compiler.compile(compiler.translate(source, with_dependency_names(arguments.flags, object)),
                     object);
  }
}

void make_archive(const Command& link_arguments, const std::string& output) {
  Command command = {"ar", "rcs", output};
  std::copy_if(link_arguments.begin(), link_arguments.end(), std::back_inserter(command),
               [](const std::string& argument) { return argument.ends_with(".o"); });
  fs::remove(output);
  if (run_attached(command).status != 0) fail(OW_INVALID_ARGUMENT, "ar could not write {}", output);
}

void make_linked(const Compiler& compiler, const CompilerArguments& arguments) {
  const std::string output = arguments.output.empty() ? "a.out" : arguments.output;
  const TemporaryDirectory objects;
  Command link_arguments;
  for (const auto& [argument, source] : arguments.link_items) {
    link_arguments.push_back(source ? (objects.path() / fmt::format("{}.o", *source)).string()
                                    : argument);
    if (!source) continue;
    const CompileFlags flags = with_dependency_names(arguments.flags, output);
    compiler.compile(compiler.translate(arguments.sources[*source], flags), link_arguments.back());
  }
  if (arguments.goal == Goal::kArchive) return make_archive(link_arguments, output);
  compiler.link(arguments.flags.common + link_arguments, output);
}

}  // namespace

void drive(const Compiler& compiler, const Command& arguments) {
  const CompilerArguments parsed = parse_compiler_arguments(arguments);
  // Such as --version.
  if (!parsed.has_inputs) become(compiler.program() + parsed.flags.common);
  if (parsed.goal == Goal::kPreprocessed) return print_sources(compiler, parsed);
  if (parsed.goal == Goal::kObjects) return make_objects(compiler, parsed);
  make_linked(compiler, parsed);
}

}  // namespace opwright::toolchain
