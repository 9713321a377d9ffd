"""A streaming filter: each channel's quantile over its last frames. At 0.5 it is the median."""

from dataclasses import dataclass
from pathlib import Path

from opwright import InvalidArgumentError, UnsupportedError
from opwright.aot import AirOperator, AotOperator, Node, RegistryContext, custom_code_to_op_key

KEY = custom_code_to_op_key("running-quantile")


@dataclass(frozen=True)
class Options:
    window: int
    quantile: float = 0.5


def parse(node: Node) -> AirOperator:
    options = node.read_options(Options)
    if options.window < 1 or not 0 <= options.quantile <= 1:
        raise InvalidArgumentError(f"it needs a window, and a quantile from 0 to 1, not {options}")
    return AirOperator(KEY, options)


class RunningQuantile(AotOperator):
    options: Options

    def resolve(self) -> None:
        if len(self.node.inputs) != 1 or len(self.node.outputs) != 1:
            raise InvalidArgumentError("it takes one input and gives one output")
        x, y = self.node.inputs[0], self.node.outputs[0]
        if x.dtype != "int8" or len(x.shape) != 2 or len(x.scales) != 1:
            raise UnsupportedError("it takes only int8[frames, channels] with one scale")
        for name in ("dtype", "shape", "scales", "zero_points"):
            if getattr(x, name) != getattr(y, name):
                raise InvalidArgumentError(f"its input and its output differ in {name}")
        self.add_state(self.options.window * x.shape[1])  # the last frames, as a ring
        self.add_state(4)  # the place of the oldest
        self.add_scratch(self.options.window)
        self.may_overwrite(0)

    def emit(self) -> None:
        node, window = self.node, self.options.window
        x, y, (history, oldest), (ordered,) = *node.inputs, *node.outputs, node.state, node.scratch
        rank = int(self.options.quantile * (window - 1))
        # All nodes share the kernel. Its prefix lets two models live in one program.
        for name in ("quantile_kernel.h", "quantile_kernel.c"):
            text = Path(__file__).with_name(name).read_text().replace("PREFIX", node.prefix)
            self.write_file(f"src/{node.prefix}_{name}", text)
        self.write_source(f"""\
#include "{self.symbol}.h"

#include <string.h>

#include "{node.prefix}_quantile_kernel.h"

int32_t {self.symbol}_init({node.prefix}_model_context_t *ctx) {{
  memset({history.pointer}, {x.zero_points[0]}, {history.nbytes});
  return 0;
}}

int32_t {self.symbol}_run({node.prefix}_model_context_t *ctx) {{
  const {node.prefix}_quantile_sizes sizes = {{{x.shape[0]}, {x.shape[1]}, {window}, {rank}}};
  {node.prefix}_quantile(&sizes, {x.pointer}, {y.pointer},
               {history.pointer}, {oldest.pointer},
               {ordered.pointer});
  return 0;
}}
""")


def customize_registry(context: RegistryContext) -> None:
    context.register_parser(KEY, parse)
    context.register_operator(KEY, RunningQuantile)
