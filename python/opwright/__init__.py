"""Runs Ascend C operators on the CPU. This package carries the `opwright` command and its files."""

from importlib.metadata import version

__version__ = version("opwright")
