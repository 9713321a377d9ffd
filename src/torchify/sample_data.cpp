#include "torchify/sample_data.h"

#include <cstdio>

#include "base/settings.h"
#include "toolchain/process.h"

namespace opwright::torchify {
namespace {

std::optional<std::string> contents_of(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored) || fs::is_empty(path)) return std::nullopt;
  return toolchain::read_file(path);
}

}  // namespace

std::string python_program() { return text_setting("OPWRIGHT_PYTHON").value_or("python3"); }

fs::path data_script(const fs::path& folder) {
  for (const char* place : {"scripts", "."}) {
    for (const char* name : {"gen_data.py", "generate_data.py", "gen_golden.py"}) {
      fs::path script = (fs::path(place) / name).lexically_normal();
      if (fs::exists(folder / script)) return script;
    }
  }
  return {};
}

std::optional<std::string> sample_file(const fs::path& folder, const std::string& name) {
  const fs::path script = data_script(folder);
  if (script.empty()) return contents_of(folder / name);

  const toolchain::TemporaryDirectory scratch;
  const fs::path& root = scratch.path();
  for (const fs::path& own : {fs::path("input"), fs::path("output"), script.parent_path()})
    fs::create_directories(root / own);
  for (const auto& entry : fs::directory_iterator(folder / script.parent_path())) {
    if (entry.path().extension() == ".py")
      fs::copy_file(entry, root / script.parent_path() / entry.path().filename());
  }
  const char* run_there =
      "import subprocess, sys; "
      "sys.exit(subprocess.call([sys.executable, sys.argv[2]], cwd=sys.argv[1]))";
  const toolchain::Outcome outcome =
      toolchain::run_captured({python_program(), "-c", run_there, root.string(), script.string()});
  if (outcome.status != 0) std::fputs(outcome.errors.c_str(), stderr);
  if (auto contents = contents_of(root / name)) return contents;
  return contents_of(folder / name);
}

}  // namespace opwright::torchify
