#pragma once

#include "kernel_operator.h"
#include "opwright_ascendc/matmul.h"
