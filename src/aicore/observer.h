#pragma once

#include "opwright/isa/shapes.h"

namespace opwright::aicore {

class Core;

// Hears of the steps that a kernel takes in its own code, between instructions. Called on the
// core's fiber. While one is set, no copy is deferred.
class Observer {
 public:
  virtual void on_queue_step(const Core& core, const ow_queue_step& step) = 0;
  virtual void on_scalar_access(const Core& core, const ow_span& span, uint32_t bytes,
                                bool writes) = 0;

 protected:
  ~Observer() = default;
};

// Only while no kernel runs. Null ends the observation.
void set_observer(Observer* observer);

// A plain global, since a dynamic thread_local would slow every small tile.
extern Observer* current_observer;

}  // namespace opwright::aicore
