// How garbage goes through each instruction. A mark stands beside each bit of memory, so an
// instruction that only moves data is followed by running its reference on the marks.
#pragma once

#include <functional>

#include "check/footprint.h"

namespace opwright::check {

// Gives the same span among the marks, for a span of one of the instruction's accesses.
using MarksOf = std::function<ow_span(const ow_span*)>;

// Sets the marks of all that the instruction has written. Where that is not known exactly, it errs
// towards no mark.
void follow(aicore::Core& core, const aicore::Announced& instruction, const Footprint& print,
            const MarksOf& marks_of);

}  // namespace opwright::check
