// What a conversion is asked to do.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "aot/target.h"

namespace opwright::aot {

struct Memory {
  std::string name;             // an identifier
  std::optional<size_t> bytes;  // the most that the model may take of it
  std::string section;          // the linker's, if it has one
};

// Names of memories, which fill in this order. With none, there is no limit and no section.
struct Places {
  std::vector<std::string> activations;  // and scratch
  std::vector<std::string> state;        // with none, as the activations
  std::vector<std::string> constants;
};

struct Config {
  std::filesystem::path model;
  std::string target;
  std::filesystem::path output;
  std::string prefix = "aot";
  bool replaces_output = false;
  bool verifies = false;
  std::filesystem::path golden;                          // empty for a smoke check
  std::vector<std::filesystem::path> operator_projects;  // in Ascend C
  bool folds_zero_filters = true;
  std::vector<Memory> memories;
  Places places;
};

// Sets what the YAML names, and keeps the rest. Its paths are relative to `folder`. Errors name the
// line.
void read_config(Config& config, const std::string& yaml, const std::filesystem::path& folder);
void read_config_file(Config& config, const std::filesystem::path& path);
// One key of the top level, as a flag gives it.
void set_config(Config& config, const std::string& key, const std::string& value);

// Throws if something is missing, or does not agree with the rest.
void check_config(const Config& config);

}  // namespace opwright::aot
