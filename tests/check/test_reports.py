"""What `opwright check` prints, writes and returns."""

import json
import re
import shutil
from collections import defaultdict

import projects
import pytest
from memory_pairs import MEMORY_PAIRS
from order_pairs import ORDER_PAIRS
from pairs import Pair, Program

pytestmark = [pytest.mark.xdist_group("reports"), pytest.mark.usefixtures("knows_source_lines")]

UNEVEN = Pair(
    "",
    """
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 2, 1024);
    for (uint32_t tile = 0; tile < 1 + 2 * block; ++tile) {
      auto a = queue.AllocTensor<float>();
      DataCopy(a, x, 256);
      queue.EnQue(a);
      a = queue.DeQue<float>();
      Abs(a, a, 256);
      order<HardEvent::V_MTE3>();
      DataCopy(y[block * 256], a, 128);
      order<HardEvent::MTE3_V>();
      queue.FreeTensor(a);
    }
    """,
    blocks=2,
)
PAIRS = {
    "race": ORDER_PAIRS["compute_before_copy_in"],
    "overrun": MEMORY_PAIRS["into_the_next_buffer"],
    "wrap": MEMORY_PAIRS["offset_that_wraps"],
    "manual": Pair("", "auto a = local(pipe);\nDuplicate(a, 1.0f, 8);\nAbs(a, a, 8);"),
    "crash": Pair(
        "", "relay<<<1>>>(in + kBytes, out);\naclrtSynchronizeDevice();\nabort();", on_host=True
    ),
    "uneven": UNEVEN,
    "full": MEMORY_PAIRS["too_much_ub"],
}


@pytest.fixture(scope="module")
def program(module_workspace):
    program = Program(module_workspace, PAIRS)
    module_workspace.shell("bisheng pairs.asc -o pairs")
    return program


def check_script(program, script, *flags, status=3):
    workspace = program.workspace
    workspace.opwright(
        "check", "--json=all.json", *flags, "--", "bash", "-c", script, status=status
    )
    report = json.loads((workspace.path / "all.json").read_text())
    return sorted(finding["kind"] for finding in report["findings"])


def test_report_reads_like_a_compilers(program):
    _, text = program.check("race", True)
    (here,), (also,) = program.marks["race"].values()
    assert re.search(
        rf"^pairs.asc:{here}: error: Abs \(pipe V\) .* UB .*\[pipe-race\]$", text, re.M
    )
    assert f"{here} | Abs(a, a, 256);" in text
    assert f"pairs.asc:{also}: note: DataCopy (pipe MTE2) writes it here" in text
    assert "in kernel race, on vector cores 0-47, 4800 times" in text
    assert f"WaitFlag<HardEvent::MTE2_V>(id) after line {also} and before line {here}" in text
    assert text.endswith("1 finding in 1 launch of 1 kernel\n")


def test_report_is_the_same_on_any_number_of_threads(program):
    reports = [program.check("race", True, OPWRIGHT_THREADS=count) for count in ("1", "5")]
    assert reports[0] == reports[1]


def test_sarif_has_rules_and_relative_places(program):
    program.check("race", True, "--sarif", "out.sarif")
    log = json.loads((program.workspace.path / "out.sarif").read_text())
    assert log["version"] == "2.1.0"
    (run,) = log["runs"]
    (result,) = run["results"]
    assert result["ruleId"] == "pipe-race"
    assert "pipe-race" in [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    places = [each["physicalLocation"] for each in result["locations"] + result["relatedLocations"]]
    assert places[0]["artifactLocation"]["uri"] == "pairs.asc"
    lines = [place["region"]["startLine"] for place in places]
    assert lines[:2] == program.marks["race"]["here"] + program.marks["race"]["also"]


def test_children_report_although_the_command_succeeds(program):
    script = "cd /; $OLDPWD/pairs race f & $OLDPWD/pairs race f & $OLDPWD/pairs overrun f; wait"
    assert check_script(program, script.replace("$OLDPWD", '"$OLDPWD"')) == [
        "out-of-bounds",
        "pipe-race",
    ]


def test_findings_outlive_a_crash(program):
    assert check_script(program, "./pairs crash f; true") == ["out-of-bounds"]


def test_status_passes_through_without_findings(program):
    assert check_script(program, "./pairs race c; exit 7", status=7) == []


def test_nothing_is_checked_outside_check(program):
    assert program.workspace.shell("./pairs race f").stderr == ""


@pytest.mark.parametrize(
    ("rules", "left"),
    [
        ("# known\rpipe-race pairs.asc\r", ["out-of-bounds"]),
        ("# known\r\n\r\n* kernel:over*  # why\r\n", ["pipe-race"]),
        ("\ufeffpipe-race *.asc:{line}\nout-of-bounds ./pairs.asc", []),
        ("pipe-race pairs.asc:1\ndeadlock pairs.asc\n* airs.asc", ["out-of-bounds", "pipe-race"]),
    ],
)
def test_suppressions(program, rules, left):
    program.workspace.write({"known": rules.format(line=program.marks["race"]["here"][0])})
    script = "./pairs race f; ./pairs overrun f"
    assert check_script(program, script, "--suppressions=known", status=3 * bool(left)) == left


def test_suppressed_fault_still_says_that_the_launch_was_cut_short(program):
    program.workspace.write({"known": "capacity pairs.asc"})
    _, text = program.check("full", True, "--suppressions=known", status=1)
    assert "checked only until it failed: kernel full" in text


def test_build_that_fails_leaves_no_old_report(workspace):
    workspace.write({"main.asc": "nonsense", "old.json": "{}"})
    workspace.opwright("check", "main.asc", "--json=old.json", status=2)
    assert not (workspace.path / "old.json").exists()


def test_suppression_that_matches_nothing_is_named(program):
    program.workspace.write({"known": "\ndeadlock pairs.asc\n"})
    _, text = program.check("race", False, "--suppressions=known")
    assert "known:2: this suppression matches no finding" in text


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--suppressions=bad", "bad:1.*pipe_race"),
        ("--suppressions=absent", "absent"),
        ("--suppressions=.", "it is a folder"),
        ("--json=no/folder.json", "no/folder.json"),
    ],
)
def test_bad_options_are_refused_before_the_run(workspace, flag, cause):
    workspace.write({"bad": "pipe_race a.asc"})
    result = workspace.opwright("check", flag, "--", "echo", "ran", status=2)
    assert result.stdout == ""
    assert re.search(cause, result.stderr)


def test_projects_own_flag_turns_automatic_synchronisation_off(program):
    script = "bisheng --cce-auto-sync=off pairs.asc -o manual && ./manual manual c"
    assert check_script(program, script) == ["pipe-race"]
    assert check_script(program, "./pairs manual c", status=0) == []


def test_without_clang_integers_go_unchecked_and_the_report_says_so(program):
    report, text = program.check("wrap", True, status=0, OPWRIGHT_CLANG="no-such-clang")
    assert "integer-overflow went unchecked in wrap" in text
    assert report["findings"] == []
    if shutil.which("clang++"):
        assert "unchecked" not in program.check("wrap", True)[1]


def test_not_supported_is_never_a_pass(workspace):
    workspace.write({"main.asc": projects.program("AscendC::CubeResGroupHandle<int> handle;")})
    for target in (["main.asc"], ["--", "bash", "-c", "bisheng main.asc; true"]):
        result = workspace.opwright("check", *target, status=4)
        assert "not supported, and so not checked" in result.stderr


def test_command_without_kernels_says_so(workspace):
    assert "no kernel ran" in workspace.opwright("check", "--", "true").stderr


def test_summary_gives_bytes_memory_and_balance(program):
    _, text = program.check("uneven", False, "--summary")
    assert "reads 4.0 KiB and writes 2.0 KiB of global memory" in text
    assert "uses 2.0 KiB of UB" in text
    assert re.search("the mean core has 6[6-9]%", text)


def test_trace_has_tracks_and_arrows(program):
    program.check("uneven", False, "--trace=trace.json")
    events = json.loads((program.workspace.path / "trace.json").read_text())["traceEvents"]
    by_phase = defaultdict(list)
    for event in events:
        by_phase[event["ph"]].append(event)
    names = {event["args"].get("name") for event in by_phase["M"]}
    assert {"vector core 1 (logical time)", "MTE2", "V", "MTE3"} <= names
    assert sum(event["name"] == "Abs" for event in by_phase["X"]) == 4

    ends = defaultdict(int)
    for event in by_phase["X"]:
        track = event["pid"], event["tid"]
        assert event["ts"] >= ends[track]
        ends[track] = event["ts"] + event["dur"]
    starts = {event["id"]: event for event in by_phase["s"]}
    assert len(by_phase["f"]) >= 3 * 4
    for head in by_phase["f"]:
        assert starts[head["id"]]["ts"] <= head["ts"]
        assert starts[head["id"]]["tid"] != head["tid"]
