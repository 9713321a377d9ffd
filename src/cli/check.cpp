#include <cstdio>
#include <cstdlib>

#include "base/error.h"
#include "base/words.h"
#include "cli/verbs.h"
#include "report/formats.h"
#include "report/journal.h"
#include "report/suppressions.h"
#include "report/text.h"
#include "toolchain/checked_build.h"
#include "toolchain/sources.h"

namespace opwright::cli {
namespace {

namespace fs = toolchain::fs;
using report::Report;

std::string source_or_nothing(const std::string& path) {
  try {
    return fs::is_regular_file(path) ? toolchain::source_text(path) : "";
  } catch (const std::exception&) {
    return {};
  }
}

report::Suppressions read_suppressions(const std::string& path) {
  if (path.empty()) return {};
  return {toolchain::source_text(path), path};
}

// Before the run, which may take long.
void require_writable(const std::string& path) {
  if (path.empty()) return;
  if (fs::is_directory(path) || !fs::is_directory(fs::absolute(path).parent_path()))
    fail(OW_INVALID_ARGUMENT, "cannot write {}: it is a folder, or its folder is missing", path);
}

std::string describe_findings(const Report& report) {
  std::string text;
  for (const report::Finding& finding : report.findings)
    text += describe(finding, source_or_nothing) + '\n';
  return text;
}

std::string describe_gaps(const Report& report) {
  std::string text;
  for (const std::string& cause : report.unsupported)
    text += fmt::format("opwright: not supported, and so not checked: {}\n", cause);
  for (const std::string& cause : report.failures)
    text += fmt::format("opwright: checked only until it failed: {}\n", cause);
  std::string unwatched;
  for (const report::KernelSummary& kernel : report.kernels) {
    if (!kernel.watches_integers) unwatched += (unwatched.empty() ? "" : ", ") + kernel.name;
  }
  if (unwatched.empty()) return text;
  return text + fmt::format("opwright: integer-overflow went unchecked in {}: {}\n", unwatched,
                            toolchain::find_checking_compiler()
                                ? "that takes a kernel which clang++ has compiled under opwright "
                                  "check, and not in the run mode cpu"
                                : "that takes clang++, which was not found");
}

std::string describe_total(const Report& report) {
  uint64_t launches = 0;
  for (const report::KernelSummary& kernel : report.kernels) launches += kernel.launches;
  if (launches == 0 && report.findings.empty())
    return "opwright: no kernel ran, so nothing was checked\n";
  return fmt::format(
      "opwright: {} in {} of {}{}\n",
      report.findings.empty() ? "no findings" : counted(report.findings.size(), "finding"),
      counted(launches, "launch", "launches"), counted(report.kernels.size(), "kernel"),
      report.suppressed > 0 ? fmt::format("; {} suppressed", report.suppressed) : "");
}

}  // namespace

int check(const toolchain::BuildRequest& request, const CheckRequest& options,
          const toolchain::Command& command) {
  for (const std::string& output : {options.json, options.sarif, options.trace})
    require_writable(output);
  const report::Suppressions suppressions = read_suppressions(options.suppressions);
  // Or else a build that fails would leave the last run's.
  for (const std::string& output : {options.json, options.sarif, options.trace}) {
    if (fs::is_regular_file(fs::symlink_status(output))) fs::remove(output);
  }
  const toolchain::TemporaryDirectory folder;
  const report::Journal journal(folder.path().string());
  if (!options.trace.empty()) journal.ask_for_trace();
  setenv(report::Journal::kVariable, folder.path().c_str(), 1);

  int status = kUnsupported;
  try {
    status = run_and_wait(request, command);
  } catch (const Error& error) {
    if (error.status() != OW_UNSUPPORTED) throw;
    journal.add(error);
  }

  Report report = journal.read();
  std::string text;
  for (const std::string& place : suppressions.apply(report))
    text += fmt::format("opwright: {}: this suppression matches no finding\n", place);
  text = describe_findings(report) + text;
  if (options.wants_summary || !options.trace.empty()) {
    for (const report::KernelSummary& kernel : report.kernels) text += describe(kernel);
  }
  std::fputs((text + describe_gaps(report) + describe_total(report)).c_str(), stderr);
  if (!options.json.empty()) toolchain::write_file(options.json, as_json(report));
  if (!options.sarif.empty()) toolchain::write_file(options.sarif, as_sarif(report));
  if (!options.trace.empty())
    toolchain::write_file(options.trace,
                          report::as_trace(toolchain::read_file(journal.trace_path())));

  if (!report.findings.empty()) return kFindings;
  if (!report.unsupported.empty() && (status == kSuccess || !request.target.empty()))
    return kUnsupported;
  return status == kSuccess && !report.failures.empty() && !request.target.empty() ? kProgramFailed
                                                                                   : status;
}

int print_findings(const std::string& folder, const std::string& suppressions) {
  Report report = report::Journal(folder).read();
  read_suppressions(suppressions).apply(report);
  std::fputs(describe_findings(report).c_str(), stdout);
  report.failures.clear();
  std::fputs(describe_gaps(report).c_str(), stderr);
  return report.findings.empty() ? kSuccess : kFindings;
}

}  // namespace opwright::cli
