import shutil
import sys
import zlib

import numpy as np
import pytest
from litert_builder import STRICT_C, Builder
from small_modules import (
    FLOOR,
    clipping_model,
    clipping_values,
    convert,
    needs_qemu,
    report_of,
    summing_model,
    verify,
)

STRICT = " ".join(STRICT_C)
ON_M4 = pytest.param("cortex-m4", marks=needs_qemu)

PLUGIN = '''
from opwright.aot import AirOperator, AotOperator

class Scripted(AotOperator):
    has_init = False

    def emit(self):
        self.write_source("""
#include "%s.h"
int32_t %s_run(aot_model_context_t *ctx) {
  BODY
  return 0;
}
""" % (self.symbol, self.symbol))

def customize_registry(context):
    context.register_parser("SCRIPTED", lambda node: AirOperator(op_type="SCRIPTED"))
    context.register_operator("SCRIPTED", Scripted)
'''


def run_body(workspace, body, size=16, **options):
    """Smoke-checks a model whose one operator is that C."""
    model = Builder()
    x = model.input([16], "int8")
    content = model.build([model.op("scripted", [x], model.tensor([size], "int8"))])
    workspace.write({"scripted.py": PLUGIN.replace("BODY", body)})
    workspace.environment["OPWRIGHT_PYTHON"] = sys.executable
    return convert(workspace, content, "--plugin", "scripted.py", "--verify", **options)


def save_taps(workspace, raised):
    sums = np.uint32([[zlib.crc32(each.tobytes()), 7] for each in raised])
    np.savez(workspace.path / "m.taps.npz", tensor_index=np.int32([2, 99]), crc32=sums)


@pytest.mark.parametrize(
    "target",
    ["portable", *(pytest.param(f"cortex-m{n}", marks=needs_qemu) for n in (4, 7, 33, 55))],
)
def test_outputs_and_taps_are_compared_on_every_board(workspace, target):
    values = clipping_values()
    save_taps(workspace, np.maximum(values["input_0"], FLOOR))
    done = verify(workspace, clipping_model(), values, target=target, OPWRIGHT_VERIFY_CFLAGS=STRICT)
    assert "Verified against m.golden.npz" in done.stdout
    assert "4 samples, 2 of 2 outputs, 1 of 2 taps" in done.stdout
    assert done.stderr == ""
    assert report_of(workspace)["verification"]["passed"]


@pytest.mark.parametrize("target", ["host", ON_M4])
def test_wrong_value_is_named_and_nothing_is_written(workspace, target):
    values = clipping_values()
    right = values["output_1"][3, 2, 1]
    values["output_1"][3, 2, 1] = right - 1
    errors = verify(workspace, clipping_model(), values, target=target, status=1).stderr
    assert f'sample 3, output 1 ("turned"): element [2, 1] is {right}, not {right - 1}' in errors
    assert not (workspace.path / "module").exists()


def test_wrong_tap_fails_though_the_outputs_are_right(workspace):
    values = clipping_values()
    raised = np.maximum(values["input_0"], FLOOR)
    raised[2, 0, 0] ^= 1
    save_taps(workspace, raised)
    errors = verify(workspace, clipping_model(), values, status=1).stderr
    assert "tensor 2, from maximum_0, on sample 2" in errors


def test_one_sample_by_names_that_look_like_numbers(workspace):
    values = clipping_values()
    named = {"input_1": values["input_0"][0], "turned": values["output_1"][0]}
    content = clipping_model(("input_1", "raised", "clipped", "turned"))
    assert "1 sample, 1 of 2 outputs" in verify(workspace, content, named).stdout


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"input_0": None}, 'no array input_0 or "x"; it holds: output_0, output_1'),
        ({"output_0": None, "output_1": None}, 'no array output_0 or "clipped"'),
        ({"input_0": np.zeros((4, 2, 3))}, "input_0 is float64[4, 2, 3], but the model's is int8"),
        ({"input_0": np.zeros((4, 3, 2), "int8")}, "int8[4, 3, 2], but the model's is int8[2, 3]"),
        ({"input_0": np.zeros((0, 2, 3), "int8")}, "input_0 is int8[0, 2, 3]"),
        ({"input_0": np.zeros((2, 2, 3), "int8")}, "holds 4 samples, but the arrays before it"),
    ],
)
def test_file_that_does_not_suit_the_model(workspace, change, cause):
    values = {key: each for key, each in (clipping_values() | change).items() if each is not None}
    assert cause in verify(workspace, clipping_model(), values, status=2).stderr


def test_state_is_carried_only_in_a_stream(workspace):
    x = np.arange(12, dtype="float32").reshape(4, 3)
    sums = {"input_0": x, "output_0": x.cumsum(0)}
    assert "state carried" in verify(workspace, summing_model(), sums, name="m.stream.npz").stdout
    verify(workspace, summing_model(), {"input_0": x, "output_0": x})
    assert "sample 1, output 0" in verify(workspace, summing_model(), sums, status=1).stderr


@pytest.mark.parametrize(
    ("given", "expected", "status"),
    [
        ([1, np.nan, np.inf], [1.00009, -np.nan, np.inf], 0),
        ([1, 2, 3], [1.0002, 2, 3], 1),
        ([1, 2, np.nan], [1, 2, 3], 1),
        ([1, 2, 3], [1, 2, np.inf], 1),
    ],
)
def test_floats_have_a_tolerance(workspace, given, expected, status):
    model = Builder()
    negated = model.op("NEG", [model.input([3], "float32")], model.tensor([3], "float32"))
    values = {"input_0": -np.float32(given), "output_0": np.float32(expected)}
    done = verify(workspace, model.build([negated]), values, status=status)
    assert "1 of 3 differ" in done.stderr if status else "may differ by 1e-04" in done.stdout


def test_without_a_file_it_is_a_smoke_check(workspace):
    text = convert(workspace, clipping_model(), "--verify").stdout
    assert "Smoke check passed" in text
    assert "2 of 2 outputs" in text
    assert report_of(workspace)["verification"]["golden"] is None
    assert "no values were compared" in run_body(workspace, "").stdout


def test_loop_that_seeded_inputs_never_end_does_not_stop_a_conversion(workspace):
    model = Builder()
    condition, body = model.subgraph(), model.subgraph()
    n = condition.input([1], "int32")
    differs = condition.op(
        "NOT_EQUAL", [n, condition.constant([-1])], condition.tensor([1], "bool")
    )
    n = body.input([1], "int32")
    same = body.op("MAXIMUM", [n, n], body.tensor([1], "int32"))
    indices = {
        "cond_subgraph_index": condition.finish([differs]),
        "body_subgraph_index": body.finish([same]),
    }
    last = model.op("WHILE", [model.input([1], "int32")], model.tensor([1], "int32"), **indices)
    convert(workspace, model.build([last]))
    assert "only a smoke check" in (workspace.path / "module/test/aot_self_test.h").read_text()


@needs_qemu
@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m7", "cortex-m33", "cortex-m55"])
def test_loop_and_stack_of_known_size_are_measured(workspace, target):
    body = """volatile uint8_t frame[2000];
      uint32_t trips = 500000;
      frame[0] = 1;
      __asm__ volatile("1: subs %%0, #1; bne 1b" : "+r"(trips) : : "cc");"""
    assert "not cycles" in run_body(workspace, body, target=target).stdout
    measured = report_of(workspace)["verification"]
    assert 1_000_000 < measured["instructions"] < 1_000_100
    assert 1_000_000 < measured["operator_instructions"][0] < 1_000_100
    assert 2000 <= measured["stack_bytes"] < 2100


@needs_qemu
def test_constants_count_apart_from_code_in_any_section(workspace):
    weights = np.random.default_rng(0).integers(-128, 128, 20_000, np.int8)
    model = Builder()
    x, floor = model.input([20_000], "int8", 1), model.constant(weights, "int8", 1)
    content = model.build([model.op("MAXIMUM", [x, floor], model.tensor([20_000], "int8", 1))])
    workspace.write(
        {
            "config.yaml": "memories: {slow: {section: .text.weights}}\n"
            "placement: {constants: slow}\n"
        }
    )
    convert(workspace, content, "--config", "config.yaml", "--verify", target="cortex-m4")
    measured = report_of(workspace)["verification"]
    assert 500 < measured["code_bytes"] < 5000
    assert measured["flash_bytes"] - measured["code_bytes"] == 20_000


@pytest.mark.parametrize("target", ["host", ON_M4])
def test_module_with_two_arenas(workspace, target):
    workspace.write(
        {
            "config.yaml": "memories: {fast: {size: 1KB}, kept: {size: 1KB}}\n"
            "placement: {activations: fast, state: kept}\n"
        }
    )
    x = np.arange(12, dtype="float32").reshape(4, 3)
    values = {"input_0": x, "output_0": x.cumsum(0)}
    arguments = "--config", "config.yaml"
    verify(workspace, summing_model(), values, *arguments, name="m.stream.npz", target=target)
    assert [arena["name"] for arena in report_of(workspace)["arenas"]] == ["fast", "kept"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("ctx->arenas[0][AOT_MODEL_ARENA_BYTES] = 0;", "wrote past the end of its arena"),
        ("ctx->arenas[0][-1] = 0;", "wrote before the start of its arena"),
        ("return -7;", "returned -7 from run"),
        ("__builtin_trap();", "faulted in scripted_0"),
        ("not C", "cannot compile aot_scripted_0.c"),
    ],
)
def test_misbehaviour_is_named(workspace, body, cause):
    assert cause in run_body(workspace, body, status=1).stderr


@needs_qemu
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("*(volatile int *)0xD0000000 = 1;", "in aot_scripted_0_run: it accessed 0xd0000000"),
        ("volatile char all[200000]; for (int i = 200000; i--;) all[i] = 1;", "stack"),
        ("for (;;) {}", "did not end within 2 seconds"),
    ],
)
def test_fault_or_hang_under_qemu_is_named(workspace, body, cause):
    limit = {"OPWRIGHT_VERIFY_SECONDS": "2"} if "seconds" in cause else {}
    assert cause in run_body(workspace, body, target="cortex-m4", status=1, **limit).stderr


@needs_qemu
def test_model_too_large_for_the_board_says_by_how_much(workspace):
    errors = run_body(workspace, "", size=17 << 20, target="cortex-m4", status=1).stderr
    excess = int(errors.split("does not fit the emulated board mps2-an386 by ")[1].split()[0])
    assert 1 << 20 < excess < (1 << 20) + 200_000


@needs_qemu
def test_missing_tools_are_named(workspace):
    tools = workspace.path / "tools"
    tools.mkdir()
    for missing in ("arm-none-eabi-gcc", "qemu-system-arm"):
        options = {"target": "cortex-m4", "status": 1, "PATH": str(tools)}
        errors = convert(workspace, clipping_model(), "--verify", **options).stderr
        assert f"cannot verify without {missing}" in errors
        (tools / missing).symlink_to(shutil.which(missing))


@needs_qemu
@pytest.mark.skipif(not shutil.which("clang"), reason="clang is not installed")
def test_another_compiler_and_other_flags(workspace):
    settings = {
        "OPWRIGHT_VERIFY_CC": "clang --target=arm-none-eabi --sysroot=/usr/lib/arm-none-eabi",
        "OPWRIGHT_VERIFY_CFLAGS": f"-O0 {STRICT}",
    }
    verify(workspace, clipping_model(), clipping_values(), target="cortex-m4", **settings)
    compiler = report_of(workspace)["verification"]["compiler"]
    assert compiler.startswith("clang")
    assert "-O0" in compiler
