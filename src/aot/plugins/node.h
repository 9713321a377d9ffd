// A node as plug-ins see it, and what they answer.
#pragma once

#include <deque>

#include "aot/emit/model.h"
#include "aot/plugins/registry.h"
#include "base/error.h"
#include "litert/flex_options.h"

// It only records, so that nothing is thrown through a plug-in's frames.
struct ow_aot_reply {
  std::optional<opwright::Error> refusal;
  std::string op_type;
  std::shared_ptr<ow_aot_object> parsed;
  bool has_init = false;
  opwright::aot::Hook emit;
  std::vector<size_t> scratch;
  std::vector<size_t> state;
  std::vector<size_t> overwritable;
  std::vector<std::pair<std::string, std::string>> files;
};

namespace opwright::aot {

class PluginNode {
 public:
  PluginNode(const firmware::Operation& operation, std::string target, std::string prefix);
  PluginNode(const PluginNode&) = delete;
  PluginNode& operator=(const PluginNode&) = delete;

  // Throws the hook's refusal.
  ow_aot_reply ask(const Hook& hook);

  const std::string& op_type() const { return op_type_; }
  void set_parsed(std::string op_type, std::shared_ptr<ow_aot_object> parsed);
  // Gives it its name, its scratch and state, and its tensors' enumerators.
  void set_step(const firmware::Step& step);

 private:
  struct Operand {
    firmware::Tensor tensor;
    std::string enumerator;
    ow_aot_tensor view;
  };

  struct Operands {
    std::deque<Operand> all;
    std::vector<const ow_aot_tensor*> views;

    ow_aot_tensors view();
  };

  void number(Operands& operands, const std::vector<firmware::Port>& ports) const;

  std::string key_;
  std::string target_;
  std::string prefix_;
  std::string custom_code_;
  std::string custom_options_;
  litert::CustomOptions options_;
  std::string options_error_;
  std::string op_type_;
  std::shared_ptr<ow_aot_object> parsed_;
  std::string name_;
  Operands inputs_;
  Operands outputs_;
  Operands scratch_;
  Operands state_;
};

}  // namespace opwright::aot
