// An operator's host functions, which its OpDef or an IMPL_OP macro names. Needs only C++11.
#pragma once

#include <cstdio>
#include <exception>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "opwright_host/contexts.h"

namespace opwright {
namespace host {

template <typename Context>
using Function = ge::graphStatus (*)(Context*);

struct Functions {
  Function<gert::InferShapeContext> infer_shapes = nullptr;
  Function<gert::InferDataTypeContext> infer_dtypes = nullptr;
  Function<gert::TilingContext> tile = nullptr;
  Function<gert::TilingParseContext> parse = nullptr;
  void* (*make_compile_info)() = nullptr;
  std::vector<int32_t> inputs_that_inference_reads;
  std::vector<int32_t> inputs_that_tiling_reads;
  bool tiles_on_device = false;

  // Takes from `other` what is missing here.
  void complete(const Functions& other) {
    if (infer_shapes == nullptr) infer_shapes = other.infer_shapes;
    if (infer_dtypes == nullptr) infer_dtypes = other.infer_dtypes;
    if (tile == nullptr) tile = other.tile;
    tiles_on_device = tiles_on_device || other.tiles_on_device;
    if (parse == nullptr) parse = other.parse;
    if (make_compile_info == nullptr) make_compile_info = other.make_compile_info;
    for (const int32_t input : other.inputs_that_inference_reads)
      inputs_that_inference_reads.push_back(input);
    for (const int32_t input : other.inputs_that_tiling_reads)
      inputs_that_tiling_reads.push_back(input);
  }
};

// No exception may cross the C boundary.
template <typename Context>
OPWRIGHT_PRIVATE uint32_t call_function(Function<Context> function, ow_host_call* call) {
  running_call() = call;
  uint32_t status = ge::GRAPH_FAILED;
#ifdef __EXCEPTIONS
  try {
    status = function(as<Context>(call));
  } catch (const std::exception& error) {
    std::snprintf(call->exception, sizeof call->exception, "%s", error.what());
  } catch (...) {
    std::snprintf(call->exception, sizeof call->exception, "of an unknown type");
  }
#else
  status = function(as<Context>(call));
#endif
  running_call() = nullptr;
  return status;
}

// The functions as ow_host_function, whose state is one of these.
class OPWRIGHT_PRIVATE BoundFunctions {
 public:
  void bind(const Functions& functions, ow_operator_def& definition) {
    functions_ = functions;
    definition.state = this;
    if (functions.infer_shapes != nullptr) definition.infer_shapes = &infer_shapes;
    if (functions.infer_dtypes != nullptr) definition.infer_dtypes = &infer_dtypes;
    if (functions.tile != nullptr) definition.tile = &tile;
  }

 private:
  // For a parsing function that names no type.
  struct AnyCompileInfo {
    uint64_t words[512];
  };

  static const BoundFunctions& of(const void* state) {
    return *static_cast<const BoundFunctions*>(state);
  }
  static uint32_t infer_shapes(const void* state, ow_host_call* call) {
    return call_function(of(state).functions_.infer_shapes, call);
  }
  static uint32_t infer_dtypes(const void* state, ow_host_call* call) {
    return call_function(of(state).functions_.infer_dtypes, call);
  }
  static uint32_t tile(const void* state, ow_host_call* call) {
    const Functions& functions = of(state).functions_;
    const uint32_t status = functions.parse != nullptr ? of(state).parse(call) : 0;
    return status != 0 ? status : call_function(functions.tile, call);
  }

  // Threads that race each parse, and all but one of them lose a small object. A lock would stay
  // held if the function crashed.
  uint32_t parse(ow_host_call* call) const {
    call->compile_info = __atomic_load_n(&compile_info_, __ATOMIC_ACQUIRE);
    if (call->compile_info != nullptr) return 0;
    call->compile_info = functions_.make_compile_info != nullptr ? functions_.make_compile_info()
                                                                 : new AnyCompileInfo();
    const uint32_t status = call_function(functions_.parse, call);
    if (status == 0) __atomic_store_n(&compile_info_, call->compile_info, __ATOMIC_RELEASE);
    return status;
  }

  Functions functions_;
  mutable const void* compile_info_ = nullptr;
};

struct NamedFunctions {
  std::string name;
  Functions functions;
};

OPWRIGHT_PRIVATE inline std::list<NamedFunctions>& separate_functions() {
  static auto* const all = new std::list<NamedFunctions>;
  return *all;
}

}  // namespace host
}  // namespace opwright

namespace gert {

enum class TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

// Names functions outside an OpDef, as in a file of their own.
class OPWRIGHT_PRIVATE OpImplRegisterV2 {
 public:
  template <typename Context>
  using Function = opwright::host::Function<Context>;

  explicit OpImplRegisterV2(const char* name, bool is_for_device = false) {
    auto& all = opwright::host::separate_functions();
    all.push_back({name, {}});
    functions_ = &all.back().functions;
    functions_->tiles_on_device = is_for_device;
  }

  OpImplRegisterV2& InferShape(Function<InferShapeContext> function) {
    functions_->infer_shapes = function;
    return *this;
  }
  OpImplRegisterV2& InferDataType(Function<InferDataTypeContext> function) {
    functions_->infer_dtypes = function;
    return *this;
  }
  OpImplRegisterV2& InferShapeRange(Function<InferShapeRangeContext> /*function*/) { return *this; }
  OpImplRegisterV2& Tiling(Function<TilingContext> function, size_t /*largest*/ = 0) {
    functions_->tile = function;
    return *this;
  }
  template <typename Info>
  OpImplRegisterV2& TilingParse(Function<TilingParseContext> function) {
    functions_->parse = function;
    functions_->make_compile_info = []() -> void* { return new Info(); };
    return *this;
  }

  OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> inputs) {
    functions_->inputs_that_inference_reads = inputs;
    return *this;
  }
  OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t> inputs,
                                               std::initializer_list<TilingPlacement> places = {}) {
    for (const TilingPlacement place : places) {
      if (place == TilingPlacement::TILING_ON_AICPU) functions_->tiles_on_device = true;
    }
    functions_->inputs_that_tiling_reads = inputs;
    return *this;
  }

 private:
  opwright::host::Functions* functions_;
};

}  // namespace gert

#define OPWRIGHT_JOIN(a, b) OPWRIGHT_JOIN_EXPANDED(a, b)
#define OPWRIGHT_JOIN_EXPANDED(a, b) a##b

#define OPWRIGHT_IMPL_OP(...)                                                  \
  __attribute__((unused)) static const ::gert::OpImplRegisterV2 OPWRIGHT_JOIN( \
      opwright_functions_, __COUNTER__) = ::gert::OpImplRegisterV2(__VA_ARGS__)
#define IMPL_OP(Name) OPWRIGHT_IMPL_OP(#Name)
#define IMPL_OP_INFERSHAPE(Name) IMPL_OP(Name)
#define IMPL_OP_OPTILING(Name) IMPL_OP(Name)
#define DEVICE_IMPL_OP_OPTILING(Name) OPWRIGHT_IMPL_OP(#Name, true)
