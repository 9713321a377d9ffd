#include "opbuild/cmake_package.h"

#include <algorithm>

#include "base/error.h"
#include "ir/library_table.h"
#include "opbuild/library.h"
#include "opbuild/op_build.h"
#include "toolchain/text.h"

namespace opwright::opbuild {
namespace {

class Manifest {
 public:
  explicit Manifest(const fs::path& file) {
    for (const std::string& line : toolchain::split(toolchain::read_file(file), '\n')) {
      facts_.push_back(toolchain::split(line, '\t'));
      facts_.back().resize(5);
    }
  }

  LibraryBuild build_hosts(const toolchain::Compiler& compiler) const {
    Project project;
    Command flags;
    for (const Command& fact : facts_) {
      if (fact[0] == "host-option") flags.push_back(fact[1]);
      if (fact[0] == "host" && fs::path(fact[1]).extension() != ".h")
        project.host_sources.emplace_back(fact[1]);
    }
    return {compiler, {project}, flags};
  }

  // Returns false if the library names operators, and not this one.
  bool locate(const std::string& library, KernelOrder& order) const {
    std::vector<fs::path> folders;
    Command options;
    bool has_kernel_facts = false;
    for (const Command& fact : facts_) {
      if (!library.empty() && !fact[1].empty() && fact[1] != library) continue;
      has_kernel_facts |= fact[0] == "kernel";
      if (!fact[2].empty() && fact[2] != order.op.name) continue;
      if (fact[0] == "option") options.push_back(fact[3]);
      if (fact[0] != "kernel") continue;
      const fs::path folder = (base_of(fact[1]) / fact[3]).lexically_normal();
      folders.insert(fact[2].empty() ? folders.end() : folders.begin(), folder);
      if (!fact[4].empty() && !fact[2].empty()) order.source = folder / fact[4];
    }
    if (has_kernel_facts && folders.empty()) return false;
    if (folders.empty()) folders.push_back(base_of(library));
    for (fs::path& folder : folders)
      folder = fs::is_directory(folder) ? fs::canonical(folder) : folder;
    if (order.source.empty()) order.source = find_kernel_source(*order.host, folders);
    order.flags = parse_kernel_options(options);
    return true;
  }

 private:
  fs::path base_of(const std::string& library) const {
    for (const Command& fact : facts_) {
      if (fact[0] == "base" && (library.empty() || fact[1] == library)) return fact[2];
    }
    fail(OW_INVALID_ARGUMENT, "no npu_op_kernel_library makes the kernel library {}", library);
  }

  std::vector<Command> facts_;
};

}  // namespace

void generate_for_package(const toolchain::Compiler& compiler, const fs::path& manifest,
                          const fs::path& folder) {
  const fs::path host_library = folder / "libascend_all_ops.so";
  Manifest(manifest).build_hosts(compiler).linker().link(host_library);
  generate_sources(host_library, folder);
}

void build_package_kernels(const toolchain::Compiler& compiler, const fs::path& manifest,
                           const std::string& library, const fs::path& host_library,
                           const fs::path& folder) {
  const Manifest facts(manifest);
  ir::LibraryContents contents;
  contents.add_file(host_library.string());
  const bool has_modelled = std::any_of(contents.operators.begin(), contents.operators.end(),
                                        [](const auto* op) { return is_for_modelled_chip(*op); });
  std::vector<KernelOrder> orders;
  for (const ow_operator_def* host : contents.operators) {
    if (has_modelled && !is_for_modelled_chip(*host)) continue;
    KernelOrder order{host, ir::read_definition(*host)};
    if (facts.locate(library, order)) orders.push_back(std::move(order));
  }

  const std::vector<BuiltKernel> kernels = build_kernels(compiler, orders);
  for (const KernelOrder& order : orders) {
    std::vector<BuiltKernel> own;
    std::copy_if(kernels.begin(), kernels.end(), std::back_inserter(own),
                 [&](const BuiltKernel& kernel) { return kernel.operator_name == order.op.name; });
    LibraryLinker linker(compiler);
    linker.add_kernels(own);
    linker.link(folder / snake_case(order.op.name) / (order.op.name + "_kernels.o"));
  }
}

void build_linked_package(const toolchain::Compiler& compiler, const fs::path& manifest,
                          const std::string& name, const fs::path& folder) {
  const Manifest facts(manifest);
  LibraryBuild build = facts.build_hosts(compiler);
  build.add_kernels([&](KernelOrder& order) {
    if (!facts.locate("", order))
      fail(OW_INVALID_ARGUMENT, "no npu_op_kernel_sources names a kernel for {}", order.op.name);
  });
  build.add_aclnn_functions(folder / "include");
  build.linker().link(folder / "lib/libcust_opapi.so");
  build.linker().archive(folder / "lib" / fmt::format("lib{}.a", name));
}

}  // namespace opwright::opbuild
