#include "torchify/plan.h"

#include <algorithm>
#include <array>

#include "base/ascii.h"
#include "base/error.h"
#include "opbuild/names.h"
#include "toolchain/sources.h"
#include "toolchain/text.h"
#include "torchify/binding.h"
#include "torchify/cmake_file.h"
#include "torchify/launch_code.h"
#include "torchify/sample_data.h"
#include "torchify/split.h"

namespace opwright::torchify {
namespace {

constexpr std::string_view kOptionsMark = "// Options of torchify:";
constexpr std::string_view kLaunchHeaderSuffix = "_launch.h";
constexpr std::array kSupportFiles = {"call.h", "npu_call.h", "shapes.h", "torch_extension.cmake"};

fs::path test_of(const std::string& name) { return "test_" + name + "_torch.py"; }

// On one line, in one order.
std::string spelled(const Options& options) {
  std::string text;
  const auto add = [&](const char* option, const std::vector<std::string>& values) {
    for (const std::string& value : values) {
      if (!value.empty())
        text += fmt::format(" {} \"{}\"", option, Code(value).without({"\\"}).text());
    }
  };
  add("--namespace", {options.torch_namespace == "npu" ? "" : options.torch_namespace});
  add("--kernel", {options.kernel});
  add("--input", options.inputs);
  add("--output", options.outputs);
  add("--workspace", options.workspaces);
  add("--tiling", options.tilings);
  add("--dtype", options.dtypes);
  add("--shape", options.shapes);
  add("--scalar", options.scalars);
  return text.empty() ? " none" : text;
}

// The operator of an earlier run, or nothing. Its files are the user's now, and are never replaced.
std::string earlier_operator(const fs::path& folder, const Options& options) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder / kExtensionFolder, ignored)) {
    const std::string file = entry.path().filename().string();
    const std::string text = file.ends_with(kLaunchHeaderSuffix) ? toolchain::read_file(entry) : "";
    const size_t mark = text.find(kOptionsMark);
    if (mark == std::string::npos) continue;
    std::string name = file.substr(0, file.size() - kLaunchHeaderSuffix.size());
    const size_t first = mark + kOptionsMark.size();
    const std::string earlier = text.substr(first, text.find_first_of("\r\n", first) - first);
    const bool has_options = spelled(options) != spelled({}) || !options.torch_namespace.empty();
    if (has_options && earlier != spelled(options)) {
      fail(
          OW_INVALID_ARGUMENT,
          "{} was written with other options ({}), and is kept. To write it anew, delete it and {}",
          kExtensionFolder, earlier.substr(1), test_of(name).string());
    }
    return name;
  }
  return {};
}

class Planner {
 public:
  Planner(const Project& project, const Options& options, std::optional<CMakeFile> cmake)
      : project_(project),
        options_(options),
        op_(find_operator(project, options)),
        cmake_(std::move(cmake)) {}

  Plan run() {
    const std::string space = options_.torch_namespace.empty() ? "npu" : options_.torch_namespace;
    plan_ = {.name = op_.name,
             .test = test_of(op_.name),
             .summary = {fmt::format("torch.ops.{}.{}", space, schema_of(op_))}};
    for (const std::string& line : describe_tensors(op_)) plan_.summary.push_back("  " + line);
    for (const Source* unit : project_.units()) paths_[unit] = project_.relative(unit->path);
    if (cmake_ && cmake_->executable_with(op_.main->unit->path).empty()) build_apart();
    if (op_.kernel->source == op_.main->unit && plan_.cmake_folder.empty()) split();

    values_ = binding_values(op_);
    values_.merge(test_values(op_));
    const LaunchCode launch = write_launch_code(op_);
    plan_.notes.insert(plan_.notes.end(), launch.notes.begin(), launch.notes.end());
    values_.merge(Values{{"NAME", op_.name},
                         {"NAMESPACE", space},
                         {"OPTIONS", std::string(kOptionsMark) + spelled(options_)},
                         {"PREAMBLE", launch.preamble},
                         {"BODY", launch.body},
                         {"DATA_SCRIPT", data_script(project_.folder()).string()}});
    for (const Source* unit : op_.trace.units) {
      if (paths_[unit].find_first_of("\"\n\\;") != std::string::npos)
        fail(OW_UNSUPPORTED, "the name {} cannot be written in an #include; rename the file",
             paths_[unit]);
      values_["HOST_INCLUDES"] += fmt::format("#include \"../{}\"\n", paths_[unit]);
      values_["HOST_SOURCES"] += " " + for_cmake(paths_[unit]);
    }
    add_extension();
    update_cmake();
    return std::move(plan_);
  }

 private:
  bool exists(const fs::path& path) const {
    return fs::exists(fs::symlink_status(project_.folder() / path));
  }

  // As the CMake file that builds the extension sees it.
  std::string for_cmake(const fs::path& path) const {
    const fs::path relative =
        (project_.folder() / path).lexically_relative(project_.folder() / plan_.cmake_folder);
    return cmake_quoted(relative.empty() ? "." : relative.string());
  }

  void build_apart() {
    cmake_.reset();
    plan_.cmake_folder = kExtensionFolder;
    plan_.notes.push_back(
        fmt::format("CMakeLists.txt has no add_executable for {}, so it is left alone. The "
                    "extension builds with: cmake -S {} -B build",
                    paths_[op_.main->unit], kExtensionFolder));
  }

  void split() {
    const Source& source = *op_.main->unit;
    const fs::path original = paths_[&source];
    const std::string extension = ascii::lower_case(original.extension().string());
    const fs::path kernel = fs::path("op_kernel") / (op_.name + "_kernel.asc");
    const fs::path tiling = fs::path("op_kernel") / (op_.name + "_tiling.h");
    const fs::path host = fs::path("op_host") / (op_.name + extension);
    for (const fs::path& path : {kernel, host}) {
      if (path != original && exists(path))
        fail(OW_INVALID_ARGUMENT, "{} is in the way of the parts of {}; move it", path.string(),
             original.string());
    }
    // A header of that name, which the file may include, must not be hidden by a new one.
    const bool has_header =
        exists(tiling) || std::ranges::any_of(project_.sources(), [&](const Source& other) {
          return other.path.filename() == tiling.filename();
        });
    const Split parts = split_source(project_, source, has_header ? "" : tiling.filename().string(),
                                     kernel.filename().string());
    if (!has_header) plan_.changes.push_back({tiling, parts.tiling});
    plan_.changes.push_back({kernel, parts.kernel});
    plan_.changes.push_back({host, parts.host});
    if (original != host && original != kernel) plan_.changes.push_back({original, std::nullopt});
    paths_[&source] = host.string();
    moved_ = original;

    for (const auto& entry : fs::directory_iterator(project_.folder())) {
      if (entry.path().extension() == ".sh" && entry.is_regular_file() &&
          toolchain::read_file(entry).find(original.filename()) != std::string::npos)
        plan_.notes.push_back(fmt::format("{} names {}, which is now {}",
                                          entry.path().filename().string(), original.string(),
                                          host.string()));
    }
  }

  bool is_ascend_c(const Source& unit) const {
    return unit.path.extension() == ".asc" || &unit == op_.kernel->unit ||
           std::ranges::any_of(unit.pieces, [](const Piece& piece) {
             return piece.code.has("<<<") ||
                    (piece.is_directive("include") && piece.included() == "kernel_operator.h");
           });
  }

  void add(const fs::path& path, const std::string& name) {
    const std::string contents = filled_template(name, values_);
    if (!exists(path)) {
      plan_.changes.push_back({path, contents});
    } else if (toolchain::read_file(project_.folder() / path) != contents) {
      plan_.notes.push_back(path.string() + " exists already, and is kept as it is");
    }
  }

  void add_extension() {
    const bool needs_ascend_c = std::ranges::any_of(
        op_.trace.units, [&](const Source* unit) { return is_ascend_c(*unit); });
    const fs::path folder = kExtensionFolder;
    const fs::path launch = folder / (op_.name + (needs_ascend_c ? "_launch.asc" : "_launch.cpp"));
    values_["LAUNCH_SOURCE"] = for_cmake(launch);
    values_["EXTENSION"] = plan_.cmake_folder.empty() ? folder.string() + "/" : "";
    add(folder / "ops.h", "ops.h");
    add(folder / (op_.name + "_torch.cpp"), "torch.cpp");
    add(folder / "register.cpp", "register.cpp");
    add(folder / (op_.name + std::string(kLaunchHeaderSuffix)), "launch.h");
    add(launch, "launch.cpp");
    for (const char* name : kSupportFiles) add(folder / name, name);
    add(plan_.test, "test.py");
  }

  std::string new_cmake_file() {
    if (op_.trace.launch.is_entry_point())
      fail(OW_UNSUPPORTED,
           "{}: ACLRT_LAUNCH_KERNEL needs a CMakeLists.txt with the project's ascendc_library and "
           "add_executable",
           op_.trace.launch_place);
    values_["EXECUTABLE"] = op_.name.ends_with("_custom") ? op_.name : op_.name + "_custom";
    std::set<fs::path> folders;
    for (const Source& source : project_.sources())
      folders.insert(fs::path(project_.relative(source.path)).parent_path());
    for (const fs::path& folder : folders) values_["FOLDERS"] += " " + for_cmake(folder);
    values_["LANGUAGES"] = "";
    for (const Source* unit : project_.units()) {
      const bool has_other_main =
          unit != op_.main->unit &&
          std::ranges::any_of(project_.functions(), [&](const Definition& function) {
            return function.name == "main" && function.unit == unit;
          });
      if (has_other_main) continue;
      values_["SOURCES"] += " " + for_cmake(paths_[unit]);
      if (is_ascend_c(*unit) && !paths_[unit].ends_with(".asc"))
        values_["LANGUAGES"] += fmt::format(
            "set_source_files_properties({} PROPERTIES LANGUAGE ASC)\n", for_cmake(paths_[unit]));
    }
    return filled_template("CMakeLists.txt", values_);
  }

  void adapt(CMakeFile& cmake) {
    for (const std::string& target : cmake.remove_pytorch_targets())
      plan_.notes.push_back(fmt::format("the PyTorch target {} is replaced", target));
    if (cmake.has_library(op_.name + "_ops"))
      fail(OW_INVALID_ARGUMENT,
           "CMakeLists.txt has a library {}_ops already, which is none for PyTorch; rename it",
           op_.name);
    const std::string executable = cmake.executable_with(op_.main->unit->path);

    values_["EXECUTABLE"] = executable;
    const std::string& host = paths_[op_.main->unit];
    if (moved_.empty()) return;
    if (moved_ != host && !cmake.move_source(moved_, host))
      fail(OW_UNSUPPORTED, "CMakeLists.txt does not name {}, so it cannot follow it to {}",
           moved_.string(), host);
    cmake.append(
        fmt::format("target_include_directories({} PRIVATE {})\n", executable,
                    cmake_quoted(moved_.has_parent_path() ? moved_.parent_path().string() : ".")));
  }

  void update_cmake() {
    if (cmake_) {
      if (cmake_->text().find("torch_extension_from(" + op_.name + "_ops ") != std::string::npos)
        return;
      adapt(*cmake_);
    } else if (exists(plan_.cmake_folder / "CMakeLists.txt")) {
      return;
    } else {
      cmake_.emplace(new_cmake_file());
    }
    cmake_->append(filled_template("target.cmake", values_));
    plan_.changes.push_back({plan_.cmake_folder / "CMakeLists.txt", cmake_->text()});
  }

  const Project& project_;
  const Options& options_;
  const Operator op_;
  std::optional<CMakeFile> cmake_;
  std::map<const Source*, std::string> paths_;  // of the units, after the split
  fs::path moved_;
  Values values_;
  Plan plan_;
};

std::optional<CMakeFile> read_cmake_file(const fs::path& folder) {
  if (!fs::exists(folder / "CMakeLists.txt")) return std::nullopt;
  return CMakeFile(toolchain::source_text(folder / "CMakeLists.txt"));
}

bool is_complete(const fs::path& folder, const std::string& name, const fs::path& cmake_folder) {
  const std::optional<CMakeFile> cmake = read_cmake_file(folder / cmake_folder);
  const fs::path extension = folder / kExtensionFolder;
  const auto has = [&](const std::string& file) { return fs::exists(extension / file); };
  return cmake && cmake->has_library(name + "_ops") && fs::exists(folder / test_of(name)) &&
         (has(name + "_launch.asc") || has(name + "_launch.cpp")) && has(name + "_torch.cpp") &&
         has("ops.h") && has("register.cpp") && std::ranges::all_of(kSupportFiles, has);
}

}  // namespace

Plan make_plan(const fs::path& folder, const Options& options) {
  if (!options.torch_namespace.empty() && !opbuild::is_identifier(options.torch_namespace))
    fail(OW_INVALID_ARGUMENT, "--namespace takes a name of letters, digits and _, not '{}'",
         options.torch_namespace);
  if (const std::string name = earlier_operator(folder, options); !name.empty()) {
    for (const char* cmake_folder : {"", kExtensionFolder}) {
      if (is_complete(folder, name, cmake_folder)) return {name, test_of(name), cmake_folder};
    }
  }

  std::optional<CMakeFile> cmake = read_cmake_file(folder);
  Macros macros = cmake ? cmake->macros() : Macros{};
  macros.merge(Macros{{"__cplusplus", Code("201703")},
                      {"__NPU_ARCH__", Code("2201")},
                      {"__CCE_AICORE__", Code("220")}});
  const Project project(folder, macros);
  return Planner(project, options, std::move(cmake)).run();
}

}  // namespace opwright::torchify
