#include "opbuild/library.h"

#include <algorithm>
#include <cstdio>

#include "base/error.h"
#include "ir/library_table.h"
#include "opbuild/aclnn_source.h"
#include "toolchain/progress.h"
#include "toolchain/sources.h"

namespace opwright::opbuild {

LibraryBuild::LibraryBuild(const toolchain::Compiler& compiler, std::vector<Project> projects,
                           Command flags)
    : compiler_(compiler),
      projects_(std::move(projects)),
      flags_(std::move(flags)),
      linker_(compiler) {
  linker_.add_hosts(compile_hosts());
  read_operators();
}

std::vector<std::vector<fs::path>> LibraryBuild::compile_hosts() const {
  std::vector<std::vector<fs::path>> objects;
  std::vector<std::pair<size_t, size_t>> jobs;
  for (const Project& project : projects_) {
    for (size_t i = 0; i < project.host_sources.size(); ++i) jobs.emplace_back(objects.size(), i);
    objects.emplace_back(project.host_sources.size());
  }
  toolchain::run_jobs("compiling host code", jobs.size(), [&](size_t job) {
    const auto [project, index] = jobs[job];
    const fs::path& source = projects_[project].host_sources[index];
    const bool is_c = source.extension() == ".c";
    const toolchain::CompileFlags flags =
        toolchain::parse_compiler_arguments(Command{is_c ? "-std=gnu11" : "-std=gnu++17", "-O2",
                                                    "-g1", "-fPIC", "-fvisibility=hidden",
                                                    "-fno-strict-aliasing"} +
                                            flags_ + projects_[project].include_flags)
            .flags;
    const auto language = is_c ? toolchain::Language::kC : toolchain::Language::kCxx;
    objects[project][index] = compiler_.cached_object({source.string(), language}, flags);
  });
  return objects;
}

// An OpDef is a program, so it must run.
void LibraryBuild::read_operators() {
  const toolchain::TemporaryDirectory scratch;
  linker_.link(scratch.path() / "libhost.so");
  ir::LibraryContents contents;
  contents.add_file((scratch.path() / "libhost.so").string());
  for (size_t i = 0; i < contents.operators.size(); ++i) {
    const ow_operator_def* op = contents.operators[i];
    const Project* project = &projects_[linker_.project_of_part(contents.part_of_operator[i])];
    for (const auto& [other_project, other] : operators_) {
      if (std::string_view(op->name) != other->name) continue;
      fail(OW_INVALID_ARGUMENT, "the operator {} is defined twice: in {} and in {}", op->name,
           other_project->host_sources[0].parent_path().string(),
           project->host_sources[0].parent_path().string());
    }
    operators_.emplace_back(project, op);
  }
  if (operators_.empty()) {
    fail(OW_INVALID_ARGUMENT,
         "no host source defines an operator. Add its OpDef with OP_ADD(Name)");
  }
}

// Where a folder has none for the modelled chips, the user must want the others.
void LibraryBuild::skip_those_for_other_chips() {
  const auto all = operators_;
  std::erase_if(operators_, [&](const auto& entry) {
    const ow_operator_def& op = *entry.second;
    if (is_for_modelled_chip(op)) return false;
    const bool is_skipped = std::any_of(all.begin(), all.end(), [&](const auto& other) {
      return other.first->origin == entry.first->origin && is_for_modelled_chip(*other.second);
    });
    std::fprintf(stderr, "opwright: %s is for %s, which is not modelled; %s\n", op.name,
                 op.chips[0],
                 is_skipped ? "skipping it" : "building it for the A2/A3 model (dav-2201)");
    return is_skipped;
  });
}

void LibraryBuild::add_kernels(const KernelLocator& locate) {
  skip_those_for_other_chips();
  for (const auto& [project, host] : operators_) {
    KernelOrder& order = orders_.emplace_back(KernelOrder{host, ir::read_definition(*host)});
    if (locate) {
      locate(order);
    } else {
      order.source = find_kernel_source(*host, project->kernel_folders);
      order.flags = parse_kernel_options(flags_ + project->include_flags);
    }
  }
  linker_.add_kernels(build_kernels(compiler_, orders_));
}

void LibraryBuild::add_aclnn_functions(const fs::path& header_folder) {
  std::string source;
  for (const auto& entry : operators_) {
    const AclnnSource code = write_aclnn(ir::read_definition(*entry.second));
    toolchain::update_file(header_folder / (code.stem + ".h"), code.header);
    source += code.source;
  }
  linker_.add_aclnn_source(source);
}

}  // namespace opwright::opbuild
