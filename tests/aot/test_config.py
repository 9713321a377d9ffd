"""config.yaml, and the memories that it names."""

import re

import pytest
from litert_builder import Builder, random_array, random_samples, run_reference
from modules import dense_model, files_in, run_program, save_golden

import opwright as ow
from opwright.aot import AotConverter

MODEL = dense_model((64, 96, 32))
BASICS = "model: model.tflite\ntarget: host\noutput: out\n"
CONFIG = f"""# Größen
{BASICS}prefix: kws
memories:
  fast:
    size: 8KB
placement:
  activations: fast
"""


@pytest.fixture
def convert(workspace):
    def run(text, **settings):
        workspace.write({"model.tflite": MODEL, "config.yaml": text})
        return AotConverter(workspace.path / "config.yaml", **settings).convert()

    return run


@pytest.mark.parametrize(
    "saved",
    [
        CONFIG.encode("utf-8-sig"),
        CONFIG.replace("\n", "\r\n").encode(),
        CONFIG.replace("\n", "\r").encode(),
        CONFIG.replace("\n", "\r\n").encode("utf-16"),
        CONFIG.encode("utf-16-be"),
        CONFIG.encode("cp1252"),
        f"---\n{CONFIG}...\n".encode(),
        f"{CONFIG}---\n".encode(),
        CONFIG.replace("\n", " \t\n").rstrip().encode(),
    ],
    ids=["bom", "crlf", "cr", "utf16", "utf16be", "cp1252", "markers", "last marker", "blanks"],
)
def test_as_people_save_it(convert, workspace, saved):
    assert "of 8192 bytes" in convert(saved)
    assert (workspace.path / "out/include/kws_model.h").exists()


def test_paths_follow_the_file_and_flags_override_it(workspace):
    workspace.write({"board/model.tflite": MODEL, "board/config.yaml": CONFIG})
    workspace.opwright("convert", "--config", "board/config.yaml")
    workspace.opwright("convert", "--config", "board/config.yaml", "--prefix", "p", "-o", "here")
    assert "src/kws_model.c" in files_in(workspace.path / "board/out")
    assert "src/p_model.c" in files_in(workspace.path / "here")


@pytest.mark.parametrize(
    ("text", "size"),
    [
        *[(text, 16384) for text in ("16384", "0x4000", "16KB", "16 kB", "16K", "16KiB", "16_384")],
        ("1.5MB", 1572864),
        ("2g", 1 << 31),
        ("900 bytes", 900),
    ],
)
def test_sizes(convert, text, size):
    assert f"of {size} bytes" in convert(CONFIG.replace("8KB", text))


@pytest.mark.parametrize("text", ["-1", "16,384", "16.384", "KB", "8 XB", "nan", "inf", "[1]", ""])
def test_what_is_no_size(convert, text):
    with pytest.raises(ow.InvalidArgumentError, match="line 8: size takes a size such as"):
        convert(CONFIG.replace("8KB", text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BASICS + "perfix: a", "line 4: .* no key 'perfix'. Did you mean 'prefix'"),
        (BASICS + "fold-zero-filters: no", "Did you mean 'fold_zero_filters'"),
        (BASICS + "output_path: a", "Did you mean 'output'"),
        (BASICS + "xyzzy: a", "The keys are: model, target"),
        (CONFIG.replace("size", "Sise"), "line 8: fast has no key 'Sise'. Did you mean 'size'"),
        (CONFIG.replace("s: fast", "s: fsat"), "no memory 'fsat'. Did you mean 'fast'"),
        (BASICS + "target: portable", "line 4: the key 'target' is given twice"),
        (BASICS + "---\nprefix: a", "line 5: a second document"),
        (CONFIG.replace("  fast", "\tfast"), "line 7: it is indented with a tab"),
        (CONFIG.replace("  ", "\t").encode("utf-16"), "line 7: it is indented with a tab"),
        (BASICS + "force: maybe", "force takes true or false, not 'maybe'"),
        (BASICS + "prefix:", "line 4: prefix takes one value"),
        (BASICS + "prefix: [a", "not valid YAML"),
        ("- model", "takes lines of the form 'key: value'"),
        (",", "no model|not valid"),
        (BASICS + "memories: {a-b: }", "'a-b' is no C identifier"),
        (BASICS + "memories: {a: {section: '\")'}}", "section takes a name of letters"),
        (BASICS + "memories: {a: , A: }", "differ only in case"),
        (BASICS + "memories: {a: {size: 1}}", "nothing is placed"),
    ],
)
def test_mistakes_are_named(convert, workspace, text, message):
    with pytest.raises(ow.InvalidArgumentError, match=message) as raised:
        convert(text)
    assert raised.value.exit_code == 2
    assert not (workspace.path / "out").exists()


def test_a_mapping_is_checked_alike():
    with pytest.raises(ow.InvalidArgumentError, match=r"^the configuration .* mean 'target'"):
        AotConverter({"traget": "host"}).convert()


def test_a_model_that_does_not_fit_says_by_how_much(convert):
    def fit(size):
        memories = {"only": {"size": size}}
        placement = {"activations": "only", "constants": "only"}
        return convert(BASICS, memories=memories, placement=placement, force=True)

    with pytest.raises(ow.InvalidArgumentError, match="does not fit") as raised:
        fit(1000)
    lacking = int(re.search(r"only is (\d+) bytes too small", str(raised.value))[1])
    assert 1000 + lacking >= 64 * 96 + 96 * 32 + 64 + 96
    fit(1000 + lacking)
    with pytest.raises(ow.InvalidArgumentError, match="only is 1 byte too small"):
        fit(999 + lacking)


def test_arenas_and_constants_spill_in_order(convert, workspace):
    samples = random_samples(MODEL)
    results = run_reference(MODEL, samples)
    save_golden(workspace.path / "golden.npz", samples, results)
    config = f"""{BASICS}verify: golden.npz
memories:
  tcm: {{size: 100, section: .tcm}}
  sram: {{size: 4KB, section: .sram_constants}}
  flash: {{section: .flash}}
placement:
  activations: [tcm, sram]
  constants: [sram, flash]
"""
    assert "Verified against golden.npz" in convert(config, verify=True)
    main = """
#include <stdio.h>
#include <string.h>
#include "aot_arenas.h"
#include "aot_model.h"
static uint8_t tcm[AOT_MODEL_TCM_ARENA_BYTES] AOT_MODEL_TCM_ARENA_ATTRIBUTES;
static uint64_t sram[AOT_MODEL_SRAM_ARENA_BYTES / 8];
static const int8_t sample[] = {SAMPLE};
int main(void) {
  void *const arenas[] = {tcm, sram};
  const size_t bytes[] = {sizeof tcm, sizeof sram};
  aot_model_context_t ctx;
  if (aot_model_init_arenas(&ctx, arenas, bytes) != 0) return 1;
  memcpy(aot_model_input(&ctx, 0), sample, sizeof sample);
  if (aot_model_run(&ctx) != 0) return 1;
  for (int i = 0; i < 32; ++i) printf("%d ", ((int8_t *)aot_model_output(&ctx, 0))[i]);
  return 0;
}
""".replace("SAMPLE", ",".join(map(str, samples[0][0].flat)))
    assert list(map(int, run_program(workspace, main, "out").split())) == list(results[0][0].flat)
    listing = workspace.execute("size", "-A", "main").stdout
    sizes = {name: int(size) for name, size in re.findall(r"^\.(\w+) +(\d+)", listing, re.M)}
    assert 0 < sizes["tcm"] <= 100
    assert 96 * 32 <= sizes["sram_constants"] <= 4096
    assert sizes["flash"] >= 64 * 96


def test_state_makes_room_for_what_has_nowhere_else_to_go(workspace):
    model = Builder()
    x = model.input([1, 16], "float32")
    weights = [random_array(model.random, shape, "float32") for shape in ((4, 16), (4, 8), (4,))]
    operands = [x, *map(model.constant, weights), model.tensor([1, 32], "float32", variable=True)]
    content = model.build([model.op("SVDF", operands, model.tensor([1, 4], "float32"), rank=1)])
    workspace.write({"model.tflite": content})
    samples = random_samples(content)
    save_golden(workspace.path / "m.stream.npz", samples, run_reference(content, samples))
    summary = AotConverter(
        model=workspace.path / "model.tflite",
        target="host",
        output=workspace.path / "out",
        verify=workspace.path / "m.stream.npz",
        memories={"fast": {"size": 144}, "slow": {}},
        placement={"activations": "fast", "state": ["fast", "slow"]},
    ).convert()
    assert "slow: 128 bytes" in summary
