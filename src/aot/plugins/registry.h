// The parsers and operator classes that plug-ins add to the built-in ones.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "opwright/convert.h"

namespace opwright::aot {

// Copies share the object, and the last releases it.
struct Hook {
  Hook() = default;
  explicit Hook(const ow_aot_hook& hook) : call(hook.call), object(share(hook.object)) {}

  static std::shared_ptr<ow_aot_object> share(const ow_aot_object& object);

  decltype(ow_aot_hook::call) call = nullptr;  // null for a built-in one
  std::shared_ptr<ow_aot_object> object;
};

class Registry {
 public:
  using Table = std::map<std::string, Hook, std::less<>>;

  explicit Registry(bool allows_override = false);

  void add(ow_aot_table table, const std::string& key, Hook hook, bool overwrites);
  void freeze() { is_frozen_ = true; }
  bool is_frozen() const { return is_frozen_; }

  const Table& table(ow_aot_table table) const { return tables_.at(table); }
  // These know only what plug-ins added.
  const Hook* find(ow_aot_table table, std::string_view key) const;
  std::vector<std::string> added_keys(ow_aot_table table) const;

 private:
  std::array<Table, 2> tables_;
  bool allows_override_;
  bool is_frozen_ = false;
};

}  // namespace opwright::aot
