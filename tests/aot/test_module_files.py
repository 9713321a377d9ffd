import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from litert_builder import STRICT_C, Builder
from modules import files_in
from small_modules import (
    clipping_model,
    clipping_values,
    convert,
    needs_qemu,
    report_of,
    summing_model,
    verify,
)

AWKWARD = ('*/ "x" \\ ??/ @prefix@', "</title><script>&é\x01", "a|b\n# c `d`", "${x};[y](z)")


def network():
    model = Builder(seed=3)

    def weights(*shape):
        return model.constant(model.random.integers(-127, 128, shape), "int8", 0.01)

    x = model.input([1, 6, 6, 3], "int8", 0.05, -3)
    bias = model.constant(np.arange(4), "int32", 0.0005)
    steps = {"stride_w": 1, "stride_h": 1}
    y = model.tensor([1, 6, 6, 4], "int8", 0.3, 5)
    model.op("CONV_2D", [x, weights(4, 3, 3, 3), bias], y, **steps)
    z = model.op("FULLY_CONNECTED", [y, weights(5, 144), None], model.tensor([1, 5], "int8", 2.0))
    scores = model.op("SOFTMAX", [z], model.tensor([1, 5], "int8", 1 / 256, -128), beta=1.0)
    return model.build([model.op("DEQUANTIZE", [scores], model.tensor([1, 5], "float32"))])


def build_self_test(workspace, compiler="gcc"):
    sources = sorted(workspace.path.glob("module/*/*.c"))
    includes = "-Imodule/include", "-Imodule/test"
    workspace.execute(compiler, *STRICT_C, "-O2", *includes, *sources, "-lm", "-o", "self_test")


def test_alone_it_builds_with_cmake_and_gives_ctest_its_self_test(workspace):
    verify(workspace, clipping_model(), clipping_values())
    workspace.execute("cmake", "-S", "module", "-B", "build")
    workspace.execute("cmake", "--build", "build")
    tested = workspace.execute("ctest", "--test-dir", "build", "--verbose").stdout
    assert "Expected values: the file m.golden.npz" in tested
    assert "PASSED" in tested


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_self_test_builds_without_warnings_and_says_whose_values_it_has(workspace, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    convert(workspace, network(), target="portable")
    build_self_test(workspace, compiler)
    assert "not an independent source\nPASSED" in workspace.execute("./self_test").stdout


def test_self_test_finds_a_damaged_constant(workspace):
    values = clipping_values()
    verify(workspace, clipping_model(), values)
    constants = workspace.path / "module/src/aot_constants.c"
    constants.write_text(constants.read_text().replace("10, 30, 90", "127, 30, 90"))
    build_self_test(workspace)
    failed = workspace.execute("./self_test", status=1).stdout
    assert "FAILED: sample 0, output 1, element 1" in failed


@pytest.mark.parametrize("name", ["m.golden.npz", "m.stream.npz"])
def test_self_test_of_a_model_with_state_and_floats(workspace, name):
    x = np.float32([[1, np.nan, 4], [3, np.nan, 5]])
    y = (x.cumsum(0) if "stream" in name else x) * np.float32(1.00005)
    verify(workspace, summing_model(), {"input_0": x, "output_0": y}, name=name)
    build_self_test(workspace)
    assert "PASSED" in workspace.execute("./self_test").stdout
    source = workspace.path / "module/test/aot_self_test.c"
    source.write_text(source.read_text().replace("1.00005f", "1.0005f"))
    build_self_test(workspace)
    assert "sample 0, output 0, element 0" in workspace.execute("./self_test", status=1).stdout


def test_two_models_and_two_instances_in_one_cpp_program(workspace):
    convert(workspace, summing_model(), "--prefix", "sums", output="sums")
    convert(workspace, network(), "--prefix", "net", output="net")
    project = """
        cmake_minimum_required(VERSION 3.16)
        project(firmware C CXX)
        add_subdirectory(sums)
        add_subdirectory(net)
        add_executable(firmware main.cpp)
        target_compile_options(firmware PRIVATE -Wall -Wextra -Wpedantic -Werror)
        target_link_libraries(firmware PRIVATE sums::model net::self_test)
    """
    program = """
        #include <cstdio>
        #include "net_self_test.h"
        #include "sums_model.h"

        struct Sums {
          alignas(16) unsigned char arena[SUMS_MODEL_ARENA_BYTES] = {};
          sums_model_context_t ctx;
          Sums() { sums_model_init(&ctx, arena, sizeof arena); }
          float add(float value) {
            *static_cast<float*>(sums_model_input(&ctx, 0)) = value;
            sums_model_run(&ctx);
            return *static_cast<float*>(sums_model_output(&ctx, 0));
          }
        };

        int main() {
          Sums first, second;
          for (int i = 1; i <= 3; ++i) std::printf("%g %g ", first.add(i), second.add(10 * i));
          alignas(16) static unsigned char arena[NET_MODEL_ARENA_BYTES];
          net_model_context_t ctx;
          return net_model_init(&ctx, arena, sizeof arena) || net_self_test(&ctx, nullptr);
        }
    """
    workspace.write({"CMakeLists.txt": project, "main.cpp": program})
    workspace.execute("cmake", "-S", ".", "-B", "build")
    workspace.execute("cmake", "--build", "build")
    assert workspace.execute("build/firmware").stdout == "1 10 3 30 6 60 "


@needs_qemu
def test_portable_module_builds_for_cortex_m0_with_no_mutable_global_and_no_heap(workspace):
    convert(workspace, network(), target="portable")
    sources = [*workspace.path.glob("module/src/*.c"), "module/test/aot_self_test.c"]
    flags = "-mcpu=cortex-m0plus", "-Os", "-Imodule/include", "-nostdlib", "-r"
    workspace.execute("arm-none-eabi-gcc", *STRICT_C, *flags, *sources, "-o", "all.o")
    listing = workspace.execute("arm-none-eabi-nm", "--portability", "all.o").stdout
    kinds = dict(line.split()[:2] for line in listing.splitlines())
    assert set(kinds.values()) <= set("TtRrU")
    assert all(name.startswith("aot_") for name, kind in kinds.items() if kind in "TR")
    needed = {name for name, kind in kinds.items() if kind == "U" and not name.startswith("__")}
    assert needed <= {"memcpy", "memset", "memmove", "memcmp"}


def test_every_run_writes_the_same_bytes(workspace):
    for output in ("first", "second"):
        convert(workspace, network(), "--verify", output=output)
    assert files_in(workspace.path / "first") == files_in(workspace.path / "second")


def test_report_agrees_with_the_module(workspace):
    convert(workspace, network())
    module, report = workspace.path / "module", report_of(workspace)
    header = (module / "include/aot_model.h").read_text()
    assert f"#define AOT_MODEL_ARENA_BYTES {report['arena_bytes']}\n" in header
    assert report["verification"] is None
    assert report["inputs"][0]["shape"] == [1, 6, 6, 3]
    assert [each["multiplies"] for each in report["operators"][:2]] == [144 * 27, 5 * 144]
    assert report["constant_bytes"] >= 4 * 27 + 5 * 144
    buffers = report["arenas"][0]["buffers"]
    assert max(each["offset"] + each["bytes"] for each in buffers) <= report["arena_bytes"]
    assert len(ElementTree.parse(module / "arena.svg").findall(".//{*}rect")) == len(buffers)
    text = (module / "REPORT.md").read_text()
    assert "Not verified" in text
    assert "| 0 | conv_2d_0 | CONV_2D | int8[1, 6, 6, 4] | 3,888 |" in text


def test_names_stay_text_in_every_file(workspace):
    names = (*AWKWARD[:3], AWKWARD[3].encode() + b"\xff")
    verify(workspace, clipping_model(names), clipping_values(), name='"*?.npz')
    build_self_test(workspace)
    assert 'the file "*?.npz\nPASSED' in workspace.execute("./self_test").stdout
    report = report_of(workspace)
    ports = [port["name"] for port in report["inputs"] + report["outputs"]]
    assert ports == [AWKWARD[0], AWKWARD[2], AWKWARD[3] + "\ufffd"]
    picture = ElementTree.parse(workspace.path / "module/arena.svg")
    titles = [title.text for title in picture.findall(".//{*}title")]
    assert any(title.startswith("</title><script>&é?: 6 bytes") for title in titles)
    text = (workspace.path / "module/REPORT.md").read_text()
    assert r"| output 0 | a\|b?\# c \`d\` | int8[2, 3] |" in text
    assert r"\${x};\[y\](z)?" in text


def test_zephyr_files_name_what_the_module_has(workspace):
    convert(workspace, network(), "--prefix", "net", target="cortex-m55")
    zephyr = workspace.path / "module/zephyr"
    assert (zephyr / "module.yml").read_text().splitlines() == [
        'name: "net_model"',
        "build:",
        "  cmake: zephyr",
        "  kconfig: zephyr/Kconfig",
    ]
    kconfig = (zephyr / "Kconfig").read_text().splitlines()
    assert "\timply FPU" in kconfig
    script = [f"set(CONFIG_{line.split()[1]} y)" for line in kconfig if line.startswith("config ")]
    script += [
        "macro(zephyr_library_named)\nendmacro()",
        "macro(zephyr_include_directories)\nendmacro()",
        'macro(zephyr_library_sources)\nmessage("${ARGV}")\nendmacro()',
        "include(module/zephyr/CMakeLists.txt)",
    ]
    workspace.write({"zephyr.cmake": "\n".join(script)})
    listed = workspace.execute("cmake", "-P", "zephyr.cmake").stderr.replace(";", " ").split()
    wanted = {*zephyr.parent.glob("src/*.c"), zephyr.parent / "test/net_self_test.c"}
    assert {(zephyr / path).resolve() for path in listed} == wanted


def test_a_vast_model_is_converted_without_being_run(workspace):
    model = Builder()
    x = model.input([1], "float32")
    shape = [8192, 8192]
    square = model.op("BROADCAST_TO", [x, model.constant(shape)], model.tensor(shape, "float32"))
    product = model.op("BATCH_MATMUL", [square, square], model.tensor(shape, "float32"))
    total = model.op("SUM", [product, model.constant([0, 1])], model.tensor([], "float32"))
    convert(workspace, model.build([total]))
    assert "only a smoke check" in (workspace.path / "module/test/aot_self_test.h").read_text()
