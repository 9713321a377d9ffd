#include "opbuild/operator_json.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/ascii.h"
#include "base/error.h"
#include "toolchain/sources.h"
#include "toolchain/text.h"

namespace opwright::opbuild {
namespace {

using Json = nlohmann::json;

const Json& member(const Json& object, const char* key, const std::string& owner) {
  if (!object.is_object() || !object.contains(key))
    fail(OW_INVALID_ARGUMENT, "{} has no \"{}\"", owner, key);
  return object[key];
}

// It goes into code.
std::string name_in(const Json& object, const char* key, const std::string& owner) {
  if (!member(object, key, owner).is_string())
    fail(OW_INVALID_ARGUMENT, "the \"{}\" of {} is no text", key, owner);
  std::string name = ascii::trimmed(member(object, key, owner).get<std::string>());
  if (!is_identifier(name))
    fail(OW_INVALID_ARGUMENT, "the name '{}' may hold only letters, digits and _", name);
  return name;
}

// A list, or one text with commas.
std::vector<std::string> texts_in(const Json& value) {
  auto texts = value.is_string() ? toolchain::split(value.get<std::string>(), ',')
                                 : value.get<std::vector<std::string>>();
  std::transform(texts.begin(), texts.end(), texts.begin(), ascii::trimmed);
  return texts;
}

std::string option_in(const Json& object, const std::string& owner) {
  std::string option = ascii::upper_case(ascii::trimmed(object.value("param_type", "required")));
  if (!toolchain::is_one_of(option, {"REQUIRED", "OPTIONAL", "DYNAMIC"}))
    fail(OW_INVALID_ARGUMENT, "the param_type of {} must be required, optional or dynamic", owner);
  return option;
}

std::string declare_port(const char* side, const std::string& name, const Json& port) {
  const std::vector<std::string> dtypes = texts_in(member(port, "type", name));
  const std::vector<std::string> formats = texts_in(port.value("format", Json("ND")));
  if (dtypes.empty() || (formats.size() != dtypes.size() && formats.size() != 1)) {
    fail(OW_INVALID_ARGUMENT, "{} lists {} types and {} formats, which go together by position",
         name, dtypes.size(), formats.size());
  }
  std::string dtype_list;
  std::string format_list;
  for (size_t i = 0; i < dtypes.size(); ++i) {
    const char* comma = i > 0 ? ", " : "";
    dtype_list += fmt::format("{}ge::{}", comma, vendor_dtype_constant(parse_dtype(dtypes[i])));
    format_list += fmt::format("{}ge::FORMAT_{}", comma,
                               ow_format_name(parse_format(formats[i % formats.size()])));
  }
  return fmt::format(R"(    this->{0}("{1}")
        .ParamType({2})
        .DataType({{{3}}})
        .Format({{{4}}})
        .UnknownShapeFormat({{{4}}});
)",
                     side, name, option_in(port, name), dtype_list, format_list);
}

// Numbers, lists and flags also come in quotes. Nothing but those reaches the code.
std::string literal_of(const Json& given, const std::string& owner) {
  Json value = given;
  if (given.is_string())
    value = Json::parse(ascii::lower_case(given.get<std::string>()), nullptr, false);
  if (value.is_number() || value.is_boolean()) return value.dump();
  if (!value.is_array())
    fail(OW_INVALID_ARGUMENT, "the default_value of {} is no number, flag or list", owner);
  std::string text;
  for (const Json& element : value) text += (text.empty() ? "" : ", ") + literal_of(element, owner);
  return "{" + text + "}";
}

std::string declare_attribute(const Json& attribute, const std::string& owner) {
  const std::string name = name_in(attribute, "name", "an attribute of " + owner);
  const std::string type = ascii::trimmed(member(attribute, "type", name).get<std::string>());
  std::string call = is_same_name(type, "str") ? "String" : "";
  for (const char* known :
       {"Int", "Float", "Bool", "String", "ListInt", "ListFloat", "ListBool", "ListListInt"}) {
    if (is_same_name(type, known)) call = known;
  }
  if (call.empty()) {
    fail(OW_INVALID_ARGUMENT,
         "the type of {} must be int, float, bool, string, list_int, list_float, list_bool or "
         "list_list_int",
         name);
  }
  const Json given = attribute.value("default_value", Json());
  std::string value;
  if (call == "String" && given.is_string()) {
    value = given.dump();
  } else if (!given.is_null() && given != Json("")) {
    value = literal_of(given, name);
  }
  return fmt::format("    this->Attr(\"{}\").AttrType({}).{}({});\n", name,
                     option_in(attribute, name), call, value);
}

OperatorSketch read_operator(const Json& op) {
  OperatorSketch sketch{name_in(op, "op", "an operator")};
  std::set<std::string> parameters = {"workspace", "tiling"};
  for (const auto& [key, side] : {std::pair("input_desc", "Input"), {"output_desc", "Output"}}) {
    std::set<std::string> names;
    for (const Json& port : op.value(key, Json::array())) {
      std::string name = name_in(port, "name", fmt::format("an entry of {}", key));
      if (!names.insert(name).second) fail(OW_INVALID_ARGUMENT, "{} lists {} twice", key, name);
      sketch.declarations += declare_port(side, name, port);
      while (!parameters.insert(name).second) name += "_ref";
      sketch.kernel_parameters += fmt::format("GM_ADDR {}, ", name);
    }
  }
  if (sketch.declarations.empty())
    fail(OW_INVALID_ARGUMENT, "{} has no \"input_desc\" and no \"output_desc\"", sketch.name);
  for (const Json& attribute : op.value("attr", op.value("attr_desc", Json::array())))
    sketch.declarations += declare_attribute(attribute, sketch.name);
  return sketch;
}

}  // namespace

std::vector<OperatorSketch> read_operator_json(const fs::path& file) {
  const std::string text = toolchain::source_text(file);
  try {
    Json all = Json::parse(text, nullptr, true, true);
    if (all.is_object()) all = Json::array({all});
    std::vector<OperatorSketch> sketches;
    for (const Json& op : all) sketches.push_back(read_operator(op));
    if (sketches.empty()) fail(OW_INVALID_ARGUMENT, "it describes no operator");
    return sketches;
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    fail(OW_INVALID_ARGUMENT, "{}: {}", file.string(), cause.substr(cause.find("] ") + 2));
  } catch (const Error& error) {
    fail(error.status(), "{}: {}", file.string(), error.what());
  }
}

}  // namespace opwright::opbuild
