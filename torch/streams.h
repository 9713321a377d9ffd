// Devices, streams and events. A stream's id is its handle, and 0 for the default stream.
#pragma once

#include <c10/core/Stream.h>

#include "status.h"

namespace opwright::bridge {

inline constexpr c10::DeviceType kNpu = c10::DeviceType::PrivateUse1;

// The devices differ only in their numbers: they share the memory, the cores and the default
// stream. Under a check, `locate` is called to note the script's line.
void start_streams(int device_count, void (*locate)());

int device_count();
// The current one if it has no index. Throws if there is no such device.
c10::Device resolve(c10::Device device);
c10::Device current_device();

ow_stream* handle_of(c10::Stream stream);
ow_stream* current_stream(c10::Device device);

void note_script_line();
// Throws if the stream is being captured.
void refuse_capture(ow_stream* stream, const std::string& call, const char* remedy);
// As the host's waits on the device do, it drains the task queue first.
void synchronize(ow_stream* stream);

}  // namespace opwright::bridge
