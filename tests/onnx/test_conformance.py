"""The onnx package's own backend tests."""

import warnings

import numpy as np
import onnx
import pytest
from onnx.backend.test.loader import load_model_tests
from onnx.backend.test.runner import Runner

import opwright as ow
from opwright import onnx_backend

ORDINARY = {
    getattr(onnx.TensorProto, name)
    for name in ["BOOL", "FLOAT", "FLOAT16", "BFLOAT16", "DOUBLE"]
    + [f"{sign}INT{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)]
}


def is_ordinary(model):
    ports = [*model.graph.input, *model.graph.output]
    return all(port.type.tensor_type.elem_type in ORDINARY for port in ports) and all(
        node.domain in ("", "ai.onnx") for node in model.graph.node
    )


def array_of(value):
    is_proto = isinstance(value, onnx.TensorProto)
    return onnx.numpy_helper.to_array(value) if is_proto else np.asarray(value)


def is_within_rounding(wanted, found):
    """Some expected values carry the rounding of a float32 computation, where ours are exact."""
    return all(
        a.dtype == b.dtype == np.float32
        and a.shape == b.shape
        and np.abs(a - b).max() <= np.finfo(np.float32).eps * np.abs(a).max()
        for a, b in zip(wanted, found, strict=True)
    )


def outcome_of(case):
    try:
        prepared = onnx_backend.prepare(case.model)
        for inputs, outputs in case.data_sets:
            wanted, found = list(map(array_of, outputs)), prepared.run(list(map(array_of, inputs)))
            Runner.assert_similar_outputs(wanted, found, case.rtol, case.atol)
    except ow.UnsupportedError:
        return "refused"
    except AssertionError:
        return "rounded" if is_within_rounding(wanted, found) else "wrong"
    return "passed"


def test_node_tests_pass_or_are_refused():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        cases = load_model_tests(kind="node")
    outcomes = {}
    for case in cases:
        case.model = case.model or onnx.load(f"{case.model_dir}/model.onnx")
        outcomes[case.name] = outcome_of(case)
    assert [name for name, outcome in outcomes.items() if outcome == "wrong"] == []
    ordinary = [outcomes[case.name] for case in cases if is_ordinary(case.model)]
    print({outcome: ordinary.count(outcome) for outcome in set(ordinary)}, "of", len(ordinary))
    assert len(ordinary) > 1400
    assert ordinary.count("passed") >= 0.95 * len(ordinary)


def test_one_node_runs():
    node = onnx.helper.make_node("Sub", ["a", "b"], ["difference"])
    outputs = onnx_backend.run_node(node, [np.array([5, 7]), np.array([1])])
    assert outputs["difference"].tolist() == [4, 6]


def test_only_the_cpu_is_a_device():
    assert onnx_backend.supports_device("CPU")
    with pytest.raises(ow.UnsupportedError, match="not on CUDA"):
        onnx_backend.prepare(onnx.ModelProto(), "CUDA")


def test_the_docs_have_the_table_of_the_registry(root, workspace):
    table = workspace.opwright("inspect", "--operators").stdout
    assert table.count("\n") > 190
    assert (root / "docs/onnx-operators.md").read_text().endswith(table)
