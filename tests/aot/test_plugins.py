"""Custom operators in firmware, from Python and from C++."""

import contextlib
import dataclasses
import random
import shutil
import sys

import numpy as np
import pytest
from flatbuffers import flexbuffers
from litert_builder import STRICT_C, Builder, random_array, random_samples
from modules import files_in, save_golden

import opwright as ow
from opwright.aot import (
    AirOperator,
    AotConverter,
    AotOperator,
    build_default_registry_context,
    custom_code_to_op_key,
)

KEY = "MY_OP"


def custom_model(options=b"", code="my-op"):
    model = Builder()
    x = model.input([4], "int8", 0.5)
    return model.build([model.op(code, [x], model.tensor([4], "int8", 0.5), None, options)])


class Xor(AotOperator):
    """Of its first and its last input."""

    has_init = False

    def emit(self):
        x, y, z = self.node.inputs[0], self.node.inputs[-1], self.node.outputs[0]
        self.write_source(f"""#include "{self.symbol}.h"
int32_t {self.symbol}_run(aot_model_context_t *ctx) {{
  const int8_t *x = {x.pointer}, *y = {y.pointer};
  for (int i = 0; i < {z.nbytes}; ++i) ((int8_t *){z.pointer})[i] = x[i] ^ y[i];
  return 0;
}}
""")


@pytest.fixture
def convert(workspace):
    def run(model=None, parser=None, cls=Xor, keys=(KEY, KEY), context=None, **settings):
        def customize(context):
            context.register_parser(keys[0], parser or (lambda _: AirOperator(keys[0])))
            context.register_operator(keys[1], cls)

        workspace.write({"model.tflite": model or custom_model()})
        config = {"model": workspace.path / "model.tflite", "output": workspace.path / "out"}
        context = context or build_default_registry_context(customizers=[customize])
        return AotConverter(config, context, target="host", force=True, **settings).convert()

    return run


@pytest.fixture
def examples(workspace, root):
    for name in ("custom_noop", "running_quantile"):
        skipped = shutil.ignore_patterns("out")
        shutil.copytree(root / "examples" / name, workspace.path / name, ignore=skipped)
    workspace.environment["PATH"] = f"{workspace.program.parent}:{workspace.environment['PATH']}"
    workspace.environment["OPWRIGHT_PYTHON"] = sys.executable
    return workspace


def noop_model_and_golden(workspace):
    model = custom_model(code="custom-noop")
    workspace.write({"noop.tflite": model})
    save_golden(workspace.path / "noop.npz", random_samples(model), random_samples(model))
    return (
        "convert",
        "noop.tflite",
        "--target",
        "host",
        "--verify",
        "noop.npz",
        "--force",
        "-o",
        "o",
    )


def test_the_noop_example(examples):
    examples.execute("custom_noop/run.sh")
    assert "already exists" in examples.execute("custom_noop/run.sh", status=2).stderr
    examples.execute("custom_noop/run.sh", "--force")
    module = examples.path / "custom_noop/out/custom_noop"
    assert "ctx->tensor_ptrs[aot_tensor_1]" in (module / "src/aot_custom_noop_0.c").read_text()
    assert "aot_custom_noop_0_init" not in (module / "src/aot_model.c").read_text()
    examples.execute("gcc", *STRICT_C, "-c", f"-I{module}/include", *module.glob("src/*.c"))
    examples.opwright(*noop_model_and_golden(examples), "--plugin", "custom_noop/custom_noop.py")


def test_the_quantile_example_equals_numpy(examples):
    examples.environment["OPWRIGHT_VERIFY_CFLAGS"] = "-Wall -Wextra -Wpedantic -Werror"
    assert "retained" in examples.execute("running_quantile/run.sh").stdout
    command = ["convert", "--config", "running_quantile/config.yaml", "--force"]
    command += ["--plugin", "running_quantile/running_quantile.py"]
    for window, quantile, status in [(1, 0, 0), (24, 0.5, 0), (3, 1.5, 2)]:
        make = [sys.executable, "running_quantile/make_model.py", f"--window={window}"]
        examples.execute(*make, f"--quantile={min(quantile, 1)}")
        if status:
            options = flexbuffers.Dumps({"window": window, "quantile": quantile})
            examples.write(
                {"running_quantile/model.tflite": custom_model(options, "running quantile")}
            )
        errors = examples.opwright(*command, status=status).stderr
        assert ("quantile from 0 to 1" in errors) == bool(status)


def test_a_plugin_in_cpp(examples, root):
    (library,) = (root / "build/dev/lib").glob("libopwright.so.?")
    examples.execute(
        *("g++", "-std=c++17", "-Wall", "-Wextra", "-Werror", "-D_GLIBCXX_USE_CXX11_ABI=0"),
        *("-shared", "-fPIC", f"-I{root}/include", "custom_noop/custom_noop.cpp", library),
        *("-o", "noop.so"),
    )
    command = [*noop_model_and_golden(examples), "--plugin", "noop.so"]
    examples.opwright(*command)
    assert "memcpy" in (examples.path / "o/src/aot_custom_noop_0.c").read_text()
    examples.opwright(*command, "--plugin", "running_quantile/running_quantile.py")
    assert (
        "already registered" in examples.opwright(*command, "--plugin", "noop.so", status=2).stderr
    )
    assert "OW_AOT_PLUGIN" in examples.opwright(*command, "--plugin", library, status=2).stderr


@pytest.mark.parametrize(
    ("source", "message"),
    [(None, "no such file"), ("x = 1", "lacks customize_registry"), ("1 / 0", 'json.py", line 1')],
)
def test_a_broken_python_plugin(examples, source, message):
    examples.write({"sub/json.py": source} if source else {})
    command = [*noop_model_and_golden(examples), "--plugin", "sub/json.py"]
    assert message in examples.opwright(*command, status=2).stderr


def test_keys():
    assert custom_code_to_op_key("custom-noop") == "CUSTOM_NOOP"
    assert custom_code_to_op_key("My op-2\n") == "MY_OP_2"


def test_a_code_that_spells_a_built_in_operator(convert, workspace):
    key = custom_code_to_op_key("Tanh")
    convert(custom_model(code="Tanh"), keys=(key, key))
    assert "src/aot_custom_tanh_0.c" in files_in(workspace.path / "out")


def test_the_rules_of_registration():
    context = build_default_registry_context()
    assert context.is_frozen
    assert "CONV_2D" in context.parser_keys
    with pytest.raises(ow.Error, match="frozen"):
        context.register_operator(KEY, Xor)

    def build(*registrations, **options):
        customizers = [
            lambda c, r=each: c.register_operator(r[0], Xor, r[1]) for each in registrations
        ]
        return build_default_registry_context(customizers, **options)

    assert KEY in build((KEY, False), (KEY, True)).operator_keys
    assert KEY not in build().operator_keys
    with pytest.raises(ow.Error, match="already registered"):
        build((KEY, False), (KEY, False))
    for overwrite in (False, True):
        with pytest.raises(ow.Error, match="ADD is a built-in operator"):
            build(("ADD", overwrite), allow_override=not overwrite)
    with pytest.raises(ow.Error, match="cannot be replaced"):
        build(("WHILE", True), allow_override=True)


@pytest.mark.parametrize(
    ("parser_key", "op_type", "class_key"),
    [("my-op", KEY, KEY), (KEY, "OOPS", KEY), (KEY, KEY, "X")],
)
def test_a_mismatch_names_the_three_places(convert, parser_key, op_type, class_key):
    with pytest.raises(ow.UnsupportedError, match="'MY_OP' must be the same in three") as raised:
        convert(parser=lambda _: AirOperator(op_type), keys=(parser_key, class_key))
    first, second, third = str(raised.value).splitlines()[-3:]
    assert first.endswith(f"parser's registry key: '{parser_key}'")
    assert (f"'{op_type}'" if parser_key == KEY else "unknown") in second
    assert third.endswith(f"class's registry key: '{class_key}'")


def test_a_replaced_operator_is_neither_fused_nor_folded(convert, workspace):
    model = Builder()
    shape = [1, 2, 2, 4]
    x = model.input(shape, "int8", 1.0)
    identity = model.constant(np.eye(4, dtype=np.int8).reshape(4, 1, 1, 4), "int8", 1.0)
    masks = [random_array(model.random, shape, "int8") for _ in range(2)]
    mask, same, y = (model.tensor(shape, "int8", 1.0) for _ in range(3))
    model.op("ADD", [model.constant(each, "int8", 1.0) for each in masks], mask)
    bias = model.constant([0] * 4, "int32", 1.0)
    model.op("CONV_2D", [x, identity, bias], same, stride_h=1, stride_w=1)
    content = model.build([model.op("ADD", [same, mask], y, fused_activation_function=1)])
    samples = random_samples(content)
    save_golden(
        workspace.path / "xor.npz", samples, [[x ^ masks[0] ^ masks[1]] for (x,) in samples]
    )
    seen = []

    class Add(Xor):
        def resolve(self):
            seen.append(self.node)

    context = build_default_registry_context(
        [lambda context: context.register_operator("ADD", Add, overwrite=True)], allow_override=True
    )
    convert(content, context=context, verify=workspace.path / "xor.npz")
    assert [node.options["fused_activation_function"] for node in seen] == [0, 1]
    np.testing.assert_array_equal(seen[0].inputs[1].numpy(), masks[1])


def test_a_custom_operator_in_both_branches(convert, workspace):
    model = Builder()
    condition, x = model.input([1], "bool"), model.input([4], "int8")
    sides = {}
    for side, mask in (("then", 3), ("else", 12)):
        inner = model.subgraph()
        operands = [inner.input([4], "int8"), inner.constant([mask] * 4, "int8")]
        result = inner.op("my-op", operands, inner.tensor([4], "int8"))
        sides[f"{side}_subgraph_index"] = inner.finish([result])
    content = model.build([model.op("IF", [condition, x], model.tensor([4], "int8"), **sides)])
    values = np.arange(4, dtype=np.int8)
    samples = [[np.array([flag]), values] for flag in (True, False)]
    save_golden(workspace.path / "if.npz", samples, [[values ^ 3], [values ^ 12]])
    assert "Verified" in convert(content, verify=workspace.path / "if.npz")


@dataclasses.dataclass
class Options:
    size: int
    gain: float
    taps: list[float]
    mode: str = "plain"
    wraps: bool = False


def test_typed_options(convert):
    def options_of(values):
        parsed = []

        def parse(node):
            parsed.extend([node.read_options(Options), node.options])
            return AirOperator(KEY)

        convert(custom_model(flexbuffers.Dumps(values)), parse)
        return parsed

    values = {"size": -(1 << 40), "gain": 2, "taps": [1, 2], "wraps": True}
    typed, plain = options_of(values | {"more": {"names": ["a", "é"], "reals": [0.5, 1]}})
    assert repr(typed) == repr(Options(-(1 << 40), 2.0, [1.0, 2.0], "plain", True))
    assert plain == values | {"more.names.0": "a", "more.names.1": "é", "more.reals": [0.5, 1.0]}
    with pytest.raises(ow.InvalidArgumentError, match="size is a float, but must be an integer"):
        options_of(values | {"size": 1.5})
    with pytest.raises(ow.InvalidArgumentError, match="size is missing; it has sise"):
        options_of({"sise": 1})


def test_damaged_options_are_refused_only_when_read(convert):
    sound = bytes(flexbuffers.Dumps({"a": [1, "two", {"b": 3.5}], "c": b"blob", "d": [7] * 5}))
    chance = random.Random(0)
    damaged = [sound[:size] for size in range(1, len(sound))]
    for _ in range(2000):
        bytes_ = bytearray(sound)
        for _ in range(chance.randint(1, 3)):
            bytes_[chance.randrange(len(sound))] = chance.randrange(256)
        damaged.append(bytes(bytes_))
    model = Builder()
    x = model.input([4], "int8")
    for options in damaged:
        x = model.op("my-op", [x], model.tensor([4], "int8"), custom_options=options)
    raw, decoded = [], []

    def parse(node):
        raw.append(node.custom_options)
        with contextlib.suppress(ow.InvalidArgumentError):
            decoded.append(node.options)
        raise ow.UnsupportedError("enough")

    with pytest.raises(ow.UnsupportedError, match="enough"):
        convert(model.build([x]), parse)
    assert raw == damaged
    assert 0 < len(decoded) < len(damaged)


@pytest.mark.parametrize(
    ("stage", "action", "message"),
    [
        ("emit", lambda op: op.write_file("../x.c", ""), "may write only"),
        ("emit", lambda op: op.write_file("src/../../x.h", ""), "may write only"),
        ("emit", lambda op: op.write_file("src/a b.c", ""), "may write only"),
        ("emit", lambda op: op.write_file("src/aot_model.c", ""), "already has"),
        ("emit", lambda op: op.add_state(4), "in resolve"),
        ("emit", lambda op: "text", "write_source"),
        ("resolve", lambda op: op.write_source(""), "in emit"),
        ("resolve", lambda op: op.node.inputs[0].pointer, "before emit"),
        ("resolve", lambda op: op.add_scratch(-1), "out of range"),
        ("resolve", lambda op: op.add_scratch(1 << 40), "1 GiB"),
        ("resolve", lambda op: op.may_overwrite(1), "input 1 is missing"),
    ],
)
def test_a_class_that_breaks_the_rules(convert, workspace, stage, action, message):
    with pytest.raises(ow.InvalidArgumentError, match=message):
        convert(cls=type("Wrong", (Xor,), {stage: action}))
    assert not (workspace.path / "out").exists()


def test_other_exceptions_come_out_as_they_are(convert):
    with pytest.raises(ZeroDivisionError):
        convert(parser=lambda _: 1 / 0)
    assert "1 operator" in convert()


def test_an_operators_status_reaches_the_firmware(convert):
    class Failing(AotOperator):
        def emit(self):
            self.write_source(f"""#include "{self.symbol}.h"
int32_t {self.symbol}_init(aot_model_context_t *ctx) {{ (void)ctx; return 0; }}
int32_t {self.symbol}_run(aot_model_context_t *ctx) {{ (void)ctx; return 77; }}
""")

    with pytest.raises(ow.Error, match="77") as raised:
        convert(cls=Failing, verify=True)
    assert raised.value.exit_code == 1


def test_an_input_that_nothing_writes_is_working_memory(convert, workspace):
    model = Builder()
    operands = [model.input([4], "int8", 0.5), model.tensor([4], "int8")]
    content = model.build([model.op("my-op", operands, model.tensor([4], "int8", 0.5))])
    with pytest.raises(ow.UnsupportedError, match="the custom operator 'my-op'"):
        ow.load(content)
    samples = random_samples(content)
    save_golden(workspace.path / "same.npz", samples, samples)
    assert "Verified" in convert(content, verify=workspace.path / "same.npz")
