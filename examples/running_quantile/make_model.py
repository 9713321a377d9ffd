"""Writes model.tflite, and in model.stream.npz what NumPy makes of a random signal."""

import argparse
import runpy
from pathlib import Path

import numpy as np
from flatbuffers import flexbuffers
from numpy.lib.stride_tricks import sliding_window_view

HERE = Path(__file__).resolve().parent
RUNS, FRAMES, CHANNELS, ZERO_POINT = 6, 4, 10, -7

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--window", type=int, default=9)
parser.add_argument("--quantile", type=float, default=0.75)
options = parser.parse_args()

one_node_model = runpy.run_path(str(HERE.parent / "custom_noop/make_model.py"))["one_node_model"]
payload = bytes(flexbuffers.Dumps(vars(options)))
model = one_node_model("running-quantile", [FRAMES, CHANNELS], ZERO_POINT, payload)
(HERE / "model.tflite").write_bytes(model)

signal = np.random.default_rng(0).integers(-128, 128, (RUNS * FRAMES, CHANNELS), np.int8)
after_silence = np.pad(signal, [(options.window - 1, 0), (0, 0)], constant_values=ZERO_POINT)
windows = sliding_window_view(after_silence, options.window, axis=0)
filtered = np.quantile(windows, options.quantile, axis=-1, method="lower")
runs = (RUNS, FRAMES, CHANNELS)
np.savez(HERE / "model.stream.npz", input_0=signal.reshape(runs), output_0=filtered.reshape(runs))
