#pragma once

#include <map>
#include <string>
#include <vector>

namespace opwright::cli {

struct ConvertRequest {
  std::string config;
  std::map<std::string, std::string> settings;  // by the configuration's keys
  std::vector<std::string> plugins;
  std::vector<std::string> operator_projects;
  bool allows_override = false;
};

int convert(ConvertRequest request);

}  // namespace opwright::cli
