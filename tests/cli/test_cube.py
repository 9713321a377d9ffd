"""Which cores a kernel gets, and sources that tell the kinds of core apart."""

HEADERS = """
#include <cstdio>
#include "acl/acl.h"
#include "kernel_operator.h"
#include "lib/matmul_intf.h"
using namespace AscendC;
"""

INFERRED = """
using Half = MatmulType<TPosition::GM, CubeFormat::ND, half>;
using Sums = MatmulType<TPosition::VECIN, CubeFormat::ND, float>;
typedef MatmulImpl<Half, Half, Sums> OnCube;
__aicore__ inline void say(const char* name) { printf("%s:%c ", name, ASCEND_IS_AIC ? 'c' : 'v'); }

namespace mine {
template <typename T> struct Vectors {
  __aicore__ inline void LoadData() {}
  __aicore__ inline void Process() { LoadData(); }
  TBuf<> buffer;
};
class Cubes { public: __aicore__ inline void Process(); };
struct Typed { __aicore__ void Process() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1); } };
}
__aicore__ inline void mine::Cubes::Process() {
  Mmad(LocalTensor<float>(TPosition::CO1, 0, 256), LocalTensor<half>(TPosition::A2, 0, 256),
       LocalTensor<half>(TPosition::B2, 0, 256), MmadParams(16, 16, 16, 0, false, true));
}

__global__ __aicore__ void vectors() { mine::Vectors<half>().Process(); say("vectors"); }
__global__ __aicore__ void cubes() { mine::Cubes().Process(); say("cubes"); }
__global__ __aicore__ void both() {
  mine::Cubes().Process(); mine::Vectors<half>().Process(); say("both");
}
__global__ __aicore__ void typed() { mine::Typed().Process(); say("typed"); }
__global__ __aicore__ void impl() { OnCube object; object.End(); say("impl"); }
__global__ __aicore__ void client(__kfc_workspace__ GM_ADDR workspace) {
  TPipe pipe;
  Matmul<Half, Half, Sums> object;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), object);
  say(GetSysWorkSpacePtr() == workspace ? "client" : "lost");
}

int main() {
  uint8_t workspace;
  vectors<<<1>>>(); cubes<<<1>>>(); both<<<1>>>(); typed<<<1>>>(); impl<<<1>>>();
  client<<<1>>>(&workspace);
  return aclrtSynchronizeStream(nullptr);
}
"""

VARIANTS = """
struct Once { Once() { std::puts("host"); } } once;

#ifdef __DAV_C220_VEC__
struct Half { __aicore__ __attribute__((noinline)) int run(int x) { wait_flag_dev(2); return x; } };
#else
struct Half {
  __aicore__ __attribute__((noinline)) int run(int x) {
    MatmulImpl<MatmulType<TPosition::GM, CubeFormat::ND, half>,
               MatmulType<TPosition::GM, CubeFormat::ND, half>,
               MatmulType<TPosition::GM, CubeFormat::ND, float>>().End();
    ffts_cross_core_sync(PIPE_FIX, 0x221);
    return -x;
  }
};
#endif

template <typename T, int kMore = 1>
__global__ __aicore__ void mixed(T x, int) {
  TBuf<TPosition::VECCALC> buffer;
  static_cast<void>(buffer);
  printf("%d\\n", Half().run(x + kMore));
}

extern "C" __global__ __cube__ void alone() {
#if defined(__DAV_CUBE__)
  printf("cube\\n");
#endif
}

int main() {
  mixed<<<1>>>(1, 0);
  mixed<short, 5><<<1>>>(2, 0);
  alone<<<1>>>();
  return aclrtSynchronizeStream(nullptr);
}
"""

CPU_MODE = """
#include "tikicpulib.h"
void kernel() {
  using Half = MatmulType<TPosition::GM, CubeFormat::ND, half>;
  TPipe pipe;
  Matmul<Half, Half, Half> object;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), object);
  AscendC::printf("%d ", GetBlockIdx());
}
int main() { ICPU_RUN_KF(kernel, 2); }
"""

OLD_HOST = """
#include "tiling/tiling_api.h"
using namespace matmul_tiling;
int main() {
  MultiCoreMatmulTiling tiler(*platform_ascendc::PlatformAscendCManager::GetInstance());
  tiler.SetAType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16);
  tiler.SetShape(64, 0, 64);
  optiling::TCubeTiling tiling;
  return tiler.GetTiling(tiling) == -1 ? 0 : 1;
}
"""


def test_each_kernel_gets_the_cores_that_it_uses(workspace):
    assert workspace.run_source(HEADERS + INFERRED).stdout.split() == [
        *["vectors:v", "cubes:c", "both:c", "both:v", "both:v"],
        *["typed:c", "typed:v", "impl:c", "client:v", "client:v"],
    ]


def test_each_kind_of_core_runs_its_own_variant(workspace, compiler):
    output = workspace.run_source(HEADERS + VARIANTS).stdout.split()
    assert output == ["host", "-2", "2", "2", "-7", "7", "7", "cube"]


def test_a_kernel_that_only_cube_cores_see_is_refused(workspace):
    source = "#ifdef __DAV_C220_CUBE__\n__global__ void hidden() {}\n#endif\nint main() {}\n"
    assert "hidden exists only behind" in workspace.run_source(source, status=4).stderr


def test_the_run_mode_cpu_mixes_cores_for_a_matmul(workspace):
    workspace.write({"main.cpp": HEADERS + CPU_MODE})
    result = workspace.shell(
        'g++ -std=c++17 -I"$ASCEND_HOME_PATH/include" main.cpp'
        ' -L"$ASCEND_HOME_PATH/lib64" -lruntime && ./a.out'
    )
    assert result.stdout.split() == ["0", "1", "2", "3"]


def test_tiling_builds_as_old_cxx_and_says_why_it_fails(workspace):
    workspace.write({"main.cpp": OLD_HOST})
    result = workspace.shell(
        'g++ -std=c++11 -D_GLIBCXX_USE_CXX11_ABI=0 -Wall -Werror -I"$ASCEND_HOME_PATH/include"'
        ' main.cpp -L"$ASCEND_HOME_PATH/lib64" -ltiling_api -lruntime && ./a.out'
    )
    assert "GetTiling: N is 0, but must be positive" in result.stderr
