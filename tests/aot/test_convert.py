"""The command and its Python twin: what they write, and what they leave alone."""

import os
import sys
from pathlib import Path

import pytest
from litert_builder import Builder, random_samples, run_reference
from modules import dense_model, files_in, run_program, save_golden

import opwright as ow
from opwright.aot import AotConverter

MODEL = dense_model()


@pytest.fixture
def convert(workspace):
    workspace.write({"model.tflite": MODEL})

    def run(*flags, model="model.tflite", output="out", status=0):
        words = ["convert", model, "--target", "host", "--output", output, *flags]
        result = workspace.opwright(*words, status=status)
        return result.stderr if status else result.stdout

    return run


def test_the_output_is_the_same_everywhere(convert, workspace):
    assert "2 operators" in convert()
    elsewhere = workspace.path / "deep/\udcff ü/er"
    AotConverter(model=workspace.path / "model.tflite", target="host", output=elsewhere).convert()
    convert(output="slash/")
    files = files_in(workspace.path / "out")
    assert files == files_in(elsewhere) == files_in(workspace.path / "slash")
    assert {"include/aot_model.h", "src/aot_model.c", "CMakeLists.txt", "REPORT.md"} <= set(files)
    assert not any(bytes(workspace.path.parent) in text for text in files.values())


@pytest.mark.skipif(
    not Path("/usr/share/i18n/locales/tr_TR").exists(), reason="the locales are not installed"
)
def test_the_output_is_the_same_where_the_capital_of_i_is_another_letter(convert, workspace):
    convert()
    workspace.execute("localedef", "-i", "tr_TR", "-f", "ISO-8859-9", "./tr_TR")
    script = """import locale, opwright.aot
assert locale.setlocale(locale.LC_CTYPE) == "tr_TR"
opwright.aot.AotConverter(model="model.tflite", target="host", output="turkish").convert()"""
    workspace.execute(sys.executable, "-c", script, LOCPATH=str(workspace.path), LC_ALL="tr_TR")
    assert files_in(workspace.path / "turkish") == files_in(workspace.path / "out")


def test_two_models_and_an_observer_in_one_cpp_program(convert, workspace):
    other = dense_model((24, 5), name='*/ "\\\n#error ??/', seed=1)
    workspace.write({"other.tflite": other})
    convert("--prefix", "first", output="first")
    convert("--prefix", "Second", model="other.tflite", output="second")
    (sample,) = random_samples(MODEL, 1)
    main = """
#include <stdio.h>
#include <string.h>
#include "first_model.h"
#include "Second_model.h"
static const int8_t sample[] = {SAMPLE};
static void observe(void *, int32_t index, int32_t done) { printf("%d %d ", index, done); }
#define RUN(p, P) { \\
  alignas(16) static uint8_t arena[P##_MODEL_ARENA_BYTES]; \\
  p##_model_context_t ctx; \\
  if (p##_model_init(&ctx, arena, sizeof arena) != 0) return 1; \\
  ctx.observer = observe; \\
  memcpy(p##_model_input(&ctx, 0), sample, sizeof sample); \\
  if (p##_model_run(&ctx) != 0) return 1; \\
  for (size_t i = 0; i < p##_model_output_bytes(0); ++i) \\
    printf("%d ", ((int8_t *)p##_model_output(&ctx, 0))[i]); }
int main() { RUN(first, FIRST) RUN(Second, SECOND) }
""".replace("SAMPLE", ",".join(map(str, sample[0].flat)))
    printed = run_program(workspace, main, "first", "second", name="main.cpp")
    first, second = (run_reference(model, [sample])[0][0].flat for model in (MODEL, other))
    assert list(map(int, printed.split())) == [0, 0, 0, 1, 1, 0, 1, 1, *first, 0, 0, 0, 1, *second]


def test_force_replaces_our_files_and_keeps_the_users(convert, workspace):
    out = workspace.path / "out"
    convert()
    assert "Output path out already exists" in convert(status=2)
    own = {"notes.txt": b"mine", "src/board.c": b"int board;"}
    workspace.write({f"out/{name}": text for name, text in own.items()})
    convert("--force", "--prefix", "kws")
    convert("--prefix", "kws", output="fresh")
    assert files_in(out) == files_in(workspace.path / "fresh") | own

    os.utime(out / "src/kws_model.c", (1, 1))
    workspace.write({"out/include/kws_model.h": "edited"})
    convert("--force", "--prefix", "kws")
    assert files_in(out) == files_in(workspace.path / "fresh") | own
    assert (out / "src/kws_model.c").stat().st_mtime == 1


@pytest.mark.parametrize("files", [{"out": "a file"}, {"out/src/aot_model.c": "not ours"}])
def test_force_refuses_what_we_did_not_write(convert, workspace, files):
    workspace.write(files)
    before = files_in(workspace.path)
    assert "not even --force" in convert("--force", status=2)
    assert files_in(workspace.path) == before


def test_force_fills_an_empty_folder_and_keeps_a_link(convert, workspace):
    (workspace.path / "real").mkdir()
    (workspace.path / "out").symlink_to("real")
    convert(status=2)
    convert("--force")
    assert (workspace.path / "out").is_symlink()
    assert (workspace.path / "real/src/aot_model.c").exists()


def test_force_stays_within_the_module(convert, workspace):
    convert()
    (workspace.path / "out/src").rename(workspace.path / "moved")
    (workspace.path / "out/src").symlink_to("../moved")
    assert "not a link" in convert("--force", status=2)
    workspace.write({"out/.opwright-module": "../model.tflite\n"})
    assert "outside the module" in convert("--force", status=2)
    assert (workspace.path / "model.tflite").exists()


def test_failures_leave_the_old_output_whole(convert, workspace):
    samples = random_samples(MODEL)
    results = run_reference(MODEL, samples)
    save_golden(workspace.path / "right.npz", samples, results)
    results[1][0][0, 3] ^= 1
    save_golden(workspace.path / "wrong.npz", samples, results)
    assert "right.npz" in convert("--verify", "right.npz")
    workspace.write({"cut.tflite": MODEL[:200], "out/src/kws_model.c": "mine"})
    before = files_in(workspace.path)
    assert "cut.tflite" in convert("--force", model="cut.tflite", status=2)
    assert "absent.npz" in convert("--force", "--verify", "absent.npz", status=2)
    assert "nothing was written" in convert("--force", "--verify", "wrong.npz", status=1)
    assert "kws_model.c, which opwright did not" in convert("--force", "--prefix", "kws", status=2)
    convert(model="cut.tflite", output="new/folder", status=2)
    assert files_in(workspace.path) == before
    assert not (workspace.path / "new").exists()


def test_verify_without_values_is_a_smoke_check(convert):
    assert "smoke check" in convert("--verify", "--force").lower()


@pytest.mark.parametrize("prefix", ["9a", "a-b", "../x", "a b", "_a", "é", "a" * 65])
def test_the_prefix_is_an_identifier(convert, prefix):
    assert "C identifier" in convert("--prefix", prefix, status=2)


def test_what_is_missing_is_named(workspace):
    assert "no model" in workspace.opwright("convert", status=2).stderr
    assert "cortex-m55" in workspace.opwright("convert", "m.tflite", status=2).stderr
    assert "--output" in workspace.opwright("convert", "m", "--target", "host", status=2).stderr


def test_unsupported_operators_are_listed_together(convert, workspace):
    model = Builder()
    x = model.input([4], "float32")
    for name in ("my-op", "RFFT2D", "relu"):
        x = model.op(name, [x], model.tensor([4], "float32"))
    workspace.write({"odd.tflite": model.build([x])})
    errors = convert(model="odd.tflite", status=4)
    assert all(name in errors for name in ("'my-op'", "RFFT2D", "'relu'", "--plugin"))
    with pytest.raises(ow.UnsupportedError) as raised:
        AotConverter(
            model=workspace.path / "odd.tflite", target="host", output=workspace.path / "out"
        ).convert()
    assert raised.value.exit_code == 4
