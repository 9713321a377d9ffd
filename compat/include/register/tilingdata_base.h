#pragma once

#include "graph/ascend_string.h"
#include "opwright_host/standard_headers.h"
#include "opwright_host/tiling_class.h"
