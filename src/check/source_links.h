// What the text of two lines says about whether a value goes from one to the other.
#pragma once

#include <map>
#include <vector>

#include "aicore/call_stack.h"

namespace opwright::check {

class SourceLinks {
 public:
  // Whether they are one line, or `to` names a variable that `from` sets.
  bool leads(const aicore::SourceLine& from, const aicore::SourceLine& to);

 private:
  const std::string& text_of(const aicore::SourceLine& line);

  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace opwright::check
