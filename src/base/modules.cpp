#include "base/modules.h"

#include <link.h>

#include <algorithm>
#include <span>

namespace opwright {

Module find_module(uintptr_t address) {
  struct Search {
    uintptr_t address;
    Module found;
  } search{address};
  const auto visit = [](dl_phdr_info* info, size_t, void* data) {
    Module module{UINTPTR_MAX, 0, info->dlpi_name};
    for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD) continue;
      const uintptr_t begin = info->dlpi_addr + segment.p_vaddr;
      module.begin = std::min(module.begin, begin);
      module.end = std::max<uintptr_t>(module.end, begin + segment.p_memsz);
    }
    auto& wanted = *static_cast<Search*>(data);
    if (!module.holds(wanted.address)) return 0;
    wanted.found = module;
    return 1;
  };
  dl_iterate_phdr(visit, &search);
  return search.found;
}

}  // namespace opwright
