"""Tensors on the CPU, where opwright's Python functions take arrays."""

import numpy as np
import pytest
import torch

import opwright as ow


def negated(tensor):
    builder = ow.GraphBuilder("negate")
    x = builder.input("x", str(tensor.dtype).removeprefix("torch."), list(tensor.shape))
    session = ow.Session()
    session.add_graph(0, builder.build([-x]))
    return session.run_graph(0, [tensor])[0].numpy()


class Marked(torch.Tensor):
    pass


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.int64])
@pytest.mark.parametrize(
    "view",
    [
        lambda x: x,
        lambda x: x.T[1:, ::2],
        lambda x: x[2, 3],
        lambda x: x[:0],
        lambda x: x[1].expand(3, 6),
        lambda x: x.as_subclass(Marked),
        lambda x: torch.nn.Parameter(x, x.is_floating_point()),
    ],
)
def test_any_view_is_read(dtype, view):
    tensor = view(torch.arange(24).reshape(4, 6).to(dtype))
    expected = (-tensor).detach().double().numpy()
    np.testing.assert_array_equal(negated(tensor).astype(np.float64), expected, strict=True)


def test_a_tensor_can_still_grow_afterwards():
    tensor = torch.ones(4)
    negated(tensor)
    assert tensor.resize_(1000)[:4].tolist() == [1, 1, 1, 1]


def test_a_pending_negation_is_refused():
    with pytest.raises(ow.InvalidArgumentError, match="resolve_neg"):
        negated(torch.ones(2, dtype=torch.complex64).conj().imag)


@pytest.mark.parametrize("tensor", [torch.ones(2, device="meta"), torch.ones(2).to_sparse()])
def test_a_tensor_without_dense_memory_is_refused(tensor):
    with pytest.raises(ow.InvalidArgumentError, match="NumPy or DLPack"):
        negated(tensor)
