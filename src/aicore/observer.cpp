#include "aicore/observer.h"

#include "opwright/isa/instructions.h"

int ow_observed = 0;

namespace opwright::aicore {

Observer* current_observer = nullptr;

void set_observer(Observer* observer) {
  current_observer = observer;
  ow_observed = observer != nullptr ? 1 : 0;
}

}  // namespace opwright::aicore
