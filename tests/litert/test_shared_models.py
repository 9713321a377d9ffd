import numpy as np
import pytest
from litert_builder import assert_same, run_on_host
from shared_models import models_in, recorded

import opwright as ow


@pytest.mark.parametrize("path", models_in("models", "edge"))
def test_goldens_and_streams(path):
    model = ow.load(path)
    samples, wanted = recorded(path.with_suffix(".golden.npz"))
    found = []
    for sample in samples:
        model.reset()
        found.append(list(model.run(sample).values()))
    assert_same(found, wanted)
    if (stream := path.with_suffix(".stream.npz")).exists():
        samples, wanted = recorded(stream)
        assert_same(run_on_host(path.read_bytes(), samples), wanted)


def numbers_in(path):
    return np.array(path.read_text().replace(",", " ").split(), np.int64)


@pytest.mark.parametrize("path", models_in("seanet"))
def test_published_vectors(path):
    model = ow.load(path)
    files = sorted(path.parent.glob(f"{path.stem}_input*.csv"))
    inputs = [
        numbers_in(file).astype(port.dtype).reshape(port.shape)
        for port, file in zip(model.inputs, files, strict=True)
    ]
    (found,) = model.run(inputs).values()
    wanted = numbers_in(next(path.parent.glob(f"{path.stem}_golden*.csv")))
    # TFLite Micro's own kernel misses these two by 1.
    assert np.abs(found.ravel() - wanted).max() <= (path.stem in ("sub0", "sub3"))
