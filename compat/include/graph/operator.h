// A node of the vendor's graph, for plug-ins and checks of support. Those compile, but nothing
// calls them, so a node has no inputs and keeps no attributes. Needs only C++11.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "graph/ascend_string.h"
#include "graph/tensor.h"

namespace ge {

using std::string;
using std::vector;

class TensorDesc {
 public:
  TensorDesc() = default;
  explicit TensorDesc(const Shape& shape, Format format = FORMAT_ND, DataType dtype = DT_FLOAT)
      : shape_(shape), format_(format), dtype_(dtype) {}

  Shape GetShape() const { return shape_; }
  Shape GetOriginShape() const { return shape_; }
  Format GetFormat() const { return format_; }
  Format GetOriginFormat() const { return format_; }
  DataType GetDataType() const { return dtype_; }
  void SetShape(const Shape& shape) { shape_ = shape; }
  void SetOriginShape(const Shape& shape) { shape_ = shape; }
  void SetFormat(Format format) { format_ = format; }
  void SetOriginFormat(Format format) { format_ = format; }
  void SetDataType(DataType dtype) { dtype_ = dtype; }

 private:
  Shape shape_;
  Format format_ = FORMAT_ND;
  DataType dtype_ = DT_UNDEFINED;
};

class Operator {
 public:
  template <typename Name, typename Value>
  graphStatus GetAttr(const Name& /*name*/, Value& /*value*/) const {
    return GRAPH_FAILED;
  }
  template <typename Name, typename Value>
  Operator& SetAttr(const Name& /*name*/, const Value& /*value*/) {
    return *this;
  }

  graphStatus GetName(AscendString& /*name*/) const { return GRAPH_FAILED; }
  graphStatus GetOpType(AscendString& /*type*/) const { return GRAPH_FAILED; }
  size_t GetInputsSize() const { return 0; }
  size_t GetOutputsSize() const { return 0; }

  template <typename Key>
  TensorDesc GetInputDesc(const Key& /*key*/) const {
    return {};
  }
  template <typename Key>
  TensorDesc GetOutputDesc(const Key& /*key*/) const {
    return {};
  }
  TensorDesc GetInputDescByName(const char* name) const { return GetInputDesc(name); }
  TensorDesc GetOutputDescByName(const char* name) const { return GetOutputDesc(name); }
  template <typename Key>
  graphStatus UpdateInputDesc(const Key& /*key*/, const TensorDesc& /*tensor*/) {
    return GRAPH_FAILED;
  }
  template <typename Key>
  graphStatus UpdateOutputDesc(const Key& /*key*/, const TensorDesc& /*tensor*/) {
    return GRAPH_FAILED;
  }
};

}  // namespace ge
