"""Small operator projects for the tests."""

import re

HOST = """#include <stdexcept>
#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"
{declarations}
namespace optiling {{
static ge::graphStatus Tile(gert::TilingContext* context) {{
  const gert::RuntimeAttrs* attrs = context->GetAttrs();
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  context->SetBlockDim(1);
  {tiling}
  return ge::GRAPH_SUCCESS;
}}
}}
static ge::graphStatus Infer(gert::InferShapeContext* context) {{
  *context->GetOutputShape(0) = {shape};
  return ge::GRAPH_SUCCESS;
}}
namespace ops {{
struct {name} : OpDef {{
  explicit {name}(const char* name) : OpDef(name) {{
    {definition}
    SetInferShape(Infer);
    AICore().SetTiling(optiling::Tile).AddConfig("{chip}");
  }}
}};
OP_ADD({name});
}}
"""

SAVE = """
  data.SaveToBuffer(context->GetRawTilingData()->GetData(),
                    context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(data.GetDataSize());"""


def port(side, name, *dtypes, kind="REQUIRED", more=""):
    types = ", ".join(f"ge::DT_{dtype}" for dtype in dtypes)
    formats = ", ".join("ge::FORMAT_ND" for _ in dtypes)
    return f'{side}("{name}").ParamType({kind}).DataType({{{types}}}).Format({{{formats}}}){more};'


def tiling_class(operator, *fields):
    body = "".join(f"TILING_DATA_FIELD_DEF({field});" for field in fields)
    return f"""namespace optiling {{
        BEGIN_TILING_DATA_DEF(Data) {body} END_TILING_DATA_DEF;
        REGISTER_TILING_DATA_CLASS({operator}, Data)
        }}"""


def project(name, definition, kernel, *, folder=None, chip="ascend910b", **parts):
    stem = re.sub(r"(?<=.)([A-Z])", r"_\1", name).lower()
    parts = {"declarations": "", "tiling": "", "shape": "*context->GetInputShape(0)"} | parts
    host = HOST.format(name=name, definition="\n".join(definition), chip=chip, **parts)
    return {
        f"{folder or stem}/op_host/{stem}.cpp": host,
        f"{folder or stem}/op_kernel/{stem}.cpp": '#include "kernel_operator.h"\n' + kernel,
    }


def scaled(name="Scaled", factor="FACTOR", **options):
    """y = factor * x. Both data types get a class of the same name, which is no template."""
    kernel = f"""#ifndef FACTOR
        #define FACTOR 2
        #endif
        struct Kernel {{
          __aicore__ __attribute__((noinline)) void run(GM_ADDR x, GM_ADDR y, int64_t count) {{
            for (int64_t i = 0; i < count; ++i)
              ((__gm__ DTYPE_Y*)y)[i] = {factor} * ((__gm__ DTYPE_X*)x)[i];
          }}
        }};
        extern "C" __global__ __aicore__ void kernel(GM_ADDR x, GM_ADDR y, GM_ADDR, GM_ADDR t) {{
          GET_TILING_DATA(data, t);
          Kernel().run(x, y, data.count);
        }}"""
    ports = [port("Input", "x", "FLOAT", "INT16"), port("Output", "y", "FLOAT", "INT16")]
    declarations = tiling_class(name, "int64_t, count")
    tiling = "Data data; data.set_count(shape.GetShapeSize());" + SAVE
    return project(name, ports, kernel, declarations=declarations, tiling=tiling, **options)


# Reports what the host saw, through tiling data with padding, an array and a nested class.
ECHO = project(
    "Echo",
    [
        port("Input", "x", "FLOAT"),
        port("Input", "extra", "FLOAT", kind="OPTIONAL"),
        port("Input", "parts", "FLOAT", kind="DYNAMIC"),
        port("Input", "limits", "INT64", more=".ValueDepend(REQUIRED)"),
        port("Output", "report", "FLOAT"),
        'Attr("count").Int();',
        'Attr("ratio").AttrType(OPTIONAL).Float(0.5);',
        'Attr("flag").AttrType(OPTIONAL).Bool(true);',
        'Attr("word").AttrType(OPTIONAL).String("abc");',
        'Attr("axes").AttrType(OPTIONAL).ListInt({4, 5});',
    ],
    """extern "C" __global__ __aicore__ void echo(GM_ADDR, GM_ADDR extra, GM_ADDR parts, GM_ADDR,
                                                  GM_ADDR report, GM_ADDR, GM_ADDR tiling) {
      GET_TILING_DATA(data, tiling);
      AscendC::ListTensorDesc list(parts);
      float sum = 0;
      for (uint32_t i = 0; i < list.GetSize(); ++i) sum += *list.GetDataPtr<__gm__ float>(i);
      const float facts[] = {
          float(data.count), data.inner.ratio, float(data.flag), float(data.inner.letter),
          float(data.axes[0]), float(data.axes[1]), float(data.limit), float(data.parts), sum,
          data.has_extra ? *(__gm__ float*)extra : -1, float(data.cores)};
      for (int i = 0; i < 11; ++i) ((__gm__ float*)report)[i] = facts[i];
    }""",
    shape="gert::Shape({11})",
    declarations="""namespace optiling {
      BEGIN_TILING_DATA_DEF(Inner)
      TILING_DATA_FIELD_DEF(uint8_t, letter);
      TILING_DATA_FIELD_DEF(float, ratio);
      END_TILING_DATA_DEF;
      REGISTER_TILING_DATA_CLASS(InnerOp, Inner)
      BEGIN_TILING_DATA_DEF(Data)
      TILING_DATA_FIELD_DEF(bool, flag);
      TILING_DATA_FIELD_DEF(int64_t, count);
      TILING_DATA_FIELD_DEF(bool, has_extra);
      TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
      TILING_DATA_FIELD_DEF_ARR(int16_t, 2, axes);
      TILING_DATA_FIELD_DEF(int32_t, limit);
      TILING_DATA_FIELD_DEF(uint16_t, parts);
      TILING_DATA_FIELD_DEF(uint32_t, cores);
      END_TILING_DATA_DEF;
      REGISTER_TILING_DATA_CLASS(Echo, Data)
    }""",
    tiling="""Data data;
      data.set_count(*attrs->GetInt(0));
      data.inner.set_ratio(*attrs->GetAttrPointer<float>(1));
      data.set_flag(*attrs->GetBool(2));
      data.inner.set_letter(attrs->GetStr(3)[0]);
      const int64_t* given = attrs->GetListInt(4)->GetData();
      int16_t axes[] = {int16_t(given[0]), int16_t(given[1])};
      data.set_axes(axes);
      data.set_has_extra(context->GetOptionalInputShape(1) != nullptr);
      data.set_parts(context->GetIrInputInstanceInfo(2)->GetInstanceNum());
      data.set_limit(context->GetRequiredInputTensor(3)->GetData<int64_t>()[1]);
      data.set_cores(platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv());
    """
    + SAVE,
)

# Writes ten times its tiling key, unless `fault` tells it to go wrong.
MOODY = project(
    "Moody",
    [
        port("Input", "x", "INT32"),
        port("Output", "y", "INT32"),
        'Attr("key").AttrType(OPTIONAL).Int(1);',
        'Attr("fault").AttrType(OPTIONAL).String("");',
    ],
    """extern "C" __global__ __aicore__ void moody(GM_ADDR, GM_ADDR y, GM_ADDR, GM_ADDR) {
      if (TILING_KEY_IS(1)) *(__gm__ int32_t*)y = 10;
      if (TILING_KEY_IS(7)) *(__gm__ int32_t*)y = 70;
      AscendC::TPipe pipe;
      AscendC::TBuf<> buffer;
      if (TILING_KEY_IS(9)) pipe.InitBuffer(buffer, 1 << 20);
    }""",
    tiling="""const std::string fault = attrs->GetStr(1);
      context->SetTilingKey(*attrs->GetInt(0));
      if (fault == "fail") return ge::GRAPH_FAILED;
      if (fault == "throw") throw std::runtime_error("out of luck");
      if (fault == "crash") context->SetTilingKey(context->GetInputShape(5)->GetStorageShape()[0]);
      if (fault == "no blocks") context->SetBlockDim(0);
      if (fault == "third axis") context->SetBlockDim(shape.GetDim(2));
      const std::vector<char> table(40000);
      if (fault == "overrun") {
        std::memset(context->GetRawTilingData()->GetData(), 1, 100000);
        context->GetRawTilingData()->SetDataSize(100000);
      }
      if (fault == "workspace") context->GetWorkspaceSizes(1)[0] = -16;
      if (fault == "large") context->GetRawTilingData()->Append(table.data(), table.size());""",
)

CHOICES = """#include "ascendc/host_api/tiling/template_argument.h"
    ASCENDC_TPL_ARGS_DECL(Chosen, ASCENDC_TPL_UINT_DECL(kSize, 4, ASCENDC_TPL_UI_LIST, 2, 4, 8),
                          ASCENDC_TPL_BOOL_DECL(kNegates, 0, 1));
    ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(kSize, ASCENDC_TPL_UI_LIST, 2, 8),
                                         ASCENDC_TPL_BOOL_SEL(kNegates, 0, 1)));
"""
CHOSEN = project(
    "Chosen",
    [port("Input", "x", "INT32"), port("Output", "y", "INT32"), 'Attr("negates").Bool();'],
    CHOICES
    + """template <int kSize, bool kNegates>
    __global__ __aicore__ void chosen(GM_ADDR, GM_ADDR y, GM_ADDR, GM_ADDR) {
      *(__gm__ int32_t*)y = kNegates ? -kSize : kSize;
    }""",
    declarations=CHOICES,
    tiling="context->SetTilingKey(GET_TPL_TILING_KEY(shape.GetShapeSize(), *attrs->GetBool(0)));",
)

# Each of 8 cores leaves an element in the workspace. The first adds them to `total`, in place.
GATHERED = project(
    "Gathered",
    [
        port("Input", "total", "INT32"),
        port("Input", "x", "INT32"),
        port("Output", "total", "INT32"),
    ],
    """extern "C" __global__ __aicore__ void gathered(GM_ADDR, GM_ADDR x, GM_ADDR total,
                                                      GM_ADDR workspace, GM_ADDR) {
      auto* slots = (__gm__ int32_t*)AscendC::GetUserWorkspace(workspace);
      slots[16 * AscendC::GetBlockIdx()] = ((__gm__ int32_t*)x)[AscendC::GetBlockIdx()];
      AscendC::SyncAll();
      for (int i = 0; i < 8 && AscendC::GetBlockIdx() == 0; ++i)
        *(__gm__ int32_t*)total += slots[16 * i];
    }""",
    tiling="""context->SetBlockDim(8);
      const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
      context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize() + 8 * 64;""",
)

# Prints aclnnScaled of 1 to 4, or the error. It is C++11.
ACLNN_CALLER = r"""#include <cstdio>
#include "acl/acl.h"
#include "aclnn_scaled.h"
int main(int count, char**) {
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtStream stream;
  aclrtCreateStream(&stream);
  float values[] = {1, 2, 3, 4};
  const int64_t shape[] = {2, 2};
  void* memory[2];
  aclTensor* tensors[2];
  for (int i = 0; i < 2; ++i) {
    aclrtMalloc(&memory[i], sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
    const aclDataType type = count > 1 ? ACL_INT32 : ACL_FLOAT;
    tensors[i] = aclCreateTensor(shape, 2, type, nullptr, 0, ACL_FORMAT_ND, shape, 2, memory[i]);
  }
  aclrtMemcpy(memory[0], sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
  uint64_t bytes;
  aclOpExecutor* executor;
  if (aclnnScaledGetWorkspaceSize(tensors[0], tensors[1], &bytes, &executor) != 0) {
    std::puts(aclGetRecentErrMsg());
    return 1;
  }
  if (aclnnScaled(nullptr, bytes, executor, stream) || aclrtSynchronizeStream(stream)) return 1;
  aclrtMemcpy(values, sizeof values, memory[1], sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);
}
"""
