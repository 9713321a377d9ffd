// Turns preprocessed Ascend C into C++. No token changes its line.
//
//   __global__ void k(T x) { BODY }     void k(uint32_t blocks, void*, void* stream, T x) {
//                                         launch("k", blocks, shape, stream, [=] { BODY }); }
//   k<<<blocks, nullptr, stream>>>(x)   k(blocks, nullptr, stream, x)
//
// So a kernel is an ordinary host function, and overloads, templates and linkage need no help.
// Without a task type, `shape` follows from the calls that the kernel can reach.
//
// Of a source with two variants, the cube cores' one makes BODY a function of its own, which the
// other one's lambda calls on a cube core.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "toolchain/entry_points.h"

namespace opwright::toolchain {

inline constexpr const char* kOperatorKernelSuffix = "_opwright";

struct RewriteOptions {
  // Adds aclrtlaunch_<kernel> and the entry for aclrtBinaryGetFunction.
  bool adds_entry_points = false;
  // Where the workspace is among each kernel's parameters, counted from 1 at the end; 0 for none.
  // The kernel then gets only the user's part of it.
  size_t workspace_from_end = 0;
  // What a kernel's host function calls, with the arguments of opwright::launch.
  std::string launch_function = "::opwright::launch";
  // An operator's source may hold a launch that nothing calls, and that no longer fits its kernel.
  // Those go. Its kernels get kOperatorKernelSuffix, since sqrt and abs are common names for them.
  bool is_operator = false;
  // These two are told to an observer.
  bool has_auto_sync = true;
  bool watches_integers = false;
  // How the compiler spells constinit before C++20.
  std::string constant_initialisation = "__constinit";
};

struct Rewritten {
  std::string text;
  std::vector<EntryPoint> entry_points;
  // The free functions that are marked __aicore__, and the classes with such members, as "::a::b".
  std::set<std::string, std::less<>> device_names;
};

// Throws on a launch that is malformed, and on a mutable static in device code.
Rewritten rewrite(std::string_view preprocessed, const RewriteOptions& options = {});

}  // namespace opwright::toolchain
