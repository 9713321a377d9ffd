"""One conversion."""

import json
import os
from collections.abc import Mapping
from typing import Any

from opwright.aot._registry import RegistryContext, build_default_registry_context
from opwright.errors import InvalidArgumentError


class AotConverter:
    """`config` is a YAML file, or a mapping of its keys. Further keys override it, unless None."""

    def __init__(
        self,
        config: str | os.PathLike[str] | Mapping[str, Any] | None = None,
        registry_context: RegistryContext | None = None,
        **settings: Any,
    ) -> None:
        self._settings = dict(config) if isinstance(config, Mapping) else {}
        self._settings |= {key: value for key, value in settings.items() if value is not None}
        self._path = "" if config is None or isinstance(config, Mapping) else config
        self._context = registry_context or build_default_registry_context()

    def convert(self) -> str:
        """Writes the module, and gives a summary. If it raises, the output is as it was."""
        try:
            path = os.fsencode(self._path)
            yaml = json.dumps(self._settings, default=os.fspath, ensure_ascii=False)
        except TypeError as error:
            raise InvalidArgumentError(f"the configuration is not valid: {error}") from None
        return self._context._native.convert(path, os.fsencode(yaml))
