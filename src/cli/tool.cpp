// The programs of the toolkit that are no compiler, and the steps of our CMake functions.
#include <algorithm>
#include <cstdio>
#include <map>

#include "base/ascii.h"
#include "base/error.h"
#include "cli/verbs.h"
#include "opbuild/cmake_package.h"
#include "opbuild/op_build.h"
#include "opbuild/scaffold.h"
#include "toolchain/text.h"
#include "toolchain/torch_bridge.h"

namespace opwright::cli {
namespace {

using toolchain::Command;

// The vendor's programs take -name VALUE, --name VALUE and --name=VALUE alike.
class Arguments {
 public:
  Arguments(std::string usage, const Command& words) : usage_(std::move(usage)) {
    for (size_t i = 0; i < words.size(); ++i) {
      const size_t start = words[i].find_first_not_of('-');
      const size_t equals = words[i].find('=');
      if (start == 0 || start == std::string::npos) {
        plain_.push_back(words[i]);
      } else if (equals != std::string::npos) {
        named_[words[i].substr(start, equals - start)] = words[i].substr(equals + 1);
      } else {
        named_[words[i].substr(start)] = i + 1 < words.size() ? words[i + 1] : "";
        ++i;
      }
    }
  }

  const std::string& plain(size_t index) const {
    if (index >= plain_.size()) fail_on_usage();
    return plain_[index];
  }

  bool has(const char* name) const { return named_.contains(name); }

  std::string optional(std::initializer_list<const char*> names) const {
    for (const char* name : names) {
      if (has(name)) return named_.at(name);
    }
    return {};
  }

  std::string required(std::initializer_list<const char*> names) const {
    std::string value = optional(names);
    if (value.empty()) fail_on_usage();
    return value;
  }

  [[noreturn]] void fail_on_usage() const { fail(OW_INVALID_ARGUMENT, "usage: {}", usage_); }

 private:
  std::string usage_;
  Command plain_;
  std::map<std::string, std::string> named_;
};

void msopgen(const Command& words) {
  constexpr const char* kUsage =
      "msopgen gen -i OPERATOR.json -c ai_core-SOC [-lan cpp] [-f FRAMEWORK] [-op NAME] [-out "
      "FOLDER]";
  const Arguments arguments(kUsage, words);
  if (arguments.has("h") || arguments.has("help")) return static_cast<void>(std::puts(kUsage));
  if (arguments.plain(0) != "gen")
    fail(OW_UNSUPPORTED, "msopgen {} is not supported; only gen is", arguments.plain(0));
  const std::string language = ascii::lower_case(arguments.optional({"lan", "language"}));
  if (!toolchain::is_one_of(language, {"", "cpp"}))
    fail(OW_UNSUPPORTED, "operators in the language '{}' are not supported; use -lan cpp",
         language);
  const std::string folder = arguments.optional({"out", "output"});
  opbuild::write_skeleton(toolchain::Installation::of_this_program(),
                          {.description = arguments.required({"i", "input"}),
                           .folder = folder.empty() ? "." : folder,
                           .compute_units = arguments.required({"c", "compute_unit"}),
                           .framework = arguments.optional({"f", "framework"}),
                           .operator_name = arguments.optional({"op", "operator"})});
}

void op_build(const Command& words) {
  const Arguments arguments("op_build HOST_LIBRARY FOLDER", words);
  opbuild::generate_sources(arguments.plain(0), arguments.plain(1));
}

toolchain::Compiler compiler() {
  return toolchain::Compiler(toolchain::Installation::of_this_program());
}

void opc(const Command& words) {
  const Arguments arguments("opc ADAPTER.py --input_param=FILE --output=FOLDER", words);
  opbuild::compile_packaged_kernel(
      compiler(),
      {arguments.plain(0), arguments.required({"input_param"}), arguments.required({"output"})});
}

}  // namespace

int tool(const Command& arguments) {
  const std::string name = arguments.empty() ? "" : arguments[0];
  const Command words(arguments.begin() + (arguments.empty() ? 0 : 1), arguments.end());
  if (name == "msopgen") {
    msopgen(words);
  } else if (name == "op_build") {
    op_build(words);
  } else if (name == "opc") {
    opc(words);
  } else if (name == "findings" && words.size() == 2) {
    return print_findings(words[0], words[1]);
  } else if (name == "generate" && words.size() == 2) {
    opbuild::generate_for_package(compiler(), words[0], words[1]);
  } else if (name == "kernels" && words.size() == 4) {
    opbuild::build_package_kernels(compiler(), words[0], words[1], words[2], words[3]);
  } else if (name == "linked" && words.size() == 3) {
    opbuild::build_linked_package(compiler(), words[0], words[1], words[2]);
  } else if (name == "torch-bridge" && words.size() == 3) {
    const auto installation = toolchain::Installation::of_this_program();
    const auto bridge =
        toolchain::build_torch_bridge(installation, {words[0], words[1], words[2] == "1"});
    std::fputs(bridge.c_str(), stdout);
  } else {
    fail(OW_INVALID_ARGUMENT, "there is no tool '{}' with {} arguments", name, words.size());
  }
  return kSuccess;
}

}  // namespace opwright::cli
