#include "check/launch_checker.h"

#include <cstring>

#include "aicore/launch.h"
#include "check/bounds.h"
#include "check/cache_lines.h"
#include "check/dropped_tails.h"
#include "check/faults.h"
#include "check/flags.h"
#include "check/global_races.h"
#include "check/integers.h"
#include "check/pipe_races.h"
#include "check/queues.h"
#include "check/signals.h"
#include "check/timeline.h"
#include "check/uninitialized.h"
#include "opwright/isa/instructions.h"

namespace opwright::check {
namespace {

using aicore::Core;
using Lock = std::lock_guard<std::mutex>;

// Whether the kernel reads or writes through a reference shows only afterwards.
struct OpenReference {
  announced::Scalar scalar;
  SiteId site;
  uint64_t before;

  uint64_t value() const {
    uint64_t bits = 0;
    std::memcpy(&bits, scalar.element.data, std::min<size_t>(scalar.bytes, sizeof bits));
    return bits;
  }
};

struct CoreChecks {
  Scene scene;
  Integers integers;
  Flags flags;
  Queues queues;
  ChipRaces races;
  Uninitialized uninitialized;
  std::optional<OpenReference> reference;
};

class LaunchChecker final : public aicore::LaunchObserver {
 public:
  LaunchChecker(Session& session, const aicore::Launch& launch)
      : session_(session),
        layout_(launch.layout()),
        kernel_(launch.name()),
        work_(session.works.add_launch(device::current_work, kernel_)),
        findings_(session.journal, kernel_, &layout_),
        timeline_(session, kernel_, layout_),
        cores_(layout_.cores()) {}

  ~LaunchChecker() override {
    const Lock lock(session_.mutex);
    for (const SiteId site : session_.polling_sites)
      findings_.withdraw(site, {OW_HAZARD_CORE_RACE, OW_HAZARD_STREAM_RACE});
    bounds_.excuse_wrong_sizes(findings_);
    if (!has_stopped_) {
      tails_.report(session_, findings_);
      signals_.report_untaken(session_, findings_);
    }
    timeline_.finish(watches_integers_);
  }

  void on_start(Core& core) override {
    const Actor actor{session_, findings_, core.slot(), {.work = work_, .slot = core.slot()}};
    cores_[core.slot()] = std::make_unique<CoreChecks>(
        CoreChecks{{actor, core, layout_, CoreOrder(core.slot())}, Integers(harmless_wraps_)});
  }

  void on_finish(Core& core) override {
    const Lock lock(session_.mutex);
    CoreChecks& checks = of(core);
    close_reference(checks);
    checks.uninitialized.report_scalar_reads(checks.scene);
    checks.flags.report_left_set(checks.scene);
    checks.queues.report_left_queued(checks.scene);
    cores_[core.slot()].reset();
  }

  void on_stop(const Error& cause, std::span<const aicore::StoppedCore> cores) override {
    const Lock lock(session_.mutex);
    has_stopped_ = true;
    if (cause.hazard() == OW_HAZARD_OUT_OF_BOUNDS) {
      CoreChecks& checks = *cores_[cores.front().slot];
      checks.scene.now.site = session_.sites.of(*cores.front().stack, {});
      checks.integers.blame_wraps(checks.scene);
      checks.uninitialized.report_scalar_reads(checks.scene);
    }
    report_fault(session_, kernel_, layout_, cause, cores);
  }

  void on_call(Core& core, const char* name, aicore::Caller caller) override {
    const Lock lock(session_.mutex);
    CoreChecks& checks = of(core);
    close_reference(checks);
    checks.scene.now.site = session_.sites.of(caller, name);
  }

  void on_instruction(Core& core, const aicore::Announced& instruction) override {
    const Lock lock(session_.mutex);
    CoreChecks& checks = of(core);
    const auto* scalar = std::get_if<announced::Scalar>(&instruction);
    if (scalar != nullptr && scalar->use == announced::Scalar::kEither) {
      checks.reference = {*scalar, checks.scene.now.site};
      checks.reference->before = checks.reference->value();
    } else if (const auto* exposure = std::get_if<announced::Exposure>(&instruction)) {
      checks.uninitialized.expose(checks.scene, *exposure->span);
    } else if (const auto* flush = std::get_if<announced::Flush>(&instruction)) {
      check_flush(checks.scene, *flush);
    } else if (const auto* copy = std::get_if<const ow_transfer*>(&instruction)) {
      const ow_transfer effective = without_added_zeros(core, **copy);
      check(checks, &effective);
    } else {
      check(checks, instruction);
    }
  }

  void on_queue_step(Core& core, const ow_queue_step& step) override {
    // In a mixed kernel each kind of core passes over the other's queues, too.
    if (!core.runs_move(step.buffer->memory, step.buffer->memory)) return;
    const Lock lock(session_.mutex);
    CoreChecks& checks = of(core);
    checks.queues.step(checks.scene, step);
    const bool hands_on = step.event == OW_QUEUE_PUSH || step.event == OW_QUEUE_POP;
    const Timeline::Key key = {core.slot(), address_of(step.buffer->begin), hands_on};
    const auto pipe = static_cast<ow_pipe>(
        step.event == OW_QUEUE_PUSH || step.event == OW_QUEUE_ALLOCATE ? step.producer
                                                                       : step.consumer);
    if (step.event == OW_QUEUE_PUSH || step.event == OW_QUEUE_RELEASE) {
      timeline_.send(checks.scene, key, pipe);
    } else {
      timeline_.take(checks.scene, key, pipe);
    }
  }

  void on_buffers(Core& core, const ow_span& storage, uint32_t count) override {
    const Lock lock(session_.mutex);
    CoreChecks& checks = of(core);
    const Range range = buffer_of(storage);
    check_capacity(checks.scene, storage);
    checks.scene.buffers.add({checks.scene.now.site, count > 0, range});
    checks.queues.reassign(checks.scene, range);
  }

  void on_build(Core& core, uint32_t traits) override {
    of(core).scene.has_auto_sync = (traits & OW_NO_AUTO_SYNC) == 0;
    watches_integers_ = (traits & OW_WATCHES_INTEGERS) != 0;
  }

  void on_integer(Core& core, const aicore::IntegerEvent& event) override {
    of(core).integers.note(event);
  }

  void on_set_flag(Core& core, ow_pipe from, ow_pipe to, uint32_t id) override {
    const Lock lock(session_.mutex);
    of(core).flags.set(of(core).scene, from, to, id);
    timeline_.send(of(core).scene, key_of_flag(core, from, to, id), from);
  }

  void on_wait_flag(Core& core, ow_pipe from, ow_pipe to, uint32_t id) override {
    const Lock lock(session_.mutex);
    of(core).flags.wait(of(core).scene, from, to, id);
    timeline_.take(of(core).scene, key_of_flag(core, from, to, id), to);
  }

  void on_order(Core& core, ow_pipe from, ow_pipe to) override {
    const Lock lock(session_.mutex);
    of(core).scene.order.order(from, to);
    timeline_.order(of(core).scene, from, to);
  }

  void on_signal(Core& core, const aicore::Channel& channel, ow_pipe pipe) override {
    const Lock lock(session_.mutex);
    signals_.send(of(core).scene, channel, pipe);
    timeline_.send(of(core).scene, key_of(channel), pipe);
  }

  void on_signal_taken(Core& core, const aicore::Channel& channel) override {
    const Lock lock(session_.mutex);
    signals_.take(of(core).scene, channel);
    timeline_.take(of(core).scene, key_of(channel), OW_PIPE_S, true);
  }

  void on_poll(Core& core) override {
    const Lock lock(session_.mutex);
    handshakes_.note_poll(of(core).scene);
  }

  bool wants_others_first(Core& core) override {
    return handshakes_.wants_others_first(of(core).scene);
  }

 private:
  static Timeline::Key key_of_flag(const Core& core, ow_pipe from, ow_pipe to, uint32_t id) {
    return {core.slot(), from * OW_PIPE_ALL + to, id % aicore::kFlagIds};
  }
  static Timeline::Key key_of(const aicore::Channel& channel) {
    return {UINT32_MAX - channel.kind, channel.key, channel.round};
  }

  CoreChecks& of(const Core& core) { return *cores_[core.slot()]; }

  void check(CoreChecks& checks, const aicore::Announced& instruction) {
    Scene& scene = checks.scene;
    print_.read(scene.core, instruction);
    for (Access& access : print_.accesses()) {
      if (access.is_global())
        access.allocation = session_.allocation_near(address_of(access.span->begin));
    }
    checks.integers.check(scene, instruction, print_);
    check_mask(scene, print_);
    if (const auto* copy = std::get_if<const ow_transfer*>(&instruction))
      tails_.note(scene, **copy);
    if (print_.accesses().empty()) return;

    scene.now.pipe = print_.pipe;
    scene.now.time = scene.order.issue(print_.pipe);
    if (!bounds_.check(scene, print_)) checks.integers.blame_wraps(scene);
    checks.queues.check_use(scene, print_);
    checks.races.check(scene, print_);
    cache_lines_.check(scene, print_);
    check_global_races(scene, print_, handshakes_);
    checks.uninitialized.check(scene, instruction, print_);
    timeline_.run(scene, print_);
  }

  void close_reference(CoreChecks& checks) {
    if (!checks.reference) return;
    announced::Scalar scalar = checks.reference->scalar;
    if (checks.reference->value() != checks.reference->before)
      scalar.use = announced::Scalar::kWrite;
    checks.scene.now.site = checks.reference->site;
    checks.reference.reset();
    check(checks, scalar);
  }

  void check_flush(Scene& scene, const announced::Flush& flush) {
    scene.now.pipe = OW_PIPE_S;
    scene.now.time = scene.order.issue(OW_PIPE_S);
    cache_lines_.flush(scene, flush);
    const Range line = CacheLines::line_of(address_of(flush.span->data));
    const Allocation* allocation =
        flush.span->memory == OW_GLOBAL ? session_.allocation_near(line.begin) : nullptr;
    if (allocation == nullptr) return;
    bool is_announced = false;
    allocation->history.for_each(line, [&](const History& history, Range) {
      is_announced |= history.write.work == work_ || history.shared[0].work == work_;
    });
    if (!is_announced) handshakes_.exchange(scene, line);
  }

  Session& session_;
  const aicore::CoreLayout layout_;
  const std::string kernel_;
  const device::WorkId work_;
  Findings findings_;
  Timeline timeline_;
  Footprint print_;
  Bounds bounds_;
  Signals signals_;
  Handshakes handshakes_;
  CacheLines cache_lines_;
  DroppedTails tails_;
  Integers::Places harmless_wraps_;
  std::vector<std::unique_ptr<CoreChecks>> cores_;
  bool has_stopped_ = false;
  bool watches_integers_ = false;
};

}  // namespace

std::unique_ptr<aicore::LaunchObserver> check_launch(Session& session,
                                                     const aicore::Launch& launch) {
  const Lock lock(session.mutex);
  return std::make_unique<LaunchChecker>(session, launch);
}

}  // namespace opwright::check
