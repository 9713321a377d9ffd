#include "toolchain/project.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>

#include "base/error.h"
#include "toolchain/cache.h"
#include "toolchain/encoding.h"

namespace opwright::toolchain {
namespace {

// Windows tools may change an extension's case.
std::string extension_of(const fs::path& path) {
  std::string extension = path.extension().string();
  for (char& letter : extension)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension;
}

bool is_source(const fs::path& path) {
  static const std::set<fs::path> extensions = {".asc", ".cce", ".cpp", ".cc", ".cxx", ".c"};
  return extensions.contains(extension_of(path));
}

std::string source_text(const fs::path& path) {
  std::string text = read_file(path);
  return repair_encoding(text).value_or(text);
}

// Projects also keep kernels in .cpp files.
Language language_of(const fs::path& path) {
  if (path.extension() == ".c") return Language::kC;
  const std::string text = extension_of(path) + '"' + source_text(path);
  for (const char* sign : {".asc\"", ".cce\"", "__global__", "<<<", "kernel_operator.h"}) {
    if (text.find(sign) != std::string::npos) return Language::kAscendC;
  }
  return Language::kCxx;
}

std::vector<fs::path> find_sources(const fs::path& folder) {
  std::vector<fs::path> paths;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
    const bool is_hidden = entry->path().filename().string().starts_with('.');
    if (entry->is_directory() && (is_hidden || fs::exists(entry->path() / "CMakeCache.txt"))) {
      entry.disable_recursion_pending();
    }
    if (!is_hidden && entry->is_regular_file() && is_source(entry->path()))
      paths.push_back(entry->path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

// A source that another one includes is no unit of its own.
std::vector<fs::path> without_included(std::vector<fs::path> paths) {
  std::set<fs::path> included;
  for (const fs::path& path : paths) {
    std::istringstream lines(source_text(path));
    for (std::string line; std::getline(lines, line);) {
      const size_t hash = line.find_first_not_of(" \t\xEF\xBB\xBF");
      const size_t open = line.find('"');
      if (open == std::string::npos || line[hash] != '#' || line.find("include") > open) continue;
      const fs::path name = line.substr(open + 1, line.find('"', open + 1) - open - 1);
      if (!is_source(name)) continue;
      const fs::path beside = (path.parent_path() / name).lexically_normal();
      included.insert(fs::exists(beside) ? beside : name.filename());
    }
  }
  std::erase_if(paths, [&](const fs::path& path) {
    return included.contains(path) || included.contains(path.filename());
  });
  return paths;
}

fs::path cached_object(const Compiler& compiler, const Source& source, const CompileFlags& flags) {
  const Translation translation = compiler.translate(source, flags);
  std::string key = compiler.identity() + translation.code.text;
  for (const std::string& flag : translation.flags) key += '\0' + flag;
  const auto fill = [&](const fs::path& entry) { compiler.compile(translation, entry / "code.o"); };
  return cached_directory("builds", key, fill) / "code.o";
}

fs::path build_sources(const Compiler& compiler, const Toolkit& toolkit,
                       const BuildRequest& request) {
  const bool is_folder = fs::is_directory(request.target);
  const std::vector<fs::path> paths =
      is_folder ? without_included(find_sources(request.target)) : std::vector{request.target};
  if (paths.empty())
    fail(OW_INVALID_ARGUMENT, "{} has no CMakeLists.txt, and no .asc or .cpp file",
         request.target.string());

  CompileFlags flags{.preprocessor = request.preprocessor_flags(), .common = {"-O2", "-g"}};
  std::set<fs::path> folders = {is_folder ? request.target : request.target.parent_path()};
  for (const fs::path& path : paths) folders.insert(path.parent_path());
  for (const fs::path& folder : folders)
    flags.preprocessor = flags.preprocessor + Command{"-iquote", folder.string()};

  Command objects;
  const fs::path name = request.target.stem().empty() ? "program" : request.target.stem();
  std::string key = toolkit.home().string() + name.string();
  for (const fs::path& path : paths) {
    const Source source{path.string(), language_of(path)};
    CompileFlags own = flags;
    if (source.language == Language::kCxx) own.common.emplace_back("-std=gnu++17");
    objects.push_back(cached_object(compiler, source, own).string());
    key += objects.back();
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
    static const std::set<fs::path> models = {".onnx", ".tflite", ".owm"};
    if (models.contains(request.target.extension()))
      fail(OW_UNSUPPORTED, "running a model is not supported yet");
    fail(OW_INVALID_ARGUMENT, "{} is no .asc or C++ source. To run a command, put -- before it",
         request.target.string());
  }
  prune_cache("builds");
  if (is_folder && fs::exists(resolved.target / "CMakeLists.txt"))
    return build_with_cmake(compiler, toolkit, resolved);
  return build_sources(compiler, toolkit, resolved);
}

}  // namespace opwright::toolchain
