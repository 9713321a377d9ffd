#include "check/global_races.h"

#include "aicore/sync.h"
#include "check/pipe_races.h"
#include "check/use_after_free.h"

namespace opwright::check {
namespace {

const char* verb(bool writes) { return writes ? "writes" : "reads"; }

struct Use {
  Stamp stamp;
  bool writes;
};

void describe_stream_race(Session& session, report::Finding& finding, const Use& first,
                          const Use& second) {
  const Works& works = session.works;
  for (const Use& use : {second, first}) {
    const std::string& call = session.sites[use.stamp.site].call;
    session.sites.locate(finding, use.stamp.site,
                         fmt::format("{} {} it here", call, verb(use.writes)));
  }
  for (const Use& use : {second, first}) session.locate_launch(finding, use.stamp);
  finding.kernel = works.kernel_of(second.stamp.work);
  if (finding.kernel.empty()) finding.kernel = works.kernel_of(first.stamp.work);
  if (finding.hazard == OW_HAZARD_LAUNCH_ORDER) {
    finding.message =
        fmt::format("{} {} {}, but goes past the task queue, and so may overtake {}, which {} it",
                    works.name_of(second.stamp.work), verb(second.writes), finding.buffer,
                    works.name_of(first.stamp.work), verb(first.writes));
    finding.remedy =
        "take the stream with stream(true) after the last ATen operator before the launch, or "
        "launch inside OpCommand::RunOpApi with stream(false)";
    return;
  }
  finding.message = fmt::format(
      "{} {} {}, and {} {} it, with nothing to order them", works.describe(second.stamp.work),
      verb(second.writes), finding.buffer, works.describe(first.stamp.work), verb(first.writes));
  const bool has_host =
      works.lane_of(first.stamp.work) == 0 || works.lane_of(second.stamp.work) == 0;
  finding.remedy =
      has_host
          ? "call aclrtSynchronizeStream first: a copy or a fill that is not queued waits for no "
            "stream"
          : "call aclrtRecordEvent behind the first, and aclrtStreamWaitEvent before the second; "
            "in PyTorch, wait_stream does both";
}

// It goes by the order of submission, and so reads the same whichever has happened first.
void check_stream_order(const Actor& actor, const Allocation& allocation, bool writes,
                        const Stamp& earlier, bool earlier_writes, SiteId doubt = 0) {
  const Works& works = actor.session.works;
  if (works.is_before(earlier.work, actor.now.work)) return;
  Use first = {earlier, earlier_writes};
  Use second = {actor.now, writes};
  if (works.was_submitted_before(second.stamp.work, first.stamp.work)) std::swap(first, second);
  const auto describe = [&](report::Finding& finding) {
    actor.name_allocation(finding, allocation);
    const std::vector<report::Location> context = std::exchange(finding.locations, {});
    describe_stream_race(actor.session, finding, first, second);
    finding.locations.insert(finding.locations.end(), context.begin(), context.end());
  };
  const ow_hazard hazard = works.is_overtaken(first.stamp.work, second.stamp.work)
                               ? OW_HAZARD_LAUNCH_ORDER
                               : OW_HAZARD_STREAM_RACE;
  actor.findings.add(hazard, second.stamp.site, first.stamp.site, Findings::kNoCore, describe,
                     doubt);
}

void report_core_race(const Scene& scene, const Conflict& conflict, SiteId doubt) {
  const Stamp& earlier = conflict.earlier;
  const auto describe = [&](report::Finding& finding) {
    const Sites& sites = scene.session.sites;
    const std::string other = describe_access(sites, earlier, conflict.earlier_writes);
    const std::string other_core = scene.layout.describe({earlier.slot});
    if (earlier.site != scene.now.site)
      sites.locate(finding, earlier.site, fmt::format("on {}, {} it here", other_core, other));
    scene.name_buffer(finding, conflict.access, conflict.address);
    finding.message =
        fmt::format("on {}, {} byte {} of {}, and on {}, {} it, with nothing to order them",
                    scene.layout.describe({scene.slot}),
                    describe_access(sites, scene.now, conflict.access.writes()),
                    conflict.address - conflict.access.allocation->range.begin, finding.buffer,
                    other_core, other);
    finding.pipes = {aicore::pipe_name(scene.now.pipe), aicore::pipe_name(earlier.pipe)};
    const Stamp& first = conflict.earlier_writes ? earlier : scene.now;
    finding.remedy =
        conflict.earlier_writes && conflict.access.writes()
            ? "give each core bytes of its own (DataCopyPad writes a ragged length exactly), or "
              "make both writes atomic, or put SyncAll between them"
            : fmt::format(
                  "put SyncAll between them, or CrossCoreSetFlag on PIPE_{} and CrossCoreWaitFlag",
                  aicore::pipe_name(first.pipe));
  };
  scene.report(OW_HAZARD_CORE_RACE, earlier.site, describe, doubt);
}

// The site of a read that may turn out to poll.
SiteId doubt_about(const Scene& scene, const Conflict& conflict) {
  if (!conflict.access.writes()) return scene.now.is_small ? scene.now.site : 0;
  return !conflict.earlier_writes && conflict.earlier.is_small ? conflict.earlier.site : 0;
}

}  // namespace

void check_global_races(Scene& scene, const Footprint& print, Handshakes& handshakes) {
  for (const Access& access : print.accesses()) {
    if (access.allocation == nullptr) continue;
    Allocation& allocation = *access.allocation;
    note_use(scene, allocation);
    scene.now.is_atomic = print.is_atomic && access.writes();
    scene.now.is_fill = print.is_fill;
    scene.now.is_small = access.extent().bytes() <= Handshakes::kSmallBytes && !print.orders_itself;
    if (scene.now.is_small && !access.writes()) handshakes.note_read(scene, access);
    allocation.history.update(access.ranges(), [&](History& history, Range range) {
      history.add(scene.now, access.writes(), [&](const Stamp& earlier, bool earlier_writes) {
        const Conflict conflict = {access, range.begin, earlier, earlier_writes};
        if (earlier.work != scene.now.work) {
          check_stream_order(scene, allocation, access.writes(), earlier, earlier_writes,
                             doubt_about(scene, conflict));
        } else if (earlier.slot == scene.slot) {
          check_pipe_order(scene, print, conflict);
        } else if (!scene.order.has_passed(print.pipe, earlier)) {
          report_core_race(scene, conflict, doubt_about(scene, conflict));
          // Whether or not it is a flag, one finding is enough for it and for what it guards.
          if (scene.now.is_small && !access.writes()) handshakes.take(scene, range);
        }
      });
    });
    if (scene.now.is_small && access.writes() && scene.layout.cores() > 1)
      handshakes.note_write(scene, access);
  }
  scene.now.is_atomic = scene.now.is_small = scene.now.is_fill = 0;
}

void check_global_races(const Actor& actor, Allocation& allocation, Range range, bool writes) {
  note_use(actor, allocation);
  allocation.history.update({&range, 1}, [&](History& history, Range) {
    history.add(actor.now, writes, [&](const Stamp& earlier, bool earlier_writes) {
      const bool is_polled = !earlier_writes && actor.session.polling_sites.contains(earlier.site);
      if (!is_polled) check_stream_order(actor, allocation, writes, earlier, earlier_writes);
    });
  });
}

}  // namespace opwright::check
