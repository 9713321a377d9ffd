// The entries of the high-level library's instructions.
#include "opwright/isa/library.h"

#include "aicore/library_unit.h"
#include "api/execute.h"

OW_DEFINE_ENTRY(softmax, ow_softmax_rows, instruction)
OW_DEFINE_ENTRY(softmax_gradient, ow_softmax_gradient_rows, instruction)
OW_DEFINE_ENTRY(normalize, ow_normalization, instruction)
OW_DEFINE_ENTRY(reduce_axis, ow_axis_reduction, instruction)
OW_DEFINE_ENTRY(accumulate, ow_running_sum, instruction)
OW_DEFINE_ENTRY(rank, ow_ranking, instruction)
OW_DEFINE_ENTRY(rescale, ow_rescaling, instruction)
OW_DEFINE_ENTRY(mask_out, ow_masking, instruction)
OW_DEFINE_ENTRY(gate, ow_gating, instruction)
OW_DEFINE_ENTRY(pad, ow_padding, instruction)
