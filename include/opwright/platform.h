// What host code may ask of the chip, beyond ow_soc_describe.
#pragma once

#include <stdint.h>

#include "opwright/export.h"

// The size of UB. It is smaller while an operator is tiled for firmware.
OW_API uint64_t ow_soc_buffer_bytes(void);
