// The aclnn functions of an operator, as source code.
#pragma once

#include "ir/op_def.h"

namespace opwright::opbuild {

struct AclnnSource {
  std::string stem;  // of both files
  std::string header;
  std::string source;  // it does not need the header
};

// `prefix` starts the names of the files and the functions.
AclnnSource write_aclnn(const ir::OpDef& op, const std::string& prefix = "aclnn");

}  // namespace opwright::opbuild
