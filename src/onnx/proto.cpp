// The numbers of the fields are those of onnx.proto.
#include "onnx/proto.h"

#include "onnx/fields.h"

namespace opwright::onnx {
namespace {

struct ElementType {
  const char* name;
  int32_t dtype = OW_DTYPE_UNDEFINED;
};

constexpr ElementType kElementTypes[] = {{"undefined"},
                                         {"float", OW_DTYPE_FLOAT32},
                                         {"uint8", OW_DTYPE_UINT8},
                                         {"int8", OW_DTYPE_INT8},
                                         {"uint16", OW_DTYPE_UINT16},
                                         {"int16", OW_DTYPE_INT16},
                                         {"int32", OW_DTYPE_INT32},
                                         {"int64", OW_DTYPE_INT64},
                                         {"string"},
                                         {"bool", OW_DTYPE_BOOL},
                                         {"float16", OW_DTYPE_FLOAT16},
                                         {"double", OW_DTYPE_FLOAT64},
                                         {"uint32", OW_DTYPE_UINT32},
                                         {"uint64", OW_DTYPE_UINT64},
                                         {"complex64"},
                                         {"complex128"},
                                         {"bfloat16", OW_DTYPE_BFLOAT16},
                                         {"float8e4m3fn"},
                                         {"float8e4m3fnuz"},
                                         {"float8e5m2"},
                                         {"float8e5m2fnuz"},
                                         {"uint4"},
                                         {"int4"},
                                         {"float4e2m1"},
                                         {"float8e8m0"},
                                         {"uint2"},
                                         {"int2"}};

bool is_listed(int64_t type) { return type >= 0 && type < std::ssize(kElementTypes); }

std::string type_name(int64_t type) {
  return is_listed(type) ? kElementTypes[type].name : fmt::format("number {}", type);
}

std::string_view domain_in(std::string_view name) { return name == "ai.onnx" ? "" : name; }

TensorProto parse_tensor(std::string_view message, bool is_sparse) {
  TensorProto tensor = {{}, message, is_sparse};
  read_message(message, [&](Fields& field, uint32_t number) {
    if (number == 8 && !is_sparse) tensor.name = field.bytes();
    if (number == 1 && is_sparse) tensor.name = parse_tensor(field.bytes(), false).name;
  });
  return tensor;
}

void parse_size(std::string_view message, formats::ModelPort& port) {
  if (port.type.dims.size() == OW_MAX_RANK)
    fail(OW_UNSUPPORTED, "a tensor has more than {} axes", int{OW_MAX_RANK});
  int64_t& size = port.type.dims.emplace_back(ir::kUnknown);
  std::string& name = port.size_names.emplace_back();
  read_message(message, [&](Fields& field, uint32_t number) {
    if (number == 1) size = std::max(field.whole(), ir::kUnknown);
    if (number == 2) name = field.bytes();
  });
}

void parse_tensor_type(std::string_view message, ValueInfo& info) {
  read_message(message, [&](Fields& field, uint32_t number) {
    if (number == 1) {
      const int64_t type = field.whole();
      info.port.type.dtype = dtype_of(type);
      if (type != 0 && dtype_of(type) == OW_DTYPE_UNDEFINED)
        info.unsupported_type = "of the type " + type_name(type);
    }
    if (number != 2) return;
    info.port.has_rank = true;
    read_message(field.bytes(), [&](Fields& shape, uint32_t part) {
      if (part == 1) parse_size(shape.bytes(), info.port);
    });
  });
}

ValueInfo parse_value_info(std::string_view message) {
  ValueInfo info = {{.has_rank = false}};
  read_message(message, [&](Fields& field, uint32_t number) {
    if (number == 1) info.port.name = field.bytes();
    if (number != 2) return;
    read_message(field.bytes(), [&](Fields& type, uint32_t kind) {
      if (kind == 1) parse_tensor_type(type.bytes(), info);
      if (kind == 4) info.unsupported_type = "a sequence";
      if (kind == 5) info.unsupported_type = "a map";
      if (kind == 8) info.unsupported_type = "a sparse tensor";
      if (kind == 9) info.unsupported_type = "an optional";
    });
  });
  return info;
}

GraphProto parse_graph(std::string_view message, int depth);

AttributeProto parse_attribute(std::string_view message, int depth) {
  using enum AttributeProto::Kind;
  AttributeProto attribute;
  int64_t kind = kUndefined;
  read_message(message, [&](Fields& field, uint32_t number) {
    if (number == 1) attribute.name = field.bytes();
    if (number == 2 || number == 7)
      field.floats([&](float each) { attribute.reals.push_back(each); });
    if (number == 3 || number == 8)
      field.wholes([&](int64_t each) { attribute.wholes.push_back(each); });
    if (number == 4 || number == 9) attribute.texts.push_back(field.bytes());
    if (number == 5 || number == 22) attribute.tensor = parse_tensor(field.bytes(), number == 22);
    if (number == 6)
      attribute.graph = std::make_shared<GraphProto>(parse_graph(field.bytes(), depth + 1));
    if (number == 20) kind = field.whole();
    if (number == 21) attribute.reference = field.bytes();
  });
  attribute.kind = attribute.tensor ? kTensor : attribute.graph ? kGraph : kOther;
  for (const AttributeProto::Kind plain : {kFloat, kInt, kString, kFloats, kInts, kStrings}) {
    if (kind == plain) attribute.kind = plain;
  }
  // Some writers leave a zero out.
  if (attribute.kind == kFloat) attribute.reals.resize(1);
  if (attribute.kind == kInt) attribute.wholes.resize(1);
  if (attribute.kind == kString) attribute.texts.resize(1);
  return attribute;
}

NodeProto parse_node(std::string_view message, int depth) {
  NodeProto node;
  read_message(message, [&](Fields& field, uint32_t number) {
    if (number == 1) node.inputs.push_back(field.bytes());
    if (number == 2) node.outputs.push_back(field.bytes());
    if (number == 3) node.name = field.bytes();
    if (number == 4) node.op = field.bytes();
    if (number == 5) node.attributes.push_back(parse_attribute(field.bytes(), depth));
    if (number == 7) node.domain = domain_in(field.bytes());
    if (number == 8) node.overload = field.bytes();
  });
  if (node.op.empty()) fail(OW_INVALID_ARGUMENT, "a node names no operator");
  return node;
}

GraphProto parse_graph(std::string_view message, int depth) {
  if (depth > kDeepestNesting)
    fail(OW_INVALID_ARGUMENT, "its graphs are nested more than {} deep", kDeepestNesting);
  GraphProto graph;
  read_message(message, [&](Fields& field, uint32_t number) {
    if (number == 1) graph.nodes.push_back(parse_node(field.bytes(), depth));
    if (number == 2) graph.name = field.bytes();
    if (number == 5 || number == 15)
      graph.initializers.push_back(parse_tensor(field.bytes(), number == 15));
    if (number == 11) graph.inputs.push_back(parse_value_info(field.bytes()));
    if (number == 12) graph.outputs.push_back(parse_value_info(field.bytes()));
  });
  return graph;
}

void parse_opset(std::string_view message, std::optional<int64_t>& opset) {
  std::string_view domain;
  int64_t version = 0;
  read_message(message, [&](Fields& field, uint32_t number) {
    if (number == 1) domain = domain_in(field.bytes());
    if (number == 2) version = field.whole();
  });
  if (domain.empty()) opset = version;
}

FunctionProto parse_function(std::string_view message) {
  FunctionProto function;
  NodeProto& signature = function.signature;
  read_message(message, [&](Fields& field, uint32_t number) {
    if (number == 1) signature.op = field.bytes();
    if (number == 4) signature.inputs.push_back(field.bytes());
    if (number == 5) signature.outputs.push_back(field.bytes());
    if (number == 7) function.nodes.push_back(parse_node(field.bytes(), 0));
    if (number == 9) parse_opset(field.bytes(), function.opset);
    if (number == 10) signature.domain = domain_in(field.bytes());
    if (number == 11) signature.attributes.push_back(parse_attribute(field.bytes(), 0));
    if (number == 13) signature.overload = field.bytes();
  });
  return function;
}

}  // namespace

ModelProto parse_model(std::string_view bytes) {
  ModelProto model;
  read_message(bytes, [&](Fields& field, uint32_t number) {
    if (number == 7) model.graph = parse_graph(field.bytes(), 0);
    if (number == 8) parse_opset(field.bytes(), model.opset);
    if (number == 25) model.functions.push_back(parse_function(field.bytes()));
  });
  if (model.graph.outputs.empty())
    fail(OW_INVALID_ARGUMENT, "it is cut short, or no ONNX model: it has no graph with outputs");
  return model;
}

int32_t dtype_of(int64_t onnx_type) {
  return is_listed(onnx_type) ? kElementTypes[onnx_type].dtype : OW_DTYPE_UNDEFINED;
}

int32_t supported_dtype(int64_t onnx_type) {
  if (dtype_of(onnx_type) == OW_DTYPE_UNDEFINED)
    fail(OW_UNSUPPORTED, "the type {} is not supported", type_name(onnx_type));
  return dtype_of(onnx_type);
}

}  // namespace opwright::onnx
