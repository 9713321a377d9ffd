#pragma once

#include <vector>

#include "device/observer.h"
#include "opwright/framework.h"

namespace opwright::device {

// The bytes of a strided tensor, in ascending order where its elements do not overlap. Too many
// runs become none for a read, and one for a write.
std::vector<Run> runs_of(const ow_region& region);

}  // namespace opwright::device
