"""A custom operator that copies its input: a parser, a class, and the key that ties them."""

from opwright import InvalidArgumentError
from opwright.aot import AirOperator, AotOperator, Node, RegistryContext, custom_code_to_op_key

KEY = custom_code_to_op_key("custom-noop")


def parse(node: Node) -> AirOperator:
    if len(node.inputs) != 1 or len(node.outputs) != 1:
        raise InvalidArgumentError("it takes one input and gives one output")
    return AirOperator(op_type=KEY)


class CustomNoop(AotOperator):
    has_init = False

    def resolve(self) -> None:
        x, y = self.node.inputs[0], self.node.outputs[0]
        for name in ("dtype", "nbytes", "scales", "zero_points"):
            if getattr(x, name) != getattr(y, name):
                raise InvalidArgumentError(f"its input and its output differ in {name}")
        self.may_overwrite(0)

    def emit(self) -> None:
        x, y = self.node.inputs[0], self.node.outputs[0]
        self.write_source(f"""\
#include "{self.symbol}.h"

#include <string.h>

int32_t {self.symbol}_run({self.node.prefix}_model_context_t *ctx) {{
  const {x.c_type} *input = (const {x.c_type} *){x.pointer};
  {y.c_type} *output = ({y.c_type} *){y.pointer};
  if (input != output) memcpy(output, input, {x.nbytes});
  return 0;
}}
""")


def customize_registry(context: RegistryContext) -> None:
    context.register_parser(KEY, parse)
    context.register_operator(KEY, CustomNoop)
