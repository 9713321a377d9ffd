#include "opbuild/project_folders.h"

#include <algorithm>
#include <set>

#include "base/ascii.h"
#include "base/error.h"
#include "toolchain/sources.h"
#include "toolchain/text.h"
#include "toolchain/tokenizer.h"

namespace opwright::opbuild {
namespace {

constexpr const char* kHost = "op_host";
constexpr const char* kKernel = "op_kernel";

// The modelled chips are arch22 in some projects, and arch32 in others.
bool names_other_chip(const std::string& word) {
  const auto is_numbered = [&](std::string_view prefix) {
    return word.starts_with(prefix) && word.size() >= prefix.size() + 2 &&
           std::isdigit(static_cast<unsigned char>(word[prefix.size()])) != 0;
  };
  if (is_numbered("arch")) return word != "arch22" && word != "arch32";
  return is_numbered("ascend") && !is_modelled_chip(word);
}

bool is_wanted(const fs::path& relative) {
  for (const fs::path& folder : relative.parent_path()) {
    const std::string name = ascii::lower_case(folder.string());
    if (names_other_chip(name) || toolchain::is_one_of(name, {"op_api", "test", "tests"}))
      return false;
  }
  const std::string stem = relative.stem().string();
  const size_t suffix = stem.rfind("_arch");
  return suffix == std::string::npos || !names_other_chip(stem.substr(suffix + 1));
}

std::vector<fs::path> subfolders_of(const fs::path& folder) {
  std::vector<fs::path> found;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.is_directory(ignored) && !toolchain::holds_no_sources(entry.path()))
      found.push_back(entry.path());
  }
  std::sort(found.begin(), found.end());
  return found;
}

// The folders named op_host or op_kernel.
void collect_parts(const fs::path& folder, std::vector<fs::path>& parts) {
  if (folder.filename() == kHost || folder.filename() == kKernel) return parts.push_back(folder);
  const size_t before = parts.size();
  for (const char* part : {kHost, kKernel}) {
    if (fs::is_directory(folder / part)) parts.push_back(folder / part);
  }
  if (parts.size() > before) return;
  for (const fs::path& child : subfolders_of(folder)) {
    if (!fs::is_symlink(child)) collect_parts(child, parts);
  }
}

// In a tree of operators with a `common` folder, each may use the kernel sources of any other.
std::vector<fs::path> shared_kernel_folders(const fs::path& root) {
  if (!fs::is_directory(root.parent_path() / "common")) return {};
  std::vector<fs::path> folders = subfolders_of(root.parent_path());
  for (fs::path& folder : folders) folder /= kKernel;
  return folders;
}

Command include_flags_of(const fs::path& root) {
  const fs::path tree = root.parent_path();
  std::vector<fs::path> quoted = {root / kHost, root / kKernel, root};
  std::vector<fs::path> angled = {root / "include", root / "inc"};
  if (fs::is_directory(tree / "common")) {
    quoted.insert(quoted.end(), {tree, tree / "common", tree / "common" / kKernel});
    angled.insert(angled.end(), {tree / "common/inc", tree / "common/include", tree / "include",
                                 tree.parent_path() / "include"});
  }
  for (const fs::path& folder : shared_kernel_folders(root)) quoted.push_back(folder);
  Command flags;
  for (const fs::path& folder : quoted) {
    if (fs::is_directory(folder)) flags = flags + Command{"-iquote", folder.string()};
  }
  for (const fs::path& folder : angled) {
    if (fs::is_directory(folder)) flags = flags + Command{"-I", folder.string()};
  }
  return flags;
}

bool defines_kernel(const fs::path& source, const std::string& name) {
  const std::string text = toolchain::source_text(source);
  if (text.find("__global__") == std::string::npos) return false;
  const toolchain::Tokens tokens(text);
  for (size_t i = 1; i < tokens.size(); ++i) {
    if (tokens[i - 1] == "void" && is_same_name(tokens[i].text, name)) return true;
  }
  return false;
}

}  // namespace

std::vector<fs::path> sources_for_modelled_chip(const fs::path& folder) {
  std::vector<fs::path> sources = toolchain::find_sources(folder);
  std::erase_if(sources,
                [&](const fs::path& path) { return !is_wanted(path.lexically_relative(folder)); });
  return sources;
}

std::vector<Project> find_projects(const std::vector<fs::path>& folders) {
  std::vector<std::pair<fs::path, size_t>> hosts;
  std::vector<fs::path> kernels;
  std::set<fs::path> seen;
  for (size_t origin = 0; origin < folders.size(); ++origin) {
    if (fs::is_regular_file(folders[origin])) {
      fail(OW_INVALID_ARGUMENT,
           "{} is a file. Name the project's folder, which holds op_host and op_kernel",
           folders[origin].string());
    }
    if (!fs::is_directory(folders[origin]))
      fail(OW_INVALID_ARGUMENT, "there is no folder {}", folders[origin].string());
    std::vector<fs::path> parts;
    collect_parts(fs::canonical(folders[origin]), parts);
    if (parts.empty()) {
      fail(OW_INVALID_ARGUMENT,
           "{} has no op_host or op_kernel folder. To start a project, use: opwright new NAME",
           folders[origin].string());
    }
    for (const fs::path& part : parts) {
      if (!seen.insert(part).second) continue;
      if (part.filename() == kHost) hosts.emplace_back(part, origin);
      if (part.filename() == kKernel) kernels.push_back(part);
    }
  }

  std::vector<Project> projects;
  for (const auto& [host, origin] : hosts) {
    Project project{toolchain::without_included(sources_for_modelled_chip(host)), kernels,
                    include_flags_of(host.parent_path()), origin};
    if (const fs::path own = host.parent_path() / kKernel; fs::is_directory(own))
      project.kernel_folders.insert(project.kernel_folders.begin(), own);
    for (const fs::path& folder : shared_kernel_folders(host.parent_path()))
      project.kernel_folders.push_back(folder);
    for (const fs::path& folder : kernels)
      project.include_flags = project.include_flags + Command{"-iquote", folder.string()};
    if (!project.host_sources.empty()) projects.push_back(std::move(project));
  }
  if (projects.empty()) {
    fail(OW_INVALID_ARGUMENT,
         "no op_host folder there has a source for the A2 or A3 chips. An operator needs one with "
         "its OpDef");
  }
  return projects;
}

fs::path find_kernel_source(const ow_operator_def& op, const std::vector<fs::path>& folders) {
  const std::string file = kernel_file_of(op);
  std::string searched;
  for (const fs::path& folder : folders) {
    if (!fs::is_directory(folder)) continue;
    std::vector<fs::path> sources = sources_for_modelled_chip(folder);
    std::stable_partition(sources.begin(), sources.end(),
                          [&](const fs::path& source) { return source.parent_path() == folder; });
    for (const fs::path& source : sources) {
      if (is_same_name(source.stem().string(), file)) return source;
    }
    for (const fs::path& source : sources) {
      if (defines_kernel(source, kernel_name_of(op))) return source;
    }
    if (searched.empty()) searched = " in " + folder.string();
  }
  fail(OW_INVALID_ARGUMENT, "the operator {} has no kernel: there is no {}.cpp{}", op.name, file,
       searched.empty() ? ", and no op_kernel folder" : searched);
}

}  // namespace opwright::opbuild
