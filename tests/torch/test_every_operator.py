"""PyTorch's own samples of each operator give on the device what they give on the CPU."""

import itertools

import pytest
import torch
from torch.testing import assert_close
from torch.utils import _pytree as pytree

import opwright.torch  # noqa: F401

pytestmark = [pytest.mark.filterwarnings("ignore"), pytest.mark.xdist_group("every operator")]

# Its second argument must stay on the CPU, as on every device.
WITH_HOST_ARGUMENT = "tensor_split"


def seed(number):
    """torch.manual_seed keeps a traceback for each device that is not started, which takes long."""
    torch.default_generator.manual_seed(number)
    torch.npu.manual_seed(number)


def moved(sample, device):
    def move(value):
        if isinstance(value, torch.Tensor):
            return value.detach().to(device, copy=True).requires_grad_(value.requires_grad)
        return device if isinstance(value, str | torch.device) and str(value) == "cpu" else value

    return pytree.tree_map(move, ([sample.input, *sample.args], sample.kwargs))


def differentiable(values):
    return [each for each in pytree.tree_leaves(values) if getattr(each, "requires_grad", False)]


def with_gradients(op, arguments, options):
    seed(0)
    results = op(*arguments, **options)
    outputs, inputs = differentiable(results), differentiable((arguments, options))
    if not outputs or not inputs:
        return results, ()
    seeds = [torch.ones_like(each) for each in outputs]
    return results, torch.autograd.grad(outputs, inputs, seeds, allow_unused=True)


def in_place(op, arguments, options):
    seed(0)
    with torch.no_grad():
        return op.inplace_variant(*arguments, **options), arguments[0]


def into_out(op, arguments, options):
    with torch.no_grad():
        out = pytree.tree_map(lambda each: each.new_empty(0), op(*arguments, **options))
        seed(0)
        op(*arguments, **options, out=out)
    return out


def captured(op, arguments, options):
    """Gives None for what a capture refuses by name."""

    # Meta and the CPU differ on the statistics that it has no use for in evaluation.
    count = 1 if "native_batch_norm" in op.name else None
    if not any(getattr(each, "is_npu", False) for each in pytree.tree_leaves(arguments)):
        seed(0)
        return pytree.tree_leaves(op(*arguments, **options))[:count]
    graph = torch.npu.NPUGraph()
    try:
        with torch.no_grad(), torch.npu.graph(graph):
            results = op(*arguments, **options)
    except RuntimeError as error:
        if "not allowed during capture" in str(error) or "has no Meta kernel" in str(error):
            return None
        raise
    seed(0)
    graph.replay()
    return pytree.tree_leaves(results)[:count]


def all_samples():
    from torch.testing._internal.common_methods_invocations import op_db

    for op in op_db:
        if "empty" in op.name or op.name == WITH_HOST_ARGUMENT:
            continue
        if torch.float32 in op.supported_dtypes("cpu"):
            given = op.sample_inputs_func(op, "cpu", torch.float32, op.supports_autograd)
            for sample in itertools.islice(given, 0, 12, 4):
                leaves = pytree.tree_leaves((sample.input, sample.args))
                if all(getattr(each, "layout", torch.strided) == torch.strided for each in leaves):
                    yield op, sample


@pytest.fixture(scope="module")
def samples():
    seed(0)
    return list(all_samples())


@pytest.mark.parametrize("way", [with_gradients, in_place, into_out, captured])
def test_every_operator(samples, way):
    failures, passed = {}, set()
    for op, sample in samples:
        try:
            expected = way(op, *moved(sample, "cpu"))
        except Exception:
            continue  # The operator has no such form.
        try:
            if (results := way(op, *moved(sample, "npu"))) is not None:
                assert_close(
                    results, expected, check_device=False, equal_nan=True, rtol=1e-4, atol=1e-4
                )
                passed.add(op.name)
        except Exception as error:
            failures[op.name] = repr(error)[:200]
    assert not failures, "\n".join(f"{name}: {error}" for name, error in failures.items())
    assert len(passed) > 100
