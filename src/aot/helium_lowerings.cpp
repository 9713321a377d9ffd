#include "aot/helium_kernels.h"
#include "aot/target.h"

namespace opwright::aot {

void add_helium_lowerings(firmware::Lowerings& lowerings, const Tuning&) {
  constexpr std::pair<const char*, bool (*)(firmware::Operation&)> kLowerings[] = {
      {"ADD", helium::lower_add},
      {"AVERAGE_POOL_2D", helium::lower_pool},
      {"CONV_2D", helium::lower_layer},
      {"DEPTHWISE_CONV_2D", helium::lower_layer},
      {"FULLY_CONNECTED", helium::lower_layer},
      {"MAX_POOL_2D", helium::lower_pool},
  };
  for (const auto& [key, lower] : kLowerings) {
    lowerings[key] = [lower = lower, portable = lowerings.at(key)](firmware::Operation& operation) {
      if (!lower(operation)) portable(operation);
    };
  }
}

}  // namespace opwright::aot
