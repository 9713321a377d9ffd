"""Each faulty kernel has one finding, of its kind and at its lines. Its correct twin has none."""

import re
import shutil

import pytest
from memory_pairs import MEMORY_PAIRS
from order_pairs import MANUAL_PAIRS, ORDER_PAIRS
from pairs import Program

pytestmark = [pytest.mark.xdist_group("pairs"), pytest.mark.usefixtures("knows_source_lines")]

PAIRS = MEMORY_PAIRS | ORDER_PAIRS


@pytest.fixture(scope="module")
def program(module_workspace):
    return Program(module_workspace, PAIRS | MANUAL_PAIRS)


def expect_pair(program, name, *flags):
    pair, marks = program.pairs[name], program.marks[name]
    assert program.check(name, False, *flags)[0]["findings"] == []
    report, text = program.check(name, True, *flags)
    assert [finding["kind"] for finding in report["findings"]] == [pair.kind], text
    finding = report["findings"][0]
    assert all(place["file"].endswith("pairs.asc") for place in finding["locations"])
    lines = [place["line"] for place in finding["locations"]]
    assert lines[: len(marks["here"])] == marks["here"], text
    assert set(marks["also"]) <= set(lines), text
    assert re.search(pair.says, f"{finding['message']} {finding['remedy']}"), text


@pytest.mark.parametrize("name", PAIRS)
def test_pair(program, name):
    if PAIRS[name].kind == "integer-overflow" and not shutil.which("clang++"):
        pytest.skip("clang++ is not installed")
    expect_pair(program, name)


@pytest.mark.parametrize("name", MANUAL_PAIRS)
def test_pair_without_automatic_synchronisation(program, name):
    expect_pair(program, name, "--cce-auto-sync=off")
    assert program.check(name, True, status=0)[0]["findings"] == []
