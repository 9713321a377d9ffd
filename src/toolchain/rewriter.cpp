#include "toolchain/rewriter.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "toolchain/core_usage.h"
#include "toolchain/core_variants.h"
#include "toolchain/cube_body.h"
#include "toolchain/declarator.h"
#include "toolchain/files.h"
#include "toolchain/scopes.h"
#include "toolchain/shared_state.h"
#include "toolchain/text.h"
#include "toolchain/watched_casts.h"

namespace opwright::toolchain {
namespace {

// What the two variants of a source agree on.
struct Twins {
  std::string suffix;  // of the cube cores' bodies
  // Filled from the cube cores' variant.
  std::map<std::string, CoreUsage, std::less<>> cube_kernels;
};

class Rewriter {
 public:
  Rewriter(std::string_view text, const RewriteOptions& options, Twins* twins = nullptr,
           bool is_for_cube = false)
      : text_(text), tokens_(text), options_(options), twins_(twins), is_for_cube_(is_for_cube) {}

  Rewritten run() {
    for (size_t i = 0; i < tokens_.size(); ++i) {
      const Token& token = tokens_[i];
      scopes_.follow(i);
      if (token == "[") rewrite_device_mark(i);
      if (token == "__global__") rewrite_kernel(i);
      if (token == kShapeMark) blank(i, tokens_.closing(i + 1) + 1);
      if (token == kSystemWorkspaceMark) blank(i, i + 1);
      if (spells(i, "<<<") && tokens_[i - 1] != "operator") rewrite_launch(i);
    }
    refuse_shared_writes(tokens_, device_bodies_);
    if (twins_ != nullptr && !is_for_cube_) refuse_lone_cube_kernels();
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
    auto edits = edits_;
    for (const auto& [index, prefix] : prefixes_)
      edits.try_emplace(index, tokens_[index].text).first->second.insert(0, prefix);
    for (const auto& [index, replacement] : edits) {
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
      close = (tokens_[close].opens() ? tokens_.closing(close) : close) + 1;
    }
    if (options_.is_operator) {
      size_t start = open;
      while (start > 0 && !is_one_of(tokens_[start - 1].text, {";", "{", "}", ")", "else"}))
        --start;
      return blank(start, tokens_.closing(close + 3) + 1);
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
      if (options_.watches_integers) edits_.merge(watch_cast(tokens_, i));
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
    if (options_.is_operator)
      edits_[kernel->name] = std::string(tokens_[kernel->name].text) + kOperatorKernelSuffix;
    if (kernel->parameters.empty()) blank(kernel->open + 1, kernel->close);
    edits_[kernel->open] = launch_parameters(*kernel);
    if (!kernel->body) return;
    const size_t close = tokens_.closing(*kernel->body);
    if (close == tokens_.size()) return;  // the compiler will say what is missing

    const std::string name(tokens_[kernel->name].text);
    for (size_t i = kernel->start; i < close; ++i) {
      if (tokens_[i] == "__func__" || tokens_[i] == "__FUNCTION__") edits_[i] = '"' + name + '"';
    }
    rewrite_device_body(*kernel->body);
    if (!usages_) usages_.emplace(tokens_);
    CoreUsage usage = usages_->of(kernel->start, close);
    if (is_for_cube_) {
      twins_->cube_kernels[name].has_cube_work |= usage.has_cube_work;
      return make_cube_body(*kernel, *kernel->body, close);
    }
    std::string setup = build_announcement() + workspace_setup(*kernel);
    if (twins_ != nullptr && twins_->cube_kernels.contains(name)) {
      usage.has_cube_work |= twins_->cube_kernels[name].has_cube_work;
      const CubeBody body(tokens_, *kernel, twins_->suffix);
      prefixes_[kernel->start] = body.declaration() + "; ";
      setup += fmt::format("if (ow_core()->is_cube != 0) return {}; ", body.call());
    }
    kernel_names_.insert(name);
    edits_[*kernel->body] = fmt::format(
        "{{ {}(\"{}\", opwright_blocks, {}, opwright_stream, [=]() mutable -> void {{ {}{{",
        options_.launch_function, name, block_shape(usage), setup);
    edits_[close] = "}}); }";
    if (options_.adds_entry_points && !has_specifier(*kernel, "template") &&
        !has_specifier(*kernel, "static")) {
      edits_[close] += result_.entry_points.emplace_back(tokens_, *kernel).definitions();
    }
  }

  static std::string launch_parameters(const Declarator& kernel) {
    return fmt::format("(uint32_t opwright_blocks, void*, void* opwright_stream{}",
                       kernel.parameters.empty() ? "" : ", ");
  }

  std::string block_shape(const CoreUsage& usage) const {
    if (const auto mark = usage.shape_mark)
      return tokens_.spelling(*mark + 1, tokens_.closing(*mark + 1) + 1);
    if (!usage.has_cube_work) return std::string(usage.block_shape());
    return fmt::format("::opwright::inferred_shape({})", usage.block_shape());
  }

  // The kernel keeps its host function, so that launches instantiate the same templates here.
  void make_cube_body(const Declarator& kernel, size_t open, size_t close) {
    const CubeBody body(tokens_, kernel, twins_->suffix);
    prefixes_[kernel.start] = body.declaration() + " __attribute__((used)); ";
    edits_[kernel.open] =
        replace_all(replace_all(edits_[kernel.open], "opwright_blocks", ""), "opwright_stream", "");
    edits_[open] = fmt::format("{{ {}; }} {} {{ {{", body.call(), body.definition_head());
    edits_[close] = "}}";
  }

  void refuse_lone_cube_kernels() const {
    for (const auto& [name, usage] : twins_->cube_kernels) {
      if (kernel_names_.contains(name)) continue;
      fail(OW_UNSUPPORTED,
           "kernel {} exists only behind __DAV_C220_CUBE__, which opwright does not support yet. "
           "Put the condition inside its body",
           name);
    }
  }

  std::string build_announcement() const {
    if (options_.has_auto_sync && !options_.watches_integers) return {};
    return fmt::format("if (ow_observed != 0) ow_announce_build({} | {}); ",
                       options_.has_auto_sync ? "0" : "OW_NO_AUTO_SYNC",
                       options_.watches_integers ? "OW_WATCHES_INTEGERS" : "0");
  }

  std::string workspace_setup(const Declarator& kernel) const {
    for (const Declarator::Parameter& parameter : kernel.parameters) {
      if (tokens_[parameter.first] == kSystemWorkspaceMark && parameter.name &&
          options_.workspace_from_end == 0) {
        return fmt::format("::AscendC::SetSysWorkspaceForce({}); ", tokens_[*parameter.name].text);
      }
    }
    const size_t from_end = options_.workspace_from_end;
    if (from_end == 0 || from_end > kernel.parameters.size()) return {};
    const auto name = kernel.parameters[kernel.parameters.size() - from_end].name;
    return name ? fmt::format("::opwright::ascendc::split_workspace({}); ", tokens_[*name].text)
                : "";
  }

  std::string_view text_;
  Tokens tokens_;
  RewriteOptions options_;
  Twins* twins_;  // null for a source with one variant
  bool is_for_cube_;
  std::map<size_t, std::string> edits_;  // by token
  std::map<size_t, std::string> prefixes_;
  std::optional<CoreUsageFinder> usages_;
  std::set<std::string> kernel_names_;
  Scopes scopes_{tokens_};
  std::vector<size_t> device_bodies_;
  Rewritten result_;
};

}  // namespace

Rewritten rewrite(std::string_view preprocessed, const RewriteOptions& options) {
  const auto variants = CoreVariants::split(preprocessed);
  if (!variants.cube) return Rewriter(preprocessed, options).run();
  Twins twins = {fmt::format("{}{}", kCubeBodyMark, digest(preprocessed))};
  const Rewritten cube = Rewriter(*variants.cube, options, &twins, true).run();
  Rewritten both = Rewriter(variants.vector, options, &twins).run();
  both.text = CoreVariants{cube.text, both.text}.joined();
  return both;
}

}  // namespace opwright::toolchain
