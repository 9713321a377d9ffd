"""Hands over to the native command."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    # Python ignores these, and the programs that we run would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.environ.setdefault("OPWRIGHT_PYTHON", sys.executable)
    os.execv(Path(__file__).parent / "bin/opwright", ["opwright", *sys.argv[1:]])


if __name__ == "__main__":
    main()
