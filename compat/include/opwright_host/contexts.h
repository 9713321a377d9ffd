// What shape inference and tiling are called with. A plain index counts the tensors that the call
// has; the Optional, Required and Dynamic forms count the inputs of the definition. A tensor that
// is not there gives null. Needs only C++11.
#pragma once

#include <cstring>

#include "opwright_host/attributes.h"
#include "platform/platform_infos_def.h"

namespace gert {

class AnchorInstanceInfo {
 public:
  size_t GetInstanceNum() const { return port_.count; }
  size_t GetInstanceStart() const { return port_.first; }

 private:
  ow_host_port port_ = {};
};

class ExtendedKernelContext {
 public:
  const char* GetNodeName() const { return call_.name; }
  const char* GetNodeType() const { return call_.name; }
  size_t GetComputeNodeInputNum() const { return call_.inputs.tensor_count; }
  size_t GetComputeNodeOutputNum() const { return call_.outputs.tensor_count; }
  const RuntimeAttrs* GetAttrs() const {
    return opwright::host::as<const RuntimeAttrs>(&call_.attributes);
  }

  const Tensor* GetInputDesc(size_t index) const { return tensor(call_.inputs, index); }
  const Tensor* GetOutputDesc(size_t index) const { return tensor(call_.outputs, index); }
  const Tensor* GetOptionalInputDesc(size_t port) const { return GetDynamicInputDesc(port, 0); }
  const Tensor* GetRequiredInputDesc(size_t port) const { return GetDynamicInputDesc(port, 0); }
  const Tensor* GetDynamicInputDesc(size_t port, size_t index) const {
    const AnchorInstanceInfo* found = GetIrInputInstanceInfo(port);
    if (found == nullptr || index >= found->GetInstanceNum()) return nullptr;
    return GetInputDesc(found->GetInstanceStart() + index);
  }

  const Tensor* GetInputTensor(size_t index) const { return GetInputDesc(index); }
  const Tensor* GetOptionalInputTensor(size_t port) const { return GetOptionalInputDesc(port); }
  const Tensor* GetRequiredInputTensor(size_t port) const { return GetRequiredInputDesc(port); }
  const Tensor* GetDynamicInputTensor(size_t port, size_t index) const {
    return GetDynamicInputDesc(port, index);
  }

  const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t port) const {
    return port_of(call_.inputs, port);
  }
  const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t port) const {
    return port_of(call_.outputs, port);
  }

  // The context is its own ComputeNodeInfo.
  const ExtendedKernelContext* GetComputeNodeInfo() const { return this; }
  size_t GetInputsNum() const { return GetComputeNodeInputNum(); }
  size_t GetOutputsNum() const { return GetComputeNodeOutputNum(); }
  size_t GetIrInputsNum() const { return call_.inputs.port_count; }
  size_t GetIrOutputsNum() const { return call_.outputs.port_count; }
  const AnchorInstanceInfo* GetInputInstanceInfo(size_t port) const {
    return GetIrInputInstanceInfo(port);
  }
  const AnchorInstanceInfo* GetOutputInstanceInfo(size_t port) const {
    return GetIrOutputInstanceInfo(port);
  }

 protected:
  fe::PlatFormInfos* platform() const {
    return opwright::host::as<fe::PlatFormInfos>(const_cast<ow_platform*>(&call_.platform));
  }

  ow_host_call call_ = {};

 private:
  static const Tensor* tensor(const ow_host_tensors& all, size_t index) {
    return index < all.tensor_count ? opwright::host::as<const Tensor>(all.tensors + index)
                                    : nullptr;
  }
  static const AnchorInstanceInfo* port_of(const ow_host_tensors& all, size_t port) {
    return port < all.port_count ? opwright::host::as<const AnchorInstanceInfo>(all.ports + port)
                                 : nullptr;
  }
};

using ComputeNodeInfo = ExtendedKernelContext;

class InferShapeContext : public ExtendedKernelContext {
 public:
  const Shape* GetInputShape(size_t index) const { return shape_of(GetInputDesc(index)); }
  const Shape* GetOptionalInputShape(size_t port) const { return GetDynamicInputShape(port, 0); }
  const Shape* GetRequiredInputShape(size_t port) const { return GetDynamicInputShape(port, 0); }
  const Shape* GetDynamicInputShape(size_t port, size_t index) const {
    return shape_of(GetDynamicInputDesc(port, index));
  }
  Shape* GetOutputShape(size_t index) { return const_cast<Shape*>(shape_of(GetOutputDesc(index))); }

 private:
  static const Shape* shape_of(const Tensor* tensor) {
    return tensor != nullptr ? &tensor->GetOriginShape() : nullptr;
  }
};

class InferDataTypeContext : public ExtendedKernelContext {
 public:
  ge::DataType GetInputDataType(size_t index) const { return type_of(GetInputDesc(index)); }
  ge::DataType GetOutputDataType(size_t index) const { return type_of(GetOutputDesc(index)); }
  ge::DataType GetOptionalInputDataType(size_t port) const {
    return GetDynamicInputDataType(port, 0);
  }
  ge::DataType GetRequiredInputDataType(size_t port) const {
    return GetDynamicInputDataType(port, 0);
  }
  ge::DataType GetDynamicInputDataType(size_t port, size_t index) const {
    return type_of(GetDynamicInputDesc(port, index));
  }

  ge::graphStatus SetOutputDataType(size_t index, ge::DataType dtype) {
    if (index >= call_.outputs.tensor_count) return ge::GRAPH_FAILED;
    call_.outputs.tensors[index].dtype = dtype;
    return ge::GRAPH_SUCCESS;
  }

 private:
  static ge::DataType type_of(const Tensor* tensor) {
    return tensor != nullptr ? tensor->GetDataType() : ge::DT_UNDEFINED;
  }
};

// Shapes are always known when an operator is called, so no function is ever given one of these.
class InferShapeRangeContext : public ExtendedKernelContext {
 public:
  const Range<Shape>* GetInputShapeRange(size_t /*index*/) const { return nullptr; }
  const Range<Shape>* GetOptionalInputShapeRange(size_t /*port*/) const { return nullptr; }
  const Range<Shape>* GetRequiredInputShapeRange(size_t /*port*/) const { return nullptr; }
  Range<Shape>* GetOutputShapeRange(size_t /*index*/) { return nullptr; }
};

class TilingData {
 public:
  size_t GetCapacity() const { return buffer_.capacity; }
  size_t GetDataSize() const { return buffer_.bytes; }
  void SetDataSize(size_t bytes) { buffer_.bytes = bytes; }
  void* GetData() { return buffer_.data; }
  const void* GetData() const { return buffer_.data; }

  template <typename Value>
  ge::graphStatus Append(const Value* values, size_t count) {
    const size_t start = buffer_.bytes;
    buffer_.bytes += sizeof(Value) * count;
    if (buffer_.bytes > buffer_.capacity) return ge::GRAPH_FAILED;
    std::memcpy(static_cast<char*>(buffer_.data) + start, values, sizeof(Value) * count);
    return ge::GRAPH_SUCCESS;
  }
  template <typename Value>
  ge::graphStatus Append(const Value& value) {
    return Append(&value, 1);
  }

 private:
  ow_host_buffer buffer_ = {};
};

class TilingContext : public ExtendedKernelContext {
 public:
  const StorageShape* GetInputShape(size_t index) const { return shape_of(GetInputDesc(index)); }
  const StorageShape* GetOutputShape(size_t index) const { return shape_of(GetOutputDesc(index)); }
  const StorageShape* GetOptionalInputShape(size_t port) const {
    return GetDynamicInputShape(port, 0);
  }
  const StorageShape* GetRequiredInputShape(size_t port) const {
    return GetDynamicInputShape(port, 0);
  }
  const StorageShape* GetDynamicInputShape(size_t port, size_t index) const {
    return shape_of(GetDynamicInputDesc(port, index));
  }

  fe::PlatFormInfos* GetPlatformInfo() const { return platform(); }
  const void* GetCompileInfo() const { return call_.compile_info; }
  template <typename Info>
  const Info* GetCompileInfo() const {
    return static_cast<const Info*>(call_.compile_info);
  }
  int32_t GetDeterministic() const { return 0; }

  uint64_t GetTilingKey() const { return call_.tiling_key; }
  ge::graphStatus SetTilingKey(uint64_t key) {
    call_.tiling_key = key;
    return ge::GRAPH_SUCCESS;
  }

  uint32_t GetBlockDim() const { return call_.blocks; }
  ge::graphStatus SetBlockDim(uint32_t blocks) {
    call_.blocks = blocks;
    return ge::GRAPH_SUCCESS;
  }

  TilingData* GetRawTilingData() { return opwright::host::as<TilingData>(&call_.tiling); }
  template <typename Data>
  Data* GetTilingData() {
    call_.tiling.bytes = sizeof(Data);
    return sizeof(Data) <= call_.tiling.capacity ? static_cast<Data*>(call_.tiling.data) : nullptr;
  }

  size_t GetWorkspaceNum() const { return call_.workspace_count; }
  size_t* GetWorkspaceSizes(size_t count) {
    if (count > OW_MAX_WORKSPACES) return nullptr;
    call_.workspace_count = static_cast<uint32_t>(count);
    return call_.workspaces;
  }

  // These steer the chip's scheduler, and change no value.
  ge::graphStatus SetScheduleMode(uint32_t /*mode*/) { return ge::GRAPH_SUCCESS; }
  ge::graphStatus SetAicpuBlockDim(uint32_t /*blocks*/) { return ge::GRAPH_SUCCESS; }
  // Outputs with an InitValue are cleared in any case.
  ge::graphStatus SetNeedAtomic(bool /*needs*/) { return ge::GRAPH_SUCCESS; }

 private:
  static const StorageShape* shape_of(const Tensor* tensor) {
    return tensor != nullptr ? &tensor->GetShape() : nullptr;
  }
};

class TilingParseContext : public ExtendedKernelContext {
 public:
  fe::PlatFormInfos* GetPlatformInfo() const { return platform(); }
  const char* GetCompiledJson() const { return "{}"; }
  template <typename Info>
  Info* GetCompiledInfo() {
    return static_cast<Info*>(const_cast<void*>(call_.compile_info));
  }
};

}  // namespace gert
