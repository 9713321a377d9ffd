// The classes in which an operator is declared. They only collect what is said. Needs only C++11.
#pragma once

#include <list>
#include <string>
#include <utility>
#include <vector>

#include "graph/operator.h"
#include "opwright_host/functions.h"

namespace opwright {
namespace host {

class DescribedOperator;

// References to the elements stay good, and so does their order.
template <typename Named>
Named& find_or_add(std::list<Named>& all, const char* name) {
  for (Named& each : all) {
    if (each.opwright_name() == name) return each;
  }
  all.emplace_back(name);
  return all.back();
}

}  // namespace host
}  // namespace opwright

namespace ops {

enum Option { IGNORE = 0, OPTIONAL = 1, REQUIRED = 2, DYNAMIC = 3 };
enum class DependScope { ALL, TILING };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class FormatCheckOption { DEFAULT, STRICT };

class OpParamDef {
 public:
  explicit OpParamDef(const char* name) : name_(name) {}

  OpParamDef& ParamType(Option option) {
    option_ = option;
    return *this;
  }
  OpParamDef& DataType(const std::vector<ge::DataType>& dtypes) {
    dtypes_.assign(dtypes.begin(), dtypes.end());
    return *this;
  }
  OpParamDef& Format(const std::vector<ge::Format>& formats) {
    formats_.assign(formats.begin(), formats.end());
    return *this;
  }
  OpParamDef& DataTypeList(const std::vector<ge::DataType>& dtypes) {
    return DataType(dtypes).with(OW_PORT_FREE_DTYPES);
  }
  OpParamDef& FormatList(const std::vector<ge::Format>& formats) {
    return Format(formats).with(OW_PORT_FREE_FORMATS);
  }

  OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL) {
    const uint32_t flags[] = {
        OW_PORT_FOLLOWS_DTYPE | OW_PORT_FOLLOWS_FORMAT | OW_PORT_FOLLOWS_SHAPE,
        OW_PORT_FOLLOWS_DTYPE, OW_PORT_FOLLOWS_FORMAT, OW_PORT_FOLLOWS_SHAPE};
    followed_ = input;
    return with(flags[static_cast<int>(what)]);
  }
  OpParamDef& ValueDepend(Option option, DependScope scope = DependScope::ALL) {
    if (option == IGNORE) return *this;
    if (scope == DependScope::ALL) with(OW_PORT_INFERENCE_READS);
    return with(OW_PORT_TILING_READS);
  }
  OpParamDef& IgnoreContiguous() { return with(OW_PORT_ANY_STRIDES); }
  OpParamDef& InitValue(uint64_t value) {
    starts_above_zero_ = value != 0;
    return with(OW_PORT_STARTS_AT_ZERO);
  }

  // A view is made dense for the kernel in any case, and there is one kernel for all shapes.
  OpParamDef& AutoContiguous() { return *this; }
  OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>& /*formats*/) { return *this; }
  OpParamDef& Version(uint32_t /*version*/) { return *this; }
  OpParamDef& Comment(const char* /*text*/) { return *this; }

  const std::string& opwright_name() const { return name_; }

 private:
  friend class opwright::host::DescribedOperator;

  OpParamDef& with(uint32_t flags) {
    flags_ |= flags;
    return *this;
  }

  std::string name_;
  Option option_ = REQUIRED;
  uint32_t flags_ = 0;
  bool starts_above_zero_ = false;
  std::vector<int32_t> dtypes_;
  std::vector<int32_t> formats_;
  std::string followed_;
};

class OpAttrDef {
 public:
  explicit OpAttrDef(const char* name) : name_(name) {}

  OpAttrDef& AttrType(Option option) {
    is_required_ = option != OPTIONAL;
    return *this;
  }

  OpAttrDef& Int(int64_t value = 0) { return ListInt({value}).as(OW_VALUE_INT); }
  OpAttrDef& Float(float value = 0) { return ListFloat({value}).as(OW_VALUE_FLOAT); }
  OpAttrDef& Bool(bool value = false) { return ListBool({value}).as(OW_VALUE_BOOL); }
  OpAttrDef& String(const char* value = "") {
    const std::string text = value;
    bytes_.assign(text.begin(), text.end());
    return as(OW_VALUE_TEXT);
  }
  OpAttrDef& ListInt(const std::vector<int64_t>& values = {}) {
    return ListListInt({values}).as(OW_VALUE_INTS);
  }
  OpAttrDef& ListFloat(const std::vector<float>& values = {}) {
    floats_.assign(values.begin(), values.end());
    return as(OW_VALUE_FLOATS);
  }
  OpAttrDef& ListBool(const std::vector<bool>& values = {}) {
    bytes_.assign(values.begin(), values.end());
    return as(OW_VALUE_BOOLS);
  }
  OpAttrDef& ListListInt(const std::vector<std::vector<int64_t>>& values = {}) {
    int_lists_ = values;
    return as(OW_VALUE_INT_LISTS);
  }

  OpAttrDef& Version(uint32_t /*version*/) { return *this; }
  OpAttrDef& Comment(const char* /*text*/) { return *this; }

  const std::string& opwright_name() const { return name_; }

 private:
  friend class opwright::host::DescribedOperator;

  OpAttrDef& as(ow_value_kind kind) {
    kind_ = kind;
    return *this;
  }

  std::string name_;
  bool is_required_ = true;
  ow_value_kind kind_ = OW_VALUE_ABSENT;
  std::vector<std::vector<int64_t>> int_lists_;
  std::vector<double> floats_;
  std::vector<uint8_t> bytes_;
};

class OpAICoreConfig {
 public:
  OpAICoreConfig() = default;
  explicit OpAICoreConfig(const char* /*chip*/) {}

  // These replace the operator's own on this chip.
  OpParamDef& Input(const char* name) { return opwright::host::find_or_add(inputs_, name); }
  OpParamDef& Output(const char* name) { return opwright::host::find_or_add(outputs_, name); }

  OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value) {
    if (std::string(key) == "opFile.value") kernel_file_ = value;
    if (std::string(key) == "opInterface.value") kernel_name_ = value;
    return *this;
  }

  // These steer the vendor's graph compiler.
  OpAICoreConfig& DynamicCompileStaticFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& DynamicFormatFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& DynamicRankSupportFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& DynamicShapeSupportFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& NeedCheckSupportFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& PrecisionReduceFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& AsyncFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& RangeLimitValue(const char* /*value*/) { return *this; }

 private:
  friend class opwright::host::DescribedOperator;

  std::list<OpParamDef> inputs_;
  std::list<OpParamDef> outputs_;
  std::string kernel_file_;
  std::string kernel_name_;
};

class OpAICoreDef {
 public:
  using Check = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);

  OpAICoreDef& SetTiling(opwright::host::Function<gert::TilingContext> function) {
    functions_.tile = function;
    return *this;
  }
  OpAICoreDef& SetTilingParse(opwright::host::Function<gert::TilingParseContext> function) {
    functions_.parse = function;
    return *this;
  }
  OpAICoreDef& AddConfig(const char* chip, const OpAICoreConfig& config = OpAICoreConfig()) {
    configs_.emplace_back(chip, config);
    return *this;
  }

  // Only the vendor's graph compiler calls these.
  OpAICoreDef& SetCheckSupport(Check /*function*/) { return *this; }
  OpAICoreDef& SetOpSelectFormat(Check /*function*/) { return *this; }
  OpAICoreDef& SetOpSupportInfo(Check /*function*/) { return *this; }
  OpAICoreDef& SetOpSpecInfo(Check /*function*/) { return *this; }

 private:
  friend class OpDef;
  friend class opwright::host::DescribedOperator;

  opwright::host::Functions functions_;
  std::vector<std::pair<std::string, OpAICoreConfig>> configs_;
};

class OpDef {
 public:
  explicit OpDef(const char* name) : name_(name) {}

  OpParamDef& Input(const char* name) { return ports_.Input(name); }
  OpParamDef& Output(const char* name) { return ports_.Output(name); }
  OpAttrDef& Attr(const char* name) { return opwright::host::find_or_add(attributes_, name); }
  OpAICoreDef& AICore() { return core_; }

  OpDef& SetInferShape(opwright::host::Function<gert::InferShapeContext> function) {
    core_.functions_.infer_shapes = function;
    return *this;
  }
  OpDef& SetInferDataType(opwright::host::Function<gert::InferDataTypeContext> function) {
    core_.functions_.infer_dtypes = function;
    return *this;
  }

  // Only the vendor's graph compiler uses these.
  OpDef& SetInferShapeRange(opwright::host::Function<gert::InferShapeRangeContext> /*function*/) {
    return *this;
  }
  OpDef& FormatMatchMode(FormatCheckOption /*option*/) { return *this; }
  OpDef& EnableFallBack() { return *this; }

 private:
  friend class opwright::host::DescribedOperator;

  std::string name_;
  OpAICoreConfig ports_;
  std::list<OpAttrDef> attributes_;
  OpAICoreDef core_;
};

}  // namespace ops
