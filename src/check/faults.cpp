#include "check/faults.h"

namespace opwright::check {
namespace {

const char* remedy_for_fault(ow_hazard hazard) {
  switch (hazard) {
    case OW_HAZARD_CAPACITY:
      return "use smaller tiles or fewer buffers";
    case OW_HAZARD_MISALIGNED:
      return "round the offset to a whole number of blocks; DataCopyPad takes any address in "
             "global memory";
    case OW_HAZARD_DEADLOCK:
      return "each wait needs its signal first, on every path, and SyncAll needs every core of a "
             "launch that fits on the chip";
    case OW_HAZARD_OUT_OF_BOUNDS:
      return "check the offset and the count";
    case OW_HAZARD_USE_AFTER_FREE:
      return "free each allocation once";
    case OW_HAZARD_QUEUE_MISUSE:
      return "take each tensor through AllocTensor, EnQue, DeQue and FreeTensor, in that order";
    default:
      return "keep the argument within the instruction's limits, with several calls if need be";
  }
}

}  // namespace

// All the cores of a deadlock are one finding.
void report_fault(Session& session, const std::string& kernel, const aicore::CoreLayout& layout,
                  const Error& cause, std::span<const aicore::StoppedCore> cores) {
  if (cause.hazard() == OW_NO_HAZARD) {
    const std::string place = cores.empty() ? "" : cores.front().stack->user_location();
    return session.journal.add(
        Error(cause.status(), fmt::format("kernel {}{}: {}", kernel, place, cause.what())));
  }
  report::Finding finding{.hazard = cause.hazard(),
                          .message = cause.what(),
                          .remedy = remedy_for_fault(cause.hazard()),
                          .kernel = kernel,
                          .count = 1};
  std::set<SiteId> sites;
  for (const auto& [slot, stack] : cores) {
    const ow_core_info core = layout.info(slot);
    finding.add_core(core.is_cube != 0, core.index);
    const SiteId site = session.sites.of(*stack, {});
    if (sites.insert(site).second)
      session.sites.locate(finding, site, layout.describe({slot}) + " stops here");
  }
  session.journal.add(finding);
  // It stays when the finding is suppressed.
  session.journal.add(
      Error(cause.status(), fmt::format("kernel {}, with a fault of the kind {}", kernel,
                                        report::kind_name(cause.hazard()))));
}

void report_refusal(Session& session, const Error& cause) {
  if (cause.status() == OW_UNSUPPORTED) session.journal.add(cause);
  if (cause.hazard() == OW_NO_HAZARD) return;
  report::Finding finding{.hazard = cause.hazard(), .message = cause.what(), .count = 1};
  // These say what to do themselves.
  if (cause.hazard() != OW_HAZARD_CAPTURE && cause.hazard() != OW_HAZARD_DEADLOCK)
    finding.remedy = remedy_for_fault(cause.hazard());
  aicore::CallStack stack;
  stack.capture();
  session.sites.locate(finding, session.sites.of(stack, {}));
  session.journal.add(finding);
}

}  // namespace opwright::check
