from pathlib import Path

import pytest
import torch

# The tests run side by side, and OpenMP's waiting threads would hold up the others.
torch.set_num_threads(1)


def share_bridge(workspace):
    """Building it for each test would take minutes."""
    from opwright.torch import _bridge

    workspace.cache.mkdir(exist_ok=True)
    (workspace.cache / "torch").symlink_to(Path(_bridge.library()._name).parents[1])
    return workspace


@pytest.fixture
def workspace(workspace):
    return share_bridge(workspace)


@pytest.fixture(scope="module")
def module_workspace(module_workspace):
    return share_bridge(module_workspace)
