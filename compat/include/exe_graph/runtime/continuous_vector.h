#pragma once

#include "opwright_host/contexts.h"
