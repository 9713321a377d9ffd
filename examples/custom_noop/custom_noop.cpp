// The same operator as a shared library, for --plugin.
#include "opwright/cpp/convert.h"

namespace {

class CustomNoop : public ow::aot::AotOperator {
 public:
  bool has_init() const override { return false; }

  void resolve() override {
    const ow::aot::Operand& x = node().inputs.at(0);
    const ow::aot::Operand& y = node().outputs.at(0);
    if (x.dtype != y.dtype || x.bytes != y.bytes || x.scales != y.scales ||
        x.zero_points != y.zero_points)
      throw ow::Error(OW_INVALID_ARGUMENT, "its input and its output differ");
  }

  void emit() override {
    const ow::aot::Operand& x = node().inputs[0];
    const ow::aot::Operand& y = node().outputs[0];
    write_source("#include \"" + symbol() + ".h\"\n\n#include <string.h>\n\nint32_t " + symbol() +
                 "_run(" + node().prefix + "_model_context_t *ctx) {\n  memcpy(" + y.pointer() +
                 ", " + x.pointer() + ", " + std::to_string(x.bytes) + ");\n  return 0;\n}\n");
  }
};

void customize_registry(ow::aot::RegistryContext& context) {
  const std::string key = ow::aot::custom_code_to_op_key("custom-noop");
  context.register_parser(key, [key](const ow::aot::Node&) { return ow::aot::AirOperator{key}; });
  context.register_operator<CustomNoop>(key);
}

}  // namespace

OW_AOT_PLUGIN(customize_registry)
