// One step of decoding: y = softmax(q * k' / sqrt(depth)) * v over the first `lengths` keys of each
// sequence. q is [batch, heads, depth], and k and v are [batch, heads, capacity, depth].
#include "decode_attention_tiler.h"

namespace ops {

class DecodeAttention : public OpDef {
 public:
  explicit DecodeAttention(const char* name) : OpDef(name) {
    for (const char* input : {"q", "k", "v"})
      Input(input).ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Input("lengths")
        .ParamType(REQUIRED)
        .DataType({ge::DT_INT32})
        .Format({ge::FORMAT_ND})
        .ValueDepend(OPTIONAL, DependScope::TILING);
    Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    SetInferShape([](gert::InferShapeContext* context) -> ge::graphStatus {
      *context->GetOutputShape(0) = *context->GetInputShape(0);
      return ge::GRAPH_SUCCESS;
    });
    AICore().SetTiling(tile_decode_attention).AddConfig("ascend910b");
  }
};

OP_ADD(DecodeAttention);

}  // namespace ops
