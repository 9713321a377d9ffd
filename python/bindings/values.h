// Python objects as attributes. All of it needs the GIL.
#pragma once

#include <nanobind/nanobind.h>

#include <list>
#include <vector>

#include "opwright/operator_library.h"

namespace opwright::python {

namespace nb = nanobind;

// Owns what its values point to.
class ValueStore {
 public:
  // Gives an absent value if the object is not of that kind.
  ow_value read(nb::handle object, uint32_t kind);

 private:
  template <typename Element, typename Read>
  ow_value read_elements(nb::handle object, uint32_t kind, Read read_one);

  std::list<std::vector<ow_value>> memory_;  // aligned for every element
};

}  // namespace opwright::python
