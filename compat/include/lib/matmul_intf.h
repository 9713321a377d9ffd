// Vector kernels include this and open its namespace out of habit. Matmul is not supported yet.
#pragma once

#include "kernel_operator.h"

namespace matmul {}
