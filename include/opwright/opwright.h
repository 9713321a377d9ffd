// Graphs and sessions for C++17. It is all inline, over the C of graph.h and session.h.
#pragma once

#include "opwright/cpp/ops.h"
#include "opwright/cpp/session.h"
