#pragma once

#include "opwright_ascendc/library_structure.h"
