"""Writes model.tflite: one custom operator on int8. Needs the package flatbuffers."""

from collections.abc import Sequence
from pathlib import Path

import flatbuffers

CUSTOM, INT8, SCHEMA_VERSION = 32, 9, 3


def one_node_model(
    custom_code: str, shape: Sequence[int], zero_point: int = 0, options: bytes = b""
) -> bytes:
    """The operator reads tensor 0 and writes tensor 1, which are alike."""
    builder = flatbuffers.Builder()

    def vector(kind: str, items: Sequence[float]) -> tuple[str, int]:
        size = 8 if kind == "Int64" else 4
        builder.StartVector(size, len(items), size)
        for item in reversed(items):
            getattr(builder, f"Prepend{kind}")(item)
        return "UOffsetTRelative", builder.EndVector()

    def table(fields: dict[int, tuple[str, int]]) -> int:
        """By their slots in LiteRT's schema."""
        builder.StartObject(max(fields, default=0) + 1)
        for slot, (kind, value) in fields.items():
            getattr(builder, f"Prepend{kind}Slot")(slot, value, 0)
        return builder.EndObject()

    def link(offset: int) -> tuple[str, int]:
        return "UOffsetTRelative", offset

    def tables(*offsets: int) -> tuple[str, int]:
        return vector("UOffsetTRelative", offsets)

    def tensor(name: str) -> int:
        quantisation = table({2: vector("Float32", [0.5]), 3: vector("Int64", [zero_point])})
        title = link(builder.CreateString(name))
        return table(
            {0: vector("Int32", shape), 1: ("Int8", INT8), 3: title, 4: link(quantisation)}
        )

    ports = {1: vector("Int32", [0]), 2: vector("Int32", [1])}
    operator = table(ports | {5: link(builder.CreateByteVector(options))})
    graph = table(ports | {0: tables(tensor("input"), tensor("output")), 3: tables(operator)})
    name = link(builder.CreateString(custom_code))
    code = table({0: ("Int8", CUSTOM), 1: name, 3: ("Int32", CUSTOM)})
    version = ("Uint32", SCHEMA_VERSION)
    model = table({0: version, 1: tables(code), 2: tables(graph), 4: tables(table({}))})
    builder.Finish(model, b"TFL3")
    return bytes(builder.Output())


if __name__ == "__main__":
    Path(__file__).with_name("model.tflite").write_bytes(one_node_model("custom-noop", [1, 16]))
