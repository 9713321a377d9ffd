#include "torchify/memory_calls.h"

#include <fmt/format.h>

namespace opwright::torchify {
namespace {

using Kind = Transfer::Kind;

bool copies(const Word& name, const std::vector<Code>& arguments, std::string_view direction) {
  return name.is_any({"aclrtMemcpy", "aclrtMemcpyAsync"}) && arguments.size() >= 5 &&
         arguments[4].has(direction);
}

bool allocates_on_host(const Word& name, const std::vector<Code>& arguments) {
  return name == "aclrtMallocHost" && arguments.size() == 2;
}

}  // namespace

bool is_memory_call(std::string_view name) {
  return name.starts_with("aclrtMalloc") || name.starts_with("aclrtMemcpy") ||
         name.starts_with("aclrtMemset");
}

std::vector<DeviceEffect> device_effects(const Word& name, const std::vector<Code>& arguments) {
  std::vector<DeviceEffect> effects;
  if (name.text.starts_with("aclrtMalloc") && arguments.size() >= 2 &&
      !allocates_on_host(name, arguments))
    effects.push_back({Kind::kAllocation, arguments[0], {}, arguments[1]});
  if (name.text.starts_with("aclrtMemset") && arguments.size() >= 4)
    effects.push_back({Kind::kFill, arguments[0], arguments[2], arguments[3]});
  if (copies(name, arguments, "ACL_MEMCPY_HOST_TO_DEVICE"))
    effects.push_back({Kind::kCopyIn, arguments[0], arguments[2], arguments[3]});
  if (copies(name, arguments, "ACL_MEMCPY_DEVICE_TO_HOST"))
    effects.push_back({Kind::kCopyOut, arguments[2], arguments[0], arguments[3]});
  return effects;
}

Code host_equivalent(const HostProgram& program, const Word& name,
                     const std::vector<Code>& arguments) {
  if (copies(name, arguments, "ACL_MEMCPY_HOST_TO_HOST"))
    return Code(fmt::format("std::memcpy({}, {}, {})", arguments[0].text(), arguments[2].text(),
                            arguments[3].text()));
  if (!allocates_on_host(name, arguments)) return {};
  const Code address = without_casts(arguments[0]);
  const std::string target =
      address[0] == "&" ? without_casts(address.part(1)).text() : "*" + address.grouped().text();
  const Variable* pointer = program.variable(target);
  const std::string type =
      pointer != nullptr ? pointer->type.text() : "std::decay_t<decltype(" + target + ")>";
  return Code(fmt::format("{} = static_cast<{}>(malloc({}))", target, type, arguments[1].text()));
}

}  // namespace opwright::torchify
