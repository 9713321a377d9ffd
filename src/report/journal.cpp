#include "report/journal.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/settings.h"

namespace opwright::report {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Location, file, line, note, is_context)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, hazard, message, remedy, locations, buffer, pipes,
                                   kernel, cube_cores, vector_cores, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelSummary, name, launches, cores, bytes_read, bytes_written,
                                   chip_bytes, peak_work, mean_work, watches_integers)

namespace {

using Json = nlohmann::json;

// A mark on the folder that, unlike a file, can be made on a full disk.
constexpr mode_t kIncomplete = S_ISVTX;

std::string text_of(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <typename Visit>
void for_each_record(const std::string& path, Visit visit) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const Json record = Json::parse(line, nullptr, false);
    if (record.is_discarded())
      fail(OW_SYSTEM_ERROR, "a record of the check is cut short; is the disk full?");
    visit(record);
  }
}

template <typename Entry, typename Identify>
std::vector<Entry> read_merged(const std::string& path, Identify identify) {
  std::vector<Entry> entries;
  std::map<std::string, size_t> places;
  for_each_record(path, [&](const Json& record) {
    const auto entry = record.get<Entry>();
    const auto [place, is_new] = places.emplace(identify(entry), entries.size());
    if (is_new) {
      entries.push_back(entry);
    } else {
      entries[place->second].absorb(entry);
    }
  });
  return entries;
}

}  // namespace

std::optional<Journal> Journal::of_this_process() {
  const auto folder = text_setting(kVariable);
  return folder ? std::optional(Journal(*folder)) : std::nullopt;
}

void Journal::append(const std::string& path, std::string_view text) const {
  const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  const bool is_written =
      file >= 0 && write(file, text.data(), text.size()) == static_cast<ssize_t>(text.size());
  if (!is_written) {
    std::fprintf(stderr, "opwright: the check cannot write to %s: %s\n", folder_.c_str(),
                 std::strerror(errno));
    chmod(folder_.c_str(), S_IRWXU | kIncomplete);
  }
  if (file >= 0) close(file);
}

void Journal::add(const Finding& finding) const {
  append(folder_ + "/findings", text_of(finding) + '\n');
}

void Journal::add(const KernelSummary& kernel) const {
  append(folder_ + "/kernels", text_of(kernel) + '\n');
}

void Journal::add(const Error& error) const {
  append(folder_ + (error.status() == OW_UNSUPPORTED ? "/unsupported" : "/failures"),
         json_quoted(error.what()) + '\n');
}

void Journal::add_trace(std::string_view events) const { append(trace_path(), events); }

bool Journal::wants_trace() const { return access(trace_path().c_str(), F_OK) == 0; }

Report Journal::read() const {
  if (struct stat folder{};
      stat(folder_.c_str(), &folder) == 0 && (folder.st_mode & kIncomplete) != 0)
    fail(OW_SYSTEM_ERROR, "a record of the check is missing; is the disk of {} full?", folder_);
  Report report;
  report.findings = read_merged<Finding>(folder_ + "/findings",
                                         [](const Finding& each) { return each.identity(); });
  report.kernels = read_merged<KernelSummary>(folder_ + "/kernels",
                                              [](const KernelSummary& each) { return each.name; });
  for_each_record(folder_ + "/unsupported",
                  [&](const Json& text) { report.unsupported.insert(text.get<std::string>()); });
  for_each_record(folder_ + "/failures",
                  [&](const Json& text) { report.failures.insert(text.get<std::string>()); });
  return report;
}

std::string json_quoted(const std::string& text) { return text_of(text); }

}  // namespace opwright::report
