// The ACL runtime, on opwright's virtual device.
#pragma once

#include "acl/acl_base.h"
#include "acl/acl_rt.h"

// The configuration file must exist, but its settings (dumps, profiling) have no effect here.
ACL_API aclError aclInit(const char* config_path);
ACL_API aclError aclFinalize(void);

// The cause of this thread's latest failure, once; then null.
ACL_API const char* aclGetRecentErrMsg(void);
