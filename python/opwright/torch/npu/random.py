"""The default generators. A seed gives the numbers that it gives on the CPU."""

from collections.abc import Iterable
from functools import cache

import torch
from torch.utils._python_dispatch import _disable_current_modes

from opwright.torch.npu.devices import Device, device_count, index_of


@cache
def _generators() -> list[torch.Generator]:
    with _disable_current_modes():
        return [torch.ops._opwright.default_generator(index) for index in range(device_count())]


def manual_seed(seed: int) -> None:
    _generators()[index_of(None)].manual_seed(int(seed))


def manual_seed_all(seed: int) -> None:
    for generator in _generators():
        generator.manual_seed(int(seed))


def seed() -> None:
    _generators()[index_of(None)].seed()


def seed_all() -> None:
    manual_seed_all(_generators()[0].seed())


def initial_seed() -> int:
    return _generators()[index_of(None)].initial_seed()


def get_rng_state(device: Device = None) -> torch.Tensor:
    return _generators()[index_of(device)].get_state()


def get_rng_state_all() -> list[torch.Tensor]:
    return [generator.get_state() for generator in _generators()]


def set_rng_state(new_state: torch.Tensor, device: Device = None) -> None:
    _generators()[index_of(device)].set_state(new_state)


def set_rng_state_all(new_states: Iterable[torch.Tensor]) -> None:
    for index, state in enumerate(new_states):
        set_rng_state(state, index)
