#pragma once

#include "opwright_host/tiling_data.h"
