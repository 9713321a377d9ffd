#include "report/suppressions.h"

#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "base/ascii.h"
#include "base/error.h"

namespace opwright::report {
namespace {

constexpr std::string_view kKernelMark = "kernel:";

// A # inside a word is a part of a file's name.
std::string without_comment(const std::string& line) {
  const std::string spaced = " " + line;
  return ascii::trimmed(spaced.substr(0, std::min(spaced.find(" #"), spaced.find("\t#"))));
}

ow_hazard parse_kind(const std::string& kind, const std::string& place) {
  if (kind == "*" || kind_named(kind) != OW_NO_HAZARD) return kind_named(kind);
#define OW_LISTED(NAME, name) ", " name
  fail(OW_INVALID_ARGUMENT, "{}: '{}' is no kind of finding. There are *" OW_HAZARDS(OW_LISTED),
       place, kind);
#undef OW_LISTED
}

// Zero if the pattern ends in none.
uint32_t take_line_number(std::string& pattern, const std::string& place) {
  const size_t colon = pattern.rfind(':');
  if (colon == std::string::npos) return 0;
  uint32_t line = 0;
  const char* end = pattern.data() + pattern.size();
  const auto [stop, error] = std::from_chars(pattern.data() + colon + 1, end, line);
  if (error != std::errc() || stop != end || line == 0)
    fail(OW_INVALID_ARGUMENT, "{}: '{}' is no line number", place, pattern.substr(colon + 1));
  pattern.resize(colon);
  return line;
}

bool fits(const std::string& pattern, const std::string& text) {
  return pattern == text || fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

}  // namespace

Suppressions::Suppressions(const std::string& text, const std::string& path) {
  std::string plain = text;
  if (text.find('\n') == std::string::npos) std::replace(plain.begin(), plain.end(), '\r', '\n');
  std::istringstream lines(plain);
  size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    const std::string place = fmt::format("{}:{}", path, ++number);
    line = without_comment(line);
    if (line.empty()) continue;
    const size_t gap = line.find_first_of(" \t");
    if (gap == std::string::npos)
      fail(OW_INVALID_ARGUMENT, "{}: a line must be KIND FILE[:LINE], or KIND kernel:NAME", place);
    Rule rule{parse_kind(line.substr(0, gap), place), false, ascii::trimmed(line.substr(gap)), 0,
              place};
    rule.names_kernel = rule.pattern.starts_with(kKernelMark);
    if (rule.names_kernel) {
      rule.pattern = ascii::trimmed(rule.pattern.substr(kKernelMark.size()));
    } else {
      rule.line = take_line_number(rule.pattern, place);
      std::replace(rule.pattern.begin(), rule.pattern.end(), '\\', '/');
      if (rule.pattern.starts_with("./")) rule.pattern.erase(0, 2);
    }
    rules_.push_back(std::move(rule));
  }
}

// A file's pattern may leave out its leading folders.
bool Suppressions::Rule::matches(const Finding& finding) const {
  if (hazard != OW_NO_HAZARD && hazard != finding.hazard) return false;
  if (names_kernel) return fits(pattern, finding.kernel);
  return std::any_of(finding.locations.begin(), finding.locations.end(), [&](const Location& at) {
    return !at.is_context && (line == 0 || line == at.line) &&
           (fits(pattern, at.file) || fits("*/" + pattern, at.file));
  });
}

std::vector<std::string> Suppressions::apply(Report& report) const {
  std::vector<std::string> unused;
  for (const Rule& rule : rules_) {
    const auto is_matched = [&](const Finding& finding) { return rule.matches(finding); };
    if (std::ranges::none_of(report.findings, is_matched)) unused.push_back(rule.place);
  }
  report.suppressed += std::erase_if(report.findings, [&](const Finding& finding) {
    return std::ranges::any_of(rules_, [&](const Rule& rule) { return rule.matches(finding); });
  });
  return unused;
}

}  // namespace opwright::report
