"""Writes net.onnx and net.tflite, which both compute Snake(2 * x), and values for them.

Needs the packages onnx and flatbuffers. Exporters write such custom nodes from a framework.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import flatbuffers
import numpy as np
import onnx
from flatbuffers import flexbuffers
from reference import Snake

ALPHA, SHAPE = 0.75, [1, 20, 33]
ONNX_TEXT = f"""
<ir_version: 10, opset_import: ["" : 21, "audio" : 1]>
net (float{SHAPE} x) => (float{SHAPE} y) {{
    twice = Add (x, x)
    y = audio.Snake <alpha = {ALPHA}> (twice)
}}
"""
ADD, CUSTOM, SCHEMA_VERSION = 0, 32, 3
LINK = "UOffsetTRelative"


def litert_model() -> bytes:
    builder = flatbuffers.Builder()

    def vector(kind: str, items: Sequence[int]) -> tuple[str, int]:
        builder.StartVector(4, len(items), 4)
        for item in reversed(items):
            getattr(builder, f"Prepend{kind}")(item)
        return LINK, builder.EndVector()

    def table(fields: dict[int, tuple[str, int]]) -> int:
        """By their slots in LiteRT's schema."""
        builder.StartObject(max(fields, default=0) + 1)
        for slot, (kind, value) in fields.items():
            getattr(builder, f"Prepend{kind}Slot")(slot, value, 0)
        return builder.EndObject()

    def ports(inputs: list[int], outputs: list[int]) -> dict[int, tuple[str, int]]:
        return {1: vector("Int32", inputs), 2: vector("Int32", outputs)}

    tensors = [
        table({0: vector("Int32", SHAPE), 3: (LINK, builder.CreateString(name))})
        for name in ("x", "twice", "y")
    ]
    options = builder.CreateByteVector(bytes(flexbuffers.Dumps({"alpha": ALPHA})))
    nodes = [
        table(ports([0, 0], [1])),
        table(ports([1], [2]) | {0: ("Uint32", 1), 5: (LINK, options)}),
    ]
    graph = table(ports([0], [2]) | {0: vector(LINK, tensors), 3: vector(LINK, nodes)})
    codes = [
        table({0: ("Int8", ADD)}),
        table({0: ("Int8", CUSTOM), 1: (LINK, builder.CreateString("Snake"))}),
    ]
    lists = {1: vector(LINK, codes), 2: vector(LINK, [graph]), 4: vector(LINK, [table({})])}
    builder.Finish(table({0: ("Uint32", SCHEMA_VERSION)} | lists), b"TFL3")
    return bytes(builder.Output())


if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
    onnx.save(onnx.parser.parse_model(ONNX_TEXT), folder / "net.onnx")
    (folder / "net.tflite").write_bytes(litert_model())
    x = np.random.default_rng(0).standard_normal(SHAPE, np.float32)
    np.savez(folder / "in.npz", x=x)
    np.savez(folder / "golden.npz", x=x, y=Snake(2 * x, ALPHA).astype(np.float32))
