#pragma once

#include "opwright_host/functions.h"
#include "opwright_host/standard_headers.h"
