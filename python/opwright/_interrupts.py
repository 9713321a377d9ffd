"""Ends promptly after Ctrl-C, and leaves nothing behind."""

import subprocess
import sys
import threading
from collections.abc import Sequence
from typing import Any


def is_ending_by_ctrl_c() -> bool:
    """Nobody wants the queued work then, which may be endless."""
    is_ending = not threading.main_thread().is_alive()
    is_interactive = hasattr(sys, "ps1")
    cause = getattr(sys, "last_value", None)
    return is_ending and not is_interactive and isinstance(cause, KeyboardInterrupt)


def run(command: Sequence[str], **options: Any) -> subprocess.CompletedProcess[bytes]:
    """As subprocess.run, which would kill the command before it has removed its files."""
    with subprocess.Popen(command, **options) as process:
        try:
            output, errors = process.communicate()
        except BaseException:
            process.terminate()
            process.wait()
            raise
    return subprocess.CompletedProcess(command, process.returncode, output, errors)
