// The folder through which every process of a check reports. Each record is one line, appended at
// once, so that a crash loses nothing and processes need no lock.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "report/finding.h"

namespace opwright::report {

class Journal {
 public:
  static constexpr const char* kVariable = "OPWRIGHT_CHECK_DIR";

  explicit Journal(std::string folder) : folder_(std::move(folder)) {}
  // That of the check which this process is a part of.
  static std::optional<Journal> of_this_process();

  // Thread-safe.
  void add(const Finding& finding) const;
  void add(const KernelSummary& kernel) const;
  // What is unsupported, or a kernel's failure that is no finding.
  void add(const Error& error) const;
  // Whole lines, each a trace event with a comma behind it.
  void add_trace(std::string_view events) const;

  void ask_for_trace() const { add_trace(""); }
  bool wants_trace() const;
  std::string trace_path() const { return folder_ + "/trace"; }

  // Findings and kernels are merged, and keep their order.
  Report read() const;

 private:
  void append(const std::string& path, std::string_view text) const;

  std::string folder_;
};

// As a JSON string. Bytes that are no UTF-8 are replaced.
std::string json_quoted(const std::string& text);

}  // namespace opwright::report
