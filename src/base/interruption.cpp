#include "base/interruption.h"

#include "base/error.h"

namespace opwright {

void fail_as_interrupted() { throw Error(OW_SYSTEM_ERROR, Interruption::kCause); }

}  // namespace opwright
