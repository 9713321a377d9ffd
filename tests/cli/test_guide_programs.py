"""The guides' whole programs print what the guides say, and have no findings."""

import re

import pytest


@pytest.mark.parametrize("page", ["cube.md", "library.md"])
def test_the_program_of_a_guide(workspace, root, page):
    text = (root / "docs" / page).read_text()
    name, output = re.search(r"`opwright run (\S+)` prints\s+`(.+?)`", text).groups()
    workspace.write({name: re.search(r"```cpp\n(.*?)```", text, re.DOTALL)[1]})
    assert workspace.opwright("check", name).stdout == f"{output}\n"
