// uninitialized, in global memory: garbage there is a finding once the host takes it for a result.
#pragma once

#include "check/scene.h"

namespace opwright::check {

void mark_unwritten(Allocation& allocation, Range range);
// Stores through raw pointers are not announced, but they show where fresh memory is no longer
// zero.
void look_for_unseen_stores(Allocation& allocation, Range read, device::WorkId work);

// Either allocation may be null.
void follow_copy(const Actor& actor, Allocation* to, Range dst, Allocation* from, Range src);
// When it is freed, and at exit: the host may have read it through a pointer.
void report_unread_garbage(Session& session, Allocation& allocation);

void explain_origin(const Session& session, report::Finding& finding, OriginId origin);

}  // namespace opwright::check
