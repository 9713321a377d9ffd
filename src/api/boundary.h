// How the functions of the C boundary take pointers, give text, and fail.
#pragma once

#include <span>
#include <string>

#include "base/error.h"
#include "base/fork.h"

namespace opwright::api {

// Call inside a catch block. Keeps the message for ow_last_error.
ow_status note_failure();

template <typename Function>
ow_status guarded(Function function) {
  try {
    const ForkGuard guard;
    function();
    return OW_OK;
  } catch (...) {
    return note_failure();
  }
}

template <typename T>
T& required(T* pointer) {
  if (pointer == nullptr) fail(OW_INVALID_ARGUMENT, "a required pointer is null");
  return *pointer;
}

// An empty list needs no pointer.
template <typename T>
std::span<T> required(T* first, size_t count) {
  return {count > 0 ? &required(first) : first, count};
}

// Until the thread's next call of this.
const char* keep_text(std::string text);

}  // namespace opwright::api
