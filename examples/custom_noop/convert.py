"""Converts model.tflite with the custom operator, as config.yaml says."""

import argparse
import sys
from pathlib import Path

from custom_noop import customize_registry

from opwright import Error
from opwright.aot import AotConverter, build_default_registry_context


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--force", action="store_true", help="replace the module that is there")
    force = parser.parse_args().force
    config = Path(__file__).with_name("config.yaml")
    try:
        registry_context = build_default_registry_context(customizers=[customize_registry])
        print(AotConverter(config, registry_context, force=force).convert(), end="")
    except Error as error:
        print(error, file=sys.stderr)
        return error.exit_code
    return 0


if __name__ == "__main__":
    sys.exit(main())
