// Within an unnamed namespace nothing of ::std can be specialised, as it is for half.
#include <limits>

namespace std {
using namespace ::std;
template <typename Number>
struct numeric_limits : ::std::numeric_limits<Number> {};
}  // namespace std
