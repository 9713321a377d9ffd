"""What people read: help and progress."""

import contextlib
import os
import re
import subprocess
import sys

import pytest
from models import parsed

ERASE = "\r\033[K"


def test_the_help_of_every_verb_has_an_example(workspace):
    listing = workspace.opwright("--help").stdout.lower().partition("subcommands:")[2]
    verbs = re.findall(r"^  (\w+) ", listing, re.MULTILINE)
    assert {"run", "test", "convert"} <= set(verbs)
    for verb in verbs:
        text = workspace.opwright(verb, "--help", OPWRIGHT_PYTHON=sys.executable).stdout
        options, _, examples = text.partition("Example")
        uses = re.findall(rf"opwright {verb}\b(.*?)(?: -- | && |$)", examples, re.MULTILINE)
        assert uses, verb
        for option in re.findall(r" (--[\w-]+|-\w)", " ".join(uses)):
            assert option in options, (verb, option)


def on_terminal(workspace, arguments, status=0):
    """What it writes to standard error."""
    ours, theirs = os.openpty()
    with subprocess.Popen(
        [workspace.program, *arguments],
        cwd=workspace.path,
        env=workspace.environment | {"TERM": "xterm"},
        stdout=subprocess.DEVNULL,
        stderr=theirs,
    ) as process:
        os.close(theirs)
        text = b""
        with contextlib.suppress(OSError):
            while part := os.read(ours, 4096):
                text += part
    os.close(ours)
    assert process.returncode == status, text
    return text.decode()


@pytest.mark.parametrize(
    ("command", "activities"),
    [
        ("run main.cpp", ["building main [0/1]"]),
        ("bench net.onnx --runs 3", ["timing [0/3]"]),
        ("convert net.onnx --target host -o out --force --verify", ["compiling the module [0/"]),
        (
            "test added --sizes rows=1,columns=8 --cores 2 --types float32",
            ["compiling host code [0/", "compiling kernels [0/", "[1/"],
        ),
    ],
)
def test_progress_shows_on_a_terminal_and_not_in_a_pipe(workspace, command, activities):
    model = parsed("net (float[4] x) => (float[4] y) { y = Relu (x) }")
    workspace.write({"net.onnx": model.SerializeToString()})
    workspace.write({"main.cpp": "int main() {}"})
    workspace.opwright("new", "added")
    workspace.environment["OPWRIGHT_PYTHON"] = sys.executable
    shown = on_terminal(workspace, command.split())
    for activity in activities:
        assert activity in shown
    assert shown.endswith(ERASE)
    piped = workspace.opwright(*command.split(), TERM="xterm")
    assert "\033" not in piped.stdout + piped.stderr


def test_a_compilers_message_takes_the_place_of_the_progress(workspace):
    workspace.write({"main.cpp": "int main() { return missing; }"})
    shown = on_terminal(workspace, ["run", "main.cpp"], status=2)
    lines = [line.rpartition(ERASE)[2] for line in shown.split("\r\n")]
    assert any("missing" in line for line in lines)
    assert not any("building" in line for line in lines)
