"""Streams and events."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from opwright.torch.npu.devices import Device, current_device, index_of, set_device

_DEFAULT_HANDLE = 1


class Stream(torch.Stream):
    """A priority is about speed, and has no effect here."""

    def __new__(cls, device: Device = None, priority: int = 0, **identity: int) -> "Stream":
        arguments: dict[str, Any] = identity or {"device": torch.device("npu", index_of(device))}
        return super().__new__(cls, **arguments)

    @property
    def npu_stream(self) -> int:
        """Its aclrtStream, without a drain of the task queue."""
        return self.stream_id or _DEFAULT_HANDLE

    def record_event(self, event: torch.Event | None = None) -> torch.Event:
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: torch.Event) -> None:
        event.wait(self)

    def wait_stream(self, stream: torch.Stream) -> None:
        self.wait_event(stream.record_event())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, torch.Stream) and _identity(self) == _identity(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(tuple(_identity(self).values()))


class _EventType(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, torch.Event) and instance.device.type == "npu"


class Event(torch.Event, metaclass=_EventType):
    """Gives a plain torch.Event, as elapsed_time takes no subclass."""

    def __new__(
        cls, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False
    ) -> Any:
        if interprocess:
            raise NotImplementedError("opwright's events cannot be shared between processes")
        return torch.Event("npu", enable_timing=enable_timing)


def _identity(stream: torch.Stream) -> dict[str, int]:
    return {name: getattr(stream, name) for name in ("stream_id", "device_index", "device_type")}


def current_stream(device: Device = None) -> Stream:
    return Stream(None, 0, **_identity(torch.accelerator.current_stream(index_of(device))))


def default_stream(device: Device = None) -> Stream:
    return Stream(None, 0, **_identity(current_stream(device)) | {"stream_id": 0})


def set_stream(stream: torch.Stream | None) -> None:
    if stream is not None:
        torch.accelerator.set_stream(stream)


@contextmanager
def stream(stream: torch.Stream | None) -> Iterator[None]:
    """Makes it the current stream, and its device the current one, for a `with` block."""
    outer_device, outer = current_device(), current_stream(stream.device if stream else None)
    set_stream(stream)
    try:
        yield
    finally:
        set_stream(outer)
        set_device(outer_device)
