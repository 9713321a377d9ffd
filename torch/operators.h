#pragma once

namespace opwright::bridge {

// Registers each operator of a library for npu, the CPU and Meta, for the life of the process.
void load_operators(const char* path, const char* name_space);

}  // namespace opwright::bridge
