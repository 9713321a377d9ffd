"""opwright as an `onnx.backend`, as the onnx package's own tests want one."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper
from onnx.backend import base

from opwright.errors import UnsupportedError
from opwright.model import Model, load


class Representation(base.BackendRep):
    def __init__(self, model: Model) -> None:
        self.model = model
        self._outputs = base.namedtupledict("Outputs", [port.name for port in model.outputs])

    def run(self, inputs: Any, **_options: Any) -> tuple[Any, ...]:
        listed = inputs if isinstance(inputs, Mapping | list | tuple) else [inputs]
        outputs = self.model.run(listed)
        return self._outputs(*(outputs[port.name] for port in self.model.outputs))


def supports_device(device: str) -> bool:
    return device.partition(":")[0] == "CPU"


def prepare(model: onnx.ModelProto, device: str = "CPU", **options: Any) -> Representation:
    """The options that `opwright.load` knows go to it."""
    if not supports_device(device):
        raise UnsupportedError(f"opwright runs models on the CPU, not on {device}")
    known = {
        key: options[key] for key in options.keys() & {"threads", "ops", "precision", "shapes"}
    }
    return Representation(load(model.SerializeToString(), **known))


def is_compatible(model: onnx.ModelProto, device: str = "CPU", **options: Any) -> bool:
    try:
        prepare(model, device, **options)
    except UnsupportedError:
        return False
    return True


def run_model(
    model: onnx.ModelProto, inputs: Any, device: str = "CPU", **options: Any
) -> tuple[Any, ...]:
    return prepare(model, device, **options).run(inputs)


def run_node(
    node: onnx.NodeProto,
    inputs: Sequence[Any],
    device: str = "CPU",
    outputs_info: Any = None,
    **options: Any,
) -> tuple[Any, ...]:
    arrays = dict(zip(filter(None, node.input), map(np.asarray, inputs), strict=True))
    graph = helper.make_graph(
        [node],
        "node",
        [helper.make_empty_tensor_value_info(name) for name in arrays],
        [helper.make_empty_tensor_value_info(name) for name in node.output if name],
    )
    opset = helper.make_opsetid("", options.get("opset_version", onnx.defs.onnx_opset_version()))
    return run_model(helper.make_model(graph, opset_imports=[opset]), arrays, device, **options)
