// The high-level library.
#pragma once

#include "opwright_ascendc/activation.h"
#include "opwright_ascendc/axis.h"
#include "opwright_ascendc/functions.h"
#include "opwright_ascendc/masking.h"
#include "opwright_ascendc/normalization.h"
#include "opwright_ascendc/pad.h"
#include "opwright_ascendc/quantization.h"
#include "opwright_ascendc/softmax.h"
#include "opwright_ascendc/topk.h"
