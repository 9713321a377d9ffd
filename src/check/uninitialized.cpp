#include "check/uninitialized.h"

#include <cstdlib>
#include <cstring>

#include "check/flow.h"
#include "check/global_garbage.h"

namespace opwright::check {
namespace {

using isa::Byte;

// Calls visit(garbage, part) for the parts of a read that have no value, those just behind the
// allocation too.
template <typename Visit>
void for_each_garbage(const Access& access, Visit visit) {
  const Allocation& allocation = *access.allocation;
  if (!allocation.garbage.is_untouched()) {
    for (const Range& range : access.ranges()) allocation.garbage.for_each(range, visit);
  }
  // Further out it is out of bounds, and one finding is enough.
  const Range extent = access.extent();
  if (extent.end > allocation.range.end && extent.end < allocation.range.end + isa::kBlockBytes &&
      !access.writes())
    visit(Garbage{}, extent.within({allocation.range.end, UINTPTR_MAX}));
}

void store_garbage(const Scene& scene, const Access& access, Range range, OriginId origin) {
  const ow_core_info& core = scene.core.info();
  access.allocation->is_consumed = false;
  access.allocation->garbage.update({&range, 1}, [&](Garbage& garbage, Range) {
    garbage = {false, origin, scene.now, core.is_cube != 0, core.index};
  });
}

// The marks of an access to global memory, spelled out for one instruction.
class GlobalMarks {
 public:
  // Untouched pages cost nothing, however far apart the rows are.
  explicit GlobalMarks(const Access& access)
      : access_(access),
        marks_(static_cast<Byte*>(std::calloc(access.extent().bytes(), 1)), &std::free) {
    if (!marks_) throw std::bad_alloc();
    if (access.allocation == nullptr || !access.reads()) return;
    for_each_garbage(access, [&](const Garbage&, Range part) {
      std::memset(at(part.begin), ChipMarks::kGarbage, part.bytes());
    });
  }

  const Access& access() const { return access_; }
  Byte* at(uintptr_t address) const {
    return reinterpret_cast<Byte*>(address_of(marks_.get()) + address - access_.extent().begin);
  }

  void store(const Scene& scene, OriginId origin) const {
    for (const Range& range : access_.ranges()) {
      Byte* const end = at(range.end);
      for (Byte* first = at(range.begin);
           (first = std::find(first, end, ChipMarks::kGarbage)) != end;) {
        Byte* const last =
            std::find_if(first, end, [](Byte mark) { return mark != ChipMarks::kGarbage; });
        store_garbage(scene, access_, {range.end - (end - first), range.end - (end - last)},
                      origin);
        first = last;
      }
    }
  }

 private:
  const Access& access_;
  std::unique_ptr<Byte, decltype(&std::free)> marks_;
};

}  // namespace

ChipMarks& Uninitialized::chip(const Scene& scene, uint32_t memory) {
  if (!memories_[memory]) {
    const aicore::ChipMemory& all = scene.core.memory();
    const ow_span whole = all.span_at(static_cast<ow_memory>(memory), 0, all.capacity(memory));
    memories_[memory].emplace(buffer_of(whole));
  }
  return *memories_[memory];
}

OriginId Uninitialized::garbage_in(const Scene& scene, const Access& access) {
  const auto start_here = [&](uintptr_t address, const char* what, bool is_faint) {
    // The same operand has the same origin on every tile.
    OriginId& known = scene.session.origins_by_operand[{scene.now.site, access.role}];
    if (known == 0) {
      known = scene.session.add_origin({scene.now.site,
                                        fmt::format("{} reads bytes {} {}", scene.call(), what,
                                                    scene.buffer_at(access, address)),
                                        is_faint});
    }
    return known;
  };
  if (!access.is_global()) {
    const ChipMarks& marks = chip(scene, access.span->memory);
    for (const Range& range : access.ranges()) {
      const uintptr_t address = marks.find(range);
      if (address == 0) continue;
      return marks.origin_at(address) != 0
                 ? marks.origin_at(address)
                 : start_here(address, "that were never written, in", false);
    }
    return 0;
  }
  if (access.allocation == nullptr) return 0;
  Allocation& allocation = *access.allocation;
  if (!access.writes()) allocation.is_consumed = true;
  OriginId origin = 0;
  bool has_unwritten = false;
  for_each_garbage(access,
                   [&](const Garbage& garbage, Range) { has_unwritten |= garbage.is_unwritten; });
  if (has_unwritten) look_for_unseen_stores(allocation, access.extent(), scene.now.work);
  for_each_garbage(access, [&](const Garbage& garbage, Range part) {
    if (origin != 0) return;
    const bool is_faint =
        garbage.is_unwritten && !allocation.is_written && !allocation.is_workspace;
    origin = garbage.origin != 0 ? garbage.origin
                                 : start_here(part.begin,
                                              garbage.is_unwritten ? "that were never written, in"
                                                                   : "behind the end of",
                                              is_faint);
  });
  return origin;
}

void Uninitialized::clear(const Scene& scene, const Access& access) {
  if (!access.is_global()) {
    ChipMarks& marks = chip(scene, access.span->memory);
    for (const Range& range : access.ranges()) marks.clear(range);
  } else if (access.allocation != nullptr) {
    if (!access.reads()) access.allocation->is_written = true;
    if (!access.allocation->garbage.is_untouched())
      access.allocation->garbage.update(access.ranges(),
                                        [](Garbage& garbage, Range) { garbage = {}; });
  }
}

void Uninitialized::check(const Scene& scene, const aicore::Announced& instruction,
                          const Footprint& print) {
  if (const auto* scalar = std::get_if<announced::Scalar>(&instruction))
    return check_scalar(scene, *scalar, print.accesses().front());
  report_scalar_reads(scene);
  OriginId origin = 0;
  for (const Access& access : print.accesses()) {
    const OriginId found = access.reads() ? garbage_in(scene, access) : 0;
    if (origin == 0) origin = found;
    if (found == 0 || std::string_view(access.role) != kOffsets) continue;
    scene.report(OW_HAZARD_UNINITIALIZED, 0, [&](report::Finding& finding) {
      explain_origin(scene.session, finding, found);
      scene.name_buffer(finding, access, access.extent().begin);
      finding.message = fmt::format("{} takes uninitialised data for addresses, from {}",
                                    scene.call(), finding.buffer);
    });
  }
  if (origin == 0 && print.pads_with_garbage) {
    OriginId& known = scene.session.origins_by_operand[{scene.now.site, nullptr}];
    if (known == 0)
      known = scene.session.add_origin(
          {scene.now.site, "without isPad, the rest of the last block has no value"});
    origin = known;
  }
  if (origin != 0) return propagate(scene, instruction, print, origin);
  for (const Access& access : print.accesses()) {
    if (access.writes()) clear(scene, access);
  }
}

void Uninitialized::propagate(const Scene& scene, const aicore::Announced& instruction,
                              const Footprint& print, OriginId origin) {
  std::vector<GlobalMarks> globals;
  for (const Access& access : print.accesses()) {
    if (access.is_global()) {
      globals.emplace_back(access);
    } else {
      chip(scene, access.span->memory).open(access.extent());
    }
  }
  follow(scene.core, instruction, print, [&](const ow_span* span) {
    ow_span marks = *span;
    if (span->memory != OW_GLOBAL)
      marks.data = chip(scene, span->memory).marks_of(address_of(span->data));
    for (const GlobalMarks& global : globals) {
      if (global.access().span == span) marks.data = global.at(address_of(span->data));
    }
    return marks;
  });
  for (const Access& access : print.accesses()) {
    if (!access.writes() || access.is_global()) continue;
    for (const Range& range : access.ranges())
      chip(scene, access.span->memory).close(range, origin);
  }
  for (const GlobalMarks& global : globals) {
    if (!global.access().writes() || global.access().allocation == nullptr) continue;
    clear(scene, global.access());
    global.store(scene, origin);
  }
}

// A word of a mask has padding only in its higher bits, so the first byte decides.
void Uninitialized::check_scalar(const Scene& scene, const announced::Scalar& scalar,
                                 const Access& access) {
  // A loop that is unrolled, or reads ahead, has so many elements in hand.
  constexpr uint64_t kElementsInHand = 8;
  const Range range = access.extent();
  const uint64_t index = (range.begin - address_of(access.span->begin)) / scalar.bytes;
  if (scalar.use == announced::Scalar::kRead) {
    Access first;
    first.start(access.role, *access.span, Access::kRead);
    first.allocation = access.allocation;
    first.add(0, 1);
    const OriginId origin = garbage_in(scene, first);
    if (origin == 0 || scene.session.origins[origin].is_faint) return;
    if (!access.is_global()) {
      ChipMarks& marks = chip(scene, access.span->memory);
      marks.open(range);
      if (*marks.marks_of(range.begin) != ChipMarks::kGarbage) return;
    }
    scalar_reads_.emplace(scene.now.site, origin);
    ++unstored_reads_;
    latest_read_ = {origin, index};
    return;
  }
  clear(scene, access);
  if (latest_read_.origin == 0 || scalar.use != announced::Scalar::kWrite) return;
  if (unstored_reads_ > kElementsInHand) return report_scalar_reads(scene);
  const bool is_next_store = std::exchange(unstored_reads_, 0) > 0;
  scalar_reads_.clear();
  const bool is_just_before =
      index < latest_read_.index && latest_read_.index - index <= kElementsInHand;
  if (is_just_before && (index > 0 || latest_read_.index == 1)) return;
  const OriginId origin = std::exchange(latest_read_.origin, 0);
  if (!is_next_store && index != latest_read_.index) return;
  if (access.allocation != nullptr) store_garbage(scene, access, range, origin);
  if (access.is_global()) return;
  ChipMarks& marks = chip(scene, access.span->memory);
  marks.open(range);
  std::memset(marks.marks_of(range.begin), ChipMarks::kGarbage, range.bytes());
  marks.close(range, origin);
}

void Uninitialized::report_scalar_reads(const Scene& scene) {
  latest_read_ = {};
  unstored_reads_ = 0;
  if (scalar_reads_.empty()) return;
  for (const auto& read : std::exchange(scalar_reads_, {})) {
    scene.report_at(read.first, OW_HAZARD_UNINITIALIZED, 0, [&](report::Finding& finding) {
      explain_origin(scene.session, finding, read.second);
      finding.message = fmt::format(
          "{} hands uninitialised data to scalar code, where it can steer a branch or an address",
          scene.session.sites[read.first].call);
    });
  }
}

void Uninitialized::expose(const Scene& scene, const ow_span& span) {
  if (span.memory == OW_GLOBAL) {
    if (Allocation* allocation = scene.session.allocation_near(address_of(span.begin)))
      allocation->garbage.clear();
  } else if (span.memory >= OW_UB && span.memory < OW_MEMORY_COUNT) {
    // A bare address has no end.
    chip(scene, span.memory)
        .expose(
            {address_of(span.begin), span.end > span.begin ? address_of(span.end) : UINTPTR_MAX});
  }
}

}  // namespace opwright::check
