#include "opbuild/kernel_survey.h"

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "toolchain/declarator.h"
#include "toolchain/scopes.h"
#include "toolchain/sources.h"

namespace opwright::opbuild {
namespace {

using toolchain::Token;
using toolchain::Tokens;

// One literal, in any number of parentheses.
std::optional<uint64_t> number_in(const Tokens& tokens, size_t first, size_t end) {
  for (; tokens[first] == "(" && tokens.closing(first) == end - 1; ++first) --end;
  if (end != first + 1 || tokens[first].kind != Token::Kind::kNumber) return std::nullopt;
  std::string digits(tokens[first].text);
  std::erase(digits, '\'');
  const bool is_binary = digits.starts_with("0b") || digits.starts_with("0B");
  return std::strtoull(digits.c_str() + (is_binary ? 2 : 0), nullptr, is_binary ? 2 : 0);
}

// It may stand in an #if, which the preprocessor has taken away.
bool names_key_variable(const Tokens& tokens) {
  return std::any_of(tokens.files().begin(), tokens.files().end(), [](const auto& file) {
    std::error_code ignored;
    return !file.is_system && std::filesystem::is_regular_file(file.path, ignored) &&
           toolchain::source_text(file.path).find("TILING_KEY_VAR") != std::string::npos;
  });
}

class Surveyor {
 public:
  explicit Surveyor(std::string_view text) : tokens_(text) {}

  KernelSurvey run() {
    for (size_t i = 0; i < tokens_.size(); ++i) {
      scopes_.follow(i);
      const Token& token = tokens_[i];
      if (token == "constexpr" && tokens_[i + 1] == "(") constant_until_ = tokens_.closing(i + 1);
      if (token == "__global__") note_kernel(i);
      if (token == "__opwright_key") note_key(i + 1);
      if (token == "__opwright_task_type") note_task_type(i + 1);
      if (token == "__opwright_tiling_type")
        survey_.tiling_type = tokens_.spelling(i + 2, tokens_.closing(i + 1));
      if (token == "__opwright_reads_tiling" && survey_.reads_tiling_at.empty())
        survey_.reads_tiling_at = tokens_.location(i);
      if (token == "opwright_selected") survey_.selects_templates = true;
    }
    if (survey_.has_computed_key) survey_.keys.clear();
    survey_.needs_constant_key |= !survey_.task_types.empty() || names_key_variable(tokens_);
    return std::move(survey_);
  }

 private:
  void note_kernel(size_t keyword) {
    const auto kernel = toolchain::parse_declarator(tokens_, keyword);
    if (!kernel || !kernel->body) return;
    survey_.kernels.push_back({fmt::format("{}::{}", scopes_.path(), tokens_[kernel->name].text),
                               tokens_.location(kernel->name), kernel->parameters.size(),
                               tokens_[kernel->start] == "template"});
  }

  void note_key(size_t open) {
    const auto key = number_in(tokens_, open + 1, tokens_.closing(open));
    if (key) survey_.keys.insert(*key);
    survey_.has_computed_key |= !key;
    survey_.needs_constant_key |= open < constant_until_;
  }

  void note_task_type(size_t open) {
    const size_t close = tokens_.closing(open);
    const size_t comma = tokens_.commas_between(open, close, false).front();
    const auto key = number_in(tokens_, open + 1, comma);
    if (!key) {
      fail(OW_INVALID_ARGUMENT,
           "{}: the key of KERNEL_TASK_TYPE must be a number, or a macro for one",
           tokens_.location(open));
    }
    survey_.keys.insert(*key);
    survey_.task_types[*key] = tokens_.spelling(comma + 1, close);
  }

  Tokens tokens_;
  toolchain::Scopes scopes_{tokens_};
  KernelSurvey survey_;
  size_t constant_until_ = 0;
};

}  // namespace

KernelSurvey survey_kernel(std::string_view preprocessed) { return Surveyor(preprocessed).run(); }

}  // namespace opwright::opbuild
