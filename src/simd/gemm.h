// Matrix products on one thread, blocked for the caches. The multiplications are fused with their
// additions wherever the CPU can.
#pragma once

#include "simd/gemm_kernels.h"

namespace opwright::simd {

// So many columns of B are packed at a time, and stay in the second-level cache.
inline constexpr size_t kGemmBlockColumns = 256;
// A multiple of the tile's rows and of every vector's lanes.
inline constexpr size_t kGemmBlockRows = 48;

// Too large for a stack. One thread uses it at a time.
struct GemmScratch {
  alignas(64) float a[kGemmBlockRows * kGemmRowPitch];
  alignas(64) float b[(kGemmDepth + 1) * kGemmBlockColumns];
};

// As isa::multiply. The factors may have any layout. The sums must overlap neither, and their rows
// must be evenly spaced, each one run or else whole groups of kGemmGroup.
void gemm(const GemmKernels& kernels, const isa::Product& product, GemmScratch& scratch);

// The same for a B that pack_b has packed, so at most kGemmDepth deep. `product.b` is not read.
void gemm_packed(const GemmKernels& kernels, const isa::Product& product, const float* packed_b,
                 GemmScratch& scratch);

}  // namespace opwright::simd
