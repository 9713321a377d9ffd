#include "check/scene.h"

namespace opwright::check {

std::string Scene::buffer_at(const Access& access, uintptr_t address) const {
  if (access.allocation != nullptr) return access.allocation->describe();
  const uint32_t memory = access.span->memory;
  const char* name = aicore::memory_name(memory);
  if (memory == OW_GLOBAL) return name;
  const Buffer* buffer = buffers.at(address);
  if (buffer == nullptr)
    return fmt::format("{} at address {}", name,
                       core.memory().offset_of(reinterpret_cast<void*>(address), memory));
  const std::string made = session.sites.line_of(buffer->site, now.site);
  return fmt::format("{} in {} from {}", buffer->is_of_queue ? "a queue's buffer" : "the TBuf",
                     name, made);
}

void Scene::name_buffer(report::Finding& finding, const Access& access, uintptr_t address) const {
  if (access.allocation != nullptr) return name_allocation(finding, *access.allocation);
  finding.buffer = buffer_at(access, address);
  if (const Buffer* buffer = buffers.at(address))
    session.sites.add_context(finding, buffer->site, "the buffer is made here");
}

}  // namespace opwright::check
