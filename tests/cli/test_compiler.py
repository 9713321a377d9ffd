"""What the driver makes of sources, under both host compilers."""

import shutil

import projects
import pytest
from projects import HEADERS, line_of, program

pytestmark = pytest.mark.usefixtures("compiler")


def test_kernels_may_be_templates_overloads_and_the_work_of_macros(workspace):
    source = f"""{HEADERS}#include <algorithm>
    #include <cassert>
    #include <cmath>
    #include <vector>
    using namespace std;
    using namespace AscendC;
    template <typename T, int N> __global__ __aicore__ void typed(T value, int more = 1);
    template <typename T, int N> __global__ __aicore__ void typed(T value, int more) {{
      value += more;  // each core has its own copy
      printf("%s %g\\n", __func__, value * half(N));
    }}
    template <> __global__ __aicore__ void typed<int, 0>(int, int) {{ printf("special\\n"); }}
    namespace ops {{
    template <typename... T> __global__ __vector__ void packed(T... values) {{
      printf("%d\\n", (values + ...));
    }}
    #define DEFINE(T) __global__ __aicore__ void sized(T) {{ printf("%d\\n", (int)sizeof(T)); }}
    DEFINE(int16_t) DEFINE(double)
    }}
    __global__ __aicore__ void mixed(void) {{
      KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
      assert(GetBlockNum() == 1, "%d blocks", GetBlockNum());
      printf("%s%d\\n", g_coreType == AIC ? "cube" : "vector", min(GetBlockIdx(), 5));
    }}
    #define LAUNCH(kernel, ...) kernel<<<1, nullptr, nullptr>>>(__VA_ARGS__)
    int main() {{
      vector<vector<vector<int>>> blocks = {{{{{{4}}}}}};
      typed<half, 2>
          <<<blocks[0][0][0] >> 1, nullptr, nullptr>>>(1.5);
      typed<int, 0><<<1, 0, 0>>>(1);
      LAUNCH(ops::packed, 1, 2, 3);
      LAUNCH(ops::sized, 1.0);
      LAUNCH(mixed);
      aclrtSynchronizeDevice();
      printf("%s %d\\n", "k<<<1>>>()", max(abs(-2), 1));
    }}"""
    result = workspace.run_source(source)
    assert result.stdout.splitlines() == [
        *["typed 5", "typed 5", "special", "6", "8"],
        *["cube0", "vector0", "vector1", "k<<<1>>>() 2"],
    ]
    assert result.stderr == ""


def test_a_compile_error_points_into_the_users_file(workspace):
    source = program("").replace("probe<<<1,", "probe<<<\n1\n,").replace("return", "typo; return")
    errors = workspace.run_source(source, status=2).stderr
    assert f"my project/main.asc:{line_of(source, 'typo')}:" in errors


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("Add(b, b, b, 8)", "Add: on this chip it takes half, float, int16_t or int32_t"),
        ("Exp(i, i, 64, 1, {})", "Exp: on this chip it takes half or float"),
        ("Cast(b, i, AscendC::RoundMode::CAST_NONE, 8)", "no direct conversion"),
    ],
)
def test_a_refused_type_gives_one_short_error(workspace, call, cause):
    tensors = "AscendC::LocalTensor<bfloat16_t> b; AscendC::LocalTensor<int32_t> i;"
    source = program(f"{tensors}\nAscendC::{call};")
    errors = workspace.run_source(source, status=2).stderr
    assert errors.count("error:") == 1
    assert cause in errors
    assert f"main.asc:{line_of(source, call)}:" in errors
    assert len(errors.splitlines()) < 12


@pytest.mark.parametrize(
    ("body", "declarations", "cause"),
    [
        ("AscendC::HcclHandle h = 1;", "", "does not support HcclHandle"),
        ("", '#include "hccl/hccl.h"', "does not support hccl/hccl.h"),
        ("static int calls; ++calls;", "", "static variable 'calls'"),
        ("total += 1;", "int total;", "static variable 'total'"),
    ],
)
def test_what_is_unsupported_is_named(workspace, body, declarations, cause):
    errors = workspace.run_source(program(body, declarations), status=4).stderr
    assert cause in errors
    assert len(errors.splitlines()) <= 2


def test_an_unsupported_form_of_a_call_has_the_status_of_what_is_unsupported(workspace):
    call = "AscendC::SoftMax<float, false, false, true>(t, t, t, t, SoftMaxTiling());"
    source = program(f"AscendC::LocalTensor<float> t;\n{call}")
    errors = workspace.run_source(source, status=4).stderr
    assert "does not support the NZ format" in errors
    assert f"main.asc:{line_of(source, call)}:" in errors


# The last character's second byte in GBK is a backslash.
GBK_COMMENT = "// 向量加法 誠"
ENCODINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "gbk": lambda text: text.encode("gbk"),
    "gbk-crlf": lambda text: text.replace("\n", "\r\n").encode("gbk"),
    "gbk-bom": lambda text: b"\xef\xbb\xbf" + text.encode("gbk"),
    "utf-16": lambda text: text.encode("utf-16"),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_files_as_editors_save_them(workspace, encoding):
    source = program(
        f'{GBK_COMMENT}\nprintf("%d %d", VALUE, __LINE__);', f'{GBK_COMMENT}\n#include "算子/a.h"'
    )
    files = {
        "main.asc": source,
        "算子/a.h": f'{GBK_COMMENT}\n#include "../b.h"\n',
        "b.h": f"{GBK_COMMENT}\n#define VALUE \\\n  7\n",
    }
    workspace.write({name: ENCODINGS[encoding](text) for name, text in files.items()})
    result = workspace.opwright("run", "main.asc")
    assert (result.stdout, result.stderr) == (f"7 {line_of(source, 'VALUE')}", "")


def test_two_sources_keep_their_own_class_of_one_name(workspace):
    def kernel(name, value):
        return f"""#include "kernel_operator.h"
        class Kernel {{
         public:
          __aicore__ inline Kernel() : value_({value}) {{}}
          __aicore__ inline void Run() {{ AscendC::printf("%d ", value_ * {value}); }}
          int value_;
        }};
        __global__ __aicore__ void {name}() {{ Kernel().Run(); }}"""

    main = """#include "acl/acl.h"
        __global__ void a(); __global__ void b();
        int main() { a<<<1, 0, 0>>>(); b<<<1, 0, 0>>>(); return aclrtSynchronizeDevice(); }"""
    workspace.write({"a.asc": kernel("a", 2), "b.asc": kernel("b", 3), "main.asc": main})
    assert workspace.shell("bisheng -O0 a.asc b.asc main.asc -o app && ./app").stdout == "4 9 "


def test_host_code_may_share_names_with_device_code(workspace):
    header = """#include "kernel_operator.h"
        struct Index { __aicore__ static int Get() { return 1; } };
        struct Config { static int& Get() { static int value = Index::Get(); return value; } };
        template <typename T> T Get();"""
    other = "template <typename T> T Get() { return ++Config::Get(); } template int Get<int>();"
    main = "int main() { Config::Get() = 4; return Get<int>(); }"
    start = '#include "shared.h"\n'
    workspace.write({"shared.h": header, "other.asc": start + other, "main.asc": start + main})
    workspace.shell("bisheng -O0 other.asc main.asc -o app && ./app", status=5)


def test_macros_and_guards_that_projects_use(workspace):
    body = '#ifdef __DAV_C220_VEC__\nprintf("%d", M * N + K + V + S + B + T - U);\n#endif'
    flags = [f"-D{name}=2" for name in "MNKVSBTU"]
    assert workspace.run_source(program(body), *flags).stdout == "12"


def test_what_cores_could_not_keep_apart_does_not_compile(workspace):
    source = program("static const int own = AscendC::GetBlockIdx(); (void)own;")
    assert "own" in workspace.run_source(source, status=2).stderr
    owner = "#include <vector>\n__global__ void k(std::vector<int> v) { (void)v.size(); }"
    assert "copied as bytes" in workspace.run_source(owner, status=2).stderr


@pytest.mark.parametrize(
    "script",
    [
        "bisheng -x asc --npu-arch=dav-2201 -Wall -Wextra -Werror scale.cpp main.cpp -o app",
        "ccec -x cce scale.cpp -x c++ main.cpp --cce-aicore-arch=dav-c220-vec -mllvm -cce-x=1 "
        "-L$ASCEND_HOME_PATH/atc/lib64 -lruntime -lascendcl -lstdc++ -o app",
        "bisheng -xasc -std=c++11 -shared scale.cpp -o libscale.so && "
        "$CXX -std=c++11 -D_GLIBCXX_USE_CXX11_ABI=0 -Wall -Wextra -Wpedantic -Werror main.cpp "
        "-I$ASCEND_HOME_PATH/include -L$ASCEND_HOME_PATH/lib64 -L. -lscale -lascendcl "
        "-Wl,-rpath,. -o app",
        "bisheng -xasc -fsyntax-only -ferror-limit=5 scale.cpp && bisheng -xasc -S scale.cpp && "
        "grep -q ow_mul scale.s && "
        "ccec -xcce -MD -c scale.cpp && grep -q scale.h scale.d && "
        "ccec --cce-build-static-lib scale.o -o libscale.a && "
        "ccec --cce-fatobj-link main.cpp libscale.a -o app",
    ],
)
def test_the_vendors_command_lines(workspace, script):
    workspace.write(
        {
            "scale.cpp": projects.SCALE_KERNEL,
            "scale.h": projects.SCALE_HEADER,
            "main.cpp": projects.PLAIN_CALL_HOST,
        }
    )
    result = workspace.shell(f"{script} && ./app")
    assert (result.stdout, result.stderr) == (projects.SCALE_OUTPUT, "")


def test_another_architecture_runs_with_one_line(workspace):
    workspace.write({"main.asc": program("")})
    errors = workspace.shell("bisheng --npu-arch=dav-3510 main.asc && ./a.out").stderr
    assert errors.count("\n") == 1
    assert "dav-3510 is not modelled" in errors


@pytest.mark.usefixtures("knows_source_lines")
@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("pipe.InitBuffer(buffer, 200 * 1024);", "UB overflows"),
        ("if (AscendC::GetBlockIdx() > 0) AscendC::SyncAll();", "deadlock"),
        ("*(volatile int*)get_imm(192 * 1024) = 1;", "raw pointer overflows UB"),
    ],
)
def test_a_fault_names_the_users_line(workspace, statement, cause):
    source = program(f"AscendC::TPipe pipe; AscendC::TBuf<> buffer;\n{statement}", blocks=2)
    errors = workspace.run_source(source, status=1).stderr
    assert cause in errors
    assert f"main.asc:{line_of(source, statement)}" in errors


@pytest.mark.skipif(not shutil.which("gdb"), reason="gdb is not installed")
def test_gdb_stops_on_the_users_line(workspace):
    source = program('int answer = 41 + AscendC::GetBlockNum();\nprintf("%d", answer);')
    workspace.write({"main.asc": source})
    line = line_of(source, "printf(")
    commands = f"-ex 'break main.asc:{line}' -ex run -ex 'print answer'"
    output = workspace.shell(f"bisheng -O0 main.asc && gdb -batch {commands} ./a.out").stdout
    assert f"at main.asc:{line}" in output
    assert "$1 = 42" in output


def test_kernel_headers_are_freestanding_and_free_of_warnings(workspace):
    workspace.write({"scale.cpp": projects.SCALE_KERNEL, "scale.h": projects.SCALE_HEADER})
    flags = "-std=c++17 -ffreestanding -fno-exceptions -fno-rtti -O1 -Wall -Wextra -Werror"
    script = f"$CXX {flags} -fno-stack-protector -I$ASCEND_HOME_PATH/include -c scale.cpp"
    needed = workspace.shell(f"{script} && nm -uP scale.o").stdout.splitlines()
    names = {line.split()[0] for line in needed} - {"memcpy", "memset", "memmove"}
    assert {"ow_mul", "ow_copy"} <= names
    assert "ow_add" not in names
    assert all(name.startswith(("ow_", "_GLOBAL_OFFSET")) for name in names)
