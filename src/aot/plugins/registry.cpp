#include "aot/plugins/registry.h"

#include "firmware/lowerings.h"

namespace opwright::aot {

using firmware::require;

std::shared_ptr<ow_aot_object> Hook::share(const ow_aot_object& object) {
  return {new ow_aot_object(object), [](ow_aot_object* held) {
            if (held->release != nullptr) held->release(held->self);
            delete held;
          }};
}

Registry::Registry(bool allows_override) : allows_override_(allows_override) {
  for (const auto& each : firmware::portable_lowerings()) {
    for (Table& table : tables_) table[each.first];
  }
}

void Registry::add(ow_aot_table table, const std::string& key, Hook hook, bool overwrites) {
  require(table == OW_AOT_PARSERS || table == OW_AOT_OPERATORS, "the table is not known");
  const char* const kind = table == OW_AOT_PARSERS ? "parser" : "operator class";
  require(!is_frozen_,
          "the registry is frozen; register the {} of {} in a customizer, and pass that to "
          "build_default_registry_context",
          kind, key);
  require(!key.empty() && hook.call != nullptr, "the {} or its key is empty", kind);
  for (const char* control :
       {"IF", "WHILE", "CALL_ONCE", "VAR_HANDLE", "READ_VARIABLE", "ASSIGN_VARIABLE"})
    require(key != control, "{} is part of a model's structure, and cannot be replaced", key);
  require(!firmware::portable_lowerings().contains(key) || (allows_override_ && overwrites),
          "{} is a built-in operator. Replacing its {} takes both allow_override on the context "
          "(--allow-override) and overwrite on the registration",
          key, kind);
  require(overwrites || !tables_[table].contains(key),
          "the {} of {} is already registered; pass overwrite to replace it", kind, key);
  tables_[table][key] = std::move(hook);
}

const Hook* Registry::find(ow_aot_table table, std::string_view key) const {
  const auto found = tables_[table].find(key);
  return found == tables_[table].end() || found->second.call == nullptr ? nullptr : &found->second;
}

std::vector<std::string> Registry::added_keys(ow_aot_table table) const {
  std::vector<std::string> keys;
  for (const auto& [key, hook] : tables_[table]) {
    if (hook.call != nullptr) keys.push_back(key);
  }
  return keys;
}

}  // namespace opwright::aot
