#pragma once

namespace opwright::bridge {

// Makes PrivateUse1 our device, for the life of the process. The arguments are start_streams's.
void start_backend(int device_count, void (*locate)());

}  // namespace opwright::bridge
