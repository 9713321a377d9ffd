#include "report/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "base/words.h"

namespace opwright::report {
namespace {

std::string excerpt(const Location& location, const SourceReader& read_source) {
  constexpr size_t kLongest = 200;
  std::istringstream lines(read_source(location.file));
  std::string line;
  for (uint32_t i = 0; i < location.line; ++i) {
    if (!std::getline(lines, line)) return {};
  }
  // A source must not steer the terminal.
  std::replace_if(
      line.begin(), line.end(), [](unsigned char c) { return c < ' ' || c == 127; }, ' ');
  line.erase(line.find_last_not_of(' ') + 1);
  line.erase(0, line.find_first_not_of(' '));
  return fmt::format("{:5} | {}\n", location.line,
                     line.size() > kLongest ? line.substr(0, kLongest) + "..." : line);
}

std::string whereabouts(const Finding& finding) {
  if (finding.kernel.empty()) return {};
  const std::string cores =
      describe_cores({finding.cube_cores.begin(), finding.cube_cores.end()},
                     {finding.vector_cores.begin(), finding.vector_cores.end()});
  return fmt::format("  in kernel {}{}{}{}\n", finding.kernel, cores.empty() ? "" : ", on ", cores,
                     finding.count > 1 ? fmt::format(", {} times", finding.count) : "");
}

std::string in_units(uint64_t bytes) {
  constexpr double kStep = 1024;
  auto amount = static_cast<double>(bytes);
  if (amount < kStep) return fmt::format("{} B", bytes);
  const char* unit = "KMGT";
  for (amount /= kStep; amount >= kStep && unit[1] != '\0'; ++unit) amount /= kStep;
  return fmt::format("{:.1f} {}iB", amount, *unit);
}

}  // namespace

std::string shown_path(const std::string& path) {
  std::error_code ignored;
  const std::string folder = std::filesystem::current_path(ignored).string() + '/';
  return path.starts_with(folder) && folder.size() > 2 ? path.substr(folder.size()) : path;
}

std::string describe(const Finding& finding, const SourceReader& read_source) {
  const std::string headline =
      fmt::format("error: {} [{}]\n", finding.message, kind_name(finding.hazard));
  const bool has_place = !finding.locations.empty() && !finding.locations.front().is_context;
  std::string text = has_place ? "" : "opwright: " + headline;
  for (const Location& location : finding.locations) {
    text += fmt::format("{}:{}: {}{}", shown_path(location.file), location.line,
                        text.empty() ? headline : "note: " + location.note + '\n',
                        excerpt(location, read_source));
  }
  return text + whereabouts(finding) +
         (finding.remedy.empty() ? "" : "  help: " + finding.remedy + '\n');
}

std::string describe(const KernelSummary& kernel) {
  std::string used;
  for (const auto& [memory, bytes] : kernel.chip_bytes)
    used += fmt::format("{}{} of {}", used.empty() ? "" : ", ", in_units(bytes), memory);
  return fmt::format(
      "kernel {}: {} on up to {}\n  reads {} and writes {} of global memory\n  uses {}\n"
      "  the mean core has {}% of the busiest one's work\n",
      kernel.name, counted(kernel.launches, "launch", "launches"), counted(kernel.cores, "core"),
      in_units(kernel.bytes_read), in_units(kernel.bytes_written),
      used.empty() ? "no on-chip memory" : used,
      kernel.peak_work == 0 ? 100
                            : (100 * kernel.mean_work + kernel.peak_work / 2) / kernel.peak_work);
}

}  // namespace opwright::report
