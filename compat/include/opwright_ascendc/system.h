// What a core knows of itself and of its launch.
#pragma once

#include "opwright_ascendc/types.h"

enum KernelMetaType : uint8_t {
  KERNEL_TYPE_AIV_ONLY,
  KERNEL_TYPE_AIC_ONLY,
  KERNEL_TYPE_MIX_AIV_1_0,
  KERNEL_TYPE_MIX_AIC_1_0,
  KERNEL_TYPE_MIX_AIC_1_1,
  KERNEL_TYPE_MIX_AIC_1_2,
  KERNEL_TYPE_AICORE,
  KERNEL_TYPE_VECTORCORE,
  KERNEL_TYPE_MIX_AICORE,
  KERNEL_TYPE_MIX_VECTOR_CORE
};

namespace opwright::ascendc {

constexpr ow_block_shape block_shape_of(KernelMetaType type) {
  if (type == KERNEL_TYPE_AIC_ONLY || type == KERNEL_TYPE_MIX_AIC_1_0) return OW_BLOCK_CUBE;
  if (type == KERNEL_TYPE_MIX_AIC_1_1) return OW_BLOCK_CUBE_AND_VECTOR;
  return type == KERNEL_TYPE_MIX_AIC_1_2 ? OW_BLOCK_CUBE_AND_TWO_VECTORS : OW_BLOCK_VECTOR;
}

// The language has these as variables, but kernels also give their own variables the same names, so
// they cannot be macros.
template <uint32_t ow_core_info::*kField>
struct CoreVariable {
  operator int64_t() const { return ow_core()->*kField; }
};

struct CoreType {
  operator int32_t() const { return ow_core()->is_cube != 0 ? AscendC::AIC : AscendC::AIV; }
};

}  // namespace opwright::ascendc

#ifdef OPWRIGHT_REWRITES_KERNELS
#define KERNEL_TASK_TYPE_DEFAULT(type) \
  __opwright_block_shape(::opwright::ascendc::block_shape_of(type))
#else
// Under ICPU_RUN_KF, SetKernelMode decides.
#define KERNEL_TASK_TYPE_DEFAULT(type) static_cast<void>(type)
#endif

inline constexpr opwright::ascendc::CoreVariable<&ow_core_info::index> block_idx;
inline constexpr opwright::ascendc::CoreVariable<&ow_core_info::blocks> block_num;
inline constexpr opwright::ascendc::CoreType g_coreType;

#define ASCEND_IS_AIC (ow_core()->is_cube != 0)
#define ASCEND_IS_AIV (ow_core()->is_cube == 0)
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC

namespace AscendC {

inline int64_t GetBlockIdx() { return ow_core()->index; }
inline int64_t GetBlockNum() { return ow_core()->blocks; }
inline int64_t GetSubBlockIdx() { return ow_core()->index_in_block; }
inline int64_t GetSubBlockNum() { return ow_core()->cores_in_block; }
inline int64_t GetTaskRation() { return ow_core()->cores_in_block; }
inline int64_t GetSystemCycle() { return static_cast<int64_t>(ow_cycles()); }

inline uint8_t* GetSysWorkSpacePtr() { return ow_core()->workspace; }
inline void SetSysWorkspaceForce(uint8_t* workspace) { ow_core()->workspace = workspace; }

inline void SetSysWorkspace(uint8_t* workspace) {
  if (GetSysWorkSpacePtr() == nullptr) SetSysWorkspaceForce(workspace);
}

inline uint8_t* GetUserWorkspace(uint8_t* workspace) {
  uint8_t* start = GetSysWorkSpacePtr() != nullptr ? GetSysWorkSpacePtr() : workspace;
  return start != nullptr ? start + RESERVED_WORKSPACE : nullptr;
}

// The block's own part of a parameter.
template <typename T>
uint8_t* ParamOffset(uint8_t* address, uint64_t elements_per_block) {
  return address + ow_core()->index * elements_per_block * sizeof(T);
}

inline void InitSocState() {
  ow_clear_atomic();
  ow_set_mask_counts(0);
  ow_set_mask(FULL_MASK, FULL_MASK);
}

// A hint about speed, which changes no value.
inline void ICachePreLoad(int64_t /*length*/) {}

}  // namespace AscendC

using AscendC::GetSysWorkSpacePtr;

namespace opwright::ascendc {

// Starts a kernel that is built with HAVE_WORKSPACE.
template <typename Parameter>
void split_workspace(Parameter& workspace) {
  if constexpr (std::is_same_v<Parameter, uint8_t*>) {
    AscendC::SetSysWorkspaceForce(workspace);
    workspace = AscendC::GetUserWorkspace(workspace);
  }
}

}  // namespace opwright::ascendc
