// Finds the data types behind a kernel's pointers, by following each to where it is cast.
#pragma once

#include <set>

#include "torchify/launch.h"

namespace opwright::torchify {

struct PointerUse {
  std::set<const NumberType*> numbers;  // several, where the kernel chooses as it runs
  bool is_structure = false;
};

PointerUse use_of(const Project& project, const Definition& kernel, const Launch& launch,
                  const Variable& parameter);

}  // namespace opwright::torchify
