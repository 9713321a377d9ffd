// What the classes of matmul_tiling and the library that computes their tilings share. Users' code
// holds this layout: append, never reorder. Needs only C++11.
#pragma once

#include "kernel_tiling/cube_tiling.h"
#include "opwright/export.h"

// A size of -1 is left to the library.
struct opwright_matmul_request {
  int32_t cores;
  int32_t shape[3];  // M, N and K, as in each of the arrays
  int32_t single[3];
  int32_t least_single[3];
  int32_t most_single[3];
  int32_t single_unit[3];
  int32_t base[3];
  int32_t least_base[3];
  int32_t most_base[3];
  int32_t a_bits;
  int32_t b_bits;
  int32_t c_bits;
  int32_t result_is_in_ub;
  int32_t l1_bytes;
  int32_t l0c_bytes;
  int32_t ub_bytes;
};

// Fills in the cores, the single and base shapes, and the use of buffers. Returns 0, or else logs
// the reason and returns -1.
OW_API int opwright_acl_tile_matmul(const opwright_matmul_request* request,
                                    AscendC::tiling::TCubeTiling* tiling);
