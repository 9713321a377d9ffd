"""A kernel that leaves for firmware takes along all that its build could see."""

import numpy as np
import operators
from models import model_of


def test_a_header_beside_the_host_code_goes_along(workspace):
    files = operators.scaled()
    kernel = "scaled/op_kernel/scaled.cpp"
    files[kernel] = '#include "factor.h"\n' + files[kernel]
    x = np.arange(8, dtype=np.float32)
    model = model_of("y = local.Scaled(x)", {"x": x}).SerializeToString()
    workspace.write(files | {"scaled/op_host/factor.h": "#define FACTOR 5\n", "net.onnx": model})
    np.savez(workspace.path / "golden.npz", x=x, y=5 * x)
    command = "convert net.onnx --ops scaled --target host -o out --verify golden.npz"
    assert "1 of 1 output" in workspace.opwright(*command.split()).stdout
