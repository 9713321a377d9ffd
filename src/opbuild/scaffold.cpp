#include "opbuild/scaffold.h"

#include <cstdio>
#include <map>

#include "base/ascii.h"
#include "base/error.h"
#include "opbuild/operator_json.h"
#include "toolchain/text.h"

namespace opwright::opbuild {
namespace {

// Each @KEY@ in a template's text, and each KEY in its path, gives way to the value.
using Values = std::map<std::string, std::string>;

// Returns how many files were there already.
size_t instantiate(const fs::path& templates, const Values& values, const fs::path& folder) {
  size_t kept = 0;
  for (const auto& entry : fs::recursive_directory_iterator(templates)) {
    if (entry.path().extension() != ".in") continue;
    const std::string name =
        entry.path().lexically_relative(templates).replace_extension().string();
    const fs::path path = folder / toolchain::replace_all(name, "FILE", values.at("FILE"));
    if (fs::exists(path)) {
      ++kept;
      continue;
    }
    toolchain::update_file(path, toolchain::filled(toolchain::read_file(entry.path()), values));
    if (path.extension() == ".sh")
      fs::permissions(path, fs::status(path.parent_path()).permissions());
  }
  return kept;
}

Values values_for(const std::string& name, const std::vector<std::string>& chips, bool is_linked) {
  Values values = {{"NAME", name},
                   {"FILE", snake_case(name)},
                   {"GUARD", ascii::upper_case(snake_case(name))},
                   {"IS_LINKED", is_linked ? "True" : "False"}};
  for (const std::string& chip : chips) {
    values["CHIPS"] += (values["CHIPS"].empty() ? "" : ";") + chip;
    values["CONFIGS"] += fmt::format(".AddConfig(\"{}\")", chip);
  }
  return values;
}

std::vector<std::string> chips_in(const std::string& compute_units) {
  std::vector<std::string> chips;
  for (const std::string& unit : toolchain::split(compute_units, ',')) {
    constexpr std::string_view kCore = "ai_core-";
    if (ascii::lower_case(unit).starts_with("aicpu"))
      fail(OW_UNSUPPORTED, "operators for the AI CPU are not supported");
    const std::string chip = chip_family_of(unit.substr(std::min(kCore.size(), unit.size())));
    if (!ascii::lower_case(unit).starts_with(kCore) || !is_identifier(chip))
      fail(OW_INVALID_ARGUMENT, "-c takes a core and a SoC, as ai_core-Ascend910B1, not '{}'",
           unit);
    if (std::find(chips.begin(), chips.end(), chip) == chips.end()) chips.push_back(chip);
  }
  if (chips.empty()) fail(OW_INVALID_ARGUMENT, "-c needs a core and a SoC, as ai_core-Ascend910B1");
  return chips;
}

fs::path templates_of(const toolchain::Installation& installation) {
  return installation.compat_directory() / "templates";
}

}  // namespace

void write_new_project(const toolchain::Installation& installation, const fs::path& folder) {
  fs::path normal = fs::absolute(folder).lexically_normal();
  if (!normal.has_filename()) normal = normal.parent_path();
  const std::string name = camel_case(normal.filename().string());
  if (!is_identifier(name)) {
    fail(OW_INVALID_ARGUMENT,
         "'{}' cannot name an operator. Use letters, digits, _ and -, and start with a letter",
         normal.filename().string());
  }
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder)))
    fail(OW_INVALID_ARGUMENT, "{} exists already", folder.string());
  const Values values = values_for(name, {"ascend910b", "ascend910_93"}, false);
  fs::create_directories(folder);
  // A part of a project would be in the way of the next try.
  const toolchain::TemporaryDirectory stage(folder);
  instantiate(templates_of(installation) / "build", values, stage.path() / "new");
  instantiate(templates_of(installation) / "example", values, stage.path() / "new");
  for (const fs::path& path :
       std::vector<fs::path>(fs::directory_iterator(stage.path() / "new"), {}))
    fs::rename(path, folder / path.filename());
}

void write_skeleton(const toolchain::Installation& installation, const SkeletonRequest& request) {
  const std::vector<std::string> chips = chips_in(request.compute_units);
  std::vector<OperatorSketch> sketches = read_operator_json(request.description);
  std::erase_if(sketches, [&](const OperatorSketch& sketch) {
    return !request.operator_name.empty() && sketch.name != request.operator_name;
  });
  if (sketches.empty()) {
    fail(OW_INVALID_ARGUMENT, "{} describes no operator {}", request.description.string(),
         request.operator_name);
  }
  size_t kept = 0;
  for (const OperatorSketch& sketch : sketches) {
    Values values = values_for(sketch.name, chips, ascii::lower_case(request.framework) == "aclnn");
    values["DECLARATIONS"] = sketch.declarations;
    values["PARAMETERS"] = sketch.kernel_parameters;
    instantiate(templates_of(installation) / "build", values, request.folder);
    kept += instantiate(templates_of(installation) / "skeleton", values, request.folder);
  }
  if (kept > 0) {
    std::fprintf(stderr, "opwright: %zu sources in %s exist already, and are kept as they are\n",
                 kept, request.folder.c_str());
  }
}

}  // namespace opwright::opbuild
