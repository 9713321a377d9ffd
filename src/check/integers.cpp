#include "check/integers.h"

namespace opwright::check {
namespace {

using aicore::IntegerEvent;

constexpr size_t kRemembered = 8;
constexpr uint32_t kAccessesWatched = 16;
// Where the source shows the way from the arithmetic to the access.
constexpr uint32_t kLinkedAccessesWatched = 1024;
// For the first few of those, a smaller term may have been added to the offset.
constexpr uint32_t kNearAccesses = 4;
constexpr int64_t kNearElements = 65536;

uint64_t exact_result(const IntegerEvent& event) {
  const auto left = static_cast<uint64_t>(event.left);
  const auto right = static_cast<uint64_t>(event.right);
  if (event.operation == '+') return left + right;
  if (event.operation == '-') return left - right;
  if (event.operation == '*') return left * right;
  return event.operation == '<' ? left << (right % 64) : left;
}

int64_t fitted_result(const IntegerEvent& event) {
  const uint32_t unused = 64 - event.bits;
  const uint64_t high = exact_result(event) << unused;
  return event.is_signed ? static_cast<int64_t>(high) >> unused
                         : static_cast<int64_t>(high >> unused);
}

// As in a mask of bits.
bool shifts_on_purpose(const IntegerEvent& event) {
  return event.operation == '<' &&
         (event.left < 0 || event.left > INT32_MAX || event.right < 0 || event.right >= 32);
}

bool is_same_place(const IntegerEvent& a, const IntegerEvent& b) {
  return a.file == b.file && a.line == b.line;
}

std::string describe(const IntegerEvent& event) {
  const std::string type = fmt::format("{}int{}_t", event.is_signed ? "" : "u", event.bits);
  if (event.operation == '=')
    return fmt::format("{} is cut down to {} as a {}", event.left, fitted_result(event), type);
  return fmt::format("{} {} {} is {}, but wraps to {} as a {}", event.left,
                     event.operation == '<' ? "<<" : std::string(1, event.operation), event.right,
                     exact_result(event), fitted_result(event), type);
}

void report_misfit(const Actor& actor, const IntegerEvent& event, const std::string& use,
                   const char* remedy) {
  Sites& sites = actor.session.sites;
  const SiteId site = sites.of({{event.file, event.line}, "the arithmetic"});
  actor.report_at(site, OW_HAZARD_INTEGER_OVERFLOW, 0, [&](report::Finding& finding) {
    if (sites[site].source != sites[actor.now.site].source)
      sites.locate(finding, actor.now.site, "it is used here");
    finding.message = fmt::format("{}, and becomes {}", describe(event), use);
    finding.remedy = remedy;
  });
}

bool is_linked(const Actor& actor, const IntegerEvent& event) {
  return actor.session.links.leads({event.file, event.line},
                                   actor.session.sites[actor.now.site].source);
}

constexpr const char* kWiden =
    "compute offsets in 64 bits: convert an operand to uint64_t before the arithmetic";

}  // namespace

bool Integers::is_negative(int64_t value) const {
  return value < 0 || value == UINT32_MAX || std::ranges::count(negatives_, value) > 0;
}

void Integers::note_negative(int64_t value) {
  negatives_.push_back(static_cast<uint32_t>(value));
  if (negatives_.size() > kRemembered) negatives_.pop_front();
}

void Integers::note(const IntegerEvent& event) {
  if (event.file == library_file_ || shifts_on_purpose(event)) return;
  if (dismissed_.contains({event.file, event.line})) return;
  if (aicore::is_library_header(event.file)) {
    library_file_ = event.file;
    return;
  }
  const Misfit misfit = {event, fitted_result(event)};
  if (event.operation == '-' || is_negative(event.left) || is_negative(event.right)) {
    if (misfit.result > INT32_MAX) note_negative(misfit.result);
  } else if (event.bits < 32) {
    std::erase_if(
        cuts_, [&](const Misfit& cut) { return is_same_place(cut.event, event) && cut.age > 0; });
    cuts_.push_back(misfit);
    if (cuts_.size() > kRemembered) cuts_.pop_front();
  } else if (std::ranges::none_of(
                 wraps_, [&](const Misfit& wrap) { return is_same_place(wrap.event, event); })) {
    if (wraps_.size() == kRemembered) {
      if (wraps_.front().age < kAccessesWatched) return;
      dismissed_.emplace(wraps_.front().event.file, wraps_.front().event.line);
      wraps_.erase(wraps_.begin());
    }
    wraps_.push_back(misfit);
  }
}

void Integers::check(const Scene& scene, const aicore::Announced& instruction,
                     const Footprint& print) {
  if (!wraps_.empty()) {
    for (const Access& access : print.accesses()) {
      if (access.allocation != nullptr) check_offset(scene, access);
    }
  }
  if (cuts_.empty()) return;
  // What was cut down to be stored, or to be an operand, is data.
  const auto* scalar = std::get_if<announced::Scalar>(&instruction);
  const auto* lanewise = std::get_if<announced::Lanewise>(&instruction);
  std::erase_if(cuts_, [&](const Misfit& cut) {
    if (cut.age > 0) return false;
    if (scalar != nullptr)
      return scalar->use != announced::Scalar::kRead && 8 * scalar->bytes == cut.event.bits;
    return lanewise != nullptr && cut.result != 0 &&
           lanewise->vector->scalar == (cut.result & isa::low_bits(cut.event.bits));
  });
  if (scalar == nullptr) check_fields(scene, print);
}

void Integers::check_offset(const Scene& scene, const Access& access) {
  const Allocation& allocation = *access.allocation;
  const auto leads_here = [&](const Misfit& wrap) {
    for (const uintptr_t base : {allocation.range.begin, address_of(access.span->begin)}) {
      for (const int64_t element_bytes : {1, 2, 4, 8}) {
        const int64_t added = static_cast<int64_t>(address_of(access.span->data) - base) -
                              wrap.result * element_bytes;
        const bool was_meant_to_fit =
            exact_result(wrap.event) < allocation.range.bytes() / element_bytes;
        if (added < 0 || (added >= kNearElements * element_bytes && !was_meant_to_fit)) continue;
        // A small result lies near most offsets, and shifts give zero all the time.
        const bool is_telling = added == 0
                                    ? wrap.result != 0 || wrap.event.operation != '<'
                                    : wrap.age < kNearAccesses && wrap.result >= kNearElements;
        if (wrap.age < kAccessesWatched &&
            (is_telling || (was_meant_to_fit && wrap.event.operation != '<')))
          return true;
        if (is_linked(scene, wrap.event)) return true;
      }
    }
    return false;
  };
  std::erase_if(wraps_, [&](Misfit& wrap) {
    if (leads_here(wrap)) {
      report_misfit(scene, wrap.event, fmt::format("an offset into {}", allocation.describe()),
                    kWiden);
      return true;
    }
    if (++wrap.age < kLinkedAccessesWatched) return false;
    dismissed_.emplace(wrap.event.file, wrap.event.line);
    return true;
  });
}

void Integers::check_fields(const Scene& scene, const Footprint& print) {
  std::erase_if(cuts_, [&](Misfit& cut) {
    for (const Field& field : print.fields) {
      // Fields have these values all the time.
      const bool is_usual =
          (field.value == 0 && !field.is_size) || field.value == 1 || field.value == 8;
      if (static_cast<int64_t>(field.value) != cut.result) continue;
      if (is_usual && cut.age > 0 &&
          (cut.age > kLinkedAccessesWatched || !is_linked(scene, cut.event)))
        continue;
      report_misfit(scene, cut.event, fmt::format("the {} of {}", field.name, scene.call()),
                    "split the work into calls whose fields fit, or use a form with wider ones: a "
                    "count, or DataCopyExtParams");
      return true;
    }
    ++cut.age;
    return false;
  });
}

void Integers::blame_wraps(const Actor& actor) {
  for (const Misfit& wrap : std::exchange(wraps_, {})) {
    if (wrap.age < kNearAccesses)
      report_misfit(actor, wrap.event, "an offset that is out of bounds", kWiden);
  }
}

}  // namespace opwright::check
