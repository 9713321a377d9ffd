"""Kernels for the tests of the checker, each of which is faulty or correct as it is told."""

import json
import textwrap
from dataclasses import dataclass

PRELUDE = """#include <cstring>
#include <string>
#include <vector>
#include "acl/acl.h"
#include "kernel_operator.h"
#include "lib/matmul_intf.h"
using namespace AscendC;
constexpr size_t kBytes = 65536;

template <typename T = float>
__aicore__ inline GlobalTensor<T> global(GM_ADDR address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer((__gm__ T*)address);
  return tensor;
}
template <typename T = float, TPosition kPlace = TPosition::VECCALC>
__aicore__ inline LocalTensor<T> local(TPipe& pipe, uint32_t count = 256) {
  TBuf<kPlace> buffer;
  pipe.InitBuffer(buffer, count * sizeof(T));
  return buffer.template Get<T>();
}
template <HardEvent kEvent>
__aicore__ inline void order() { SetFlag<kEvent>(0); WaitFlag<kEvent>(0); }

__global__ __aicore__ void relay(GM_ADDR in, GM_ADDR out) {
  TPipe pipe;
  auto a = local(pipe);
  DataCopy(a, global(in), 64);  // relay reads
  order<HardEvent::MTE2_MTE3>();
  DataCopy(global(out), a, 64);  // relay writes
}
uint8_t* allocate(size_t bytes = kBytes) {
  void* memory;
  aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  return (uint8_t*)memory;
}
"""

KERNEL = """
__global__ __aicore__ void {name}(GM_ADDR in, GM_ADDR out, bool faulty) {{
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_{pair.cores});
  TPipe pipe;
  auto x = global(in), y = global(out);
  const uint32_t block = GetBlockIdx();
{body}
}}
void run_{name}(uint8_t* in, uint8_t* out, aclrtStream stream, bool faulty) {{
  {name}<<<{pair.blocks}, nullptr, stream>>>(in, out, faulty);
}}
"""

HOST = """
void run_{name}(uint8_t* in, uint8_t* out, aclrtStream stream, bool faulty) {{
{body}
}}
"""

MAIN = """
int main(int, char** words) {{
  aclrtStream stream;
  aclrtCreateStream(&stream);
  uint8_t *in = allocate(), *out = allocate();
  std::vector<float> values(kBytes / 4, 1.0f);
  aclrtMemcpy(in, kBytes, values.data(), kBytes, ACL_MEMCPY_HOST_TO_DEVICE);
  aclrtMemset(out, kBytes, 0, kBytes);
  const std::string name = words[1];
{calls}
  const bool failed = aclrtSynchronizeDevice() != ACL_SUCCESS;
  aclrtMemcpy(values.data(), kBytes, out, kBytes, ACL_MEMCPY_DEVICE_TO_HOST);
  return failed;
}}
"""


@dataclass
class Pair:
    """`// here` marks the finding's first line, and `// also` the others that it must give."""

    kind: str
    body: str
    says: str = ""  # a pattern for its message and remedy
    blocks: int = 1
    cores: str = "AIV_ONLY"
    on_host: bool = False


class Program:
    """One source for many pairs, so that it is compiled once."""

    def __init__(self, workspace, pairs, *flags):
        self.workspace, self.pairs, self.flags = workspace, pairs, flags
        self.marks = {}
        source = PRELUDE
        for name, pair in pairs.items():
            body = textwrap.indent(textwrap.dedent(pair.body).strip(), "  ")
            text = (HOST if pair.on_host else KERNEL).format(name=name, pair=pair, body=body)
            lines = list(enumerate(text.split("\n"), source.count("\n") + 1))
            self.marks[name] = {
                mark: [number for number, line in lines if line.endswith(f"// {mark}")]
                for mark in ("here", "also")
            }
            source += text
        call = "  if (name == \"{0}\") run_{0}(in, out, stream, words[2][0] == 'f');"
        self.source = source + MAIN.format(calls="\n".join(map(call.format, pairs)))
        workspace.write({"pairs.asc": self.source})

    def check(self, name, faulty, *flags, status=None, **variables):
        """Returns the report as JSON, and as text."""
        result = self.workspace.opwright(
            *("check", "pairs.asc", "--json", "report.json", *self.flags, *flags),
            *("--", name, "faulty" if faulty else "correct"),
            status=3 * faulty if status is None else status,
            **variables,
        )
        return json.loads((self.workspace.path / "report.json").read_text()), result.stderr
