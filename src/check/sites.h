// The places in the user's source from which calls come.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <unordered_map>

#include "aicore/call_stack.h"
#include "aicore/observer.h"
#include "report/finding.h"

namespace opwright::check {

// Zero is none.
using SiteId = uint32_t;

struct Site {
  aicore::SourceLine source;  // line 0 where it is unknown
  std::string call;

  auto operator<=>(const Site&) const = default;  // NOLINT(modernize-use-nullptr)
};

class Sites {
 public:
  // Call on the stack that `caller` is on. It unwinds only the first time.
  SiteId of(aicore::Caller caller, const char* call);
  SiteId of(const aicore::CallStack& stack, const std::string& call);
  SiteId of(Site site);

  const Site& operator[](SiteId id) const { return sites_[id]; }

  // These add nothing for a site whose line is unknown.
  void locate(report::Finding& finding, SiteId id, std::string note = {}) const;
  void add_context(report::Finding& finding, SiteId id, std::string note) const;
  // "line 7", with the file if it is not that of `beside`.
  std::string line_of(SiteId id, SiteId beside) const;

 private:
  // What is known of a return address. Our headers' functions have frames of a fixed size.
  struct Frame {
    aicore::SourceLine source;
    uint32_t bytes = 0;  // zero in the user's code, where a walk ends
    uint32_t return_slot = 0;
    const char* call = nullptr;  // the latest, and its site
    SiteId site = 0;
  };

  Frame& learn(uintptr_t address, uintptr_t stack);

  std::deque<Site> sites_{1};
  std::map<Site, SiteId> ids_;
  std::unordered_map<uintptr_t, Frame> frames_;
};

}  // namespace opwright::check
