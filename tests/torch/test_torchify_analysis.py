"""What torchify makes of a project's sources. Nothing here builds an extension."""

import shutil

import pytest

HEADERS = """\
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>
#include "acl/acl.h"
#include "kernel_operator.h"

#define CHECK(call) do { if ((call) != 0) { std::puts(#call); \\
                                            return 1; } } while (0)
"""

# Element by element, so that it takes any length.
KERNEL = """
constexpr uint32_t BLOCKS = 4;  // cores
struct Tiling { uint32_t length; uint32_t each; };

template <typename T>
class Scale {
 public:
  __aicore__ void Init(GM_ADDR x, GM_ADDR y) {
    in.SetGlobalBuffer((__gm__ T*)x);
    out.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
  }
  __aicore__ void Run(const Tiling& tiling) {
    for (uint32_t i = 0; i < tiling.length % 1000000; ++i) out.SetValue(i, in.GetValue(i));
  }
  AscendC::GlobalTensor<T> in, out;
};

extern "C" __global__ __vector__ void scale_kernel(GM_ADDR x, GM_ADDR y, Tiling tiling) {
  Scale<float> op;
  op.Init(x, y);
  op.Run(tiling);
}
"""

ALLOCATE = """
  uint8_t *xd, *yd;
  aclrtMalloc((void**)&xd, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc((void**)&yd, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
"""
COPY_IN = "  aclrtMemcpy(xd, bytes, x.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);\n"
LAUNCH = "  scale_kernel<<<BLOCKS, nullptr, nullptr>>>(xd, yd, tiling);\n"
COPY_OUT = "  aclrtMemcpy(y.data(), bytes, yd, bytes, ACL_MEMCPY_DEVICE_TO_HOST);\n"
RUN = ALLOCATE + COPY_IN + LAUNCH + COPY_OUT
DATA = "  std::vector<float> x(n, 1), y(n);\n  size_t bytes = n * sizeof(float);\n"
TILING = "  Tiling tiling{n, n / BLOCKS};\n"


def main(body, before=""):
    return f"{HEADERS}{KERNEL}{before}\nint main(int argc, char** argv) {{\n{body}}}\n"


PLAIN = main("  uint32_t n = 640;\n" + DATA + TILING + RUN)


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def dry_run(workspace, source, *options, status=0):
    workspace.write(source if isinstance(source, dict) else {"scale.asc": source})
    before = files_in(workspace.path)
    result = workspace.opwright("torchify", ".", "--dry-run", *options, status=status)
    assert files_in(workspace.path) == before
    return result


def apply(workspace, *options):
    if not shutil.which("patch"):
        pytest.skip("patch is not installed")
    script = '"$0" torchify . --dry-run "$@" | patch --binary -p1'
    workspace.execute("bash", "-eo", "pipefail", "-c", script, workspace.program, *options)


def assert_launch_compiles(workspace):
    apply(workspace)
    workspace.shell("bisheng -fsyntax-only -c op_extension/*_launch.asc -o /dev/null")


HOSTS = {
    "macro": main(
        "  const uint32_t n = LENGTH;\n" + DATA + TILING + RUN, "#define LENGTH (8 * 80)"
    ),
    "global": main(DATA + TILING + RUN, "constexpr uint32_t n = 640;"),
    "argument": main(
        "  uint32_t n = 640;\n  if (argc > 1) n = std::atoi(argv[1]);\n" + DATA + TILING + RUN
    ),
    "cases": main(
        "  for (uint32_t n : {640u, 7u}) CHECK(run(n));\n",
        f"int run(uint32_t n) {{\n{DATA}{TILING}{RUN}  return 0;\n}}",
    ),
    "vectors": main(
        "  auto x = ramp(640);\n  std::vector<float> y = run(x);\n",
        f"""
        std::vector<float> ramp(size_t count) {{
          std::vector<float> values(count);
          for (auto& value : values) value = std::rand();
          return values;
        }}
        std::vector<float> run(const std::vector<float>& x) {{
          const uint32_t n = x.size();
          const size_t bytes = x.size() * sizeof(x[0]);
          std::vector<float> y(n);
          {TILING}{RUN}
          return y;
        }}""",
    ),
    "helpers": main(
        f"""  uint32_t n = 640;\n{DATA}
        Tiling tiling;
        if (!fill(n, &tiling)) return 1;
        uint8_t* xd = upload(x);
        auto allocate = [](size_t size) {{
          void* memory = nullptr;
          aclrtMalloc(&memory, size, ACL_MEM_MALLOC_HUGE_FIRST);
          return static_cast<uint8_t*>(memory);
        }};
        uint8_t* yd = allocate(bytes);
        {LAUNCH}{COPY_OUT}""",
        """
        bool fill(uint32_t length, Tiling* out) { *out = {length, 1}; return length > 0; }
        template <typename T>
        uint8_t* upload(const std::vector<T>& host) {
          const size_t size = host.size() * sizeof(T);
          uint8_t* device = nullptr;
          aclrtMalloc(reinterpret_cast<void**>(&device), size, ACL_MEM_MALLOC_HUGE_FIRST);
          aclrtMemcpy(device, size, host.data(), size, ACL_MEMCPY_HOST_TO_DEVICE);
          return device;
        }""",
    ),
    "owner": main(
        f"""  uint32_t n = 640;\n{DATA}{TILING}
        Memory in(bytes), out(bytes);
        in.Write(x.data());
        scale_kernel<<<BLOCKS, nullptr, nullptr>>>(in.get(), out.get(), tiling);
        aclrtMemcpy(y.data(), bytes, out.get(), bytes, ACL_MEMCPY_DEVICE_TO_HOST);
        """,
        """
        class Memory {
         public:
          explicit Memory(size_t size) : size_(size) {
            aclrtMalloc(&data_, size, ACL_MEM_MALLOC_HUGE_FIRST);
          }
          ~Memory() { aclrtFree(data_); }
          void Write(const void* host) {
            aclrtMemcpy(data_, size_, host, size_, ACL_MEMCPY_HOST_TO_DEVICE);
          }
          uint8_t* get() const { return static_cast<uint8_t*>(data_); }
         private:
          void* data_ = nullptr;
          size_t size_;
        };""",
    ),
    "array": main(
        """  constexpr uint32_t n = 640;
        static float x[n], y[n];
        Tiling tiling;
        tiling.length = n;
        tiling.each = (n + BLOCKS - 1) / BLOCKS;
        uint8_t* device[2];
        for (int i = 0; i < 2; ++i)
          CHECK(aclrtMalloc((void**)&device[i], sizeof(x), ACL_MEM_MALLOC_HUGE_FIRST));
        CHECK(aclrtMemcpy(device[0], sizeof(x), x, sizeof(x), ACL_MEMCPY_HOST_TO_DEVICE));
        scale_kernel<<<BLOCKS, nullptr, nullptr>>>(device[0], device[1], tiling);
        CHECK(aclrtMemcpy(y, sizeof(y), device[1], sizeof(y), ACL_MEMCPY_DEVICE_TO_HOST));
        """
    ),
    "field": main(
        """  Tiling tiling = {640, 160};
        std::vector<float> x(tiling.length), y(tiling.length);
        const size_t bytes = tiling.length * sizeof(float);
        """
        + RUN
    ),
    "status": main(
        f"""  uint32_t n = 640;\n{DATA}
        auto status = aclInit(nullptr);
        int64_t cores = 0;
        status = aclrtSetDevice(0);
        status = aclrtGetDeviceInfo(0, ACL_DEV_ATTR_VECTOR_CORE_NUM, &cores);
        Tiling tiling;
        write_log_tiling(tiling, n, cores);
        {RUN}""",
        "void write_log_tiling(Tiling& to, uint32_t n, uint32_t cores) { to = {n, cores}; }",
    ),
    "cpu branch": main(
        f"""  uint32_t n = 640;\n{DATA}{TILING}
#ifdef ASCENDC_CPU_DEBUG
        n = 1;
        ICPU_RUN_KF(scale_kernel, BLOCKS, y.data(), x.data(), tiling);
#else
        {RUN}
#endif
"""
    ),
}


OWNER = """
class Array {
 public:
  explicit Array(size_t count) {
    this->count = count;
    allocate();
  }
  void upload(const float* host) {
    aclrtMemcpy(data, bytes(), host, bytes(), ACL_MEMCPY_HOST_TO_DEVICE);
  }
  void download(float* host) {
    aclrtMemcpy(host, this->bytes(), data, this->bytes(), ACL_MEMCPY_DEVICE_TO_HOST);
  }
  uint8_t* get() const { return static_cast<uint8_t*>(data); }
 private:
  size_t bytes() const { return times(sizeof(float)); }
  size_t times(size_t width) const { return count * width; }
  void allocate() { aclrtMalloc(&data, bytes(), ACL_MEM_MALLOC_HUGE_FIRST); }
  size_t count = 0;
  void* data = nullptr;
};
struct Pair {
  explicit Pair(size_t count) : Pair(count, count) {}
  Pair(size_t first, size_t second) : in(first), out(second) {}
  Array in, out;
};"""


def with_owners(declaration, source="in", target="out", owner=OWNER):
    run = f"""  {source}.upload(x.data());
      scale_kernel<<<BLOCKS, nullptr, nullptr>>>({source}.get(), {target}.get(), tiling);
      {target}.download(y.data());
    """
    return main(f"  uint32_t n = 640;\n{DATA}{TILING}  {declaration}\n{run}", owner)


HOSTS |= {
    "sibling methods": with_owners("Array in(n), out(n);"),
    "temporaries": with_owners("auto in = Array(n); Array out = Array{n};"),
    "nested owners": with_owners("Pair pair(n);", "pair.in", "pair.out"),
    "empty initialisers": with_owners(
        "Array in(n), out(n);",
        owner=OWNER.replace("size_t count) {", "size_t count) : count(), data() {"),
    ),
    "a function named as the kernel's method": main(
        f"  uint32_t n = 640;\n{DATA}  Runner runner;\n  runner.go(x, y, n, bytes);\n",
        f"""uint32_t Run(uint32_t length) {{ return length / BLOCKS; }}
        struct Runner {{
          void go(std::vector<float>& x, std::vector<float>& y, uint32_t n, size_t bytes) {{
            Tiling tiling{{n, Run(n)}};
            {RUN}
          }}
        }};""",
    ),
}


@pytest.mark.parametrize("host", HOSTS)
def test_follows_the_length_through_the_host(workspace, host):
    result = dry_run(workspace, HOSTS[host])
    summary = result.stderr
    launch = result.stdout.partition("void launch_for_torch")[2].partition("+++")[0]
    assert not any(call in launch for call in ("aclInit", "SetDevice", "Malloc", "Memcpy"))
    assert "torch.ops.npu.scale(Tensor x) -> Tensor" in summary
    assert "output y: float32 shaped like x" in summary
    assert " is free" in summary
    assert_launch_compiles(workspace)


@pytest.mark.parametrize(
    "source",
    [
        main("  uint32_t n = 640;\n" + DATA + "  Tiling tiling{640, 160};\n" + RUN),
        main("  uint32_t n = BLOCKS;\n" + DATA + TILING + RUN).replace("1000000", "BLOCKS"),
        PLAIN.replace("tiling.length % 1000000", "640"),
        PLAIN.replace("&yd, bytes", "&yd, 2560").replace("bytes, yd, bytes", "2560, yd, 2560"),
        main(
            DATA + "  Tiling tiling = make();\n" + RUN,
            "constexpr uint32_t n = 640;\nTiling make() { return {n, 1}; }",
        ),
    ],
    ids=["never told", "compiled in", "ignored", "written twice", "read by a function"],
)
def test_keeps_a_size_that_the_kernel_would_not_follow(workspace, source):
    assert "the sizes are fixed" in dry_run(workspace, source).stderr


def test_refuses_the_remainder_that_a_kernel_drops(workspace):
    loop = "for (uint32_t i = 0; i < tiling.length % 1000000; ++i) out.SetValue(i, in.GetValue(i));"
    tiles = "uint32_t tile = tiling.each / 3; AscendC::DataCopy(out, local, tile);"
    source = PLAIN.replace(loop, tiles).replace("640", "960")
    # Four cores, three tiles, and eight floats in 32 bytes.
    assert "n is any multiple of 96" in dry_run(workspace, source).stderr


def test_keeps_the_hosts_own_checks(workspace):
    check = '  if (n % 16 != 0) { std::puts("no"); return 1; }\n'
    diff = dry_run(workspace, main("  uint32_t n = 640;\n" + check + DATA + TILING + RUN)).stdout
    assert "if (n % 16 != 0) call.refuse(" in diff


def test_takes_rows_and_columns_from_the_dimensions(workspace):
    body = """  const uint32_t rows = 10, columns = 64, n = rows * columns;
        std::vector<float> x(n), y(rows);
        const size_t bytes = n * sizeof(float);
        Tiling tiling{rows, columns};
        """ + RUN.replace("bytes, yd, bytes", "bytes, yd, rows * sizeof(float)")
    summary = dry_run(workspace, main(body)).stderr
    assert "input x: float32 [rows, columns]" in summary
    assert "output y: float32 [rows]" in summary


def test_numbers_become_arguments_with_the_hosts_values(workspace):
    source = PLAIN.replace("Tiling tiling) {", "Tiling tiling, float eps, int32_t k, uint32_t n) {")
    source = source.replace("op.Run(tiling);", "op.Run(tiling); use(eps, k, n);")
    summary = dry_run(workspace, source.replace("yd, tiling)", "yd, tiling, 1e-5f, -3, n)")).stderr
    assert "scale(Tensor x, float eps=1e-05, int k=-3) -> Tensor" in summary


BOTH_WAYS = PLAIN.replace(COPY_IN, COPY_IN + COPY_IN.replace("xd", "yd"))
FROM_FILE = main(
    "  uint32_t n = 640;\n" + DATA + '  Tiling tiling;\n  load("t.bin", &tiling, 8);\n' + RUN,
    'void load(const char* path, void* to, size_t n) { fread(to, 1, n, fopen(path, "rb")); }',
)
FROM_DATA = PLAIN.replace("n / BLOCKS", "uint32_t(x[0])")
TWO_TYPES = PLAIN.replace("Scale<float> op;", "Scale<half> a; a.Init(x, y); Scale<int8_t> op;")
TWO_KERNELS = PLAIN.replace(LAUNCH, LAUNCH + "other<<<1, nullptr, nullptr>>>();").replace(
    "int main", "__global__ __vector__ void other() {}\nint main"
)


@pytest.mark.parametrize(
    ("source", "named", "options", "summary"),
    [
        (BOTH_WAYS, "--output y", "--output y", "scale(Tensor x) -> Tensor"),
        (BOTH_WAYS, "--input y", "--input y --output y", "scale(Tensor x, Tensor y) -> Tensor"),
        (PLAIN.replace(COPY_IN, ""), "--input x", "--input x", "input x: float32 [n]"),
        (FROM_FILE, "--tiling tiling=", "--tiling tiling=Tiling{n,1}", "n is free"),
        (FROM_DATA, "--tiling tiling=", "--tiling tiling=Tiling{n,1}", "n is free"),
        (TWO_TYPES, "--dtype x=", "--dtype x=float32 --dtype y=int32", "output y: int32"),
        (TWO_KERNELS, "--kernel", "--kernel scale_kernel", "npu.scale("),
    ],
    ids=["output", "updated", "input", "file", "data", "type", "kernel"],
)
def test_names_the_option_that_settles_a_doubt(workspace, source, named, options, summary):
    refusal = dry_run(workspace, source, status=2)
    assert named in refusal.stderr
    assert refusal.stdout == ""
    assert summary in dry_run(workspace, source, *options.split()).stderr


@pytest.mark.parametrize(
    "declaration",
    [
        "Array all[] = {Array(n), Array(n)};",
        "std::vector<Array> all; all.emplace_back(n); all.emplace_back(n);",
    ],
    ids=["array", "vector"],
)
def test_says_that_it_cannot_follow_arrays_of_owners(workspace, declaration):
    source = with_owners(declaration, "all[0]", "all[1]")
    roles, shapes = ["--input=x", "--output=y"], ["--shape=x=n", "--shape=y=n"]
    for options in ([], roles):
        assert (
            "cannot follow 'x' into 'all'" in dry_run(workspace, source, *options, status=2).stderr
        )
    assert "y: float32 shaped like x" in dry_run(workspace, source, *roles, *shapes).stderr


@pytest.mark.parametrize(
    "owner",
    [
        OWNER.replace("return count * width;", "if (count > 8) return count * width; return 32;"),
        "struct Base { size_t width() const { return 4; } };"
        + OWNER.replace("class Array", "class Array : Base").replace("sizeof(float)", "width()"),
    ],
    ids=["two returns", "inherited"],
)
def test_refuses_a_size_from_a_method_that_it_cannot_follow(workspace, owner):
    source = with_owners("Array in(n), out(n);", owner=owner)
    assert "which owns device memory" in dry_run(workspace, source, status=4).stderr


def test_new_sizes_need_every_shape(workspace):
    options = ["--tiling", "tiling=Tiling{rows * 8, 1}", "--shape", "x=rows,8"]
    assert "--shape y=" in dry_run(workspace, FROM_FILE, *options, status=2).stderr
    summary = dry_run(workspace, FROM_FILE, *options, "--shape", "y=2*rows,4").stderr
    assert "x: float32 [rows, 8]" in summary
    assert "y: float32 [(2 * rows), 4]" in summary


def test_holds_the_tiling_that_the_projects_script_writes(workspace):
    script = "open('t.bin', 'wb').write(bytes([128, 2, 0, 0, 9, 0, 0, 0]))"
    result = dry_run(workspace, {"scale.asc": FROM_FILE, "scripts/gen_data.py": script})
    assert "128, 2, 0, 0, 9, 0, 0, 0," in result.stdout
    assert "the sizes are fixed" in result.stderr


@pytest.mark.parametrize(
    ("source", "options", "status", "message"),
    [
        ("int main() {}", [], 2, "no kernel"),
        (HEADERS + KERNEL, [], 2, "no main"),
        (main(""), [], 4, "no launch"),
        (PLAIN[: len(PLAIN) // 2], [], 2, "no kernel"),
        (PLAIN, ["--input", "z"], 2, "x, y, tiling"),
        (PLAIN, ["--namespace", 'a"); b'], 2, "--namespace"),
        (PLAIN, ["--dtype", "x=real"], 2, "no data type"),
        (PLAIN, ["--shape", "y=a+"], 2, "--shape y"),
        (PLAIN, ["--input", "x", "--workspace", "x"], 2, "two roles"),
        (PLAIN, ["--tiling", "tiling=1); evil(2"], 2, "one C++ expression"),
        (PLAIN, ["--scalar", "absent"], 2, "--scalar absent"),
    ],
    ids=range(11),
)
def test_refuses(workspace, source, options, status, message):
    assert message in dry_run(workspace, source, *options, status=status).stderr


def test_refuses_what_is_no_folder(workspace):
    assert "no folder" in workspace.opwright("torchify", "absent", status=2).stderr


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("cores", "核数").encode("gbk"),
        # The second byte of this character is a backslash.
        lambda text: text.replace("cores", "乗").encode("gbk"),
        lambda text: text.encode("utf-16"),
    ],
    ids=["plain", "windows", "gbk", "backslash", "utf-16"],
)
def test_splits_a_file_without_losing_a_line(workspace, save):
    mode = "constexpr auto MODE = AscendC::RoundMode::CAST_NONE;"
    source = PLAIN.replace("struct Tiling", f"namespace {{\n{mode}\n}}\nstruct Tiling")
    source = source.replace("op.Run(tiling);", "op.Run(tiling); (void)MODE;")
    workspace.write({"scale.asc": save(source)})
    apply(workspace)
    assert not (workspace.path / "scale.asc").exists()
    tiling, kernel, host = (
        (workspace.path / name).read_text(errors="ignore")
        for name in ("op_kernel/scale_tiling.h", "op_kernel/scale_kernel.asc", "op_host/scale.asc")
    )
    kept = set((tiling + kernel + host).splitlines())
    assert all(line in kept for line in source.splitlines() if "cores" not in line)
    assert "BLOCKS = 4" in tiling
    assert "struct Tiling" in tiling
    assert mode in kernel
    assert "main" not in kernel
    assert "<vector>" not in kernel
    assert "__aicore__" not in host
    workspace.execute("c++", "-fsyntax-only", "-x", "c++", "op_kernel/scale_tiling.h")
    workspace.shell("bisheng -fsyntax-only -c op_host/scale.asc -o /dev/null")


def test_replaces_an_old_target_and_keeps_the_rest(workspace):
    cmake = """cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(demo LANGUAGES ASC CXX)
add_executable(demo "${CMAKE_CURRENT_SOURCE_DIR}/scale.asc") # (the program
execute_process(COMMAND python3 -m pybind11 --includes OUTPUT_VARIABLE BINDER)
string(REPLACE " " ";" BINDER ${BINDER})
add_library(old SHARED old.cpp)
target_link_libraries(old PRIVATE torch_npu)
install(TARGETS old)
install(TARGETS demo)
"""
    own = {"old.cpp": "#include <torch/extension.h>\n", "op_extension/ops.h": "// mine\n"}
    workspace.write({"scale.asc": PLAIN, "CMakeLists.txt": cmake, **own})
    apply(workspace)
    text = (workspace.path / "CMakeLists.txt").read_text()
    assert "old" not in text
    assert "BINDER" not in text
    assert '/op_host/scale.asc") # (the program' in text
    assert "install(TARGETS demo)" in text
    assert "add_library(scale_ops SHARED" in text
    assert all((workspace.path / name).read_text() == contents for name, contents in own.items())


def test_a_second_run_changes_nothing(workspace):
    workspace.write({"scale.asc": BOTH_WAYS})
    apply(workspace, "--output", "y")
    for options in ([], ["--output", "y"]):
        assert dry_run(workspace, {}, *options).stdout == ""
    assert "other options" in dry_run(workspace, {}, "--namespace", "mine", status=2).stderr

    register = workspace.path / "op_extension/register.cpp"
    written = register.read_text()
    register.unlink()
    assert dry_run(workspace, {}, "--output", "y").stdout.count("+++") == 1
    apply(workspace, "--output", "y")
    assert register.read_text() == written
