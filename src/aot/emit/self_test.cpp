#include "aot/emit/self_test.h"

#include <algorithm>

#include "aot/emit/c_text.h"
#include "base/error.h"

namespace opwright::aot {
namespace {

// Samples take flash, so there are more than one only while they are small.
constexpr size_t kBudgetBytes = 8192;

size_t samples_to_keep(const firmware::Program& program, const Samples& samples) {
  // The self-test is given a context, and cannot make its state fresh.
  if (has_state(program) && !samples.carries_state) return 1;
  size_t bytes = 1;
  for (const auto* ports : {&program.inputs, &program.outputs}) {
    for (const firmware::Port& port : *ports) bytes += port.type.bytes();
  }
  return std::clamp<size_t>(kBudgetBytes / bytes, 1, samples.count);
}

std::string source_of(const Samples& samples) {
  if (!samples.golden_name.empty()) return "the file " + samples.golden_name;
  if (std::ranges::none_of(samples.outputs, [](const auto& each) { return each.has_value(); }))
    return "none, so this is only a smoke check that the model runs";
  return "opwright's own kernels on seeded inputs, not an independent source";
}

std::string float_literal(float value) { return scalar_literal("float", &value); }

std::string define_array(const std::string& name, int32_t dtype, std::string_view bytes) {
  const std::string_view type = storage_type(dtype);
  return fmt::format("static const {} {}[] = {{\n{}}};\n\n", type, name,
                     wrapped_values(type, bytes));
}

}  // namespace

Files emit_self_test(const ModuleFacts& module, const Samples& samples) {
  const size_t kept = samples_to_keep(module.program, samples);
  std::string arrays;
  const auto row = [&](const std::string& name, const ir::Type& type, std::string_view values) {
    if (values.empty()) return std::string("    {NULL, 0, 0, 0},\n");
    const int64_t count = ir::count_of(type.dims);
    arrays += define_array(name, type.dtype, values.substr(0, kept * type.bytes()));
    const double tolerance = type.dtype == OW_DTYPE_FLOAT32 ? absolute_tolerance(values) : -1;
    return fmt::format("    {{{0}, {1}, sizeof {0}[0], {2}}},\n", name, count,
                       float_literal(tolerance));
  };
  std::string inputs;
  for (size_t i = 0; i < samples.inputs.size(); ++i)
    inputs += row(fmt::format("input_{}", i), module.program.inputs[i].type, samples.inputs[i]);
  std::string outputs;
  for (size_t i = 0; i < samples.outputs.size(); ++i) {
    outputs += row(fmt::format("output_{}", i), module.program.outputs[i].type,
                   samples.outputs[i].value_or(""));
  }

  const std::string stem = "test/" + module.layout.prefix + "_self_test";
  return {{stem + ".h",
           module.resource("self_test.h.in", {{"source", string_literal(source_of(samples))}})},
          {stem + ".c",
           module.resource("self_test.c.in", {{"samples", std::to_string(kept)},
                                              {"arrays", arrays},
                                              {"inputs", inputs},
                                              {"outputs", outputs},
                                              {"relative", float_literal(kRelativeTolerance)}})},
          {"test/main.c", module.resource("self_test_main.c.in")}};
}

}  // namespace opwright::aot
