#include "toolchain/compiler_arguments.h"

#include <algorithm>
#include <cctype>
#include <deque>
#include <initializer_list>

#include "base/error.h"
#include "toolchain/text.h"

namespace opwright::toolchain {
namespace {

using Goal = CompilerArguments::Goal;

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return text.starts_with(prefix); });
}

Command split_response_file(const std::string& text) {
  Command arguments;
  bool is_inside = false;
  char quote = '\0';
  for (size_t i = 0; i < text.size(); ++i) {
    if (quote == '\0' && std::isspace(static_cast<unsigned char>(text[i])) != 0) {
      is_inside = false;
      continue;
    }
    if (!is_inside) arguments.emplace_back();
    is_inside = true;
    if (text[i] == quote || (quote == '\0' && (text[i] == '"' || text[i] == '\''))) {
      quote = quote == '\0' ? text[i] : '\0';
    } else {
      arguments.back() += text[i] == '\\' && i + 1 < text.size() ? text[++i] : text[i];
    }
  }
  return arguments;
}

class Parser {
 public:
  explicit Parser(const Command& arguments) : rest_(arguments.begin(), arguments.end()) {}

  CompilerArguments parse() {
    while (!rest_.empty()) {
      current_ = take();
      if (current_.starts_with('@')) {
        expand_response_file();
      } else if (!current_.starts_with('-')) {
        add_input();
      } else if (!parse_own_flag() && !parse_vendor_flag() && !parse_preprocessor_flag() &&
                 !parse_linker_flag()) {
        result_.flags.common.push_back(current_);
        if (is_one_of(current_,
                      {"--param", "-target", "--sysroot", "-isysroot", "-Xclang", "-Xassembler"})) {
          result_.flags.common.push_back(take());
        }
      }
    }
    return std::move(result_);
  }

 private:
  std::string take() {
    if (rest_.empty()) fail(OW_INVALID_ARGUMENT, "{} needs a value", current_);
    std::string argument = std::move(rest_.front());
    rest_.pop_front();
    return argument;
  }

  void expand_response_file() {
    constexpr int kMostFiles = 2000;
    if (++response_files_ > kMostFiles)
      fail(OW_INVALID_ARGUMENT, "{}: the response files name each other without end", current_);
    const Command more = split_response_file(read_file(current_.substr(1)));
    rest_.insert(rest_.begin(), more.begin(), more.end());
  }

  // The value is joined to the flag, or else the next argument.
  std::optional<std::string> value_of(std::string_view flag) {
    if (!current_.starts_with(flag)) return std::nullopt;
    if (current_ == flag) return take();
    return current_.substr(flag.size() + (flag.starts_with("--") ? 1 : 0));
  }

  void add_input() {
    result_.has_inputs = true;
    const std::string extension = fs::path(current_).extension().string();
    const bool is_binary =
        is_one_of(extension, {".o", ".a", ".so"}) || current_.find(".so.") != std::string::npos;
    std::optional<Language> language = is_binary ? std::nullopt : language_;
    if (is_one_of(extension, {".asc", ".cce"})) language = Language::kAscendC;
    if (!language && is_one_of(extension, {".cpp", ".cc", ".cxx"})) language = Language::kCxx;
    if (!language && extension == ".c") language = Language::kC;
    if (!language) return result_.link_items.push_back({current_, std::nullopt});
    result_.link_items.push_back({{}, result_.sources.size()});
    result_.sources.push_back({current_, *language});
  }

  void set_language(const std::string& name) {
    if (!is_one_of(name, {"asc", "cce", "c++", "c", "none"}))
      fail(OW_UNSUPPORTED, "the language '{}' is not supported", name);
    language_ = Language::kAscendC;
    if (name == "c++") language_ = Language::kCxx;
    if (name == "c") language_ = Language::kC;
    if (name == "none") language_.reset();
  }

  bool parse_own_flag() {
    if (is_one_of(current_, {"-c", "-S", "-fsyntax-only"})) {
      result_.goal = std::max(result_.goal, Goal::kObjects);
      if (current_ != "-c") result_.flags.common.push_back(current_);
      if (current_ == "-S") result_.object_extension = ".s";
    } else if (is_one_of(current_, {"-E", "-M", "-MM"})) {
      result_.goal = Goal::kPreprocessed;
      if (current_ != "-E") result_.flags.preprocessor.push_back(current_);
    } else if (const auto directory = value_of("--opwright-launch-headers")) {
      result_.flags.launch_header_directory = *directory;
    } else if (const auto language = value_of("-x")) {
      set_language(*language);
    } else if (const auto output = value_of("-o")) {
      result_.output = *output;
    } else {
      return false;
    }
    return true;
  }

  bool parse_vendor_flag() {
    for (const std::string_view flag :
         {"--npu-arch", "--npu-soc", "--cce-aicore-arch", "--cce-soc-version"}) {
      const auto chip = value_of(flag);
      if (!chip) continue;
      // A SoC says more than an architecture.
      std::string& built_for = result_.flags.built_for;
      if (built_for.empty() || !chip->starts_with("dav-")) built_for = *chip;
      return true;
    }
    if (constexpr std::string_view kAutoSync = "--cce-auto-sync"; current_.starts_with(kAutoSync)) {
      const std::string_view value = std::string_view(current_).substr(kAutoSync.size());
      if (value.empty() || value[0] == '=')
        result_.flags.has_auto_sync = !is_one_of(value, {"=off", "=false", "=0"});
    }
    if (current_ == "--cce-build-static-lib") result_.goal = Goal::kArchive;
    if (current_ == "-mllvm") take();
    return current_ == "-mllvm" || starts_with_any(current_, {"--cce-", "--npu-", "--asc-",
                                                              "-Xaicore-", "-Xhost-", "-mllvm="});
  }

  bool parse_preprocessor_flag() {
    for (const char* flag : {"-I", "-D", "-U", "-include", "-imacros", "-isystem", "-iquote",
                             "-idirafter", "-MF", "-MT", "-MQ"}) {
      const auto value = value_of(flag);
      if (!value) continue;
      result_.flags.preprocessor = result_.flags.preprocessor + Command{flag, *value};
      return true;
    }
    if (!is_one_of(current_, {"-MD", "-MMD", "-MP"}) && !current_.starts_with("-Wp,")) return false;
    result_.flags.preprocessor.push_back(current_);
    return true;
  }

  bool parse_linker_flag() {
    const bool has_value = is_one_of(current_, {"-l", "-L", "-Xlinker", "-z", "-u", "-T", "-e"});
    if (!has_value && !is_one_of(current_, {"-rdynamic", "-pie", "-no-pie", "-s"}) &&
        !starts_with_any(current_,
                         {"-l", "-L", "-Wl,", "-shared", "--shared", "-static", "-fuse-ld"})) {
      return false;
    }
    result_.link_items.push_back({current_, std::nullopt});
    if (has_value) result_.link_items.push_back({take(), std::nullopt});
    return true;
  }

  std::deque<std::string> rest_;
  std::string current_;
  std::optional<Language> language_;
  int response_files_ = 0;
  CompilerArguments result_;
};

}  // namespace

CompilerArguments parse_compiler_arguments(const Command& arguments) {
  return Parser(arguments).parse();
}

}  // namespace opwright::toolchain
