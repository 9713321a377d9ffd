#include "report/formats.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/ascii.h"
#include "report/text.h"

namespace opwright::report {
namespace {

using Json = nlohmann::ordered_json;

std::string text_of(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json json_of(const Finding& finding) {
  Json locations = Json::array();
  Json context = Json::array();
  for (const Location& at : finding.locations)
    (at.is_context ? context : locations)
        .push_back({{"file", at.file}, {"line", at.line}, {"note", at.note}});
  return {{"kind", kind_name(finding.hazard)},
          {"message", finding.message},
          {"remedy", finding.remedy},
          {"locations", locations},
          {"context", context},
          {"kernel", finding.kernel},
          {"buffer", finding.buffer},
          {"pipes", finding.pipes},
          {"cube_cores", finding.cube_cores},
          {"vector_cores", finding.vector_cores},
          {"count", finding.count}};
}

Json json_of(const KernelSummary& kernel) {
  return {{"name", kernel.name},
          {"launches", kernel.launches},
          {"cores", kernel.cores},
          {"bytes_read", kernel.bytes_read},
          {"bytes_written", kernel.bytes_written},
          {"chip_bytes", kernel.chip_bytes},
          {"peak_work", kernel.peak_work},
          {"mean_work", kernel.mean_work},
          {"unchecked", kernel.watches_integers
                            ? Json::array()
                            : Json::array({kind_name(OW_HAZARD_INTEGER_OVERFLOW)})}};
}

std::string uri_of(const std::string& file) {
  const std::string path = shown_path(file);
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char byte : path) {
    const bool is_plain =
        ascii::is_alphanumeric(byte) || std::string_view("/-._~").find(byte) != std::string::npos;
    uri +=
        is_plain ? std::string(1, byte) : fmt::format("%{:02X}", static_cast<unsigned char>(byte));
  }
  return uri;
}

Json sarif_of(const Finding& finding) {
  Json first = Json::array();
  Json related = Json::array();
  for (const Location& at : finding.locations) {
    Json place = {
        {"physicalLocation",
         {{"artifactLocation", {{"uri", uri_of(at.file)}}}, {"region", {{"startLine", at.line}}}}}};
    if (first.empty()) {
      first.push_back(place);
      continue;
    }
    place["id"] = related.size();
    place["message"] = {{"text", at.note}};
    related.push_back(place);
  }
  return {
      {"ruleId", kind_name(finding.hazard)},
      {"ruleIndex", finding.hazard - 1},
      {"level", "error"},
      {"message",
       {{"text", finding.message + (finding.remedy.empty() ? "" : "\nhelp: " + finding.remedy)}}},
      {"locations", first},
      {"relatedLocations", related}};
}

}  // namespace

std::string as_json(const Report& report) {
  Json all = {{"findings", Json::array()},
              {"suppressed", report.suppressed},
              {"unsupported", report.unsupported},
              {"failures", report.failures},
              {"kernels", Json::array()}};
  for (const Finding& finding : report.findings) all["findings"].push_back(json_of(finding));
  for (const KernelSummary& kernel : report.kernels) all["kernels"].push_back(json_of(kernel));
  return text_of(all);
}

std::string as_sarif(const Report& report) {
  Json rules = Json::array();
#define OW_RULE(NAME, name) rules.push_back({{"id", name}});
  OW_HAZARDS(OW_RULE)
#undef OW_RULE
  Json results = Json::array();
  for (const Finding& finding : report.findings) results.push_back(sarif_of(finding));
  Json notifications = Json::array();
  for (const auto* texts : {&report.unsupported, &report.failures}) {
    for (const std::string& text : *texts)
      notifications.push_back({{"level", "error"}, {"message", {{"text", text}}}});
  }
  const Json invocation = {{"executionSuccessful", notifications.empty()},
                           {"toolExecutionNotifications", notifications}};
  const Json run = {
      {"tool",
       {{"driver", {{"name", "opwright"}, {"version", OPWRIGHT_VERSION}, {"rules", rules}}}}},
      {"invocations", Json::array({invocation})},
      {"results", results}};
  return text_of({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                  {"version", "2.1.0"},
                  {"runs", Json::array({run})}});
}

std::string as_trace(const std::string& events) {
  return fmt::format(
      R"({{"otherData": {{"time": "logical time, in steps of about 256 bytes; not the chip's timing"}},
"traceEvents": [
{}
]}}
)",
      std::string_view(events).substr(0, events.empty() ? 0 : events.rfind(',')));
}

}  // namespace opwright::report
