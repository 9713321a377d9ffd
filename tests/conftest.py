import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import opwright as ow

os.environ["OPWRIGHT_VERIFY_PLANS"] = "1"

ROOT = Path(__file__).resolve().parent.parent


class Workspace:
    """A folder, whose name has a space in it, with a cache of its own."""

    def __init__(self, base):
        self.program = ROOT / "build/dev/bin/opwright"
        self.path = base / "my project"
        self.path.mkdir()
        self.cache = base / "cache"
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("ASCEND_", "OPWRIGHT_", "CMAKE_TOOLCHAIN_FILE"))
        }
        self.environment["OPWRIGHT_DATA_DIR"] = str(base / "data")
        self.environment["PYTHONPATH"] = str(ROOT / "build/dev/python")
        self.environment["OPWRIGHT_CACHE_DIR"] = str(self.cache)

    def write(self, files):
        for name, contents in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())

    def start(self, *command, **variables):
        return subprocess.Popen(
            [str(word) for word in command],
            cwd=self.path,
            env=self.environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
        )

    def execute(self, *command, status=0, **variables):
        with self.start(*command, **variables) as process:
            try:
                output, errors = process.communicate(timeout=1200)
            finally:
                process.kill()
        assert process.returncode == status, output + errors
        return subprocess.CompletedProcess(command, status, output, errors)

    def opwright(self, *arguments, **options):
        return self.execute(self.program, *arguments, **options)

    def shell(self, script, **options):
        return self.opwright("run", "--", "bash", "-ec", script, **options)

    def run_source(self, source, *arguments, **options):
        self.write({"main.asc": source})
        return self.opwright("run", "main.asc", *arguments, **options)

    def build(self, *arguments):
        self.opwright("build", *arguments, "-o", "libops.so")
        return ow.load_ops(self.path / "libops.so")

    def python(self, script, **options):
        return self.execute(sys.executable, "-c", script, **options)


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture(scope="module")
def module_workspace(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("module"))


@pytest.fixture(params=["g++", "clang++"])
def compiler(request, workspace):
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    workspace.environment["CXX"] = request.param
    return request.param


@pytest.fixture
def knows_source_lines():
    if not (ROOT / "build/dev/backtrace").exists():
        pytest.skip("opwright was built without libbacktrace")
