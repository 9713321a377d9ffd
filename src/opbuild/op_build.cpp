#include "opbuild/op_build.h"

#include <map>
#include <nlohmann/json.hpp>

#include "base/ascii.h"
#include "base/error.h"
#include "base/settings.h"
#include "ir/library_table.h"
#include "opbuild/aclnn_source.h"
#include "opbuild/linker.h"
#include "opbuild/project_folders.h"
#include "toolchain/text.h"

namespace opwright::opbuild {
namespace {

using Json = nlohmann::json;
using toolchain::read_file;
using toolchain::split;
using toolchain::update_file;

// How opc learns where the host library is, which no argument tells it.
constexpr const char* kHostNote = "opwright_host_library.txt";

std::string describe_port(const ir::OpDef& op, size_t index) {
  const bool is_input = index < op.inputs.size();
  const std::string key = fmt::format("{}{}", is_input ? "input" : "output",
                                      is_input ? index : index - op.inputs.size());
  std::string dtypes;
  std::string formats;
  for (const ir::Signature& signature : op.signatures) {
    dtypes += (dtypes.empty() ? "" : ",") + vendor_dtype_name(signature[index].dtype);
    formats += (formats.empty() ? "" : ",") + std::string(ow_format_name(signature[index].format));
  }
  constexpr const char* kArities[] = {"required", "optional", "dynamic"};
  return fmt::format(
      "{0}.name={1}\n{0}.dtype={2}\n{0}.format={3}\n{0}.shape=all\n{0}.paramType={4}\n", key,
      op.port(index).name, dtypes, formats, kArities[op.port(index).arity]);
}

// A section of aic-CHIP-ops-info.ini.
std::string describe_for_scripts(const ow_operator_def& host, const ir::OpDef& op) {
  std::string text = fmt::format("[{}]\n", op.name);
  for (size_t i = 0; i < op.port_count(); ++i) text += describe_port(op, i);
  std::string names;
  std::string attributes;
  for (const ir::Attribute& attribute : op.attributes) {
    constexpr const char* kKinds[] = {"",        "int",       "float",    "bool",       "str",
                                      "listInt", "listFloat", "listBool", "listListInt"};
    names += (names.empty() ? "attr.list=" : ",") + attribute.name;
    attributes += fmt::format("attr_{0}.type={1}\nattr_{0}.value=all\nattr_{0}.paramType={2}\n",
                              attribute.name, kKinds[attribute.fallback.kind],
                              attribute.is_required ? "required" : "optional");
  }
  return fmt::format(
      "{}{}\n{}dynamicShapeSupport.flag=true\nopFile.value={}\nopInterface.value={}\n", text, names,
      attributes, kernel_file_of(host), kernel_name_of(host));
}

// Beside a folder that encloses the adapter.
fs::path find_generated_folder(const fs::path& adapter) {
  for (fs::path folder = adapter.parent_path(); folder != folder.root_path();
       folder = folder.parent_path()) {
    if (fs::exists(folder / "autogen" / kHostNote)) return folder / "autogen";
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
      if (fs::exists(entry.path() / kHostNote, ignored)) return entry.path();
    }
  }
  fail(OW_INVALID_ARGUMENT, "opc: no folder around {} holds what op_build writes; run that first",
       adapter.string());
}

// Each line is OPERATOR,CHIPS,OPTIONS, as add_ops_compile_options writes it.
Command options_for(const std::string& name, const fs::path& file) {
  Command options;
  for (const std::string& line : split(fs::exists(file) ? read_file(file) : "", '\n')) {
    const size_t first = line.find(',');
    const size_t second = line.find(',', first + 1);
    if (second == std::string::npos) continue;
    const std::string owner = line.substr(0, first);
    const std::string chips = ascii::lower_case(line.substr(first + 1, second - first - 1));
    const bool is_for_modelled = chips.empty() || chips.find("ascend910b") != std::string::npos ||
                                 chips.find("ascend910_93") != std::string::npos;
    if ((owner != name && ascii::upper_case(owner) != "ALL") || !is_for_modelled) continue;
    for (const std::string& option : split(line.substr(second + 1), ';')) options.push_back(option);
  }
  return options;
}

// The project compiles a copy for each chip. The original has the lines that its author knows, and
// one cached object serves all chips.
fs::path original_of(const fs::path& copy, const fs::path& generated) {
  const fs::path cache = generated.parent_path() / "CMakeCache.txt";
  constexpr std::string_view kKey = "CMAKE_HOME_DIRECTORY:INTERNAL=";
  for (const std::string& line : split(fs::exists(cache) ? read_file(cache) : "", '\n')) {
    if (!line.starts_with(kKey)) continue;
    fs::path original = fs::path(line.substr(kKey.size())) / "op_kernel" / copy.filename();
    const auto has_original = [&](const fs::directory_entry& entry) {
      return entry.path().extension() == ".py" ||
             fs::exists(original.parent_path() / entry.path().filename());
    };
    if (fs::exists(original) && read_file(original) == read_file(copy) &&
        std::all_of(fs::directory_iterator(copy.parent_path()), {}, has_original)) {
      return original;
    }
  }
  return copy;
}

ir::Signature signature_in(const Json& node) {
  ir::Signature signature;
  for (const char* side : {"inputs", "outputs"}) {
    for (const Json& port : node.at(side)) {
      const Json& first = port.is_array() ? port.at(0) : port;
      signature.push_back({parse_dtype(first.at("dtype")), parse_format(first.at("format"))});
    }
  }
  return signature;
}

}  // namespace

void generate_sources(const fs::path& host_library, const fs::path& folder) {
  ir::LibraryContents contents;
  contents.add_file(host_library.string());
  const std::string prefix = text_setting("OPS_PROJECT_NAME").value_or("aclnn");
  std::map<std::string, std::string> descriptions;
  for (const ow_operator_def* host : contents.operators) {
    const ir::OpDef op = ir::read_definition(*host);
    const AclnnSource code = write_aclnn(op, prefix.starts_with("aclnn") ? prefix : "aclnn");
    update_file(folder / (code.stem + ".h"), code.header);
    update_file(folder / (code.stem + ".cpp"), code.source);
    for (const char* chip : std::span(host->chips, host->chip_count)) {
      if (is_identifier(chip)) descriptions[chip] += describe_for_scripts(*host, op);
    }
  }
  for (const auto& [chip, text] : descriptions)
    update_file(folder / fmt::format("aic-{}-ops-info.ini", chip), text);
  constexpr const char* kPrototypes = "// Empty: opwright reads operators from their OpDef.\n";
  update_file(folder / "op_proto.h", kPrototypes);
  update_file(folder / "op_proto.cc", kPrototypes);
  update_file(folder / kHostNote, fs::absolute(host_library).string());
}

void compile_packaged_kernel(const toolchain::Compiler& compiler, const KernelCommand& command) {
  const fs::path adapter = fs::absolute(command.adapter).lexically_normal();
  const fs::path generated = find_generated_folder(adapter);
  ir::LibraryContents contents;
  contents.add_file(read_file(generated / kHostNote));

  Json node;
  std::string name;
  std::string stem;
  ir::Signature signature;
  try {
    const Json parameters = Json::parse(read_file(command.parameters));
    name = parameters.at("op_type");
    node = parameters.at("op_list").at(0);
    stem = node.at("bin_filename");
    signature = signature_in(node);
  } catch (const Json::exception& error) {
    fail(OW_INVALID_ARGUMENT, "{}: {}", command.parameters.string(), error.what());
  }
  const auto host = std::find_if(contents.operators.begin(), contents.operators.end(),
                                 [&](const ow_operator_def* op) { return op->name == name; });
  if (host == contents.operators.end())
    fail(OW_INVALID_ARGUMENT, "opc: the project's host library has no operator {}", name);

  const fs::path folder = adapter.parent_path();
  KernelOrder order{
      *host, ir::read_definition(**host),
      original_of(find_kernel_source(**host, {folder, folder / "../ascendc"}), generated),
      parse_kernel_options(options_for(name, generated / "custom_compile_options.ini"))};
  if (signature.size() != order.op.port_count())
    fail(OW_INVALID_ARGUMENT, "{} does not fit the OpDef of {}", command.parameters.string(), name);
  order.op.signatures = {signature};
  LibraryLinker linker(compiler);
  linker.add_kernels(build_kernels(compiler, {order}));
  linker.link(command.output_folder / (stem + ".o"));

  node.erase("bin_filename");
  const Json description = {
      {"binFileName", stem}, {"binFileSuffix", ".o"}, {"coreType", "MIX"}, {"supportInfo", node}};
  update_file(command.output_folder / (stem + ".json"), description.dump(2));
}

}  // namespace opwright::opbuild
