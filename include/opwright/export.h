#pragma once

// Marks a symbol of the C boundary, which is all that libopwright exports.
#ifdef __cplusplus
#define OW_DATA extern "C" __attribute__((visibility("default")))
#else
#define OW_DATA extern __attribute__((visibility("default")))
#endif

// In a checked build each call keeps a return address, and so a line, of its own.
#ifdef OPWRIGHT_CHECKED_BUILD
#define OW_API OW_DATA __attribute__((nomerge))
#else
#define OW_API OW_DATA
#endif
