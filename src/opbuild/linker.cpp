#include "opbuild/linker.h"

#include <set>

#include "base/error.h"
#include "opbuild/kernel_entry.h"
#include "toolchain/cache.h"
#include "toolchain/progress.h"
#include "toolchain/symbols.h"

namespace opwright::opbuild {
namespace {

using toolchain::Renames;
using toolchain::with_suffix;

constexpr const char* kEntry = "opwright_library";

std::set<std::string> symbols_of(const std::vector<fs::path>& objects) {
  std::set<std::string> names;
  for (const fs::path& object : objects) {
    for (auto& symbol : toolchain::defined_symbols(object)) names.insert(std::move(symbol.name));
  }
  return names;
}

template <typename Write>
void replace_whole(const fs::path& output, Write write) {
  const fs::path folder = fs::absolute(output).parent_path();
  fs::create_directories(folder);
  const toolchain::TemporaryDirectory partial(folder);
  write(partial.path() / output.filename());
  fs::rename(partial.path() / output.filename(), output);
}

}  // namespace

fs::path LibraryLinker::next_object() {
  return objects_.emplace_back((scratch_.path() / fmt::format("{}.o", objects_.size())).string());
}

// A name that only one project defines stays, so that others can call it.
void LibraryLinker::add_hosts(const std::vector<std::vector<fs::path>>& projects) {
  std::vector<std::set<std::string>> symbols(projects.size());
  toolchain::run_jobs(projects.size(), [&](size_t i) { symbols[i] = symbols_of(projects[i]); });
  std::map<std::string, size_t> definers;
  for (const auto& names : symbols) {
    for (const std::string& name : names) ++definers[name];
  }
  for (size_t i = 0; i < projects.size(); ++i) {
    Renames renames;
    for (const std::string& name : symbols[i]) {
      if (definers[name] > 1) renames[name] = with_suffix(name, objects_.size());
    }
    if (symbols[i].contains(kEntry)) {
      renames[kEntry] = fmt::format("opwright_part_{}", projects_of_parts_.size());
      projects_of_parts_.push_back(i);
    }
    for (const fs::path& object : projects[i])
      toolchain::rename_symbols(object, renames, next_object());
  }
}

void LibraryLinker::add_kernels(const std::vector<BuiltKernel>& kernels) {
  const size_t first_object = objects_.size();
  for (size_t i = 0; i < kernels.size(); ++i) next_object();
  toolchain::run_jobs(kernels.size(), [&](size_t i) {
    Renames renames;
    for (const std::string& name : symbols_of({kernels[i].object}))
      renames[name] = with_suffix(name, first_object + i);
    renames[kKernelSymbol] = fmt::format("{}_{}", kKernelSymbol, kernels_.size() + i);
    toolchain::rename_symbols(kernels[i].object, renames, objects_[first_object + i]);
  });
  kernels_.insert(kernels_.end(), kernels.begin(), kernels.end());
}

void LibraryLinker::add_aclnn_source(const std::string& text) {
  objects_.push_back(compile("#define OPWRIGHT_LINKED_LIBRARY opwright_linked_library\n" + text));
}

fs::path LibraryLinker::compile(const std::string& text) const {
  const fs::path folder = toolchain::cached_directory("builds", text, [&](const fs::path& empty) {
    toolchain::write_file(empty / "glue.cpp", text);
  });
  return compiler_.cached_object({(folder / "glue.cpp").string(), toolchain::Language::kCxx},
                                 {.common = {"-fPIC", "-O1"}});
}

std::string LibraryLinker::table_source() const {
  std::string declarations;
  std::string parts;
  for (size_t i = 0; i < projects_of_parts_.size(); ++i) {
    declarations += fmt::format("const ow_library_table* opwright_part_{}();\n", i);
    parts += fmt::format("&opwright_part_{}, ", i);
  }
  std::string rows;
  size_t row_count = 0;
  for (size_t i = 0; i < kernels_.size(); ++i) {
    declarations += fmt::format("extern const ow_kernel {}_{};\n", kKernelSymbol, i);
    for (const ir::Signature& signature : kernels_[i].signatures) {
      declarations += fmt::format("static const int32_t types_{}[] = {{", row_count);
      for (const auto [dtype, format] : signature)
        declarations += fmt::format("{}, {}, ", dtype, format);
      declarations += "0};\n";
      rows += fmt::format("{{\"{}\", types_{}, {}, &{}_{}}},\n", kernels_[i].operator_name,
                          row_count++, signature.size(), kKernelSymbol, i);
    }
  }
  return fmt::format(R"(#include <opwright/operator_library.h>
extern "C" {{
{}static const ow_library_entry parts[] = {{{}0}};
static const ow_kernel_row rows[] = {{{}{{}}}};
static const ow_library_table table = {{OW_LIBRARY_ABI_VERSION, 0, 0, rows, {}, parts, {}}};
const ow_library_table* OW_LIBRARY_ENTRY() {{ return &table; }}
const ow_library_table* opwright_linked_library() {{ return &table; }}
}}
)",
                     declarations, parts, rows, row_count, projects_of_parts_.size());
}

void LibraryLinker::link(const fs::path& output) const {
  const toolchain::Progress progress("linking");
  const fs::path exports = scratch_.path() / "exports.map";
  toolchain::write_file(exports, fmt::format("{{ global: {}; aclnn*; local: *; }};\n", kEntry));
  const Command arguments =
      objects_ + Command{compile(table_source()).string(), "-shared", "-Wl,-z,defs", "-Xlinker",
                         "--version-script=" + exports.string()};
  replace_whole(output, [&](const fs::path& file) { compiler_.link(arguments, file); });
}

// It is one object, since a linker would drop those that only register an operator.
void LibraryLinker::archive(const fs::path& output) const {
  const fs::path whole = scratch_.path() / "operators.o";
  const std::string table = table_source();
  toolchain::output_of(compiler_.program() + objects_ +
                       Command{compile(table).string(), "-r", "-nostdlib", "-o", whole.string()});
  const uint64_t suffix = toolchain::suffix_for(table);
  Renames renames;
  for (const std::string& name : symbols_of({whole})) {
    if (!name.starts_with("aclnn")) renames[name] = with_suffix(name, suffix);
  }
  toolchain::rename_symbols(whole, renames, whole);
  replace_whole(output, [&](const fs::path& file) {
    toolchain::output_of({"ar", "rcs", file.string(), whole.string()});
  });
}

}  // namespace opwright::opbuild
