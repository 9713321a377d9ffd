"""A file of each version, as that version wrote it, still gives its values."""

from pathlib import Path

import numpy as np
import pytest
from models import assert_close, peer_outputs

import opwright as ow

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize(
    ("name", "tolerance"), [("version1.owm", 1e-5), ("version1-bf16.owm", 3e-2)]
)
def test_a_stored_model_opens_whole(name, tolerance):
    stored = np.load(FIXTURES / "inputs.npz")
    inputs = {"image": stored["image"].astype("float32", "C"), "word": stored["word"]}
    model = ow.load(FIXTURES / name)
    assert [(port.name, port.size_names[0]) for port in model.inputs] == [
        ("image", "batch"),
        ("word", "batch"),
    ]
    assert_close(
        model.run(inputs).values(), peer_outputs(FIXTURES / "network.onnx", inputs), tolerance
    )


def test_the_current_version_has_a_fixture(tmp_path):
    ow.load(FIXTURES / "network.onnx").save(tmp_path / "now.owm")
    version = int.from_bytes((tmp_path / "now.owm").read_bytes()[4:8], "little")
    assert (FIXTURES / f"version{version}.owm").exists()
