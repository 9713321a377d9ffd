import int8_networks
import pytest
from litert_builder import check
from mixed_graphs import mixed_graph
from small_modules import needs_qemu


def test_tensors_that_share_an_arena_keep_their_values():
    for seed in range(12):
        model, outputs = mixed_graph(seed, 14)
        check(model.build(outputs))


@needs_qemu
@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m55"])
def test_the_same_in_two_memories_of_a_chip(workspace, target):
    memories = "memories: {fast: {size: 6KB}, slow: {}}\nplacement: {activations: [fast, slow]}"
    workspace.write({"config.yaml": memories})
    int8_networks.check(workspace, target, *mixed_graph(12, 24), "--config", "config.yaml")
