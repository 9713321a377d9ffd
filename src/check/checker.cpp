#include "check/checker.h"

#include <unistd.h>

#include <cstdlib>

#include "check/faults.h"
#include "check/global_garbage.h"
#include "check/global_races.h"
#include "check/launch_checker.h"
#include "check/recycling.h"
#include "check/use_after_free.h"

namespace opwright::check {
namespace {

using Lock = std::lock_guard<std::mutex>;

class Checker final : public aicore::Observer, public device::Observer {
 public:
  explicit Checker(const report::Journal& journal) : session_(journal) {}
  virtual ~Checker() = default;

  std::unique_ptr<aicore::LaunchObserver> on_launch(const aicore::Launch& launch) override {
    return check_launch(session_, launch);
  }

  device::WorkId on_submit(const void* stream) override {
    const Lock lock(session_.mutex);
    return session_.works.submit(stream);
  }

  void on_wait(const void* stream, device::WorkId work) override {
    const Lock lock(session_.mutex);
    session_.works.wait(stream, work);
  }

  void on_copy(const char* name, void* dst, const void* src, size_t bytes) override {
    const Lock lock(session_.mutex);
    Allocation* const to = session_.allocation_near(address_of(dst));
    Allocation* const from = session_.allocation_near(address_of(src));
    if (to == nullptr && from == nullptr) return;
    Findings findings(session_.journal);
    const Actor actor = transfer(findings, name);
    const Range written = {address_of(dst), address_of(dst) + bytes};
    const Range read = {address_of(src), address_of(src) + bytes};
    if (from != nullptr) check_global_races(actor, *from, read, false);
    if (to != nullptr) check_global_races(actor, *to, written, true);
    follow_copy(actor, to, written, from, read);
  }

  void on_access(const char* name, std::span<const device::Run> runs, bool writes) override {
    const Lock lock(session_.mutex);
    Allocation* const allocation =
        runs.empty() ? nullptr : session_.allocation_near(address_of(runs[0].data()));
    if (allocation == nullptr) return;
    Findings findings(session_.journal);
    const Actor actor = transfer(findings, name);
    for (const device::Run& run : runs) {
      const Range range = {address_of(run.data()), address_of(run.data()) + run.size()};
      check_global_races(actor, *allocation, range, writes);
      follow_copy(actor, writes ? allocation : nullptr, range, writes ? nullptr : allocation,
                  range);
    }
  }

  void on_enqueue(const void* code) override {
    const Lock lock(session_.mutex);
    recycling_.note_entry(code);
  }

  void on_recycle(void* address, const void* stream, std::span<const void* const> users) override {
    const Lock lock(session_.mutex);
    Allocation& allocation = session_.allocations.at(address_of(address));
    report_unread_garbage(session_, allocation);
    recycling_.recycle(session_, allocation, stream, users);
  }

  void on_reuse(const void* stream, size_t bytes) override {
    const Lock lock(session_.mutex);
    recycling_.reuse(session_, stream, bytes);
  }

  void on_allocate(void* address, size_t bytes) override {
    const Lock lock(session_.mutex);
    const Range range = {address_of(address), address_of(address) + bytes};
    session_.allocations.emplace(range.begin, range).first->second.made_at.capture();
  }

  void on_purpose(const void* address, size_t bytes, device::Purpose purpose,
                  const std::string& name) override {
    const Lock lock(session_.mutex);
    const auto found = session_.allocations.find(address_of(address));
    if (found == session_.allocations.end()) return;
    Allocation& allocation = found->second;
    // The program's own keep the place where it made them, and what it has written to them.
    const bool is_fresh = !allocation.is_device_only;
    if (is_fresh && bytes == allocation.range.bytes()) allocation.name = name;
    if (is_fresh && purpose != device::Purpose::kOperand)
      mark_unwritten(allocation, allocation.range);
    allocation.is_device_only |= purpose == device::Purpose::kDeviceOnly;
    allocation.is_workspace |= purpose == device::Purpose::kWorkspace;
  }

  void on_free(void* address) override {
    const Lock lock(session_.mutex);
    const auto found = session_.allocations.find(address_of(address));
    if (found == session_.allocations.end() || found->second.is_cached) return;
    // What queued work frees, it has made for itself.
    const device::WorkId step =
        device::current_work != 0 ? device::current_work : session_.works.submit(nullptr);
    report_unread_garbage(session_, found->second);
    check_free(session_, found->second, step);
  }

  void on_unmap(void* address) override {
    const Lock lock(session_.mutex);
    session_.allocations.erase(address_of(address));
  }

  void on_refusal(const Error& error) {
    const Lock lock(session_.mutex);
    report_refusal(session_, error);
  }

  void on_exit() {
    if (getpid() != owner_) return;
    const Lock lock(session_.mutex);
    for (auto& [address, allocation] : session_.allocations)
      report_unread_garbage(session_, allocation);
  }

 private:
  Actor transfer(Findings& findings, const char* name) {
    const device::WorkId work = session_.works.add_transfer(device::current_work, name);
    return {session_,
            findings,
            Findings::kNoCore,
            {session_.works.site_of(work, session_.sites), work}};
  }

  Session session_;
  Recycling recycling_;
  const pid_t owner_ = getpid();
};

// Never destroyed, as work may still run at exit.
Checker* checker = nullptr;

}  // namespace

bool start_if_asked() {
  const auto journal = report::Journal::of_this_process();
  if (!journal || checker != nullptr) return checker != nullptr;
  checker = new Checker(*journal);
  aicore::set_observer(checker);
  device::current_observer = checker;
  std::atexit([] { checker->on_exit(); });
  return true;
}

void note_refusal(const Error& error) {
  if (checker != nullptr) checker->on_refusal(error);
}

}  // namespace opwright::check
