// The entries of the high-level library's instructions.
#include "opwright/isa/library.h"

#include "aicore/library_unit.h"
#include "api/execute.h"

#define OW_DEFINE(unit, Shape)                                                              \
  void ow_##unit(const Shape* instruction) {                                                \
    opwright::api::issue(                                                                   \
        instruction->name, [&](opwright::aicore::Core& core) { unit(core, *instruction); }, \
        [&] { return instruction; });                                                       \
  }
OW_DEFINE(softmax, ow_softmax_rows)
OW_DEFINE(softmax_gradient, ow_softmax_gradient_rows)
OW_DEFINE(normalize, ow_normalization)
OW_DEFINE(reduce_axis, ow_axis_reduction)
OW_DEFINE(accumulate, ow_running_sum)
OW_DEFINE(rank, ow_ranking)
OW_DEFINE(rescale, ow_rescaling)
OW_DEFINE(mask_out, ow_masking)
OW_DEFINE(gate, ow_gating)
OW_DEFINE(pad, ow_padding)
#undef OW_DEFINE
