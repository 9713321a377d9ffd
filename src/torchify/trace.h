// Follows `main`, without running it, to its first launch of a kernel and on to the copies back.
//
//   float* upload(const V& v) {                 const size_t x_size = 64;
//     ...; aclrtMemcpy(p, ...); return p; }     std::vector<float> x(64);
//   int main() {                                float* p;          allocated, and copied into
//     std::vector<float> x(64);                 float* d = p;
//     float* d = upload(x); k<<<...>>>(d); }    the launch
//
// Functions that touch the device or make a vector are inlined, and others are left as calls.
#pragma once

#include "torchify/host_program.h"
#include "torchify/launch.h"

namespace opwright::torchify {

struct Transfer {
  enum class Kind { kAllocation, kCopyIn, kCopyOut, kFill };

  Kind kind;
  std::string device;  // its origin
  Code host;           // of a fill, the value
  Code bytes;
  bool is_after_launch;
  size_t ordinal;  // among those of its kind
};

struct Trace {
  HostProgram program;
  std::vector<Transfer> transfers;
  Launch launch;
  size_t launch_step = 0;
  std::string launch_place;
  std::vector<const Source*> units;  // whose functions were followed
  Names scopes;                      // and their namespaces
  Code conditions;                   // by which this launch was chosen over another
  Names owners;                      // variables that are, or hold, objects that own device memory
};

// Global numbers count as variables of `main`, except the `fixed` ones. Throws if there is no
// launch.
Trace trace_main(const Project& project, const Definition& main, const Definition& kernel,
                 const Names& fixed);

}  // namespace opwright::torchify
