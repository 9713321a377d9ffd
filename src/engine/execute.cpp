#include "engine/execute.h"

#include "base/interruption.h"
#include "base/thread_pool.h"

namespace opwright::engine {
namespace {

using passes::kMaxStreams;

struct Run {
  void step(const Step& step) const {
    stop_if_interrupted();
    constexpr size_t kUsualPlaces = 16;
    void* few[kUsualPlaces];
    std::vector<void*> many(step.place_count > kUsualPlaces ? step.place_count : 0);
    void** data = many.empty() ? few : many.data();
    for (size_t i = 0; i < step.place_count; ++i) {
      const Place& place = plan.places[step.first_place + i];
      data[i] = reinterpret_cast<void*>(bases[place.base] + place.offset);
    }
    const Clock::time_point start = profile != nullptr ? Clock::now() : Clock::time_point();
    at_node(*step.node, [&] { step.run(data); });
    if (profile != nullptr) profile->add(*step.node, step.slot.stream, start);
  }

  const Plan& plan;
  const uintptr_t* bases;
  Profile* profile;
};

// A stream that waits for an event holds no thread: whoever brings the event queues it again.
class Streams {
 public:
  explicit Streams(const Run& run) : run_(run), open_(run.plan.streams.size()) {}

  void execute() {
    const Ticket ticket = {this, 1};
    for (uint32_t index = 0; index < run_.plan.streams.size(); ++index) {
      lanes_[index].owner = this;
      lanes_[index].index = index;
    }
    for (uint32_t index = 0; index < run_.plan.streams.size(); ++index)
      pool_.submit(lanes_[index], ticket);
    pool_.wait([this] { return open_ == 0; }, ticket);
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct Lane final : ThreadPool::Job {
    virtual ~Lane() = default;
    void run() override { owner->advance(*this); }

    Streams* owner = nullptr;
    uint32_t index = 0;
    std::atomic<uint32_t> finished = 0;
    bool is_parked = false;
  };

  const Step& next_of(const Lane& lane) const {
    return run_.plan.steps[run_.plan.streams[lane.index][lane.finished]];
  }

  bool can_go_on(const Lane& lane) const {
    for (uint32_t other = 0; other < kMaxStreams; ++other) {
      if (lanes_[other].finished < next_of(lane).slot.awaited[other]) return false;
    }
    return true;
  }

  void advance(Lane& lane) {
    ThreadPool& pool = pool_;
    while (lane.finished < run_.plan.streams[lane.index].size()) {
      if (!can_go_on(lane)) {
        const std::lock_guard lock(mutex_);
        lane.is_parked = !can_go_on(lane);
        if (lane.is_parked) return;
      }
      const Step& step = next_of(lane);
      try {
        if (!has_failed_) run_.step(step);
      } catch (...) {
        if (!has_failed_.exchange(true)) failure_ = std::current_exception();
      }
      ++lane.finished;
      if (step.is_awaited) resume_others();
    }
    // This may be gone right afterwards.
    if (--open_ == 0) pool.wake_waiters();
  }

  void resume_others() {
    const std::lock_guard lock(mutex_);
    for (Lane& lane : lanes_) {
      if (!lane.is_parked || !can_go_on(lane)) continue;
      lane.is_parked = false;
      pool_.submit(lane, {this, 1});
    }
  }

  const Run& run_;
  ThreadPool& pool_ = ThreadPool::shared();
  std::array<Lane, kMaxStreams> lanes_;
  std::atomic<size_t> open_;
  std::mutex mutex_;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void execute(const Plan& plan, const uintptr_t* bases, Profile* profile) {
  const Run run = {plan, bases, profile};
  if (plan.streams.size() > 1) return Streams(run).execute();
  for (const Step& step : plan.steps) run.step(step);
}

}  // namespace opwright::engine
