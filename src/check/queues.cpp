#include "check/queues.h"

namespace opwright::check {
namespace {

void report_never_taken(const Scene& scene, SiteId push, SiteId release) {
  scene.report_at(push, OW_HAZARD_QUEUE_MISUSE, release, [&](report::Finding& finding) {
    scene.session.sites.locate(finding, release, "it is freed here");
    finding.message = fmt::format("EnQue has no DeQue before {}, so its flag is left set",
                                  release != 0 ? "the tensor is freed" : "the kernel ends");
    finding.remedy = "take each tensor out of the queue with DeQue";
  });
}

}  // namespace

void Queues::step(Scene& scene, const ow_queue_step& step) {
  const uintptr_t begin = address_of(step.buffer->begin);
  if (step.event == OW_QUEUE_ALLOCATE) {
    Lent& lent = lent_[begin];
    scene.order.hold_until(static_cast<ow_pipe>(step.producer), lent.released);
    lent.end = address_of(step.buffer->end);
    lent.freed_at = 0;
  } else if (step.event == OW_QUEUE_PUSH) {
    push(scene, step);
  } else if (step.event == OW_QUEUE_RELEASE) {
    release(scene, step);
  } else if (std::deque<Queued>& queue = queued_[step.queue]; !queue.empty()) {
    scene.order.hold_until(static_cast<ow_pipe>(step.consumer), queue.front().produced);
    queue.pop_front();
  }
}

void Queues::push(const Scene& scene, const ow_queue_step& step) {
  report_if_freed(scene, *step.buffer, "is given");
  std::deque<Queued>& queue = queued_[step.queue];
  if (step.depth > 0 && queue.size() == step.depth) {
    scene.report(OW_HAZARD_QUEUE_MISUSE, 0, [&](report::Finding& finding) {
      finding.message = fmt::format("EnQue finds the queue full: its depth is {}", step.depth);
      finding.remedy = "call DeQue first, or raise the depth in the queue's type";
    });
  }
  queue.push_back({address_of(step.buffer->begin),
                   scene.order.drained(static_cast<ow_pipe>(step.producer)), scene.now.site});
}

void Queues::release(const Scene& scene, const ow_queue_step& step) {
  const auto lent = lent_.find(address_of(step.buffer->begin));
  if (lent == lent_.end()) return;
  report_if_freed(scene, *step.buffer, "is given");
  std::erase_if(queued_[step.queue], [&](const Queued& queued) {
    if (queued.begin == lent->first) report_never_taken(scene, queued.site, scene.now.site);
    return queued.begin == lent->first;
  });
  lent->second.released = scene.order.drained(static_cast<ow_pipe>(step.consumer));
  lent->second.freed_at = scene.now.site;
}

void Queues::reassign(Scene& scene, Range storage) {
  std::erase_if(lent_, [&](const auto& entry) {
    const bool is_replaced = storage.overlaps({entry.first, entry.second.end});
    if (is_replaced) scene.order.hold_until(OW_PIPE_S, entry.second.released);
    return is_replaced;
  });
}

void Queues::report_if_freed(const Scene& scene, const ow_span& tensor, const char* deed) const {
  const auto lent = lent_.find(address_of(tensor.begin));
  if (lent == lent_.end() || lent->second.freed_at == 0 ||
      address_of(tensor.end) > lent->second.end)
    return;
  const SiteId freed_at = lent->second.freed_at;
  scene.report(OW_HAZARD_QUEUE_MISUSE, freed_at, [&](report::Finding& finding) {
    Access access;
    access.start(nullptr, tensor, Access::kRead);
    scene.session.sites.locate(finding, freed_at, "it is freed here");
    scene.name_buffer(finding, access, lent->first);
    finding.message = fmt::format("{} {} {}, which FreeTensor has given back", scene.call(), deed,
                                  finding.buffer);
    finding.remedy = "free a tensor once, after its last use";
  });
}

void Queues::check_use(const Scene& scene, const Footprint& print) const {
  for (const Access& access : print.accesses()) {
    if (!access.is_global())
      report_if_freed(scene, *access.span, access.writes() ? "writes" : "reads");
  }
}

void Queues::report_left_queued(const Scene& scene) const {
  for (const auto& [queue, entries] : queued_) {
    if (!entries.empty()) report_never_taken(scene, entries.front().site, 0);
  }
}

}  // namespace opwright::check
