#pragma once

#include "register/op_def_registry.h"

ge::graphStatus tile_decode_attention(gert::TilingContext* context);
