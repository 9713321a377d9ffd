"""The programs of docs/pytorch.md run in an empty folder."""

import re
import sys


def test_the_programs_of_the_guide(workspace, root):
    text = (root / "docs/pytorch.md").read_text()
    for command in re.search(r"^opwright new [^#]*", text, re.M)[0].split("&&"):
        workspace.opwright(*command.split()[1:])
    workspace.write({"test.py": "\n".join(re.findall(r"```python\n(.*?)```", text, re.S))})
    result = workspace.opwright("run", "--", sys.executable, "test.py")
    assert result.stdout.split() == ["6.0", "tensor(12.)"]
    assert re.search(r"```text\n(.*?)```", text, re.S)[1].splitlines()[1] in result.stderr
