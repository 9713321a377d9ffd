// fork() copies one thread. If no other was at work, the child gets a pool of its own. Otherwise
// locks may be held and work half done for ever, so the child refuses every call.
#pragma once

namespace opwright {

// One call from the user's code. Throws in a child that must refuse it.
class ForkGuard {
 public:
  ForkGuard();
  ForkGuard(const ForkGuard&) = delete;
  ForkGuard& operator=(const ForkGuard&) = delete;
  ~ForkGuard();
};

bool was_forked_at_work();

// For the pool.
void count_unfinished_jobs(int change);
// `restart` runs before a child's first call, as one that goes on to exec needs no threads.
void restart_after_fork(void (*restart)());

}  // namespace opwright
