// Builds a project by its own CMakeLists.txt.
#include <cstdlib>
#include <map>
#include <nlohmann/json.hpp>

#include "base/cpu_count.h"
#include "base/error.h"
#include "toolchain/cache.h"
#include "toolchain/progress.h"
#include "toolchain/project.h"
#include "toolchain/text.h"

namespace opwright::toolchain {
namespace {

using Programs = std::map<std::string, fs::path>;

// Shows CMake's own output only when it fails.
void run_cmake(const Command& arguments, const std::string& failure) {
  const Outcome outcome = run_captured(Command{"cmake"} + arguments);
  if (outcome.status == 0) return;
  print_message(outcome.output + outcome.errors);
  const bool is_unsupported = outcome.errors.find("not supported") != std::string::npos ||
                              outcome.errors.find("opwright does not support") != std::string::npos;
  throw Error(is_unsupported ? OW_UNSUPPORTED : OW_INVALID_ARGUMENT, failure);
}

// From CMake's file API.
Programs find_programs(const fs::path& build) {
  Programs programs;
  for (const auto& entry : fs::directory_iterator(build / ".cmake/api/v1/reply")) {
    if (!entry.path().filename().string().starts_with("target-")) continue;
    const auto target = nlohmann::json::parse(read_file(entry.path()), nullptr, false);
    if (!target.is_object() || target.value("type", "") != "EXECUTABLE" ||
        target.value("imported", false))
      continue;
    programs[target.at("name")] =
        build / target.at("artifacts").at(0).at("path").get<std::string>();
  }
  return programs;
}

Programs::value_type choose(const Programs& programs, const BuildRequest& request) {
  if (programs.empty()) {
    const bool is_operator = fs::is_directory(request.target / "op_host");
    fail(OW_INVALID_ARGUMENT, "{} builds no executable{}", request.target.string(),
         is_operator ? ". For an operator project, use opwright test or opwright build" : "");
  }
  if (programs.size() == 1 && request.program.empty()) return *programs.begin();
  if (const auto named = programs.find(request.program); named != programs.end()) return *named;
  std::string names;
  for (const auto& [name, path] : programs) names += (names.empty() ? "" : ", ") + name;
  fail(OW_INVALID_ARGUMENT, "choose one of the project's executables with --program: {}", names);
}

// A response file carries any text past CMake and the shell unharmed.
std::string as_response_file(const Command& flags) {
  std::string text;
  for (const std::string& flag : flags) text += double_quoted(flag) + '\n';
  return text;
}

}  // namespace

fs::path build_with_cmake(const Compiler& compiler, const Toolkit& toolkit,
                          const BuildRequest& request) {
  if (!find_program("cmake")) {
    fail(OW_INVALID_ARGUMENT, "{} is a CMake project, and cmake was not found",
         request.target.string());
  }
  if (!request.has_auto_sync)
    fail(OW_INVALID_ARGUMENT, "a CMake project sets --cce-auto-sync in its own files");
  const std::string flags = as_response_file(request.preprocessor_flags());
  const std::string soc = request.soc.empty() ? "Ascend910B1" : request.soc;
  const std::string key =
      request.target.string() + '\0' + flags + soc + toolkit.home().string() + compiler.identity();
  writable_cache_directory();  // CMake writes even when all is built
  const fs::path entry = cached_directory("builds", key, [&](const fs::path& fresh) {
    write_file(fresh / "flags", flags);
    write_file(fresh / "flags.cmake",
               "add_compile_options(\"@${CMAKE_CURRENT_LIST_DIR}/flags\")\n");
  });
  const fs::path build = entry / "build";
  const Progress progress("building " + request.target.filename().string() + " with CMake");
  const FileLock lock(entry / "lock");

  if (!fs::exists(entry / "configured")) {
    fs::remove_all(build);
    update_file(build / ".cmake/api/v1/query/codemodel-v2", "");
    const std::string home = toolkit.home().string();
    Command arguments = {"-S",
                         request.target.string(),
                         "-B",
                         build.string(),
                         "--no-warn-unused-cli",
                         "-DCMAKE_BUILD_TYPE=Release",
                         "-DCMAKE_CXX_FLAGS_RELEASE=-O2",
                         "-DRUN_MODE=npu",
                         "-DSOC_VERSION=" + soc,
                         "-DASCEND_CANN_PACKAGE_PATH=" + home,
                         "-DCMAKE_PROJECT_INCLUDE=" + (entry / "flags.cmake").string()};
    if (compiler.program().size() == 1)
      arguments.push_back("-DCMAKE_CXX_COMPILER=" + compiler.program()[0]);
    run_cmake(arguments, fmt::format("{} could not be configured. If it needs its own script, use: "
                                     "opwright run -- bash run.sh ...",
                                     request.target.string()));
    write_file(entry / "configured", "");
  } else {
    // The project may have gained or lost targets, or files that it globs.
    run_cmake({build.string()}, request.target.string() + " could not be configured");
  }
  const auto [name, program] = choose(find_programs(build), request);
  run_cmake(
      {"--build", build.string(), "--target", name, "--parallel", std::to_string(usable_cpus())},
      request.target.string() + " did not build");
  return program;
}

}  // namespace opwright::toolchain
