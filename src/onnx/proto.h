// The messages of an ONNX file, as far as they matter for running it. They point into its bytes.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/model_port.h"

namespace opwright::onnx {

// Of graphs within graphs, and of functions that call functions.
inline constexpr int kDeepestNesting = 32;

struct GraphProto;

// Its message, which tensors.h reads when it is needed.
struct TensorProto {
  std::string_view name;
  std::string_view message;
  bool is_sparse = false;
};

struct AttributeProto {
  enum Kind {
    kUndefined,
    kFloat,
    kInt,
    kString,
    kTensor,
    kGraph,
    kFloats,
    kInts,
    kStrings,
    kOther
  };

  std::string_view name;
  std::string_view reference;  // in a function, the caller's attribute that it stands for
  Kind kind = kUndefined;
  // A single one is a list of one.
  std::vector<double> reals;
  ir::Dims wholes;
  std::vector<std::string_view> texts;
  std::optional<TensorProto> tensor;
  std::shared_ptr<const GraphProto> graph;
};

struct NodeProto {
  std::string_view name;
  std::string_view op;
  std::string_view domain;  // empty for ONNX's own
  std::string_view overload;
  std::vector<std::string_view> inputs;  // one that is left out is empty
  std::vector<std::string_view> outputs;
  std::vector<AttributeProto> attributes;
};

struct ValueInfo {
  formats::ModelPort port;
  std::string unsupported_type;  // such as "a sequence", or else empty
};

struct GraphProto {
  std::string_view name;
  std::vector<NodeProto> nodes;
  std::vector<TensorProto> initializers;
  std::vector<ValueInfo> inputs;
  std::vector<ValueInfo> outputs;
};

struct FunctionProto {
  NodeProto signature;  // its attributes are the defaults
  std::vector<NodeProto> nodes;
  std::optional<int64_t> opset;
};

struct ModelProto {
  GraphProto graph;
  std::vector<FunctionProto> functions;
  std::optional<int64_t> opset;
};

ModelProto parse_model(std::string_view bytes);

// OW_DTYPE_UNDEFINED for one of ONNX's types that we lack.
int32_t dtype_of(int64_t onnx_type);
// The same, but it throws, with the type's name.
int32_t supported_dtype(int64_t onnx_type);

}  // namespace opwright::onnx
