#include "toolchain/project.h"

#include <set>

#include "base/error.h"
#include "toolchain/cache.h"
#include "toolchain/progress.h"
#include "toolchain/sources.h"

namespace opwright::toolchain {
namespace {

fs::path build_sources(const Compiler& compiler, const Toolkit& toolkit,
                       const BuildRequest& request) {
  const bool is_folder = fs::is_directory(request.target);
  const std::vector<fs::path> paths =
      is_folder ? without_included(find_sources(request.target)) : std::vector{request.target};
  if (paths.empty())
    fail(OW_INVALID_ARGUMENT, "{} has no CMakeLists.txt, and no .asc or .cpp file",
         request.target.string());

  CompileFlags flags{.preprocessor = request.preprocessor_flags(),
                     .common = {"-O2", "-g"},
                     .has_auto_sync = request.has_auto_sync};
  std::set<fs::path> folders = {is_folder ? request.target : request.target.parent_path()};
  for (const fs::path& path : paths) folders.insert(path.parent_path());
  for (const fs::path& folder : folders)
    flags.preprocessor = flags.preprocessor + Command{"-iquote", folder.string()};

  Command objects;
  const fs::path name = request.target.stem().empty() ? "program" : request.target.stem();
  std::string key = toolkit.home().string() + name.string();
  Progress progress("building " + name.string(), paths.size());
  for (const fs::path& path : paths) {
    const Source source{path.string(), language_of(path)};
    CompileFlags own = flags;
    if (source.language == Language::kCxx) own.common.emplace_back("-std=gnu++17");
    objects.push_back(compiler.cached_object(source, own).string());
    key += objects.back();
    progress.advance();
  }
  return cached_directory("builds", key,
                          [&](const fs::path& entry) { compiler.link(objects, entry / name); }) /
         name;
}

}  // namespace

Command BuildRequest::preprocessor_flags() const {
  Command flags;
  for (const std::string& definition : definitions) flags = flags + Command{"-D", definition};
  for (const std::string& folder : include_directories) {
    if (!fs::is_directory(folder))
      fail(OW_INVALID_ARGUMENT, "there is no include folder {}", folder);
    flags = flags + Command{"-I", fs::canonical(folder).string()};
  }
  return flags;
}

fs::path build_program(const Compiler& compiler, const Toolkit& toolkit,
                       const BuildRequest& request) {
  if (!fs::exists(request.target))
    fail(OW_INVALID_ARGUMENT, "there is no file or folder {}", request.target.string());
  BuildRequest resolved = request;
  const bool is_folder = fs::is_directory(request.target);
  resolved.target = is_folder ? fs::canonical(request.target)
                              : fs::canonical(fs::absolute(request.target).parent_path()) /
                                    request.target.filename();
  if (!is_folder && !is_source(request.target)) {
    fail(OW_INVALID_ARGUMENT, "{} is no .asc or C++ source. To run a command, put -- before it",
         request.target.string());
  }
  prune_cache("builds");
  if (is_folder && fs::exists(resolved.target / "CMakeLists.txt"))
    return build_with_cmake(compiler, toolkit, resolved);
  return build_sources(compiler, toolkit, resolved);
}

}  // namespace opwright::toolchain
