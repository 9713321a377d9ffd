#pragma once

#include "acl/acl_op.h"
