// What a check tells its user.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "opwright/status.h"

namespace opwright::report {

const char* kind_name(ow_hazard hazard);
// OW_NO_HAZARD for a name that is no kind.
ow_hazard kind_named(const std::string& name);

struct Location {
  std::string file;
  uint32_t line = 0;
  std::string note;
  bool is_context = false;  // such as where a buffer was made, which is not where the fault is
};

struct Finding {
  ow_hazard hazard = OW_NO_HAZARD;
  std::string message;
  std::string remedy;
  std::vector<Location> locations;  // first where it showed
  std::string buffer;
  std::vector<std::string> pipes;
  std::string kernel;
  std::set<uint32_t> cube_cores;
  std::set<uint32_t> vector_cores;
  uint64_t count = 0;

  // The same for the same fault, on any core and in any process.
  std::string identity() const;
  void absorb(const Finding& same);
  void add_core(bool is_cube, uint32_t index) {
    (is_cube ? cube_cores : vector_cores).insert(index);
  }
};

// The launches of one kernel.
struct KernelSummary {
  std::string name;
  uint64_t launches = 0;
  uint32_t cores = 0;       // the most in one launch
  uint64_t bytes_read = 0;  // from global memory
  uint64_t bytes_written = 0;
  std::map<std::string, uint64_t> chip_bytes;  // the most that one core reached, by memory
  // In logical time, over all launches: the busiest core's work, and that of the mean core.
  uint64_t peak_work = 0;
  uint64_t mean_work = 0;
  bool watches_integers = true;

  void absorb(const KernelSummary& same);
};

struct Report {
  std::vector<Finding> findings;
  size_t suppressed = 0;
  std::vector<KernelSummary> kernels;
  std::set<std::string> unsupported;
  std::set<std::string> failures;  // of kernels, which are of no kind
};

}  // namespace opwright::report
