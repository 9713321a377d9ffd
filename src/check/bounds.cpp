#include "check/bounds.h"

#include "aicore/sync.h"
#include "base/words.h"

namespace opwright::check {
namespace {

constexpr uint64_t kBlockBytes = isa::kBlockBytes;

// Copies and vector instructions read whole blocks, and what they find behind the end is padding.
uint64_t tolerance_for(const Access& access, const Footprint& print) {
  return access.writes() || print.is_scalar() ? 0 : kBlockBytes - 1;
}

// Null where it has no size. On the chip a tensor has the rest of its last block to itself.
std::optional<Range> tensor_of(const Access& access) {
  const Range tensor = buffer_of(*access.span);
  if (tensor.end <= tensor.begin) return std::nullopt;
  return access.is_global() ? tensor : Range{tensor.begin, round_up(tensor.end, kBlockBytes)};
}

bool fits(const Access& access, Range room, uint64_t tolerance) {
  return access.extent().begin >= room.begin && access.extent().end <= room.end + tolerance;
}

void report_overrun(const Scene& scene, const Access& access, Range room, bool is_allocation,
                    SiteId doubt = 0) {
  const auto describe = [&](report::Finding& finding) {
    const Range extent = access.extent();
    const bool is_before = extent.begin < room.begin;
    scene.name_buffer(finding, access, room.begin);
    const std::string owner =
        is_allocation
            ? finding.buffer
            : fmt::format("its tensor of {}, in {}", counted(room.bytes(), "byte"), finding.buffer);
    finding.message =
        fmt::format("{} {} {} {} {}: {} covers the bytes from {} up to {}", scene.call(),
                    access.writes() ? "writes" : "reads",
                    counted(is_before ? room.begin - extent.begin : extent.end - room.end, "byte"),
                    is_before ? "before the start of" : "past the end of", owner, access.role,
                    static_cast<int64_t>(extent.begin - room.begin),
                    static_cast<int64_t>(extent.end - room.begin));
    finding.pipes = {aicore::pipe_name(scene.now.pipe)};
    if (!access.is_global()) {
      finding.remedy = "lower the count or the offset, or give InitBuffer more bytes";
    } else if (!is_before && extent.end - room.end < kBlockBytes && scene.call() == "DataCopy") {
      finding.remedy =
          "DataCopy moves whole blocks of 32 bytes; use DataCopyPad for the ragged tail";
    } else {
      finding.remedy = is_allocation
                           ? "check the offset and the length of the last core's last tile"
                           : "check the offset, and the size that SetGlobalBuffer was given";
    }
  };
  scene.report(OW_HAZARD_OUT_OF_BOUNDS, 0, describe, doubt);
}

}  // namespace

bool Bounds::check(const Scene& scene, const Footprint& print) {
  bool is_inside = true;
  for (const Access& access : print.accesses()) {
    const uint64_t tolerance = access.is_global() ? tolerance_for(access, print) : 0;
    const Allocation* allocation = access.allocation;
    const std::optional<Range> tensor = tensor_of(access);
    if (allocation != nullptr && !fits(access, allocation->range, tolerance)) {
      report_overrun(scene, access, allocation->range, true);
      is_inside = false;
    } else if (tensor && !fits(access, *tensor, tolerance)) {
      report_overrun(scene, access, *tensor, false, allocation != nullptr ? scene.now.site : 0);
      if (allocation != nullptr) {
        PastSize& past = past_sizes_[allocation->range.begin];
        past.sites.insert(scene.now.site);
        past.reaches_end |= access.extent().end >= allocation->range.end;
      }
      is_inside = false;
    }
  }
  return is_inside;
}

void Bounds::excuse_wrong_sizes(Findings& findings) const {
  for (const auto& [address, past] : past_sizes_) {
    if (!past.reaches_end) continue;
    for (const SiteId site : past.sites) findings.withdraw(site, {OW_HAZARD_OUT_OF_BOUNDS});
  }
}

void check_capacity(const Scene& scene, const ow_span& storage) {
  const uint64_t capacity = scene.core.memory().capacity(storage.memory);
  if (scene.core.memory().offset_of(storage.end, storage.memory) <= capacity) return;
  scene.report(OW_HAZARD_CAPACITY, 0, [&](report::Finding& finding) {
    finding.buffer = aicore::memory_name(storage.memory);
    finding.message =
        fmt::format("InitBuffer: {} overflows: {} more bytes do not fit, as its {} are taken",
                    finding.buffer, storage.end - storage.begin, capacity);
    finding.remedy = "reserve this buffer only where it is used, or make the tiles smaller";
  });
}

void check_mask(const Scene& scene, const Footprint& print) {
  if (print.excess_mask == 0) return;
  scene.report(OW_HAZARD_INVALID_ARGUMENT, 0, [&](report::Finding& finding) {
    finding.message = fmt::format(
        "{}: the mask is {}, but a repeat covers only 256 bytes, and the other lanes are left out",
        scene.call(), print.excess_mask);
    finding.remedy =
        "the mask goes up to 64 for 32-bit types and 128 for 16-bit ones; use more repeats, or the "
        "form that takes a count";
  });
}

}  // namespace opwright::check
