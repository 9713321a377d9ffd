"""Builds extensions with torchify, and compares their operators with PyTorch's own."""

import sys

import pytest

pytest.importorskip("torch")

# y = alpha * x + bias, and each row's sum. The tiling goes through device memory.
SINGLE_FILE = """\
#include <algorithm>
#include <vector>
#include "acl/acl.h"
#include "kernel_operator.h"

constexpr uint32_t MOST_BLOCKS = 8;  // 核数
constexpr uint32_t SUM_STRIDE = 16;

struct AffineTiling {
  uint32_t rows;
  uint32_t columns;
};

class Affine {
 public:
  __aicore__ void Init(GM_ADDR x, GM_ADDR bias, GM_ADDR y, GM_ADDR sums) {
    x_.SetGlobalBuffer((__gm__ float*)x);
    bias_.SetGlobalBuffer((__gm__ float*)bias);
    y_.SetGlobalBuffer((__gm__ float*)y);
    sums_.SetGlobalBuffer((__gm__ float*)sums);
  }

  __aicore__ void Run(uint32_t rows, uint32_t columns, float alpha) {
    AscendC::TPipe pipe;
    AscendC::TQue<AscendC::TPosition::VECIN, 1> in;
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> out;
    pipe.InitBuffer(in, 1, 2 * columns * sizeof(float));
    pipe.InitBuffer(out, 1, (columns + 8) * sizeof(float));
    for (uint32_t row = AscendC::GetBlockIdx(); row < rows; row += AscendC::GetBlockNum()) {
      auto tile = in.AllocTensor<float>();
      AscendC::DataCopy(tile, x_[row * columns], columns);
      AscendC::DataCopy(tile[columns], bias_, columns);
      in.EnQue(tile);
      tile = in.DeQue<float>();
      auto result = out.AllocTensor<float>();
      AscendC::Muls(result, tile, alpha, columns);
      AscendC::Add(result, result, tile[columns], columns);
      AscendC::ReduceSum(result[columns], result, tile, columns);
      in.FreeTensor(tile);
      out.EnQue(result);
      result = out.DeQue<float>();
      AscendC::DataCopy(y_[row * columns], result, columns);
      AscendC::DataCopyPad(sums_[row], result[columns], {1, sizeof(float), 0, 0, 0});
      out.FreeTensor(result);
    }
  }

 private:
  AscendC::GlobalTensor<float> x_, bias_, y_, sums_;
};

extern "C" __global__ __vector__ void affine_kernel(
    GM_ADDR x, GM_ADDR bias, GM_ADDR y, GM_ADDR sums, float alpha, GM_ADDR workspace,
    GM_ADDR tiling) {
  auto* shape = reinterpret_cast<__gm__ AffineTiling*>(tiling);
  Affine op;
  op.Init(x, bias, y, sums);
  op.Run(shape->rows, shape->columns, alpha);
}

uint32_t ComputeTiling(uint32_t rows, uint32_t columns, AffineTiling& tiling) {
  tiling = {rows, columns};
  return std::min(rows, MOST_BLOCKS);
}

uint8_t* Allocate(size_t bytes, const void* host = nullptr) {
  void* device = nullptr;
  aclrtMalloc(&device, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  if (host != nullptr) aclrtMemcpy(device, bytes, host, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
  return static_cast<uint8_t*>(device);
}

int main() {
  constexpr uint32_t rows = 12, columns = 32;
  static_assert(columns % 8 == 0, "rows are copied in blocks");
  const float alpha = 0.5f;
  std::vector<float> x(rows * columns, 4), bias(columns, 1), y(x.size()), sums(rows);
  AffineTiling tiling;
  const uint32_t blocks = ComputeTiling(rows, columns, tiling);

  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtStream stream = nullptr;
  aclrtCreateStream(&stream);
  const size_t bytes = x.size() * sizeof(float), sumBytes = rows * sizeof(float);
  uint8_t* xDevice = Allocate(bytes, x.data());
  uint8_t* biasDevice = Allocate(columns * sizeof(float), bias.data());
  uint8_t* yDevice = Allocate(bytes);
  uint8_t* sumsDevice = Allocate(sumBytes + SUM_STRIDE);
  affine_kernel<<<blocks, nullptr, stream>>>(xDevice, biasDevice, yDevice, sumsDevice, alpha,
                                             Allocate(1024), Allocate(sizeof(tiling), &tiling));
  aclrtSynchronizeStream(stream);
  aclrtMemcpy(y.data(), bytes, yDevice, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
  aclrtMemcpy(sums.data(), sumBytes, sumsDevice, sumBytes, ACL_MEMCPY_DEVICE_TO_HOST);
  return y.back() == 3 && sums.back() == 96 ? 0 : 1;
}
"""

USE_AFFINE = """
import pytest, torch, torch_npu
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.symbolic_shapes import ShapeEnv

torch.ops.load_library("build/libaffine_ops.so")
affine = torch.ops.npu.affine

def assert_right(results, x, bias, alpha):
    y = alpha * x + bias
    torch.testing.assert_close([r.cpu() for r in results], [y, y.sum(-1)], atol=1e-4, rtol=1e-5)

for shape in [(1, 8), (100, 64), (3, 5, 40), (0, 8)]:
    x, bias = torch.randn(shape), torch.randn(shape[-1])
    assert_right(affine(x.npu(), bias.npu()), x, bias, 0.5)
    assert_right(affine(x.npu() + 1, bias.npu(), alpha=-3), x + 1, bias, -3)
x, bias = torch.randn(16, 24), torch.randn(16)
assert_right(affine(x.npu().t(), bias.npu()), x.t(), bias, 0.5)

for shapes, reason in [([(4, 12), (12,)], "columns % 8 == 0"), ([(4, 16), (8,)], "bias has 8")]:
    with pytest.raises(RuntimeError, match=reason):
        affine(*(torch.ones(shape).npu() for shape in shapes))

# Two tilings in one graph, and a third between its replays.
inputs = [[torch.zeros(rows, 8).npu(), torch.zeros(8).npu()] for rows in (2, 9)]
graph = torch.npu.NPUGraph()
with torch.npu.graph(graph):
    results = [affine(*pair) for pair in inputs]
affine(torch.ones(1, 16).npu(), torch.ones(16).npu())
for x, bias in inputs:
    x.copy_(torch.randn(x.shape))
graph.replay()
for result, (x, bias) in zip(results, inputs):
    assert_right(result, x.cpu(), bias.cpu(), 0.5)

mode = FakeTensorMode(shape_env=ShapeEnv())
x, bias = torch.ones(5, 16).npu(), torch.ones(16).npu()
x, bias = (mode.from_tensor(tensor, static_shapes=False) for tensor in (x, bias))
with mode:
    y, sums = affine(x, bias)
assert sums.shape[0].node.expr == x.shape[0].node.expr and not sums.shape[0].node.expr.is_number
"""

MANY_FILES = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.16)
        project(negate)
        include(${ASCEND_CANN_PACKAGE_PATH}/compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
        ascendc_library(kernels SHARED negate.cpp)
        add_executable(program main.cpp)
        target_compile_options(program PRIVATE -std=c++17 -D_GLIBCXX_USE_CXX11_ABI=0 -Wall -Werror)
        target_link_libraries(program PRIVATE host_intf_pub kernels)
        """,
    "negate.cpp": """#include "kernel_operator.h"
        constexpr int LENGTH = 64;
        extern "C" __global__ __aicore__ void negate(GM_ADDR x, GM_ADDR y) {
          AscendC::GlobalTensor<int16_t> in, out;
          in.SetGlobalBuffer((__gm__ int16_t*)x);
          out.SetGlobalBuffer((__gm__ int16_t*)y);
          for (int i = 0; i < LENGTH; ++i) out.SetValue(i, -in.GetValue(i));
        }
        #ifndef ASCENDC_CPU_DEBUG
        void negate_do(uint32_t blocks, void* stream, uint8_t* x, uint8_t* y) {
          negate<<<blocks, nullptr, stream>>>(x, y);
        }
        #endif
        """,
    "main.cpp": """#include <cstdio>
        #include "acl/acl.h"
        void negate_do(uint32_t blocks, void* stream, uint8_t* x, uint8_t* y);
        int main() {
          const size_t bytes = 64 * sizeof(uint16_t);
          uint8_t *host, *x, *y;
          aclInit(nullptr);
          aclrtSetDevice(0);
          aclrtMallocHost((void**)&host, bytes);
          aclrtMalloc((void**)&x, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
          aclrtMalloc((void**)&y, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
          if (std::fread(host, 1, bytes, std::fopen("input/x.bin", "rb")) != bytes) return 1;
          aclrtMemcpy(x, bytes, host, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
          negate_do(1, nullptr, x, y);
          aclrtSynchronizeDevice();
          aclrtMemcpy(host, bytes, y, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
        }
        """,
    "scripts/gen_data.py": "open('input/x.bin', 'wb').write(bytes(range(128)))",
    "build/notes.txt": "mine",
}

USE_NEGATE = """
import pytest, torch, torch_npu

torch.ops.load_library("build/libnegate_ops.so")
x = torch.arange(64, dtype=torch.int16).reshape(4, 16)
assert torch.equal(torch.ops.ascendc_ops.negate(x.npu()).cpu(), -x)
for wrong, reason in [(x[:2].npu(), "32 elements.* 64"), (x.half().npu(), "int16"), (x, "NPU")]:
    with pytest.raises(RuntimeError, match=reason):
        torch.ops.ascendc_ops.negate(wrong)
"""


def torchify(workspace, *options, status=0):
    return workspace.opwright(
        "torchify", ".", *options, status=status, OPWRIGHT_PYTHON=sys.executable
    )


def contents(folder):
    paths = sorted(folder.rglob("*"))
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in paths}


def test_a_single_file(workspace):
    source = SINGLE_FILE.replace("\n", "\r\n").encode("gbk")
    workspace.write({"affine.asc": source})
    output = torchify(workspace).stdout
    assert "ok: 396 values equal the executable's" in output
    assert "affine(Tensor x, Tensor bias, float alpha=0.5) -> (Tensor, Tensor)" in output
    assert (workspace.path / "affine.asc.bak").read_bytes() == source
    workspace.shell("build/affine_custom")
    workspace.opwright("check", "--", sys.executable, "-c", USE_AFFINE)


def test_many_files(workspace):
    workspace.write(MANY_FILES)
    output = torchify(workspace, "--namespace", "ascendc_ops").stdout
    assert "ok: 64 values equal the executable's" in output
    workspace.opwright("run", "--", sys.executable, "-c", USE_NEGATE)
    for name, text in MANY_FILES.items():
        kept = name + ".bak" if name == "CMakeLists.txt" else name
        assert (workspace.path / kept).read_text() == text

    # The test must notice an operator that differs from the executable.
    launch = workspace.path / "op_extension/negate_launch.cpp"
    launch.write_text(launch.read_text().replace("x_address, y_address", "y_address, y_address"))
    assert "output y: " in torchify(workspace, status=1).stderr


def test_a_failure_leaves_the_project_as_it_was(workspace):
    cmake = "project(demo NONE)\nmessage(FATAL_ERROR broken)\nadd_executable(demo affine.asc)\n"
    workspace.write({"affine.asc": SINGLE_FILE, "CMakeLists.txt": cmake, "build/notes.txt": "mine"})
    before = contents(workspace.path)
    result = torchify(workspace, status=1)
    assert "broken" in result.stderr
    assert result.stdout == ""
    assert contents(workspace.path) == before
