#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <cstdio>

#include "base/error.h"
#include "cli/convert_verb.h"
#include "cli/model_verbs.h"
#include "cli/verbs.h"
#include "report/journal.h"

namespace opwright::cli {
namespace {

using toolchain::Command;

constexpr const char* kSocHelp = "The chip that the device reports (default: Ascend910B1)";

void add_auto_sync_option(CLI::App& verb, toolchain::BuildRequest& request) {
  verb.add_option("--cce-auto-sync", request.has_auto_sync,
                  "Whether the chip's compiler adds synchronisation (default: on)")
      ->type_name("on|off");
}

void add_preprocessor_options(CLI::App& verb, toolchain::BuildRequest& request) {
  verb.add_option("-D", request.definitions, "Define a macro")
      ->type_name("NAME[=VALUE]")
      ->allow_extra_args(false);
  verb.add_option("-I", request.include_directories, "Search a folder for headers")
      ->type_name("DIR")
      ->allow_extra_args(false);
}

void add_run_options(CLI::App& verb, std::string& target, toolchain::BuildRequest& request) {
  verb.add_option("target", target, "A .asc file, a direct-call project, or a model");
  add_preprocessor_options(verb, request);
  verb.add_option("--soc", request.soc, kSocHelp)->type_name("NAME");
  verb.add_option("--program", request.program, "Which of a CMake project's executables to run")
      ->type_name("NAME");
  add_auto_sync_option(verb, request);
}

void add_check_options(CLI::App& verb, CheckRequest& options) {
  verb.add_option("--json", options.json, "Write the findings as JSON")->type_name("FILE");
  verb.add_option("--sarif", options.sarif, "Write the findings as SARIF")->type_name("FILE");
  verb.add_option("--suppressions", options.suppressions,
                  "Findings to accept: KIND FILE[:LINE] on each line")
      ->type_name("FILE");
  verb.add_option("--trace", options.trace, "Write a timeline for Perfetto, and print the summary")
      ->type_name("FILE");
  verb.add_flag("--summary", options.wants_summary,
                "Print each kernel's traffic, memory and load balance");
  verb.footer(
      "The exit status is 3 if there are findings, also from a command's child processes.\n\n"
      "Examples:\n"
      "  opwright check add.asc --sarif findings.sarif\n"
      "  opwright check -- bash run.sh -r npu -v Ascend910B1");
}

void add_torchify_options(CLI::App& verb, torchify::Options& options) {
  verb.add_option("folder", options.folder, "A direct-call project")->type_name("DIR")->required();
  verb.add_option("--namespace", options.torch_namespace,
                  "Of the operator in torch.ops (default: npu)")
      ->type_name("NAME");
  verb.add_flag("--dry-run", options.is_dry_run, "Print the changes as a diff, and make none");
  constexpr const char* kGroup = "For what the project leaves open; NAME is a kernel's parameter";
  verb.add_option("--kernel", options.kernel, "Which of several kernels")
      ->type_name("KERNEL")
      ->group(kGroup);
  const auto add_list = [&](const char* name, std::vector<std::string>& values, const char* form,
                            const char* help) {
    verb.add_option(name, values, help)->type_name(form)->allow_extra_args(false)->group(kGroup);
  };
  add_list("--input", options.inputs, "NAME", "A tensor that the kernel reads");
  add_list("--output", options.outputs, "NAME",
           "One that it writes; with --input, one that it updates");
  add_list("--workspace", options.workspaces, "NAME", "Memory that only the kernel uses");
  add_list("--tiling", options.tilings, "NAME[=EXPRESSION]",
           "Data that the host computes, and its value in C++");
  add_list("--dtype", options.dtypes, "NAME=TYPE", "A tensor's data type");
  add_list("--shape", options.shapes, "NAME=SIZE,...", "A tensor's shape, in numbers and names");
  add_list("--scalar", options.scalars, "NAME",
           "A number, also of the host, that becomes an argument");
  verb.footer("Example:\n  opwright torchify add_custom --namespace ascendc_ops");
}

int dispatch(const Command& arguments) {
  // The arguments of the toolkit's programs are not ours to parse.
  if (!arguments.empty() && arguments[0] == "tool")
    return tool({arguments.begin() + 1, arguments.end()});
  if (!arguments.empty() && arguments[0] == "cc")
    return cc({arguments.begin() + 1, arguments.end()});
  if (!arguments.empty() && arguments[0] == "test")
    become_python("test", "opwright._test_command", {arguments.begin() + 1, arguments.end()});

  CLI::App app("Runs Ascend C operators, and the models around them, on the CPU.", "opwright");
  app.set_version_flag("--version", "opwright " OPWRIGHT_VERSION);
  app.require_subcommand(0, 1);
  bool asks_cmake = false;
  app.add_flag("--cmake-dir", asks_cmake, "Print the folder for find_package(opwright)");

  toolchain::BuildRequest request;
  std::string target;
  CLI::App* run_verb =
      app.add_subcommand("run", "Build and run a kernel program, or run a model or a command");
  add_run_options(*run_verb, target, request);
  ModelRequest model;
  add_model_run_options(*run_verb, model);
  run_verb->footer(
      "What follows -- goes to the program. Without a target it is a command, which runs with\n"
      "opwright standing in for the toolkit.\n\n"
      "Examples:\n"
      "  opwright run add.asc -DROWS=64 -- input.bin\n"
      "  opwright run model.onnx --input in.npz --output out.npz\n"
      "  opwright run -- bash run.sh -r npu -v Ascend910B1");

  CheckRequest check_options;
  CLI::App* check_verb =
      app.add_subcommand("check", "The same, and find what would break on the chip");
  add_run_options(*check_verb, target, request);
  add_check_options(*check_verb, check_options);
  add_model_run_options(*check_verb, model);

  app.add_subcommand("test",
                     "Compare an operator project with its reference over many shapes, checked");

  LibraryRequest library;
  CLI::App* build_verb = app.add_subcommand("build", "Build operator projects into one library");
  build_verb
      ->add_option("folders", library.folders,
                   "Each has op_host and op_kernel, or holds such projects")
      ->type_name("DIR")
      ->required();
  build_verb->add_option("-o,--output", library.output, "The library")
      ->type_name("LIB.so")
      ->required();
  add_preprocessor_options(*build_verb, request);
  add_auto_sync_option(*build_verb, request);
  build_verb
      ->add_option("--aclnn", library.header_folder,
                   "Add the aclnn functions, and write their headers here")
      ->type_name("DIR");
  build_verb->footer("Example:\n  opwright build add_custom matmul_custom -o libops.so");

  CLI::App* new_verb = app.add_subcommand("new", "Start an operator project");
  new_verb->add_option("name", target, "Its folder, which also names the operator")->required();
  new_verb->footer("Example:\n  opwright new scaled_add && python scaled_add/test.py");

  torchify::Options torchify_options;
  CLI::App* torchify_verb =
      app.add_subcommand("torchify", "Turn a direct-call project into a PyTorch extension");
  add_torchify_options(*torchify_verb, torchify_options);

  int (*model_verb)(const ModelRequest&) = nullptr;
  add_model_verbs(app, model, model_verb);
  ConvertRequest conversion;
  const CLI::App* convert_verb = add_convert_verb(app, conversion);

  CLI::App* env_verb =
      app.add_subcommand("env", "Print the shell exports that 'run -- COMMAND' sets");
  env_verb->add_option("--soc", request.soc, kSocHelp)->type_name("NAME");
  env_verb->footer("Example:\n  eval \"$(opwright env)\"");

  const auto dashes = std::find(arguments.begin(), arguments.end(), "--");
  try {
    app.parse(Command(std::make_reverse_iterator(dashes), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSuccess : kBadInput;
  }
  request.target = target;
  const Command command(dashes + (dashes != arguments.end() ? 1 : 0), arguments.end());
  if (model_verb != nullptr) return model_verb(model);
  model.path = target;
  if ((*run_verb || *check_verb) && model.names_model()) {
    if (target.empty() || !command.empty() || !request.preprocessor_flags().empty() ||
        !request.program.empty())
      fail(OW_INVALID_ARGUMENT,
           "these options need a model, which takes no -D, -I, --program or --");
    if (!request.soc.empty()) setenv("OPWRIGHT_SOC", request.soc.c_str(), 1);
    if (*run_verb) return run_model(model);
    // The checker starts with a process.
    using toolchain::operator+;
    return check({}, check_options,
                 Command{toolchain::fs::read_symlink("/proc/self/exe")} + run_arguments(model));
  }
  if (*run_verb) return run(request, command);
  if (*check_verb) return check(request, check_options, command);
  if (*build_verb) {
    library.flags = request.preprocessor_flags();
    if (!request.has_auto_sync) library.flags.emplace_back("--cce-auto-sync=off");
    return build(library);
  }
  if (*convert_verb) return convert(conversion);
  if (*new_verb) return new_project(target);
  if (*torchify_verb) return torchify_project(torchify_options);
  if (*env_verb) return env(request.soc);
  if (asks_cmake) {
    std::puts(toolchain::Installation::of_this_program().cmake_directory().c_str());
    return kSuccess;
  }
  std::fputs(app.help().c_str(), stderr);
  return kBadInput;
}

}  // namespace
}  // namespace opwright::cli

int main(int argc, char** argv) {
  // A limit on files' sizes is then an error like a full disk. A handler, unlike SIG_IGN, is not
  // passed on to the programs that we run.
  if (std::signal(SIGXFSZ, [](int) {}) == SIG_IGN) std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int status = opwright::cli::dispatch({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      opwright::fail_with_errno("write to standard output");
    return status;
  } catch (const opwright::toolchain::Interrupted& interruption) {
    std::raise(interruption.signal);
    return 128 + interruption.signal;
  } catch (const ow::Error& error) {
    std::fprintf(stderr, "opwright: %s\n", error.what());
    if (error.status() == OW_KERNEL_FAULT) return opwright::cli::kProgramFailed;
    return error.status() == OW_UNSUPPORTED ? opwright::cli::kUnsupported
                                            : opwright::cli::kBadInput;
  } catch (...) {
    const opwright::Error error = opwright::current_error();
    std::fprintf(stderr, "opwright: %s\n", error.what());
    // A script around this may well carry on.
    if (const auto journal = opwright::report::Journal::of_this_process();
        journal && error.status() == OW_UNSUPPORTED)
      journal->add(error);
    return error.status() == OW_UNSUPPORTED ? opwright::cli::kUnsupported
                                            : opwright::cli::kBadInput;
  }
}
