"""The example operators against their float64 references."""

import runpy

import numpy as np
import pytest
from ml_dtypes import bfloat16, finfo

import opwright as ow

pytestmark = pytest.mark.xdist_group("examples")

TYPES = [np.float16, bfloat16]


@pytest.fixture(scope="module")
def ops(module_workspace, pytestconfig):
    return module_workspace.build(pytestconfig.rootpath / "examples")


def reference_of(root, folder, name):
    return runpy.run_path(str(root / "examples" / folder / "reference.py"))[name]


def normal(dtype, *shapes):
    random = np.random.default_rng(0)
    return [random.normal(size=shape).astype(dtype) for shape in shapes]


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("activation", ["relu", "gelu", "silu"])
@pytest.mark.parametrize(("m", "k", "n"), [(1, 1, 1), (17, 33, 5), (130, 70, 259), (700, 48, 1500)])
def test_matmul_activation(ops, root, dtype, activation, m, k, n):
    reference = reference_of(root, "matmul_activation", "MatmulActivation")
    a, b = normal(dtype, (m, k), (k, n))
    for bias in (None, *normal(np.float32, n)):
        expected = reference(a, b, bias, activation)
        result = ops.MatmulActivation(a, b, bias, activation)
        np.testing.assert_allclose(result, expected, rtol=1e-5, atol=1e-6 * k)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize(
    ("heads", "queries", "keys", "depth"),
    [(1, 1, 1, 16), (3, 70, 200, 80), (2, 200, 65, 128), (15, 129, 129, 64)],
)
def test_flash_attention(ops, root, dtype, causal, heads, queries, keys, depth):
    reference = reference_of(root, "flash_attention", "FlashAttention")
    q, k, v = normal(dtype, *((2, heads, length, depth) for length in (queries, keys, keys)))
    # The weights and the result are each rounded once.
    tolerance = float(finfo(dtype).eps) * float(np.abs(v).max())
    for scale in (0.0, 4.0):
        result = ops.FlashAttention(q, k, v, causal, scale).astype(np.float64)
        np.testing.assert_allclose(result, reference(q, k, v, causal, scale), 0, tolerance)


def test_shapes_that_do_not_fit_are_refused(ops, capfd):
    with pytest.raises(ow.InvalidArgumentError, match="MatmulActivation: the tiling function"):
        ops.MatmulActivation(*normal(np.float16, (2, 3), (4, 5)))
    with pytest.raises(ow.InvalidArgumentError, match="FlashAttention: the tiling function"):
        ops.FlashAttention(*normal(np.float16, *3 * [(1, 1, 4, 20)]))
    assert "the depth must be a multiple of 16" in capfd.readouterr().err
