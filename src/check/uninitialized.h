// uninitialized: follows garbage through one core's instructions, and reports it where it becomes
// an address or reaches the scalar unit. Garbage that stays in padding is no finding.
#pragma once

#include <optional>

#include "check/chip_marks.h"
#include "check/scene.h"

namespace opwright::check {

class Uninitialized {
 public:
  void check(const Scene& scene, const aicore::Announced& instruction, const Footprint& print);
  // The kernel may write the tensor unseen from now on.
  void expose(const Scene& scene, const ow_span& span);
  // Scalar code is not followed. What it has read is taken to steer it, unless it was stored again.
  void report_scalar_reads(const Scene& scene);

 private:
  ChipMarks& chip(const Scene& scene, uint32_t memory);
  // Zero if the access reads none.
  OriginId garbage_in(const Scene& scene, const Access& access);
  void check_scalar(const Scene& scene, const announced::Scalar& scalar, const Access& access);
  void clear(const Scene& scene, const Access& access);
  void propagate(const Scene& scene, const aicore::Announced& instruction, const Footprint& print,
                 OriginId origin);

  std::optional<ChipMarks> memories_[OW_MEMORY_COUNT];
  std::map<SiteId, OriginId> scalar_reads_;
  uint64_t unstored_reads_ = 0;
  struct {
    OriginId origin = 0;
    uint64_t index = 0;  // in its tensor
  } latest_read_;
};

}  // namespace opwright::check
