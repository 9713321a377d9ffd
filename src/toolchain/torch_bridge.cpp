#include "toolchain/torch_bridge.h"

#include <algorithm>
#include <cstdio>

#include "base/error.h"
#include "toolchain/cache.h"
#include "toolchain/progress.h"
#include "toolchain/text.h"

namespace opwright::toolchain {
namespace {

constexpr const char* kKind = "torch";
constexpr const char* kLibrary = "libopwright_torch.so";
// Most of the time goes into PyTorch's headers, which each part reads again.
constexpr size_t kParts = 2;

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files(fs::directory_iterator(folder), {});
  std::sort(files.begin(), files.end());
  return files;
}

void run_compiler(const Command& command, const TorchPackage& torch) {
  const Outcome outcome = run_captured(command);
  if (outcome.status == 0) return;
  print_message(outcome.errors);
  fail(OW_UNSUPPORTED, "the bridge does not build for PyTorch {} with {}", torch.version,
       command[0]);
}

void compile(const Installation& installation, const Command& compiler, const TorchPackage& torch,
             const fs::path& folder) {
  std::vector<std::string> parts(kParts);
  size_t count = 0;
  for (const fs::path& file : files_in(installation.torch_directory())) {
    if (file.extension() == ".cpp")
      parts[count++ % kParts] += fmt::format("#include \"{}\"\n", file.filename().string());
  }
  const fs::path include = torch.folder / "include";
  Command flags = {"-O1",
                   "-w",
                   "-fPIC",
                   "-fvisibility=hidden",
                   fmt::format("-D_GLIBCXX_USE_CXX11_ABI={:d}", torch.has_cxx11_abi),
                   "-iquote",
                   installation.torch_directory().string(),
                   "-I",
                   installation.include_directory().string(),
                   "-I",
                   include.string(),
                   "-I",
                   (include / "torch/csrc/api/include").string()};
  flags.emplace_back(includes_cxx20_torch(flags) ? "-std=c++20" : "-std=c++17");
  const TemporaryDirectory scratch;
  Command objects;
  for (size_t part = 0; part < kParts; ++part)
    objects.push_back((scratch.path() / fmt::format("{}.o", part)).string());
  run_jobs("compiling the bridge", kParts, [&](size_t part) {
    const fs::path source = fs::path(objects[part]).replace_extension(".cpp");
    write_file(source, parts[part]);
    run_compiler(compiler + flags + Command{"-c", source.string(), "-o", objects[part]}, torch);
  });
  // Whoever loads it has loaded these before.
  run_compiler(compiler + objects +
                   Command{"-shared", "-o", (folder / kLibrary).string(),
                           installation.core_library().string(), "-L",
                           (torch.folder / "lib").string(), "-ltorch_cpu", "-lc10"},
               torch);
}

}  // namespace

fs::path build_torch_bridge(const Installation& installation, const TorchPackage& torch) {
  std::string key = fmt::format("{} {} {}", OPWRIGHT_VERSION, torch.version, torch.has_cxx11_abi);
  for (const fs::path& folder :
       {installation.torch_directory(), installation.include_directory() / "opwright"}) {
    for (const fs::path& file : files_in(folder))
      key += fs::is_regular_file(file) ? read_file(file) : "";
  }
  std::optional<FileLock> lock;
  if (!fs::exists(cache_location(kKind, key)))
    lock.emplace(writable_cache_directory() / "torch.lock");
  const auto fill = [&](const fs::path& folder) {
    fmt::print(stderr, "opwright: building the bridge for PyTorch {}, which is done only once\n",
               torch.version);
    prune_cache(kKind);
    compile(installation, Compiler(installation).program(), torch, folder);
  };
  return cached_directory(kKind, key, fill) / kLibrary;
}

bool includes_cxx20_torch(const Command& preprocessor_flags) {
  for (size_t i = 1; i < preprocessor_flags.size(); ++i) {
    if (!is_one_of(preprocessor_flags[i - 1], {"-I", "-isystem"})) continue;
    const fs::path header = fs::path(preprocessor_flags[i]) / "ATen/ATen.h";
    std::error_code ignored;
    if (fs::is_regular_file(header, ignored))
      return read_file(header).find("#error C++20") != std::string::npos;
  }
  return false;
}

}  // namespace opwright::toolchain
