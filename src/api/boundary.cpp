#include "api/boundary.h"

#include "check/checker.h"
#include "opwright/runtime.h"

namespace {

thread_local std::string last_error;

}  // namespace

ow_status opwright::api::note_failure() {
  const Error error = current_error();
  last_error = error.what();
  if (!was_forked_at_work()) check::note_refusal(error);
  return error.status();
}

const char* opwright::api::keep_text(std::string text) {
  thread_local std::string kept;
  return (kept = std::move(text)).c_str();
}

const char* ow_last_error() { return last_error.c_str(); }
