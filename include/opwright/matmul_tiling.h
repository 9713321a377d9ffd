// Cuts a matrix product into parts for the cores, and those into tiles that fit the cube unit.
// Users' code holds these layouts. Each array has M, N and K.
#pragma once

#include <stdint.h>

#include "opwright/export.h"
#include "opwright/status.h"

// A size of -1 is left to the library.
typedef struct ow_matmul_request {
  int32_t cores;
  int32_t shape[3];
  int32_t single[3];  // one core's part
  int32_t least_single[3];
  int32_t most_single[3];
  int32_t single_unit[3];
  int32_t base[3];  // one instruction's tile
  int32_t least_base[3];
  int32_t most_base[3];
  int32_t a_bits;
  int32_t b_bits;
  int32_t c_bits;
  int32_t result_is_in_ub;
  int32_t l1_bytes;
  int32_t l0c_bytes;
  int32_t ub_bytes;
} ow_matmul_request;

typedef struct ow_matmul_tiling {
  int32_t cores;
  int32_t single[3];
  int32_t base[3];
  int32_t tiles_in_l1_load;  // of each factor, along K
  int32_t tiles_in_l1;
  int32_t l0_buffers;
  int32_t l1_bytes;
  int32_t l0c_bytes;
} ow_matmul_tiling;

OW_API ow_status ow_matmul_tile(const ow_matmul_request* request, ow_matmul_tiling* tiling);
