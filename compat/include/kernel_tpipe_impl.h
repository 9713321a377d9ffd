// Projects include this part of Ascend C by its own name.
#pragma once

#include "kernel_operator.h"
