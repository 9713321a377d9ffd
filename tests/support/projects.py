"""Small Ascend C programs for the tests of the command line."""

HEADERS = """#include <cstdio>
#include "acl/acl.h"
#include "kernel_operator.h"
"""

# Multiplies 8 floats for each block.
SCALE_KERNEL = """#include "kernel_operator.h"
#include "scale.h"
extern "C" __global__ __aicore__ void scale(GM_ADDR data, int32_t count, Scaling scaling) {
  AscendC::TPipe pipe;
  AscendC::TBuf<> buffer;
  pipe.InitBuffer(buffer, 32);
  AscendC::GlobalTensor<float> global;
  global.SetGlobalBuffer((__gm__ float*)data + 8 * AscendC::GetBlockIdx());
  AscendC::LocalTensor<float> local = buffer.Get<float>();
  AscendC::DataCopy(local, global, 8);
  AscendC::Muls(local, local, scaling.factor, count);
  AscendC::DataCopy(global, local, 8);
}
"""
SCALE_HEADER = "#pragma once\nstruct Scaling { float factor; };\n"
SCALE_OUTPUT = "3 45\n"


def scale_host(declarations, launch):
    """A C++11 program that prints SCALE_OUTPUT if `launch` runs the kernel."""
    return f"""#include <cstdio>
#include "acl/acl.h"
#include "scale.h"
{declarations}
int main() {{
  float values[16];
  for (int i = 0; i < 16; ++i) values[i] = static_cast<float>(i);
  aclrtStream stream;
  uint8_t* data;
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtCreateStream(&stream);
  aclrtMalloc((void**)&data, 64, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(data, 64, values, 64, ACL_MEMCPY_HOST_TO_DEVICE);
  Scaling scaling = {{3}};
  {launch}
  if (aclrtSynchronizeStream(stream) != ACL_SUCCESS) return 1;
  aclrtMemcpy(values, 64, data, 64, ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("%g %g\\n", values[1], values[15]);
}}
"""


PLAIN_CALL_HOST = scale_host(
    'extern "C" void scale(uint32_t, void*, aclrtStream, uint8_t*, int32_t, Scaling);',
    "scale(2, nullptr, stream, data, 8, scaling);",
)


def program(body, declarations="", blocks=1):
    """One kernel, `probe`, and a main that fails if it does."""
    return f"""{HEADERS}{declarations}
__global__ __aicore__ void probe() {{
{body}
}}
int main() {{
  probe<<<{blocks}, nullptr, nullptr>>>();
  return aclrtSynchronizeDevice() != ACL_SUCCESS;
}}
"""


def line_of(text, fragment):
    return text[: text.index(fragment)].count("\n") + 1
