#include "aot/emit/kernel_library.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "aot/embedded.h"
#include "base/ascii.h"
#include "base/error.h"
#include "base/pages.h"

namespace opwright::aot {
namespace {

// ow_map<int8_t, ow_abs_int8> is ow_map_int8_abs_int8.
std::string mangled(std::string name, const std::vector<std::string>& arguments) {
  for (std::string_view argument : arguments) {
    if (is_ours(argument)) argument.remove_prefix(3);
    if (argument.ends_with("_t")) argument.remove_suffix(2);
    name += '_';
    for (const char each : argument) {
      if (ascii::is_in_name(each)) name += each;
      if (each == '-') name += "minus";
    }
  }
  return name;
}

bool is_qualifier(std::string_view word) {
  return word == "inline" || word == "constexpr" || word == "static";
}

}  // namespace

KernelLibrary::KernelLibrary(const std::vector<std::string>& sources) {
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.path.starts_with("kernels/")) add(file.text);
  }
  for (const std::string& source : sources) add(source);
}

void KernelLibrary::add(std::string_view source) {
  for (Declaration& declaration : declarations_in(source)) {
    const auto shared = std::make_shared<const Declaration>(std::move(declaration));
    for (const std::string& name : shared->names) {
      // The module defines these itself, for any compiler.
      if (name == "OW_NOINLINE" || name == "OW_ALWAYS_INLINE") continue;
      const auto [entry, is_new] = declarations_.emplace(name, shared);
      if (!is_new && !std::ranges::equal(entry->second->tokens, shared->tokens, {}, &Token::text,
                                         &Token::text))
        fail(OW_INTERNAL_ERROR, "the kernel library defines {} twice", name);
    }
  }
}

std::string KernelLibrary::translate(std::span<const Token> tokens, const Bindings& bindings) {
  std::string text;
  for (size_t position = 0; position < tokens.size(); ++position) {
    const Token& token = tokens[position];
    const bool is_code = token.kind == Token::kCode;
    const bool is_member =
        position > 0 &&
        (tokens[position - 1].text == "." ||
         (position > 1 && tokens[position - 2].text == "-" && tokens[position - 1].text == ">"));
    if (const auto bound = bindings.find(token.text);
        is_code && !is_member && bound != bindings.end()) {
      text += bound->second;
    } else if (is_code && token.text == "constexpr" && text.ends_with("if ")) {
      ++position;
    } else if (token.kind == Token::kComment && token.text.find("NOLINT") != std::string::npos) {
      text.erase(text.find_last_not_of(' ') + 1);
    } else if (token.kind == Token::kComment || !is_ours(token.text)) {
      text += token.text;
    } else {
      std::vector<std::string> arguments;
      if (is_code && position + 1 < tokens.size() && tokens[position + 1].text == "<") {
        for (const auto& words : bracketed(tokens, ++position)) {
          const std::string argument = fmt::format("{}", fmt::join(words, ""));
          arguments.push_back(translate(tokens_of(argument), bindings));
        }
      }
      text += instantiate(std::string(token.text), arguments);
    }
  }
  return text;
}

std::string KernelLibrary::instantiate(const std::string& name,
                                       const std::vector<std::string>& arguments) {
  auto found = declarations_.find(fmt::format("{}<{}>", name, fmt::join(arguments, ",")));
  Bindings bindings;
  if (found == declarations_.end()) {
    found = declarations_.find(name);
    if (found == declarations_.end()) return name;
    const std::vector<std::string_view>& parameters = found->second->template_parameters;
    if (parameters.size() != arguments.size())
      fail(OW_INTERNAL_ERROR, "{} takes {} template arguments, not {}", name, parameters.size(),
           arguments.size());
    for (size_t i = 0; i < parameters.size(); ++i) {
      const bool is_word = tokens_of(arguments[i]).size() == 1;
      bindings[parameters[i]] = is_word ? arguments[i] : "(" + arguments[i] + ")";
    }
  }
  const Declaration& declaration = *found->second;
  std::string c_name = mangled(name, arguments);
  if (!arguments.empty() && declarations_.contains(c_name)) c_name += "_instance";
  if (!begun_.insert(declaration.names.size() > 1 ? declaration.names[0] : c_name).second)
    return c_name;

  std::vector<Token> tokens = declaration.tokens;
  if (declaration.kind != Declaration::kVerbatim) {
    auto own = std::ranges::find(tokens, name, &Token::text);
    own->text = c_name;
    own->kind = Token::kComment;  // so that it is copied as it is
    if (size_t end = own - tokens.begin() + 1; tokens[end].text == "<") {
      bracketed(tokens, end);
      tokens.erase(own + 1, tokens.begin() + end + 1);
    }
    for (size_t i = 0; tokens[i].text != c_name;) {
      if (is_qualifier(tokens[i].text)) {
        tokens.erase(tokens.begin() + i, tokens.begin() + i + 2);
      } else {
        ++i;
      }
    }
  }
  std::string text = translate(tokens, bindings);
  instances_.push_back({&declaration, c_name, std::move(text)});
  return c_name;
}

const KernelSignature& KernelLibrary::use(const std::string& kernel) {
  const std::string name = translate(tokens_of(kernel), {});
  const auto [entry, is_new] = entries_.try_emplace(name, KernelSignature{name});
  KernelSignature& signature = entry->second;
  if (!is_new) return signature;
  const auto instance = std::ranges::find(instances_, name, &Instance::name);
  if (instance == instances_.end()) fail(OW_INTERNAL_ERROR, "there is no kernel {}", kernel);
  const std::vector<Token> tokens = tokens_of(instance->text);
  size_t position = 0;
  for (; tokens[position].text != name; ++position)
    signature.returns_status |= tokens[position].text == "int32_t";
  for (const auto& words : bracketed(tokens, ++position)) {
    const auto star = std::ranges::find(words, "*");
    if (star != words.end())
      signature.pointees.push_back(fmt::format("{}", fmt::join(words.begin(), star, " ")));
  }
  return signature;
}

std::string KernelLibrary::source() const {
  std::string all;
  for (const auto& [declaration, name, text] : instances_) {
    all += "\n" + declaration->comment;
    if (declaration->kind == Declaration::kStruct) {
      all += fmt::format("typedef {} {};\n", text.substr(0, text.size() - 1), name);
    } else if (declaration->kind == Declaration::kFunction) {
      const std::string_view head = std::string_view(text).substr(0, text.find(name));
      const auto says = [&](const char* word) { return head.find(word) != std::string::npos; };
      // Inlined into the model's one long function, kernels would add up their code and stack.
      const char* inlining = says("OW_ALWAYS_INLINE")                                   ? "inline "
                             : says("OW_NOINLINE") || says("noinline") || says("naked") ? ""
                             : entries_.contains(name) ? "OW_NOINLINE "
                             : says("OW_")             ? ""
                                                       : "inline ";
      all += fmt::format("static {}{}\n", inlining, text);
    } else {
      const bool is_table = declaration->kind == Declaration::kTable;
      all += fmt::format("{}{}{}\n", is_table ? "static " : "",
                         is_table && !text.starts_with("const ") ? "const " : "", text);
    }
  }
  return all;
}

std::vector<KernelLibrary::Field> KernelLibrary::fields_of(const std::string& type) const {
  const auto instance = std::ranges::find(instances_, type, &Instance::name);
  if (instance == instances_.end()) return {};
  std::vector<std::string_view> words;
  for (const Token& token : tokens_of(instance->text)) {
    if (token.kind == Token::kCode) words.push_back(token.text);
  }
  std::vector<Field> fields;
  for (auto word = std::ranges::find(words, "{") + 1; *word != "}"; ++word) {
    const std::string field_type(*word);
    do {
      Field& field = fields.emplace_back(Field{field_type, word[1]});
      for (word += 2; *word == "["; word += 3)
        field.lengths.push_back(std::stoul(std::string(word[1])));
    } while (*word == ",");
  }
  return fields;
}

size_t KernelLibrary::alignment_of(const std::string& type) const {
  size_t alignment = 0;
  for (const Field& field : fields_of(type))
    alignment = std::max(alignment, alignment_of(field.type));
  return alignment > 0 ? alignment : bytes_of_scalar(type);
}

std::string KernelLibrary::value_of(const std::string& type, std::span<const size_t> lengths,
                                    std::string_view bytes, size_t& offset) const {
  const size_t alignment = alignment_of(type);
  offset = round_up(offset, alignment);
  std::vector<std::string> items;
  if (!lengths.empty()) {
    for (size_t i = 0; i < lengths[0]; ++i)
      items.push_back(value_of(type, lengths.subspan(1), bytes, offset));
    while (items.size() > 1 && items.back() == "0") items.pop_back();
    return fmt::format("{{{}}}", fmt::join(items, ", "));
  }
  const bool is_outermost = offset == 0;
  for (const Field& field : fields_of(type)) {
    items.push_back(
        fmt::format(".{} = {}", field.name, value_of(field.type, field.lengths, bytes, offset)));
  }
  if (!items.empty()) {
    offset = round_up(offset, alignment);
    if (is_outermost && offset == bytes.size()) return "{\n" + wrapped_list(items, "    ") + "}";
    return fmt::format("{{{}}}", fmt::join(items, ", "));
  }
  if (offset + alignment > bytes.size()) fail(OW_INTERNAL_ERROR, "a kernel lacks parameters");
  offset += alignment;
  return scalar_literal(type, &bytes[offset - alignment]);
}

std::string KernelLibrary::initialiser(const std::string& type, std::string_view bytes) const {
  size_t offset = 0;
  std::string text = value_of(type, {}, bytes, offset);
  if (offset != bytes.size()) fail(OW_INTERNAL_ERROR, "the parameters are no {}", type);
  return text;
}

}  // namespace opwright::aot
