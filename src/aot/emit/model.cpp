#include "aot/emit/model.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "aot/embedded.h"
#include "aot/emit/statements.h"
#include "base/ascii.h"
#include "firmware/lower.h"

namespace opwright::aot {
namespace {

using firmware::BufferId;
using firmware::Port;
using firmware::Program;
using firmware::Step;

std::vector<Port> reachable_tensors(const Program& program) {
  std::map<uint32_t, Port> by_number;
  const auto add = [&](const std::vector<Port>& ports) {
    for (const Port& port : ports) {
      if (port.buffer != firmware::kNoBuffer) by_number.emplace(port.number, port);
    }
  };
  add(program.inputs);
  add(program.outputs);
  for (const Step& step : program.steps) {
    if (!step.external) continue;
    add(step.external->inputs);
    add(step.external->outputs);
    add(step.external->scratch);
    add(step.external->state);
  }
  std::vector<Port> tensors;
  tensors.reserve(by_number.size());
  for (const auto& [number, port] : by_number) tensors.push_back(port);
  return tensors;
}

std::vector<std::string> operator_names(const Program& program) {
  std::vector<std::string> names;
  for (const Step& step : program.steps) {
    if (step.kind == firmware::StepKind::kOperator) names.push_back(step.name);
  }
  return names;
}

std::string type_enumerator(int32_t dtype) {
  return "OW_MODEL_TYPE_" + ascii::upper_case(ow_dtype_name(dtype));
}

std::string header(const Program& program, const Target& target, const Layout& layout,
                   std::span<const Port> tensors) {
  const std::vector<size_t>& arenas = program.arena_bytes;
  std::string counts = fmt::format(
      "#define OW_MODEL_INPUTS {}\n#define OW_MODEL_OUTPUTS {}\n#define OW_MODEL_OPERATORS {}\n"
      "#define OW_MODEL_TENSORS {}\n#define OW_MODEL_ARENAS {}\n"
      "// All the RAM of an instance, but its context and the stack.\n"
      "#define OW_MODEL_ARENA_BYTES {}\n",
      program.inputs.size(), program.outputs.size(), operator_names(program).size(),
      std::max<size_t>(tensors.size(), 1), arenas.size(),
      std::accumulate(arenas.begin(), arenas.end(), size_t{0}));
  for (size_t i = 0; arenas.size() > 1 && i < arenas.size(); ++i) {
    counts += fmt::format("#define OW_MODEL_{}_ARENA_BYTES {}\n",
                          ascii::upper_case(layout.arena_names.at(i)), arenas[i]);
  }
  std::vector<std::string> types;
#define OW_LIST_TYPE(NAME, number, bits, name, kernel_type) \
  types.push_back(fmt::format("  {} = {}", type_enumerator(number), number));
  OW_DTYPES(OW_LIST_TYPE)
#undef OW_LIST_TYPE
  std::vector<std::string> indices;
  for (const Port& port : tensors) indices.push_back(fmt::format("ow_tensor_{}", port.number));
  if (indices.empty()) indices.emplace_back("ow_tensor_none");
  const std::string init_arenas = fmt::format(
      "// The same, with each arena in a memory of its own. Their order is: {}.\n"
      "int32_t ow_model_init_arenas(ow_model_context_t *ctx, void *const arenas[], "
      "const size_t bytes[]);\n",
      fmt::join(layout.arena_names, ", "));
  return filled_resource("model.h.in", {{"TARGET", std::string(target.name)},
                                        {"COUNTS", counts},
                                        {"TYPES", fmt::format("{}", fmt::join(types, ",\n"))},
                                        {"TENSORS", wrapped_list(indices, "  ")},
                                        {"INIT_ARENAS", arenas.size() > 1 ? init_arenas : ""}});
}

std::string port_table(std::string_view side, const std::vector<Port>& ports) {
  if (ports.empty()) return "";
  std::string shapes;
  std::string rows;
  for (size_t i = 0; i < ports.size(); ++i) {
    const ir::Type& type = ports[i].type;
    const std::string shape =
        type.dims.empty() ? "NULL" : fmt::format("ow_model_{}_{}_shape", side, i);
    if (!type.dims.empty())
      shapes +=
          fmt::format("static const int32_t {}[] = {{{}}};\n", shape, fmt::join(type.dims, ", "));
    const float scale = type.quantisation ? type.quantisation->scales[0] : 0;
    const int32_t zero_point = type.quantisation ? type.quantisation->zero_points[0] : 0;
    rows += fmt::format("    {{{}, {}, {}, {}, {}, {}, {}}},\n", string_literal(ports[i].name),
                        type_enumerator(type.dtype), type.dims.size(), shape,
                        scalar_literal("float", &scale), scalar_literal("int32_t", &zero_point),
                        type.bytes());
  }
  return fmt::format("{}static const ow_model_tensor_info_t ow_model_{}s[] = {{\n{}}};\n", shapes,
                     side, rows);
}

std::string accessors(const std::string& side, const std::vector<Port>& ports) {
  std::vector<size_t> bytes;
  std::vector<std::string> tensors;
  for (const Port& port : ports) {
    bytes.push_back(port.type.bytes());
    tensors.push_back(fmt::format("ow_tensor_{}", port.number));
  }
  return filled_resource(ports.empty() ? "model_no_ports.c.in" : "model_ports.c.in",
                         {{"SIDE", side},
                          {"SIDES", ascii::upper_case(side) + "S"},
                          {"BYTES", fmt::format("{}", fmt::join(bytes, ", "))},
                          {"TENSORS", fmt::format("{}", fmt::join(tensors, ", "))}});
}

std::string model_source(const Program& program, const Statements& statements) {
  std::string includes;
  for (const Step& step : program.steps) {
    if (step.external) includes += fmt::format("#include \"ow_{}.h\"\n", step.name);
  }
  std::vector<std::string> names = operator_names(program);
  const bool has_operators = !names.empty();
  for (std::string& name : names) name = string_literal(name);
  names.emplace_back("NULL");
  std::string carving;
  for (size_t i = 1; i < program.arena_bytes.size(); ++i) {
    carving += fmt::format(
        "  arenas[{}] = arena != NULL && sizes[0] > 0 ? (uint8_t *)arenas[{}] + sizes[{}] : "
        "NULL;\n",
        i, i - 1, i - 1);
  }
  return filled_resource(
      "model.c.in",
      {{"INCLUDES", includes},
       {"PARAMETERS", statements.parameters},
       {"PORTS", port_table("input", program.inputs) + port_table("output", program.outputs)},
       {"OPERATOR_NAMES", wrapped_list(names, "      ")},
       {"INIT_LINKAGE", program.arena_bytes.size() > 1 ? "" : "static "},
       {"ARENA_SIZES", fmt::format("{}", fmt::join(program.arena_bytes, ", "))},
       {"INIT", statements.init},
       {"CARVING", carving},
       {"NOTIFY", has_operators ? filled_resource("model_notify.c.in") : ""},
       {"RUN", statements.run},
       {"ACCESSORS", accessors("input", program.inputs) + accessors("output", program.outputs)}});
}

std::string guard_for(const Program& program, const Target& target) {
  const bool is_portable = std::ranges::all_of(program.steps, [](const Step& step) {
    return std::ranges::all_of(step.calls,
                               [](const auto& call) { return call.kernel.run != nullptr; });
  });
  if (is_portable || target.instructions == InstructionSet::kPortable) return "";
  const bool is_helium = target.instructions == InstructionSet::kHelium;
  return fmt::format(
      "\n#if !defined({})\n#error \"This module is for {}: build it with flags such as {}, or "
      "convert for the target portable\"\n#endif\n",
      is_helium ? "__ARM_FEATURE_MVE" : "__ARM_FEATURE_DSP", target.name, target.flags);
}

void add_constants(const Program& program, const Layout& layout, Files& files) {
  std::string declarations;
  std::string definitions;
  for (const BufferId id : used_constants(program)) {
    const firmware::Buffer& buffer = program.buffers[id];
    const std::string_view type = storage_type(buffer.array.type.dtype);
    const std::string_view bytes = buffer.array.contents();
    // C has no empty arrays.
    const std::string array =
        fmt::format("const {} {}[{}]", type, constant_name(id),
                    std::max<size_t>(bytes.size() / bytes_of_scalar(type), 1));
    const auto section = layout.sections.find(id);
    declarations += fmt::format("extern {};  // {}\n", array, string_literal(buffer.name));
    definitions += fmt::format("\n// {}, {}\n{} OW_ALIGNED{} = {{\n{}}};\n",
                               string_literal(buffer.name), describe(buffer.array.type), array,
                               section == layout.sections.end()
                                   ? ""
                                   : " OW_SECTION(" + string_literal(section->second) + ")",
                               bytes.empty() ? "    0" : wrapped_values(type, bytes));
  }
  files["src/ow_constants.h"] =
      filled_resource("model_constants.h.in", {{"CONSTANTS", declarations}});
  files["src/ow_constants.c"] = filled_resource(
      "model_constants.c.in",
      {{"ALIGNMENT", std::to_string(firmware::kAlignment)}, {"CONSTANTS", definitions}});
}

}  // namespace

std::vector<BufferId> used_constants(const Program& program) {
  std::set<BufferId> used;
  for (const Step& step : program.steps) {
    for (const auto* buffers : {&step.reads, &step.writes}) {
      for (const BufferId id : *buffers) {
        const firmware::Buffer& buffer = program.buffers[id];
        if (buffer.role == firmware::Role::kConstant ||
            (buffer.role == firmware::Role::kState && !filling_of(buffer)))
          used.insert(id);
      }
    }
  }
  return {used.begin(), used.end()};
}

Files emit_model(const Program& program, const Target& target, const Layout& layout) {
  const std::vector<Port> tensors = reachable_tensors(program);
  KernelLibrary library(program.sources);
  const Statements statements = emit_statements(program, tensors, library);
  Files files = {{"include/ow_model.h", header(program, target, layout, tensors)},
                 {"src/ow_model.c", model_source(program, statements)},
                 {"src/ow_kernels.h",
                  filled_resource("model_kernels.h.in", {{"GUARD", guard_for(program, target)},
                                                         {"KERNELS", library.source()}})}};
  add_constants(program, layout, files);
  Files named;
  for (const auto& [path, text] : files)
    named[with_prefix(path, layout.prefix)] = with_prefix(text, layout.prefix);
  return named;
}

}  // namespace opwright::aot
