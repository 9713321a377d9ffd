#pragma once

#include "opwright_host/library.h"
#include "opwright_host/standard_headers.h"
