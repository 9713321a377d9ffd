"""The backend hccl: Gloo, on the CPU's view of the device's memory."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist
from torch._C._distributed_c10d import ProcessGroupGloo, Store, _create_work_from_future
from torch.utils import _pytree as pytree


def _on_host(value: Any) -> Any:
    def view(tensor: torch.Tensor) -> Any:
        return (
            torch.ops._opwright.on_host(tensor.detach()) if tensor.device.type == "npu" else tensor
        )

    return pytree.tree_map_only(torch.Tensor, view, value)


def _finished(result: Any) -> Any:
    future: torch.futures.Future[Any] = torch.futures.Future()
    future.set_result(pytree.tree_leaves(result))
    return _create_work_from_future(future)


def _collective(name: str) -> Callable[..., Any]:
    """It ends before it returns, which keeps it in the order of the stream."""

    def run(self: "_Group", first: Any, *others: Any, **options: Any) -> Any:
        getattr(self.host, name)(*_on_host((first, *others)), **options).wait()
        return _finished(first)

    return run


def _transfer(name: str) -> Callable[..., Any]:
    """Its caller waits, as both sides may send first."""
    return lambda self, *arguments: getattr(self.host, name)(*_on_host(arguments))


class _Group(dist.ProcessGroup):
    def __init__(self, store: Store, rank: int, size: int, timeout: timedelta) -> None:
        super().__init__(rank, size)
        gloo = dist.ProcessGroup.BackendType.GLOO
        backend = ProcessGroupGloo(store, rank, size, timeout)
        self.host = dist.ProcessGroup(store, rank, size)
        for group in (self.host, self):
            group._set_default_backend(gloo)
            group._register_backend(torch.device("cpu"), gloo, backend)
        self._name = self._description = ""

    def getBackendName(self) -> str:
        return "hccl"

    def setGroupName(self, name: str) -> None:
        self._name = name

    def getGroupName(self) -> str:
        return self._name

    def setGroupDesc(self, description: str) -> None:
        self._description = description

    def getGroupDesc(self) -> str:
        return self._description

    def barrier(self, *_: Any, **__: Any) -> Any:
        torch.accelerator.synchronize()
        return self.host.barrier()


_COLLECTIVES = (
    "_allgather_base",
    "_reduce_scatter_base",
    "all_gather_single",
    "all_gather_single_coalesced",
    "all_to_all_single",
    "allgather",
    "allgather_coalesced",
    "allgather_into_tensor_coalesced",
    "allreduce",
    "allreduce_coalesced",
    "alltoall",
    "alltoall_base",
    "broadcast",
    "gather",
    "reduce",
    "reduce_scatter",
    "reduce_scatter_single",
    "reduce_scatter_single_coalesced",
    "reduce_scatter_tensor_coalesced",
    "scatter",
)


def register() -> None:
    # Releases differ in their names for these.
    for name in _COLLECTIVES:
        if hasattr(dist.ProcessGroup, name):
            setattr(_Group, name, _collective(name))
    for name in ("send", "recv", "recv_anysource"):
        setattr(_Group, name, _transfer(name))
    dist.Backend.register_backend("hccl", _Group, devices=["npu"])
    dist.Backend.default_device_backend_map["npu"] = "hccl"
    dist.is_hccl_available = lambda: True  # type: ignore[attr-defined]
