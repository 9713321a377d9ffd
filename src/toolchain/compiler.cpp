#include "toolchain/compiler.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <sstream>

#include "base/error.h"
#include "base/log.h"
#include "base/settings.h"
#include "report/journal.h"
#include "toolchain/cache.h"
#include "toolchain/checked_build.h"
#include "toolchain/core_variants.h"
#include "toolchain/diagnostics.h"
#include "toolchain/preprocess.h"
#include "toolchain/private_symbols.h"
#include "toolchain/progress.h"
#include "toolchain/symbols.h"
#include "toolchain/text.h"
#include "toolchain/toolkit.h"
#include "toolchain/torch_bridge.h"

namespace opwright::toolchain {
namespace {

// Our own stand-ins would call themselves for ever.
bool is_stand_in(const std::string& program) {
  const fs::path name = fs::path(program).filename();
  return name == "bisheng" || name == "ccec";
}

Command choose_program() {
  for (const char* variable : {"OPWRIGHT_CXX", "CXX"}) {
    const auto chosen = text_setting(variable);
    if (!chosen || is_stand_in(*chosen)) continue;
    if (find_program(*chosen)) return {*chosen};
    // It may be a command, such as "ccache g++".
    Command words;
    std::istringstream text(*chosen);
    for (std::string word; text >> word;) words.push_back(word);
    if (!words.empty() && find_program(words[0])) return words;
    fail(OW_INVALID_ARGUMENT, "{} names the C++ compiler '{}', which was not found", variable,
         *chosen);
  }
  for (const char* name : {"g++", "clang++", "c++"}) {
    if (find_program(name)) return {name};
  }
  fail(OW_INVALID_ARGUMENT,
       "no C++ compiler was found. Install g++ or clang++, or set OPWRIGHT_CXX to one");
}

bool has_flag(const Command& flags, const std::string& name) {
  return std::any_of(flags.begin(), flags.end(), [&](const std::string& flag) {
    return flag == name || flag.starts_with(name + "=");
  });
}

bool stops_before_object(const std::string& flag) {
  return flag == "-S" || flag == "-fsyntax-only";
}

// Ascend C is C++17, whatever the project asks of its host code.
bool names_old_standard(std::string_view flag) {
  return flag.starts_with("-std=") &&
         (flag.ends_with("98") || flag.ends_with("03") || flag.ends_with("0x") ||
          flag.ends_with("11") || flag.ends_with("14") || flag.ends_with("1y"));
}

Command colours() {
  return isatty(STDERR_FILENO) != 0 ? Command{"-fdiagnostics-color=always"} : Command{};
}

}  // namespace

Compiler::Compiler(Installation installation, const Command& program)
    : installation_(std::move(installation)),
      program_(program.empty() || is_stand_in(program[0]) ? choose_program() : program),
      version_(run_captured(program_ + Command{"--version"}).output),
      is_clang_(version_.find("clang") != std::string::npos) {
  if (!report::Journal::of_this_process()) return;
  const auto clang = find_checking_compiler();
  if (!clang) return;
  Compiler checking = *this;
  checking.program_ = {clang->string()};
  checking.version_ = run_captured({clang->string(), "--version"}).output;
  checking.is_clang_ = checking.is_checking_ = true;
  checking_ = std::make_shared<const Compiler>(std::move(checking));
}

std::string Compiler::identity() const {
  std::string text = version_ + OPWRIGHT_VERSION + (checking_ ? checking_->identity() : "");
  for (const std::string& word : program_) text += word + '\0';
  return text;
}

// The vendor's compiler is a clang, so projects pass it flags that g++ refuses.
Command Compiler::understood(Command flags) const {
  std::erase_if(flags, [this](const std::string& flag) {
    return !is_clang_ && (flag.starts_with("-ferror-limit") ||
                          flag.ends_with("color-diagnostics") || flag == "-Qunused-arguments");
  });
  return flags;
}

Command Compiler::code_flags(const Source& source, const CompileFlags& flags) const {
  // Extensions ask for C++17, whatever PyTorch they are built with.
  const Command standard =
      source.language != Language::kC && includes_cxx20_torch(flags.preprocessor)
          ? Command{"-std=gnu++20"}
          : Command{};
  if (source.language != Language::kAscendC) return understood(flags.common) + standard;
  // Return addresses must give the user's lines. Kernels pun types freely, and results must not
  // depend on whether the CPU fuses a multiply with an add.
  Command all = {"-std=gnu++17",
                 "-O2",
                 is_clang_ ? "-gdwarf-4" : "-g",
                 "-fPIC",
                 "-fno-optimize-sibling-calls",
                 "-fno-strict-aliasing",
                 "-ffp-contract=off"};
  for (const std::string& flag : understood(flags.common)) {
    // g++ warns of other things than the vendor's compiler, which is a clang.
    if (!names_old_standard(flag) && !flag.starts_with("-flto") && (is_clang_ || flag != "-Werror"))
      all.push_back(flag);
  }
  all = all + standard + Command{"-Wno-narrowing"};
  if (is_checking_) return all + checked_build_flags();
  // clang is silent about these inside macros, which it no longer sees.
  if (is_clang_)
    return all + Command{"-Wno-parentheses-equality", "-Wno-self-assign",
                         "-Wno-tautological-compare", "-Wno-unused-value",
                         "-Wno-constant-logical-operand"};
  return all + Command{"-Wno-unknown-pragmas"};
}

void Compiler::finish(const Outcome& outcome, const std::string& failure) const {
  if (is_checking_ && outcome.status != 0)
    fail(OW_INVALID_ARGUMENT, "{} with clang:\n{}", failure, outcome.errors);
  if (outcome.status != 0) {
    const std::string unsupported = read_file(installation_.compat_directory() / "unsupported.txt");
    if (const auto explanation = explain_unsupported(outcome.errors, unsupported)) {
      print_message(*explanation);
      throw Error(OW_UNSUPPORTED, failure);
    }
  }
  print_message(outcome.errors);
  if (outcome.status == 0) return;
  throw Error(refuses_valid_form(outcome.errors) ? OW_UNSUPPORTED : OW_INVALID_ARGUMENT, failure);
}

std::string Compiler::preprocess(const Source& source, const CompileFlags& flags) const {
  if (!fs::is_regular_file(source.path))
    fail(OW_INVALID_ARGUMENT, "there is no source file {}", source.path);
  const fs::path compat = installation_.compat_directory() / "include";
  Command all = code_flags(source, flags) + colours();
  if (source.language == Language::kAscendC) {
    all = all + Command{"-include", "opwright_ascendc/prelude.h"};
    if (!flags.launch_header_directory.empty())
      all = all + Command{"-include", "opwright_ascendc/entry_points.h"};
    if (!flags.built_for.empty()) {
      all = all + Command{"-D", "OPWRIGHT_BUILT_FOR=" + double_quoted(flags.built_for)};
    }
  }
  std::erase_if(all, stops_before_object);
  all =
      all + flags.preprocessor + Command{"-isystem", compat.string(),
                                         "-isystem", installation_.include_directory().string(),
                                         "-x",       source.language == Language::kC ? "c" : "c++"};
  const auto text_of = [&](const Outcome& outcome) {
    finish(outcome, source.path + " did not compile");
    return with_plain_file_names(outcome.output);
  };
  const Outcome outcome = toolchain::preprocess(program_, all, source.path);
  // architecture.h poisons the macros that name a kind of core.
  if (source.language != Language::kAscendC || outcome.errors.find("poison") == std::string::npos)
    return text_of(outcome);
  const auto variant = [&](const char* macro) {
    return text_of(toolchain::preprocess(program_, all + Command{"-D", macro}, source.path));
  };
  const std::string cube = variant("OPWRIGHT_FOR_CUBE_CORES");
  const std::string vector = variant("OPWRIGHT_FOR_VECTOR_CORES");
  return CoreVariants{cube, vector}.joined();
}

Translation Compiler::translate(const Source& source, const CompileFlags& flags) const {
  Translation translation{source, {.text = preprocess(source, flags)}, code_flags(source, flags)};
  if (source.language != Language::kAscendC) return translation;
  RewriteOptions options{.adds_entry_points = !flags.launch_header_directory.empty(),
                         .has_auto_sync = flags.has_auto_sync,
                         .watches_integers = is_checking_};
  if (!flags.launch_function.empty()) options.launch_function = flags.launch_function;
  options.is_operator = !flags.launch_function.empty();
  if (is_clang_)
    options.constant_initialisation = "__attribute__((require_constant_initialization))";
  if (options.adds_entry_points && has_flag(flags.preprocessor, "HAVE_WORKSPACE")) {
    options.workspace_from_end = has_flag(flags.preprocessor, "HAVE_TILING") ? 2 : 1;
  }
  translation.code = rewrite(translation.code.text, options);
  for (const EntryPoint& entry : translation.code.entry_points) {
    update_file(fs::path(flags.launch_header_directory) / entry.header_name(), entry.header());
  }
  if (!checking_ || std::ranges::any_of(translation.flags, stops_before_object)) return translation;
  try {
    translation.checked =
        std::make_shared<const Translation>(checking_->translate_checked(source, flags));
  } catch (const Error& error) {
    write_log(OW_LOG_WARNING, error.what());
  }
  return translation;
}

Translation Compiler::translate_checked(const Source& source, CompileFlags flags) const {
  Command kept = {"-D", "OPWRIGHT_CHECKED_BUILD"};
  // The project's own compiler has written the dependencies.
  for (auto flag = flags.preprocessor.begin(); flag != flags.preprocessor.end(); ++flag) {
    if (is_one_of(*flag, {"-MF", "-MT", "-MQ"})) {
      ++flag;
    } else if (!is_one_of(*flag, {"-MD", "-MMD", "-MP"})) {
      kept.push_back(*flag);
    }
  }
  flags.preprocessor = kept;
  return translate(source, flags);
}

bool Compiler::compile_checked(const Translation& translation, const fs::path& object) const {
  try {
    const auto fill = [&](const fs::path& entry) {
      compile(translation, entry / "code.o");
      rename_integer_handlers(entry / "code.o");
    };
    write_file(object, read_file(cached_directory("builds", key_of(translation), fill) / "code.o"));
    return true;
  } catch (const Error& error) {
    // Or a full disk would leave an unchecked object in the cache.
    if (error.status() == OW_SYSTEM_ERROR) throw;
    write_log(OW_LOG_WARNING, error.what());
    return false;
  }
}

std::string Compiler::key_of(const Translation& translation) const {
  std::string key = identity() + translation.code.text;
  for (const std::string& flag : translation.flags) key += '\0' + flag;
  return translation.checked ? key + translation.checked->code.text : key;
}

void Compiler::compile(const Translation& translation, const fs::path& object) const {
  if (translation.checked && checking_->compile_checked(*translation.checked, object)) return;
  log(OW_LOG_INFO, "compiling {}", translation.source.path);
  const auto variants = CoreVariants::split(translation.code.text);
  const bool makes_object =
      std::none_of(translation.flags.begin(), translation.flags.end(), stops_before_object);
  if (variants.cube && makes_object) {
    const TemporaryDirectory scratch;
    compile_text(translation, *variants.cube, scratch.path() / "cube.o");
    compile_text(translation, variants.vector, scratch.path() / "vector.o");
    join_variant_objects(scratch.path() / "cube.o", scratch.path() / "vector.o", object);
  } else {
    compile_text(translation, variants.vector, object);
  }
  if (!makes_object) return;
  make_device_symbols_private(object, translation.code.device_names,
                              suffix_for(translation.code.text));
}

fs::path Compiler::cached_object(const Source& source, const CompileFlags& flags) const {
  const Translation translation = translate(source, flags);
  const auto fill = [&](const fs::path& entry) { compile(translation, entry / "code.o"); };
  return cached_directory("builds", key_of(translation), fill) / "code.o";
}

void Compiler::compile_text(const Translation& translation, std::string_view text,
                            const fs::path& object) const {
  const TemporaryDirectory scratch;
  const fs::path code =
      scratch.path() / (translation.source.language == Language::kC ? "code.i" : "code.ii");
  write_file(code, std::string(text));
  const Command language = {
      "-x", translation.source.language == Language::kC ? "cpp-output" : "c++-cpp-output"};
  const Command quiet = is_clang_ ? Command{"-Wno-unused-command-line-argument"} : Command{};
  finish(run_captured(program_ + translation.flags + quiet + colours() + language +
                      Command{"-c", code.string(), "-o", object.string()}),
         translation.source.path + " did not compile");
}

void Compiler::link(const Command& arguments, const fs::path& output) const {
  const Command libraries = {"-L",
                             (Toolkit(installation_).home() / "lib64").string(),
                             "-Wl,--as-needed",
                             installation_.acl_library().string(),
                             installation_.core_library().string(),
                             "-Xlinker",
                             "-rpath",
                             "-Xlinker",
                             installation_.library_directory().string(),
                             "-pthread"};
  // Like the vendor's compiler, keep the libraries that are named before the objects that use them.
  const Outcome outcome =
      run_captured(program_ + Command{"-Wl,--no-as-needed"} + understood(arguments) + libraries +
                   Command{"-o", output.string()});
  const bool lacks_main = outcome.errors.find("undefined reference to `main'") != std::string::npos;
  finish(outcome,
         lacks_main
             ? "there is no main function: a program needs host code that launches its kernels"
             : "linking failed");
}

}  // namespace opwright::toolchain
