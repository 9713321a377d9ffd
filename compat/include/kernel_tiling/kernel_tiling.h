// The home of the library's tiling structures. No call that takes one is supported yet, but vector
// kernels include it out of habit.
#pragma once

#include <stdint.h>
