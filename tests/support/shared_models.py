"""Public LiteRT models with TFLite Micro's values, which are kept beside the checkout."""

import os
from pathlib import Path

import numpy as np
import pytest

BESIDE = Path(__file__).resolve().parents[3] / "shared/litert"
FOLDER = Path(os.environ.get("OPWRIGHT_LITERT_MODELS", BESIDE))
WITH_CUSTOM_OPERATORS = {"audio_preprocessor_int8", "custom_noop"}


def models_in(*folders):
    """As parameters of a test, which is skipped if they are absent."""
    paths = [path for folder in folders for path in sorted(FOLDER.glob(f"{folder}/*.tflite"))]
    absent = pytest.mark.skip(reason="OPWRIGHT_LITERT_MODELS names no folder of models")
    return [
        pytest.param(path, id=path.stem) for path in paths if path.stem not in WITH_CUSTOM_OPERATORS
    ] or [pytest.param(None, marks=absent)]


def recorded(path):
    """The inputs and the outputs in a file of values, each by sample."""
    with np.load(path) as arrays:
        sides = [
            [arrays[f"{side}_{i}"] for i in range(sum(name.startswith(side) for name in arrays))]
            for side in ("input", "output")
        ]
    return [[list(map(np.asarray, each)) for each in zip(*side, strict=True)] for side in sides]
