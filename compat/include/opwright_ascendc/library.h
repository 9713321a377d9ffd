// The high-level library, and the rarer calls of the vector and scalar units.
#pragma once

#include "opwright_ascendc/activation.h"
#include "opwright_ascendc/axis.h"
#include "opwright_ascendc/barriers.h"
#include "opwright_ascendc/functions.h"
#include "opwright_ascendc/masking.h"
#include "opwright_ascendc/normalization.h"
#include "opwright_ascendc/pad.h"
#include "opwright_ascendc/quantization.h"
#include "opwright_ascendc/softmax.h"
#include "opwright_ascendc/topk.h"
#include "opwright_ascendc/transpose.h"
#include "opwright_ascendc/vector_intrinsics.h"
