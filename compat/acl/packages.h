// Finds operators in the packages that projects' installers write.
#pragma once

#include "opwright/operators.h"
#include "opwright_host/aclnn.h"

namespace opwright::acl {

// Loads it on first use, for good. Thread-safe.
const ow_operator* operator_of(opwright_acl_function& function);

}  // namespace opwright::acl
