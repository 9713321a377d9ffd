// OP_ADD, and the table through which a library shows its operators. Needs only C++11.
#pragma once

#include <cstdlib>

#include "opwright_host/op_def.h"
#include "opwright_host/tiling_class.h"

namespace opwright {
namespace host {

// An OpDef as an ow_operator_def, and all that that points to.
class OPWRIGHT_PRIVATE DescribedOperator {
 public:
  explicit DescribedOperator(ops::OpDef op) : op_(std::move(op)) {
    Functions functions = op_.core_.functions_;
    for (const NamedFunctions& other : separate_functions()) {
      if (other.name == op_.name_) functions.complete(other.functions);
    }
    bound_.bind(functions, definition_);
    definition_.name = op_.name_.c_str();
    describe_ports(choose_config());
    mark(functions.inputs_that_tiling_reads, OW_PORT_TILING_READS);
    mark(functions.inputs_that_inference_reads, OW_PORT_TILING_READS | OW_PORT_INFERENCE_READS);
    for (ow_port_def& input : inputs_) {
      if (functions.tiles_on_device) input.flags |= OW_PORT_DEVICE_TILING;
    }
    describe_attributes();
    describe_tiling_classes();
  }

  const ow_operator_def& definition() const { return definition_; }

 private:
  static const char* or_null(const std::string& text) {
    return text.empty() ? nullptr : text.c_str();
  }

  // That of the modelled chips, else the first.
  const ops::OpAICoreConfig& choose_config() {
    const auto& configs = op_.core_.configs_;
    for (const auto& config : configs) chips_.push_back(config.first.c_str());
    definition_.chips = chips_.data();
    definition_.chip_count = chips_.size();
    for (const char* chip : {"ascend910b", "ascend910_93"}) {
      for (const auto& config : configs) {
        if (config.first == chip) return config.second;
      }
    }
    return configs.empty() ? op_.ports_ : configs.front().second;
  }

  void describe_ports(const ops::OpAICoreConfig& config) {
    for (const auto& port : op_.ports_.inputs_) inputs_.push_back(describe(port, config.inputs_));
    for (const auto& port : op_.ports_.outputs_)
      outputs_.push_back(describe(port, config.outputs_));
    definition_.inputs = inputs_.data();
    definition_.input_count = inputs_.size();
    definition_.outputs = outputs_.data();
    definition_.output_count = outputs_.size();
    definition_.kernel_file = or_null(config.kernel_file_);
    definition_.kernel_name = or_null(config.kernel_name_);
  }

  ow_port_def describe(const ops::OpParamDef& own, const std::list<ops::OpParamDef>& replacements) {
    const ops::OpParamDef* port = &own;
    for (const auto& other : replacements) {
      if (other.name_ == own.name_) port = &other;
    }
    if (port->starts_above_zero_) definition_.problem = "an InitValue other than 0";
    const ow_arity arities[] = {OW_OPTIONAL, OW_OPTIONAL, OW_REQUIRED, OW_LIST};
    return {port->name_.c_str(),   arities[port->option_],  port->flags_,
            port->dtypes_.data(),  port->dtypes_.size(),    port->formats_.data(),
            port->formats_.size(), or_null(port->followed_)};
  }

  void mark(const std::vector<int32_t>& inputs, uint32_t flags) {
    for (const int32_t input : inputs) {
      if (static_cast<size_t>(input) < inputs_.size()) inputs_[input].flags |= flags;
    }
  }

  void describe_attributes() {
    for (const auto& attribute : op_.attributes_) {
      attributes_.push_back({attribute.name_.c_str(), attribute.is_required_, value_of(attribute)});
    }
    definition_.attributes = attributes_.data();
    definition_.attribute_count = attributes_.size();
  }

  template <typename Element>
  static ow_value view(ow_value_kind kind, const std::vector<Element>& elements) {
    return {kind, elements.size(), elements.data()};
  }

  ow_value value_of(const ops::OpAttrDef& attribute) {
    const ow_value_kind kind = attribute.kind_;
    if (kind == OW_VALUE_INT || kind == OW_VALUE_INTS) return view(kind, attribute.int_lists_[0]);
    if (kind == OW_VALUE_FLOAT || kind == OW_VALUE_FLOATS) return view(kind, attribute.floats_);
    if (kind != OW_VALUE_INT_LISTS) return view(kind, attribute.bytes_);
    lists_.emplace_back();
    for (const auto& list : attribute.int_lists_)
      lists_.back().push_back(view(OW_VALUE_INTS, list));
    return view(kind, lists_.back());
  }

  void describe_tiling_classes() {
    for (const TilingClass& each : tiling_classes()) {
      const std::string owner = each.owner;
      if (owner.compare(0, op_.name_.size(), op_.name_) != 0) continue;
      const std::string key = owner.substr(op_.name_.size());
      const bool has_key = key.size() > 1 && key[0] == '_' &&
                           key.find_first_not_of("0123456789", 1) == std::string::npos;
      if (!key.empty() && !has_key) continue;
      sources_.push_back(each.source());
      classes_.push_back({each.name, sources_.back().c_str(), has_key,
                          has_key ? std::strtoull(key.c_str() + 1, nullptr, 10) : 0});
    }
    definition_.tiling_classes = classes_.data();
    definition_.tiling_class_count = classes_.size();
  }

  ops::OpDef op_;
  ow_operator_def definition_ = {};
  BoundFunctions bound_;
  std::vector<const char*> chips_;
  std::vector<ow_port_def> inputs_;
  std::vector<ow_port_def> outputs_;
  std::vector<ow_attribute_def> attributes_;
  std::list<std::vector<ow_value>> lists_;
  std::list<std::string> sources_;
  std::vector<ow_tiling_class> classes_;
};

// Never destroyed, since queued work may outlive static objects.
class OPWRIGHT_PRIVATE Library {
 public:
  using Maker = ops::OpDef (*)();

  // Naming the entry has the compiler emit it.
  static bool add(Maker maker, ow_library_entry entry) {
    instance().makers_.push_back(maker);
    instance().entry_ = entry;
    return true;
  }

  static const ow_library_table* table() {
    static const ow_library_table described = instance().describe();
    return &described;
  }

 private:
  static Library& instance() {
    static auto* const library = new Library;
    return *library;
  }

  ow_library_table describe() {
    for (const Maker maker : makers_) {
      operators_.emplace_back(maker());
      definitions_.push_back(operators_.back().definition());
    }
    return {
        OW_LIBRARY_ABI_VERSION, definitions_.data(), definitions_.size(), nullptr, 0, nullptr, 0};
  }

  std::vector<Maker> makers_;
  ow_library_entry entry_ = nullptr;
  std::list<DescribedOperator> operators_;
  std::vector<ow_operator_def> definitions_;
};

}  // namespace host
}  // namespace opwright

extern "C" __attribute__((visibility("default"))) inline const ow_library_table*
OW_LIBRARY_ENTRY() {
  return opwright::host::Library::table();
}

#define OPWRIGHT_ADD_OPERATOR(Name, ...)                                                           \
  __attribute__((unused)) static const bool opwright_adds_##Name = ::opwright::host::Library::add( \
      []() -> ::ops::OpDef { return Name(#Name); }, &::OW_LIBRARY_ENTRY)
// A second argument, the type of its compile information, is not needed.
#define OP_ADD(...) OPWRIGHT_ADD_OPERATOR(__VA_ARGS__, )
