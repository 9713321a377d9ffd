#include "aot/emit/module_facts.h"

#include <numeric>
#include <set>

#include "aot/embedded.h"
#include "base/ascii.h"

namespace opwright::aot {

std::vector<const firmware::Step*> ModuleFacts::operators() const {
  std::vector<const firmware::Step*> steps;
  for (const firmware::Step& step : program.steps) {
    if (step.kind == firmware::StepKind::kOperator) steps.push_back(&step);
  }
  return steps;
}

size_t ModuleFacts::arena_bytes() const {
  return std::accumulate(program.arena_bytes.begin(), program.arena_bytes.end(), size_t{0});
}

size_t ModuleFacts::constant_bytes() const {
  size_t bytes = 0;
  for (const firmware::BufferId id : used_constants(program)) bytes += program.buffers[id].bytes();
  return bytes;
}

size_t ModuleFacts::constant_bytes(const firmware::Step& step) const {
  size_t bytes = 0;
  for (const firmware::BufferId id : std::set(step.reads.begin(), step.reads.end())) {
    if (program.buffers[id].role == firmware::Role::kConstant) bytes += program.buffers[id].bytes();
  }
  return bytes;
}

std::string ModuleFacts::resource(const std::string& name,
                                  std::map<std::string, std::string> values) const {
  values["prefix"] = layout.prefix;
  values["PREFIX"] = ascii::upper_case(layout.prefix);
  return filled_resource(name, values);
}

}  // namespace opwright::aot
