"""Extensions that setuptools builds."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from torch.utils.cpp_extension import CppExtension

_PACKAGE = Path(sys.modules["torch_npu"].__file__ or "").parent
_OLD_STANDARDS = ("-std=c++14", "-std=c++17", "-std=gnu++14", "-std=gnu++17")


def NpuExtension(name: str, sources: Sequence[str], *arguments: Any, **options: Any) -> Any:
    extension = CppExtension(name, sources, *arguments, **options)
    extension.include_dirs.append(str(_PACKAGE / "include"))
    extension.library_dirs.append(str(_PACKAGE / "lib"))
    extension.libraries.append("torch_npu")
    # PyTorch adds the standard that its headers need, unless one is given.
    flags = extension.extra_compile_args
    for listed in flags.values() if isinstance(flags, dict) else [flags]:
        listed[:] = [flag for flag in listed if flag not in _OLD_STANDARDS]
    return extension
