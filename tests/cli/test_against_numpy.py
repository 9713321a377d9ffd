"""half arithmetic and conversions against NumPy, on the best and the plainest SIMD target."""

import platform

import numpy as np
import pytest
from projects import HEADERS

COUNT = 1 << 16
SOURCE = f"""{HEADERS}
using namespace AscendC;
constexpr int kTile = 4096, kCount = {COUNT};

__global__ __aicore__ void compute(half* a, half* b, float* wide, half* out) {{
  LocalMemAllocator<> ub;
  const auto x = ub.Alloc<half>(kTile), y = ub.Alloc<half>(kTile), z = ub.Alloc<half>(kTile);
  const auto f = ub.Alloc<float>(kTile);
  const auto part = [](auto* data) {{
    GlobalTensor<std::remove_pointer_t<decltype(data)>> tensor;
    tensor.SetGlobalBuffer(data + GetBlockIdx() * kTile);
    return tensor;
  }};
  const auto emit = [&] {{ DataCopy(part(out), z, kTile); out += kCount; }};
  DataCopy(x, part(a), kTile);
  DataCopy(y, part(b), kTile);
  DataCopy(f, part(wide), kTile);
  Add(z, x, y, kTile); emit();
  Mul(z, x, y, kTile); emit();
  Div(z, x, y, kTile); emit();
  Max(z, x, y, kTile); emit();
  Sqrt(z, x, kTile); emit();
  Cast(z, f, RoundMode::CAST_RINT, kTile); emit();
}}

int main() {{
  half* data;
  aclrtMalloc((void**)&data, 20 * kCount, ACL_MEM_MALLOC_HUGE_FIRST);
  if (std::fread(data, 8, kCount, std::fopen("in.bin", "rb")) != kCount) return 1;
  half* out = data + 4 * kCount;
  compute<<<kCount / kTile, 0, 0>>>(data, data + kCount, (float*)(data + 2 * kCount), out);
  return aclrtSynchronizeDevice() || !std::fwrite(out, 12, kCount, std::fopen("out.bin", "wb"));
}}"""


@pytest.mark.parametrize("target", ["", "portable"] if platform.machine() == "x86_64" else [""])
def test_every_half(workspace, target):
    random = np.random.default_rng(0)
    a = np.arange(COUNT, dtype=np.uint16).view(np.float16)
    b = random.permutation(a)
    wide = (random.normal(size=COUNT) * 2.0 ** random.integers(-28, 18, COUNT)).astype(np.float32)
    workspace.write({"in.bin": a.tobytes() + b.tobytes() + wide.tobytes()})
    workspace.run_source(SOURCE, OPWRIGHT_SIMD=target)

    actual = np.fromfile(workspace.path / "out.bin", np.float16).reshape(6, COUNT)
    with np.errstate(all="ignore"):
        expected = [a + b, a * b, a / b, np.maximum(a, b), np.sqrt(a), wide.astype(np.float16)]
    np.testing.assert_array_equal(actual, expected)
