"""A PyTorch extension that launches one kernel in every way, right and wrong."""

SOURCE = """#include <ATen/ops/empty.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/zeros_like.h>
#include <torch/library.h>
#include <unistd.h>

#include "kernel_operator.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"
#include "torch_npu/csrc/framework/OpCommand.h"
using namespace AscendC;
using at_npu::native::OpCommand;

__global__ __vector__ void twice(GM_ADDR in, GM_ADDR out, uint32_t count) {
  TPipe pipe;
  TBuf<TPosition::VECCALC> buffer;
  pipe.InitBuffer(buffer, count * sizeof(float));
  GlobalTensor<float> x, y;
  x.SetGlobalBuffer((__gm__ float*)in);
  y.SetGlobalBuffer((__gm__ float*)out);
  const auto tile = buffer.Get<float>();
  DataCopy(tile, x, count);
  PipeBarrier<PIPE_ALL>();
  Muls(tile, tile, 2.0f, count);
  PipeBarrier<PIPE_ALL>();
  DataCopy(y, tile, count);
}

static uint8_t* address(const at::Tensor& tensor) { return (uint8_t*)tensor.data_ptr(); }

static at::Tensor run(const at::Tensor& x, std::string way) {
  const auto stream = c10_npu::getCurrentNPUStream();
  at::Tensor y = at::empty_like(x);
  uint8_t *in = address(x), *out = address(y);
  const uint32_t n = x.numel();
  const auto queue = [](auto launch) { OpCommand::RunOpApi("twice", [=] { launch(); return 0; }); };
  const aclrtStream raw = stream.stream(false);
  if (way == "1") twice<<<1, nullptr, stream>>>(in, out, n);
  if (way == "2") twice<<<1, nullptr, stream.stream(true)>>>(in, out, n);
  if (way == "3") queue([=] { twice<<<1, nullptr, raw>>>(in, out, n); });
  if (way == "4") twice<<<1, nullptr, raw>>>(in, out, n);
  if (way == "5") queue([=] { twice<<<1, nullptr, stream>>>(in, out, n); });
  if (way == "6") queue([=, s = stream.stream(true)] { twice<<<1, nullptr, s>>>(in, out, n); });
  if (way == "7") {
    const aclrtStream drained = stream.stream(true);
    y = at::zeros_like(x);  // the fill
    twice<<<1, nullptr, drained>>>(in, address(y), n);  // behind the fill
  }
  if (way == "8") twice<<<1, nullptr, stream.stream()>>>(in, out, n);
  if (way == "slow") queue([=] { usleep(200000); twice<<<1, nullptr, raw>>>(in, out, n); });
  if (way == "failing") OpCommand().Name("Failing").SetCustomHandler([] { return 7; }).Run();
  if (way == "overrun") twice<<<1, nullptr, stream>>>(in, out + 32, n);
  if (way == "upload") {
    float values[8] = {};
    aclrtMemcpy(out, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
  }
  if (way == "dropped" || way == "held" || way == "direct") {
    const at::Tensor half = x.div(2);
    uint8_t* middle = address(half);
    if (way == "dropped") queue([=] { twice<<<1, nullptr, raw>>>(middle, out, n); });
    if (way == "held") queue([=] { twice<<<1, nullptr, raw>>>(address(half), out, n); });
    if (way == "direct") twice<<<1, nullptr, stream>>>(middle, out, n);
  }
  return y;
}

TORCH_LIBRARY(mine, m) { m.def("run(Tensor x, str way) -> Tensor"); }
TORCH_LIBRARY_IMPL(mine, PrivateUse1, m) { m.impl("run", &run); }
TORCH_LIBRARY_IMPL(mine, Meta, m) {
  m.impl("run", [](const at::Tensor& x, std::string) { return at::empty_like(x); });
}
"""

CMAKE = """cmake_minimum_required(VERSION 3.19)
find_package(ASC REQUIRED)
project(mine LANGUAGES ASC CXX)
set(CMAKE_CXX_STANDARD 17)
execute_process(COMMAND ${PYTHON} -c [[
import os, torch, torch_npu
folders = [os.path.dirname(os.path.realpath(each.__file__)) for each in (torch, torch_npu)]
print(";".join(folders), end="")
]] OUTPUT_VARIABLE packages COMMAND_ERROR_IS_FATAL ANY)
add_library(mine SHARED mine.asc plain.cpp)
foreach(package ${packages})
  target_include_directories(mine PRIVATE ${package}/include)
  target_link_directories(mine PRIVATE ${package}/lib)
endforeach()
target_compile_options(mine PRIVATE -O0 $<$<COMPILE_LANGUAGE:ASC>:-std=c++17>)
target_link_libraries(mine PRIVATE torch_npu)
"""

# The host compiler's own file, which the toolkit must also give the standard that PyTorch needs.
PLAIN = """#include "torch_npu/csrc/core/npu/NPUGuard.h"
extern "C" void* current_stream() { return c10_npu::getCurrentNPUStream().stream(); }
"""
