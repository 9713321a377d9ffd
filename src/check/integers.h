// integer-overflow. Kernels wrap integers on purpose, in hashes for one. So a result that did not
// fit is a finding only when an offset or an instruction's field is then seen to have that value.
#pragma once

#include <deque>
#include <set>

#include "check/scene.h"

namespace opwright::check {

// Of one core.
class Integers {
 public:
  // `dismissed` is the launch's: the places whose first wrap led to no offset.
  using Places = std::set<std::pair<const char*, uint32_t>>;
  explicit Integers(Places& dismissed) : dismissed_(dismissed) {}

  void note(const aicore::IntegerEvent& event);
  void check(const Scene& scene, const aicore::Announced& instruction, const Footprint& print);
  // An access has left its bounds, so the pending wraps are to blame.
  void blame_wraps(const Actor& actor);

 private:
  struct Misfit {
    aicore::IntegerEvent event;
    int64_t result;
    uint32_t age = 0;  // in instructions for a cut, and in accesses to global memory for a wrap
  };

  bool is_negative(int64_t value) const;
  void note_negative(int64_t value);
  void check_offset(const Scene& scene, const Access& access);
  void check_fields(const Scene& scene, const Footprint& print);

  Places& dismissed_;
  const char* library_file_ = nullptr;
  std::vector<Misfit> wraps_;
  std::deque<Misfit> cuts_;
  std::deque<uint32_t> negatives_;  // recent unsigned values that stand for negative ones
};

}  // namespace opwright::check
