#include "aot/helium/kernels.h"
#include "aot/target.h"

namespace opwright::aot {

void add_helium_lowerings(firmware::Lowerings& lowerings) {
  for (const char* key : {"CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED"})
    prefer(lowerings[key], helium::lower_layer);
  for (const char* key : {"AVERAGE_POOL_2D", "MAX_POOL_2D"})
    prefer(lowerings[key], helium::lower_pool);
  prefer(lowerings["ADD"], helium::lower_add);
}

}  // namespace opwright::aot
