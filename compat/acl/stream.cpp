// Streams and events. Priorities and flags are about speed, and have no effect here.
#include "errors.h"

using opwright::acl::as_stream;
using opwright::acl::check;
using opwright::acl::guarded;
using opwright::acl::on_cpu;
using opwright::acl::required;

namespace {

ow_event* as_event(aclrtEvent event) { return static_cast<ow_event*>(event); }

bool is_pending(aclrtEvent event) {
  ow_event_state state = OW_EVENT_UNRECORDED;
  check(ow_event_query(as_event(event), &state));
  return state == OW_EVENT_PENDING;
}

}  // namespace

aclError aclrtCreateStream(aclrtStream* stream) {
  return guarded(__func__, [&] {
    aclrtStream& result = required(stream, "the stream");
    ow_stream* created = nullptr;
    check(ow_stream_create(&created));
    result = created;
  });
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/,
                                     uint32_t /*flags*/) {
  return aclrtCreateStream(stream);
}

aclError aclrtDestroyStream(aclrtStream stream) {
  return guarded(__func__, [&] { check(ow_stream_destroy(as_stream(stream))); });
}

aclError aclrtDestroyStreamForce(aclrtStream stream) { return aclrtDestroyStream(stream); }

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return guarded(__func__, [&] { check(ow_stream_synchronize(as_stream(stream), -1)); });
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout_ms) {
  return guarded(__func__,
                 [&] { check(ow_stream_synchronize(as_stream(stream), on_cpu(timeout_ms))); });
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  return guarded(__func__, [&] {
    int is_idle = 0;
    check(ow_stream_is_idle(as_stream(stream), &is_idle));
    required(status, "the status") =
        is_idle != 0 ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
  });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return guarded(__func__, [&] { check(ow_stream_wait(as_stream(stream), as_event(event))); });
}

aclError aclrtCreateEvent(aclrtEvent* event) {
  return guarded(__func__, [&] {
    aclrtEvent& result = required(event, "the event");
    ow_event* created = nullptr;
    check(ow_event_create(&created));
    result = created;
  });
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t /*flags*/) {
  return aclrtCreateEvent(event);
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t /*flags*/) {
  return aclrtCreateEvent(event);
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  return guarded(__func__, [&] { check(ow_event_destroy(as_event(event))); });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return guarded(__func__, [&] { check(ow_stream_record(as_stream(stream), as_event(event))); });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream /*stream*/) {
  return guarded(__func__, [&] { check(ow_event_reset(as_event(event))); });
}

aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus* status) {
  return guarded(__func__, [&] {
    required(status, "the status") =
        is_pending(event) ? ACL_EVENT_STATUS_NOT_READY : ACL_EVENT_STATUS_COMPLETE;
  });
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  return guarded(__func__, [&] {
    required(status, "the status") = is_pending(event) ? ACL_EVENT_RECORDED_STATUS_NOT_READY
                                                       : ACL_EVENT_RECORDED_STATUS_COMPLETE;
  });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return guarded(__func__, [&] { check(ow_event_synchronize(as_event(event), -1)); });
}

aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t timeout_ms) {
  return guarded(__func__, [&] {
    check(ow_event_synchronize(as_event(event), on_cpu(timeout_ms)),
          ACL_ERROR_RT_EVENT_SYNC_TIMEOUT);
  });
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) {
  return guarded(__func__,
                 [&] { check(ow_event_elapsed_ms(as_event(start), as_event(end), milliseconds)); });
}
