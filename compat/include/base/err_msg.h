#pragma once

#include "base/alog_pub.h"

#define REPORT_INNER_ERR_MSG(code, ...) AlogRecord(OP, DLOG_TYPE_DEBUG, DLOG_ERROR, __VA_ARGS__)
