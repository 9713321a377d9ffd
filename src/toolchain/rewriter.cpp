#include "toolchain/rewriter.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "toolchain/declarator.h"
#include "toolchain/scopes.h"
#include "toolchain/shared_state.h"

namespace opwright::toolchain {
namespace {

constexpr std::string_view kShapeMark = "__opwright_block_shape";

class Rewriter {
 public:
  Rewriter(std::string_view text, const RewriteOptions& options)
      : text_(text), tokens_(text), options_(options) {}

  Rewritten run() {
    for (size_t i = 0; i < tokens_.size(); ++i) {
      const Token& token = tokens_[i];
      scopes_.follow(i);
      if (token == "[") rewrite_device_mark(i);
      if (token == "__global__") rewrite_kernel(i);
      if (token == kShapeMark) blank(i, tokens_.closing(i + 1) + 1);
      if (spells(i, "<<<") && tokens_[i - 1] != "operator") rewrite_launch(i);
    }
    refuse_shared_writes(tokens_, device_bodies_);
    result_.text = edited_text();
    return std::move(result_);
  }

 private:
  bool spells(size_t first, std::string_view symbols) const {
    for (size_t i = 0; i < symbols.size(); ++i) {
      if (tokens_[first + i] != symbols.substr(i, 1)) return false;
    }
    return true;
  }

  // Spaces keep the columns of what follows.
  void blank(size_t first, size_t end) {
    for (size_t i = first; i < std::min(end, tokens_.size()); ++i) {
      edits_[i] = std::string(tokens_[i].text.size(), ' ');
    }
  }

  std::string edited_text() const {
    std::string text;
    size_t copied = 0;
    for (const auto& [index, replacement] : edits_) {
      const Token& token = tokens_[index];
      text.append(text_.substr(copied, token.offset - copied)).append(replacement);
      copied = token.offset + token.text.size();
    }
    return text.append(text_.substr(copied));
  }

  void rewrite_launch(size_t open) {
    size_t close = open + 3;
    while (!spells(close, ">>>(")) {
      if (close >= tokens_.size() || tokens_[close] == ";") {
        fail(OW_INVALID_ARGUMENT,
             "{}: a launch must have the form kernel<<<blockDim, nullptr, stream>>>(arguments)",
             tokens_.location(open));
      }
      const bool is_bracket =
          tokens_[close] == "(" || tokens_[close] == "[" || tokens_[close] == "{";
      close = (is_bracket ? tokens_.closing(close) : close) + 1;
    }
    blank(open, open + 3);
    blank(close, close + 4);
    edits_[open] = "(";
    for (size_t given = tokens_.commas_between(open + 2, close, false).size() + 1; given < 3;
         ++given) {
      edits_[close] += ", nullptr";
    }
    if (tokens_[close + 4] != ")") edits_[close + 3] = ",";
  }

  // [aicore], [host, aicore] or [aicore, host], unless it is a subscript.
  void rewrite_device_mark(size_t open) {
    if (tokens_[open + 1] != "aicore" && tokens_[open + 3] != "aicore") return;
    const size_t close = tokens_.closing(open);
    const Token& next = tokens_[close + 1];
    const bool is_mark =
        close == open + 2 ||
        (close == open + 4 && (tokens_[open + 1] == "host" || tokens_[open + 3] == "host"));
    if (!is_mark || !(next.is_word() || next == "{" || next == "~" || next == ":" || next == "[" ||
                      spells(close + 1, "->")))
      return;
    blank(open, close + 1);

    const auto function = parse_declarator(tokens_, close);
    if (!function || is_kernel(*function)) return;
    if (scopes_.is_in_class()) {
      result_.device_names.insert(scopes_.path());
    } else if (tokens_[function->name - 1] != ":") {
      result_.device_names.insert(
          fmt::format("{}::{}", scopes_.path(), tokens_[function->name].text));
    }
    if (function->body) rewrite_device_body(*function->body);
  }

  bool has_specifier(const Declarator& function, std::string_view word) const {
    for (size_t i = function.start; i < function.name; ++i) {
      if (tokens_[i] == word) return true;
    }
    return false;
  }

  bool is_kernel(const Declarator& function) const { return has_specifier(function, "__global__"); }

  void rewrite_device_body(size_t open) {
    device_bodies_.push_back(open);
    const size_t close = tokens_.closing(open);
    for (size_t i = open; i < close; ++i) {
      if (tokens_[i] == "static" &&
          check_local_static(tokens_, i) == LocalStatic::kMustBeConstant) {
        edits_[i] = options_.constant_initialisation + " static";
      }
      // The C library's printf knows no half, and no order among cores.
      const bool is_qualified = spells(i - 2, "::") || spells(i - 2, "->") || tokens_[i - 1] == ".";
      if (tokens_[i] == "printf" && tokens_[i + 1] == "(" && !is_qualified)
        edits_[i] = " ::AscendC::printf";
      if (tokens_[i] == "if" && tokens_[i + 1] == "constexpr" && asks_core_type(i + 2))
        blank(i + 1, i + 2);
    }
  }

  // The chip has a binary for each kind of core. Here there is one, and it asks at run time.
  bool asks_core_type(size_t open) const {
    const std::string condition = tokens_.spelling(open, tokens_.closing(open));
    return condition.find("g_coreType") != std::string::npos ||
           condition.find("ow_core()") != std::string::npos;
  }

  void rewrite_kernel(size_t keyword) {
    const auto kernel = parse_declarator(tokens_, keyword);
    if (!kernel)
      fail(OW_INVALID_ARGUMENT, "{}: __global__ must be part of a function's declaration",
           tokens_.location(keyword));
    blank(keyword, keyword + 1);
    if (kernel->parameters.empty()) blank(kernel->open + 1, kernel->close);
    edits_[kernel->open] = fmt::format("(uint32_t opwright_blocks, void*, void* opwright_stream{}",
                                       kernel->parameters.empty() ? "" : ", ");
    if (!kernel->body) return;
    const size_t close = tokens_.closing(*kernel->body);
    if (close == tokens_.size()) return;  // the compiler will say what is missing

    const std::string name(tokens_[kernel->name].text);
    std::string shape = "OW_BLOCK_VECTOR";
    for (size_t i = kernel->start; i < close; ++i) {
      if (tokens_[i] == kShapeMark) shape = tokens_.spelling(i + 1, tokens_.closing(i + 1) + 1);
      if (tokens_[i] == "__func__" || tokens_[i] == "__FUNCTION__") edits_[i] = '"' + name + '"';
    }
    rewrite_device_body(*kernel->body);
    edits_[*kernel->body] = fmt::format(
        "{{ {}(\"{}\", opwright_blocks, {}, opwright_stream, [=]() mutable -> void {{ {}{{",
        options_.launch_function, name, shape, workspace_setup(*kernel));
    edits_[close] = "}}); }";
    if (options_.adds_entry_points && !has_specifier(*kernel, "template") &&
        !has_specifier(*kernel, "static")) {
      edits_[close] += result_.entry_points.emplace_back(tokens_, *kernel).definitions();
    }
  }

  std::string workspace_setup(const Declarator& kernel) const {
    const size_t from_end = options_.workspace_from_end;
    if (from_end == 0 || from_end > kernel.parameters.size()) return {};
    const auto name = kernel.parameters[kernel.parameters.size() - from_end].name;
    return name ? fmt::format("::opwright::ascendc::split_workspace({}); ", tokens_[*name].text)
                : "";
  }

  std::string_view text_;
  Tokens tokens_;
  RewriteOptions options_;
  std::map<size_t, std::string> edits_;  // by token
  Scopes scopes_{tokens_};
  std::vector<size_t> device_bodies_;
  Rewritten result_;
};

}  // namespace

Rewritten rewrite(std::string_view preprocessed, const RewriteOptions& options) {
  return Rewriter(preprocessed, options).run();
}

}  // namespace opwright::toolchain
