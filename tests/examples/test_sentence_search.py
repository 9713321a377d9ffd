"""A real model with trained weights, from the Hugging Face hub."""

import sys

import huggingface_hub
import numpy as np
import pytest
from models import assert_close, peer_outputs

import opwright as ow

pytestmark = pytest.mark.xdist_group("hub")


@pytest.fixture
def minilm():
    try:
        huggingface_hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", "tokenizer.json")
        return huggingface_hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    except Exception as error:
        pytest.skip(f"the hub does not give the model: {error}")


@pytest.mark.usefixtures("minilm")
def test_the_example_finds_the_answer(root, workspace):
    script = root / "examples/sentence_search/search.py"
    lines = workspace.execute(sys.executable, script, "My internet is down.").stdout.splitlines()
    assert "router" in lines[0]


def test_changing_batches_and_lengths_with_padding(minilm):
    model = ow.load(minilm)
    for batch, length in [(1, 5), (3, 37)]:
        ids = np.random.default_rng(length).integers(1000, 30000, (batch, length))
        mask = (np.arange(length) < length - 9 * np.arange(batch)[:, None]).astype(np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids % 2}
        assert_close(model.run(inputs).values(), peer_outputs(minilm, inputs), 1e-4)
