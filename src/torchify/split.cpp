#include "torchify/split.h"

#include <fmt/format.h>

#include <algorithm>

#include "toolchain/text.h"

namespace opwright::torchify {
namespace {

using Kind = Piece::Kind;

// A set of these.
using Parts = unsigned;
constexpr Parts kTiling = 1;
constexpr Parts kKernel = 2;
constexpr Parts kHost = 4;

bool has_device_mark(const Code& code) { return code.has_any({"__aicore__", "__global__"}); }

bool is_language_word(const Word& word) {
  return word.is_any({"alignas",       "auto",        "class",  "const",  "constexpr", "define",
                      "else",          "enum",        "false",  "for",    "if",        "inline",
                      "private",       "public",      "return", "signed", "sizeof",    "static",
                      "static_assert", "static_cast", "std",    "struct", "template",  "true",
                      "typedef",       "typename",    "union",  "using",  "void",      "while",
                      "__attribute__", "packed",      "aligned"}) ||
         (word.text.ends_with("_MAX") && word.text.find("INT") < 2) ||
         (!name_has(word.text, {"half", "16_t", "float32", "float16"}) &&
          find_number_type(Code(word.text)) != nullptr) ||
         word.is_any({"int16_t", "uint16_t"});
}

// Device code can include these.
bool is_freestanding_header(std::string_view name) {
  return toolchain::is_one_of(name, {"cfloat", "climits", "cmath", "limits", "type_traits",
                                     "utility", "float.h", "limits.h", "math.h"});
}

class Splitter {
 public:
  Splitter(const Project& project, const Source& source, bool has_tiling_part)
      : project_(project),
        source_(source),
        pieces_(source.pieces),
        has_tiling_part_(has_tiling_part) {
    Code device;
    for (size_t i = 0; i < pieces_.size(); ++i) {
      if (!is_device_code(pieces_[i])) continue;
      device += pieces_[i].code;
      last_device_ = i;
    }
    device_names_ = project.reached_names(device);
    for (size_t i = 0; i < pieces_.size(); ++i) parts_.push_back(parts_of(i));
    place_structure();
  }

  // `lead` brings in what the part has lost.
  std::string text_of(Parts part, const std::string& lead) const {
    std::string text;
    bool is_led = false;
    for (size_t i = 0; i < pieces_.size(); ++i) {
      if (!is_led && is_place_for_lead(i, part)) {
        text += lead;
        is_led = true;
      }
      if ((parts_[i] & part) == 0) continue;
      text +=
          source_.text.substr(start_of(i), pieces_[i].end - std::min(pieces_[i].end, start_of(i)));
      if (!text.ends_with('\n') && (i + 1 == pieces_.size() || (parts_[i + 1] & part) == 0))
        text += newline();
    }
    if (part == kHost) text += source_.text.substr(pieces_.back().end);
    return text;
  }

  // The comment that opens the file, which may be its licence.
  std::string heading() const { return source_.text.substr(0, start_of(0)); }

  std::string newline() const {
    return source_.text.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  }

 private:
  size_t start_of(size_t index) const {
    if (index > 0) return pieces_[index - 1].end;
    return source_.text.rfind('\n', pieces_[0].first) + 1;
  }

  bool is_place_for_lead(size_t index, Parts part) const {
    if (part == kHost) return starts_moved_[index];
    const bool is_header = pieces_[index].is_directive("include") || is_setting(index);
    return part == kTiling || ((parts_[index] & (kTiling | kKernel)) != 0 && !is_header);
  }

  static bool is_device_code(const Piece& piece) {
    return piece.kind == Kind::kDeclaration && has_device_mark(piece.code);
  }

  // A macro that the file does not use is meant for a header.
  bool is_setting(size_t index) const {
    const Piece& piece = pieces_[index];
    return piece.is_directive("define") && std::ranges::none_of(pieces_, [&](const Piece& other) {
             return &other != &piece && other.kind == Kind::kDeclaration &&
                    project_.reached_names(other.code).contains(piece.names[0]);
           });
  }

  bool is_tested(const Piece& macro) const {
    return std::ranges::any_of(pieces_, [&](const Piece& other) {
      return other.kind != Kind::kDirective && other.kind != Kind::kDeclaration &&
             other.code.has(macro.names[0]);
    });
  }

  // Whether it needs nothing but the language and what the tiling header has already.
  bool is_plain(const Piece& piece) const {
    const Code& code = piece.code;
    Names own(piece.names.begin(), piece.names.end());
    if (piece.is_directive("define") && piece.is_function_macro())
      own.merge(code.inside(2).names());
    for (size_t i = 1; i < code.size(); ++i) {
      const bool follows_type = code[i - 1].is_name() &&
                                !code[i - 1].is_any({"const", "constexpr", "static", "inline",
                                                     "return", "typedef", "namespace"}) &&
                                piece.kind == Kind::kDeclaration;
      const bool is_next_field =
          code[i - 1] == "," && code[i + 1].is_any({",", ";"}) && parse_class(code);
      if (follows_type || is_next_field) own.insert(code[i].text);
    }
    for (size_t i = 0; i < code.size(); ++i) {
      const bool is_known = is_language_word(code[i]) || own.contains(code[i].text) ||
                            plain_names_.contains(code[i].text);
      if (code[i] == "std" && !code[i + 2].is_any({"numeric_limits", "size_t"}) &&
          !code[i + 2].text.ends_with("_t"))
        return false;
      if (code.is_plain_name(i) && !is_known) return false;
    }
    return !code.has("namespace");
  }

  Parts parts_of_include(const Piece& piece) const {
    const std::string name = piece.included();
    if (const Source* header = project_.included(source_, name)) {
      const bool serves_device = std::ranges::any_of(header->pieces, [&](const Piece& own) {
        const auto is_used = [&](const std::string& declared) {
          return device_names_.contains(declared);
        };
        return has_device_mark(own.code) || std::ranges::any_of(own.names, is_used) ||
               (own.is_directive("include") && name_has(own.included(), {"kernel_operator"}));
      });
      return serves_device ? kKernel : kHost;
    }
    if (is_freestanding_header(name)) return kHost | (has_tiling_part_ ? kTiling : kKernel);
    if (name.starts_with("kernel_") || name.starts_with("lib/")) return kKernel;
    return piece.code[1] == "<" || name_has(name, {"acl", "tiling", "securec", "platform"})
               ? kHost
               : kKernel;
  }

  Parts parts_of(size_t index) {
    const Piece& piece = pieces_[index];
    if (piece.kind == Kind::kOpening && piece.code[0] == "namespace")
      plain_names_.merge(piece.code.names());
    if (piece.kind != Kind::kDeclaration && piece.kind != Kind::kDirective) return 0;
    if (piece.is_directive("include")) return parts_of_include(piece);
    if (piece.is_directive("pragma") && piece.code[1] == "pack")
      return kKernel | kHost | (has_tiling_part_ ? kTiling : 0);
    if (is_device_code(piece)) return kKernel;
    const bool is_early = index < last_device_;
    if (piece.code[0] == "using" && piece.names.empty())
      return is_early && !piece.code.has("std") ? kKernel : kHost;
    if (piece.code[0] == "namespace") return is_early ? kKernel : kHost;

    const bool is_used = std::ranges::any_of(
        piece.names, [&](const std::string& name) { return device_names_.contains(name); });
    const bool is_macro = piece.is_directive("define");
    const bool is_data = !parse_function(piece.code) &&
                         piece.code.has_any({"const", "constexpr", "struct"}) &&
                         !piece.code.has("extern");
    const bool is_shared = is_early && (is_used || (is_macro ? is_tested(piece) : is_data));
    if (is_shared && has_tiling_part_ && is_plain(piece)) {
      plain_names_.insert(piece.names.begin(), piece.names.end());
      return kTiling;
    }
    return is_early && (is_used || (is_macro && (is_setting(index) || is_tested(piece)))) ? kKernel
                                                                                          : kHost;
  }

  // A namespace or an #if goes wherever any of its contents go.
  void place_structure() {
    std::vector<size_t> open;
    starts_moved_.resize(pieces_.size());
    for (size_t i = 0; i < pieces_.size(); ++i) {
      if (pieces_[i].kind == Kind::kOpening) open.push_back(i);
      if (pieces_[i].kind == Kind::kClosing && !open.empty()) {
        close(open.back(), i);
        open.pop_back();
      } else if ((parts_[i] & kHost) == 0 && parts_[i] != 0) {
        starts_moved_[open.empty() ? i : open.front()] = true;
      }
    }
  }

  void close(size_t first, size_t last) {
    Parts all = 0;
    for (size_t i = first; i < last; ++i) all |= parts_[i];
    for (size_t i = first; i < last; ++i) {
      if (pieces_[i].kind != Kind::kSkipped || parts_[i] != 0) continue;
      const Code skipped(source_.text.substr(pieces_[i].first, pieces_[i].end - pieces_[i].first));
      const bool is_device = has_device_mark(skipped) && !skipped.has("main");
      parts_[i] = is_device ? kKernel : all == kTiling || all == kKernel ? all : kHost;
      all |= parts_[i];
    }
    for (size_t i = first; i <= last; ++i) {
      if (parts_[i] == 0) parts_[i] = all == 0 ? kHost : all;
    }
  }

  const Project& project_;
  const Source& source_;
  const std::vector<Piece>& pieces_;
  bool has_tiling_part_;
  size_t last_device_ = 0;
  Names device_names_;
  Names plain_names_;
  std::vector<Parts> parts_;
  std::vector<bool> starts_moved_;  // at the outermost level
};

}  // namespace

Split split_source(const Project& project, const Source& source, const std::string& tiling_name,
                   const std::string& kernel_name) {
  const Splitter splitter(project, source, !tiling_name.empty());
  const auto part = [&](Parts which, const std::string& lead) {
    return splitter.heading() +
           splitter.text_of(which, toolchain::replace_all(lead, "\n", splitter.newline()));
  };
  return {part(kTiling, "#pragma once\n\n#include <cstddef>\n#include <cstdint>\n"),
          part(kKernel, tiling_name.empty() ? "" : fmt::format("#include \"{}\"\n", tiling_name)),
          part(kHost, fmt::format("#include \"../op_kernel/{}\"\n", kernel_name))};
}

}  // namespace opwright::torchify
