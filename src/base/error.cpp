#include "base/error.h"

#include <cerrno>
#include <new>
#include <system_error>

namespace opwright {

void fail_with_errno(std::string_view action) {
  const int code = errno;
  fail(code == ENOMEM ? OW_OUT_OF_MEMORY : OW_SYSTEM_ERROR, "cannot {}: {}", action,
       std::generic_category().message(code));
}

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {OW_OUT_OF_MEMORY, "out of memory"};
  } catch (const std::system_error& error) {
    return {OW_SYSTEM_ERROR, error.what()};
  } catch (const std::exception& error) {
    return {OW_INTERNAL_ERROR, fmt::format("unexpected exception: {}", error.what())};
  } catch (...) {
    return {OW_INTERNAL_ERROR, "unexpected exception"};
  }
}

}  // namespace opwright
