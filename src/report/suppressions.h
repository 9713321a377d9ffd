// Findings that the user has accepted. Each line is `KIND FILE[:LINE]` or `KIND kernel:NAME`, with
// the shell's wildcards, and # starts a comment.
#pragma once

#include <string>
#include <vector>

#include "report/finding.h"

namespace opwright::report {

class Suppressions {
 public:
  Suppressions() = default;
  // Throws on a bad line, which it names by `path`.
  Suppressions(const std::string& text, const std::string& path);

  // Returns the places of the rules that matched nothing.
  std::vector<std::string> apply(Report& report) const;

 private:
  struct Rule {
    bool matches(const Finding& finding) const;

    ow_hazard hazard;  // OW_NO_HAZARD for any
    bool names_kernel;
    std::string pattern;
    uint32_t line;  // zero for any
    std::string place;
  };

  std::vector<Rule> rules_;
};

}  // namespace opwright::report
