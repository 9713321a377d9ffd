// Graphs, sessions and models for C++17. It is all inline, over the C of graph.h, session.h and
// model.h.
#pragma once

#include "opwright/cpp/model.h"
#include "opwright/cpp/ops.h"
#include "opwright/cpp/session.h"
