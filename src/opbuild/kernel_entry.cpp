#include "opbuild/kernel_entry.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/ascii.h"
#include "base/error.h"
#include "toolchain/rewriter.h"

namespace opwright::opbuild {
namespace {

const char* kernel_type_of(int32_t dtype) {
#define OW_KERNEL_TYPE(NAME, number, bits, name, kernel_type) \
  if (dtype == (number)) return #kernel_type;
  OW_DTYPES(OW_KERNEL_TYPE)
#undef OW_KERNEL_TYPE
  return "void";
}

std::span<const ow_tiling_class> tiling_classes_of(const ow_operator_def& op) {
  return {op.tiling_classes, op.tiling_class_count};
}

void check_parameters(const ow_operator_def& op, const KernelSurvey& survey,
                      const KernelSurvey::Kernel& kernel) {
  std::vector<std::string> names;
  for (const auto& input : std::span(op.inputs, op.input_count)) names.emplace_back(input.name);
  for (const auto& output : std::span(op.outputs, op.output_count)) names.emplace_back(output.name);
  // One that needs no tiling data may leave off the last ones.
  const size_t fewest = names.size() + (survey.reads_tiling_at.empty() ? 0 : 2);
  if (kernel.parameters >= fewest && kernel.parameters <= names.size() + 2) return;
  fail(OW_INVALID_ARGUMENT,
       "{}: the kernel has {} parameters, but {} passes {}: {}, workspace, tiling", kernel.location,
       kernel.parameters, op.name, names.size() + 2, fmt::format("{}", fmt::join(names, ", ")));
}

std::string tiling_definitions(const ow_operator_def& op, const KernelSurvey& survey,
                               std::optional<uint64_t> key) {
  std::string type = survey.tiling_type;
  std::string text;
  if (type.empty()) {
    for (const ow_tiling_class& each : tiling_classes_of(op)) {
      text += each.source;
      if (each.has_key != 0 ? each.key == key : type.empty()) type = fmt::format("::{}", each.name);
    }
  }
  if (type.empty() && !survey.reads_tiling_at.empty()) {
    fail(OW_INVALID_ARGUMENT,
         "{}: GET_TILING_DATA has no type to read. Name one with REGISTER_TILING_DEFAULT(Type) in "
         "the kernel, or with REGISTER_TILING_DATA_CLASS({}, Type) on the host",
         survey.reads_tiling_at, op.name);
  }
  return fmt::format("{}#define OPWRIGHT_TILING_TYPE {}\n", text, type);
}

std::string template_entry(const KernelSurvey::Kernel& kernel) {
  return fmt::format(
      R"(namespace {{
struct OpwrightCaller {{
  template <int64_t... kOpwrightValues>
  static void call(ow_kernel_request* request) {{
    ::opwright::ascendc::call_kernel(&{}<kOpwrightValues...>, {{request, -1}});
  }}
}};
}}
extern "C" const ow_kernel {} =
    ::opwright::templates::TemplateKernel<opwright_declared, opwright_selected, OpwrightCaller>::kKernel;
)",
      kernel.name + toolchain::kOperatorKernelSuffix, kKernelSymbol);
}

std::string plain_entry(const KernelSurvey::Kernel& kernel, const KernelSurvey& survey,
                        std::optional<uint64_t> key) {
  const std::set<uint64_t> keys = key ? std::set{*key} : survey.keys;
  std::string list;
  for (const uint64_t each : keys) list += fmt::format("{}U, ", each);
  const auto task_type = key ? survey.task_types.find(*key) : survey.task_types.end();
  return fmt::format(
      R"(static void opwright_launch(ow_kernel_request* request) {{
  ::opwright::ascendc::call_kernel(&{}, {{request, {}}});
}}
static const uint64_t opwright_keys[] = {{{}0}};
extern "C" const ow_kernel {} = {{&opwright_launch, opwright_keys, {}}};
)",
      kernel.name + toolchain::kOperatorKernelSuffix,
      task_type == survey.task_types.end()
          ? "-1"
          : fmt::format("::opwright::ascendc::block_shape_of({})", task_type->second),
      list, kKernelSymbol, keys.size());
}

}  // namespace

const KernelSurvey::Kernel& find_kernel(const ow_operator_def& op, const KernelSurvey& survey,
                                        const fs::path& source) {
  const std::string wanted = kernel_name_of(op);
  for (const KernelSurvey::Kernel& kernel : survey.kernels) {
    if (is_same_name(kernel.name.substr(kernel.name.rfind(':') + 1), wanted)) return kernel;
  }
  if (survey.kernels.size() == 1) return survey.kernels.front();
  fail(OW_INVALID_ARGUMENT, "the operator {} has no kernel: {} defines no __global__ function {}",
       op.name, source.string(), wanted);
}

Command type_flags(const ir::OpDef& op, const ir::Signature& signature) {
  Command flags;
  for (size_t i = 0; i < op.port_count(); ++i) {
    const std::string name =
        ascii::upper_case(op.port(i).name) + (op.port(i).updated_input ? "_REF" : "");
    const auto [dtype, format] = signature[i];
    flags.insert(flags.end(), {"-D", fmt::format("DTYPE_{}={}", name, kernel_type_of(dtype)),  //
                               "-D", fmt::format("ORIG_DTYPE_{}={}", name, dtype),             //
                               "-D", fmt::format("FORMAT_{}={}", name, format)});
  }
  return flags;
}

std::vector<std::optional<uint64_t>> keys_to_build(const ow_operator_def& op,
                                                   const KernelSurvey& survey) {
  const auto classes = tiling_classes_of(op);
  const bool has_class_for_key =
      std::any_of(classes.begin(), classes.end(),
                  [](const ow_tiling_class& each) { return each.has_key != 0; });
  if (survey.keys.empty() || survey.selects_templates ||
      !(survey.needs_constant_key || has_class_for_key)) {
    return {std::nullopt};
  }
  return {survey.keys.begin(), survey.keys.end()};
}

KernelEntry write_kernel_entry(const ow_operator_def& op, const KernelSurvey& survey,
                               std::optional<uint64_t> key, const fs::path& source) {
  const KernelSurvey::Kernel& kernel = find_kernel(op, survey, source);
  check_parameters(op, survey, kernel);
  if (kernel.is_template && !survey.selects_templates) {
    fail(OW_INVALID_ARGUMENT,
         "{}: the kernel is a template, so its source must include ASCENDC_TPL_ARGS_DECL and "
         "ASCENDC_TPL_SEL",
         kernel.location);
  }
  std::string constant_key = key ? fmt::format("#define TILING_KEY_VAR {}UL\n", *key) : "";
  if (survey.has_computed_key) constant_key = "#define OPWRIGHT_KEYS_ARE_COMPUTED\n";
  return {constant_key + "#include <opwright_ascendc/operator_kernel.h>\n" +
              tiling_definitions(op, survey, key),
          kernel.is_template ? template_entry(kernel) : plain_entry(kernel, survey, key)};
}

}  // namespace opwright::opbuild
