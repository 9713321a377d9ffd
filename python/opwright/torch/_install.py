"""Tells PyTorch of the device."""

import atexit
import contextlib
import sys

import torch
from torch._dynamo.backends.registry import list_backends, register_backend
from torch._dynamo.device_interface import DeviceInterface, register_interface_for_device

from opwright import fx
from opwright._interrupts import is_ending_by_ctrl_c
from opwright.errors import UnsupportedError
from opwright.torch import _bridge, npu, replay_backend

_fallbacks = torch.library.Library("_", "IMPL")
_callbacks = torch.library.Library("_opwright", "FRAGMENT")


class _Interface(DeviceInterface):
    device = npu.device
    Event = npu.Event
    Stream = npu.Stream

    current_device = staticmethod(npu.current_device)
    current_stream = staticmethod(npu.current_stream)
    device_count = staticmethod(npu.device_count)
    is_available = staticmethod(npu.is_available)
    is_bf16_supported = staticmethod(npu.is_bf16_supported)
    set_device = staticmethod(npu.set_device)
    set_stream = staticmethod(npu.set_stream)
    stream = staticmethod(npu.stream)
    synchronize = staticmethod(npu.synchronize)


def install() -> None:
    owner = torch._C._get_privateuse1_backend_name()
    if owner != "privateuseone":
        raise UnsupportedError(
            f"PyTorch has room for one further device, and the backend {owner} has taken it"
        )
    _bridge.library()
    torch.utils.rename_privateuse1_backend("npu")
    _bridge.start()
    # The bridge calls it after Ctrl-C, so that KeyboardInterrupt is raised in place of its error.
    _callbacks.define("enter_python() -> ()")
    _callbacks.impl("enter_python", lambda: None, "CompositeExplicitAutograd")
    torch._register_device_module("npu", npu)
    sys.modules["torch.npu.amp"] = npu.amp
    torch.utils.generate_methods_for_privateuse1_backend(for_storage=True)
    # Older releases leave this to the backend.
    if not torch._C._dispatch_has_backend_fallback(torch._C.DispatchKey.AutogradPrivateUse1):
        _fallbacks.fallback(torch.library.fallthrough_kernel, "AutogradPrivateUse1")
    # A backward pass on a thread of the device would start a second team of OpenMP threads.
    torch.autograd.set_multithreading_enabled(False)
    atexit.register(_finish)

    register_interface_for_device("npu", _Interface)
    register_backend(replay_backend.compile_graph, "npugraph_ex")
    # An installed opwright is known already, by its entry point.
    if "opwright" not in list_backends():
        register_backend(fx.compile_graph, "opwright")
    if torch.distributed.is_available():
        from opwright.torch import distributed

        distributed.register()


def _finish() -> None:
    # A kernel's fault is in the log already.
    with contextlib.suppress(RuntimeError):
        if not is_ending_by_ctrl_c():
            npu.synchronize()
