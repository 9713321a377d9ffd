"""unittest, with comparisons of tensors on any device."""

import unittest
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch

_SEED = 0


def run_tests() -> None:
    unittest.main()


class TestCase(unittest.TestCase):
    precision = 1e-5

    def setUp(self) -> None:
        torch.manual_seed(_SEED)
        np.random.seed(_SEED)

    def assertEqual(  # type: ignore[override]
        self, first: Any, second: Any, prec: Any = None, message: Any = "", **options: Any
    ) -> None:
        """Numbers may differ by `prec`."""
        if isinstance(prec, str):
            prec, message = None, prec
        message = options.get("msg", message)
        for a, b in self._pairs(first, second):
            if not (_is_numeric(a) and _is_numeric(b)):
                super().assertEqual(a, b, message or None)
                continue
            a, b = _as_tensor(a), _as_tensor(b)
            if options.get("exact_dtype"):
                super().assertEqual(a.dtype, b.dtype, message or None)
            self._compare(a, b, self.precision if prec is None else prec, False, message)

    def assertNotEqual(self, first: Any, second: Any, prec: Any = None, message: Any = "") -> None:
        with self.assertRaises(AssertionError, msg=message or "they are equal"):
            self.assertEqual(first, second, prec)

    def assertRtolEqual(
        self,
        x: Any,
        y: Any,
        prec: float = 1e-4,
        prec16: float = 1e-3,
        auto_trans_dtype: bool = False,
        message: str | None = None,
    ) -> None:
        """The precision is both relative and absolute, and is the share that may miss it."""
        for first, second in self._pairs(x, y):
            a, b = _as_tensor(first), _as_tensor(second)
            if not auto_trans_dtype and all(hasattr(each, "dtype") for each in (first, second)):
                super().assertEqual(a.dtype, b.dtype, message)
            tolerance = prec16 if torch.float16 in (a.dtype, b.dtype) else prec
            is_real = a.is_floating_point() or b.is_floating_point()
            self._compare(a, b, tolerance if is_real else 0, True, message)

    def _pairs(self, first: Any, second: Any) -> Iterator[tuple[Any, Any]]:
        if isinstance(first, Mapping) and isinstance(second, Mapping):
            self.assertCountEqual(first, second)
            yield from self._pairs([first[key] for key in first], [second[key] for key in first])
        elif isinstance(first, list | tuple) and isinstance(second, list | tuple):
            super().assertEqual(len(first), len(second), "the lengths differ")
            for pair in zip(first, second, strict=True):
                yield from self._pairs(*pair)
        else:
            yield first, second

    def _compare(
        self, a: torch.Tensor, b: torch.Tensor, tolerance: float, is_lenient: bool, message: Any
    ) -> None:
        if a.numel() != 1 or b.numel() != 1:
            super().assertEqual(a.shape, b.shape, message or None)
        wide = torch.promote_types(torch.promote_types(a.dtype, b.dtype), torch.float64)
        agrees = (a == b) | (a.isnan() & b.isnan())
        error = (a.to(wide) - b.to(wide)).abs().masked_fill(agrees, 0)
        # Beyond 2**53 whole numbers differ without an error that shows.
        misses = ~(error <= tolerance) if tolerance > 0 else ~agrees
        count, allowed = int(misses.sum()), 0.0
        if is_lenient and tolerance > 0 and error.isfinite().all():
            size = torch.maximum(a.to(wide).abs(), b.to(wide).abs())
            count, allowed = (
                min(count, int((error > tolerance * size).sum())),
                tolerance * a.numel(),
            )
        if count > allowed:
            self.fail(
                f"{count} of {a.numel()} values differ, by up to {error.max()}. {message or ''}"
            )


def _is_numeric(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_numeric, value))
    return isinstance(value, torch.Tensor | np.ndarray | np.number | int | float | complex)


def _as_tensor(value: Any) -> torch.Tensor:
    if isinstance(value, torch.Tensor):
        return value.detach().cpu()
    return torch.from_numpy(np.array(value))
