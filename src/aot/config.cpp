#include "aot/config.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <charconv>
#include <set>
#include <sstream>

#include "aot/spelling.h"
#include "base/ascii.h"
#include "formats/bytes.h"
#include "toolchain/encoding.h"
#include "toolchain/files.h"
#include "toolchain/text.h"

namespace opwright::aot {
namespace {

namespace fs = std::filesystem;
using firmware::require;

[[noreturn]] void refuse(const YAML::Mark& where, const std::string& message) {
  if (where.is_null()) throw Error(OW_INVALID_ARGUMENT, message);
  fail(OW_INVALID_ARGUMENT, "line {}: {}", where.line + 1, message);
}

// A key and its value.
struct Entry {
  std::string key;
  YAML::Node value;
  YAML::Mark where;

  [[noreturn]] void expect(std::string_view form) const {
    const bool has_text = value.IsScalar() && !value.Scalar().empty();
    refuse(where, fmt::format("{} takes {}{}", key, form,
                              has_text ? fmt::format(", not '{}'", value.Scalar()) : ""));
  }

  const std::string& text(std::string_view form = "one value") const {
    if (!value.IsScalar() || value.Scalar().empty()) expect(form);
    if (value.Scalar().find('\0') != std::string::npos) expect("no NUL character");
    return value.Scalar();
  }

  bool flag() const {
    bool result = false;
    if (!YAML::convert<bool>::decode(value, result)) expect("true or false");
    return result;
  }

  std::vector<std::string> names() const {
    constexpr const char* kForm = "a name or a list of names";
    if (!value.IsSequence()) return {text(kForm)};
    std::vector<std::string> all;
    for (const YAML::Node& each : value) all.push_back(Entry{key, each, where}.text(kForm));
    return all;
  }

  // With no `known` keys, any are.
  std::vector<Entry> entries(const std::vector<std::string>& known = {}) const {
    if (value.IsNull()) return {};
    if (!value.IsMap()) expect("lines of the form 'key: value'");
    std::vector<Entry> all;
    std::set<std::string> seen;
    for (const auto& pair : value) {
      const Entry& entry =
          all.emplace_back(Entry{pair.first.Scalar(), pair.second, pair.first.Mark()});
      if (!known.empty() && std::ranges::find(known, entry.key) == known.end())
        refuse(entry.where, fmt::format("{} has no key '{}'. {}", key, entry.key,
                                        suggest(entry.key, known, "keys")));
      if (!seen.insert(entry.key).second)
        refuse(entry.where, fmt::format("the key '{}' is given twice", entry.key));
    }
    return all;
  }
};

// As in a linker script, a kilobyte has 1,024 bytes.
std::optional<size_t> bytes_of(std::string_view given) {
  std::string text = ascii::lower_case(given);
  std::erase(text, '_');
  const char* const end = text.data() + text.size();
  double number = 0;
  std::from_chars_result read{};
  if (text.starts_with("0x")) {
    uint64_t whole = 0;
    read = std::from_chars(text.data() + 2, end, whole, 16);
    number = static_cast<double>(whole);
  } else {
    read = std::from_chars(text.data(), end, number);
  }
  std::string unit(read.ptr, end);
  std::erase(unit, ' ');
  const size_t power = unit.empty() ? 0 : std::string_view("kmg").find(unit[0]) + 1;
  if (power > 0) unit.erase(0, unit.size() > 1 && unit[1] == 'i' ? 2 : 1);
  const bool is_fraction_of_byte = power == 0 && text.find('.') != std::string::npos;
  number *= static_cast<double>(uint64_t{1} << (10 * power));
  if (read.ec != std::errc() || !(unit.empty() || unit == "b" || unit == "bytes") ||
      is_fraction_of_byte || !(number >= 0 && number < 0x1p53))
    return std::nullopt;
  return static_cast<size_t>(number);
}

Memory memory_of(const Entry& entry) {
  if (!is_identifier(entry.key))
    refuse(entry.where, fmt::format("the name of the memory '{}' is no C identifier", entry.key));
  Memory memory = {entry.key};
  for (const Entry& each : entry.entries({"size", "section"})) {
    if (each.key == "size") {
      constexpr const char* kForm = "a size such as 16384, 0x4000, 256KB or 1.5MB";
      memory.bytes = bytes_of(each.text(kForm));
      if (!memory.bytes) each.expect(kForm);
    } else {
      memory.section = each.text();
      if (!is_made_of(memory.section, "_.$-"))
        each.expect("a name of letters, digits, '_', '.', '$' and '-'");
    }
  }
  return memory;
}

Places places_of(const Entry& entry) {
  Places places;
  for (const Entry& each : entry.entries({"activations", "state", "constants"})) {
    if (each.key == "activations") places.activations = each.names();
    if (each.key == "state") places.state = each.names();
    if (each.key == "constants") places.constants = each.names();
  }
  return places;
}

void apply(Config& config, const YAML::Node& document, const fs::path& folder) {
  const Entry whole = {"the configuration", document, document.Mark()};
  for (const Entry& entry : whole.entries({"model", "target", "output", "prefix", "force", "verify",
                                           "ops", "fold_zero_filters", "memories", "placement"})) {
    if (entry.key == "model") config.model = folder / entry.text("a path");
    if (entry.key == "target") config.target = entry.text();
    if (entry.key == "output") config.output = folder / entry.text("a path");
    if (entry.key == "prefix") config.prefix = entry.text();
    if (entry.key == "force") config.replaces_output = entry.flag();
    if (entry.key == "fold_zero_filters") config.folds_zero_filters = entry.flag();
    if (entry.key == "placement") config.places = places_of(entry);
    if (entry.key == "verify") {
      config.verifies = true;
      if (!YAML::convert<bool>::decode(entry.value, config.verifies))
        config.golden = folder / entry.text("true, false or the path of a .npz");
      // A plain --verify keeps the file's values.
      if (!config.verifies) config.golden.clear();
    }
    if (entry.key == "ops") {
      config.operator_projects.clear();
      for (const std::string& each : entry.names())
        config.operator_projects.push_back(folder / each);
    }
    if (entry.key == "memories") {
      config.memories.clear();
      for (const Entry& each : entry.entries()) config.memories.push_back(memory_of(each));
    }
  }
}

// YAML::LoadAll never ends on some malformed texts, and YAML::Load ignores a second document.
struct SecondDocumentGuard : YAML::EventHandler {
  using Mark = YAML::Mark;
  using Anchor = YAML::anchor_t;
  using Style = YAML::EmitterStyle::value;

  void OnDocumentStart(const Mark&) override { ++documents; }
  void OnDocumentEnd() override {}
  void OnNull(const Mark&, Anchor) override {}
  void OnAlias(const Mark&, Anchor) override {}
  void OnScalar(const Mark& where, const std::string&, Anchor, const std::string&) override {
    if (documents > 1) refuse(where, "a second document starts here; a configuration is one");
  }
  void OnSequenceStart(const Mark&, const std::string&, Anchor, Style) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const Mark&, const std::string&, Anchor, Style) override {}
  void OnMapEnd() override {}

  int documents = 0;
};

YAML::Node parse(const std::string& yaml) {
  try {
    std::istringstream stream(yaml);
    YAML::Parser parser(stream);
    SecondDocumentGuard guard;
    if (parser.HandleNextDocument(guard)) parser.HandleNextDocument(guard);
    return YAML::Load(yaml);
  } catch (const YAML::Exception& error) {
    std::istringstream lines(yaml);
    std::string line;
    for (int number = 1; number <= error.mark.line + 1 && std::getline(lines, line); ++number) {
      const size_t first = line.find_first_not_of(" \t\r");
      require(first == std::string::npos || line[first] == '#' || line.find('\t') > first,
              "line {}: it is indented with a tab, but YAML takes only spaces", number);
    }
    refuse(error.mark, "this is not valid YAML: " + error.msg);
  }
}

void check_places(const Config& config) {
  std::vector<std::string> names;
  std::set<std::string> macros;
  for (const Memory& memory : config.memories) {
    names.push_back(memory.name);
    require(macros.insert(ascii::upper_case(memory.name)).second,
            "the names of two memories differ only in case: {}", memory.name);
  }
  const Places& places = config.places;
  bool has_places = false;
  for (const auto* list : {&places.activations, &places.state, &places.constants}) {
    for (const std::string& name : *list) {
      has_places = true;
      require(std::ranges::count(names, name) == 1, "placement: there is no memory '{}'. {}", name,
              suggest(name, names, "memories"));
      require(std::ranges::count(*list, name) == 1, "placement: a list has '{}' twice", name);
    }
  }
  if (!has_places && !names.empty())
    fail(OW_INVALID_ARGUMENT,
         "nothing is placed in the memories; add, for example, placement: {{activations: {}}}",
         names[0]);
}

}  // namespace

void read_config(Config& config, const std::string& yaml, const fs::path& folder) {
  try {
    apply(config, parse(yaml), folder);
  } catch (const Error& error) {
    // A program's text is one line, which the user never saw.
    if (yaml.find('\n') != std::string::npos) throw;
    throw Error(error.status(), toolchain::replace_all(error.what(), "line 1: ", ""));
  }
}

void read_config_file(Config& config, const fs::path& path) {
  const std::string bytes = toolchain::read_file(path);
  formats::about(path.string(), [&] {
    std::string yaml = toolchain::repair_encoding(bytes).value_or(bytes);
    // yaml-cpp does not take a lone CR for the end of a line.
    if (yaml.find('\n') == std::string::npos) std::ranges::replace(yaml, '\r', '\n');
    read_config(config, yaml, path.parent_path());
  });
}

void set_config(Config& config, const std::string& key, const std::string& value) {
  YAML::Node document;
  document[key] = value;
  apply(config, document, {});
}

void check_config(const Config& config) {
  require(!config.model.empty(), "no model is given: pass its file, or set the key 'model'");
  std::vector<std::string> names;
  for (const Target& target : targets()) names.emplace_back(target.name);
  require(!config.target.empty(), "no target is given: pass --target, or set the key 'target'. {}",
          suggest("", names, "targets"));
  target_named(config.target);
  require(!config.output.empty(), "no output is given: pass --output, or set the key 'output'");
  constexpr size_t kLongestPrefix = 64;
  require(is_identifier(config.prefix) && config.prefix.size() <= kLongestPrefix,
          "the prefix '{}' must be a C identifier: a letter, then letters, digits and underscores, "
          "{} at most",
          config.prefix, kLongestPrefix);
  check_places(config);
}

}  // namespace opwright::aot
