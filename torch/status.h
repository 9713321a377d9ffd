#pragma once

#include <c10/util/Exception.h>

#include "opwright/framework.h"

namespace opwright::bridge {

inline void check(ow_status status) {
  TORCH_CHECK_WITH(OutOfMemoryError, status != OW_OUT_OF_MEMORY,
                   "NPU out of memory: ", ow_last_error());
  TORCH_CHECK(status == OW_OK, ow_last_error());
}

}  // namespace opwright::bridge
