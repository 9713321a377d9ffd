#pragma once

// Marks a symbol of the C boundary, which is all that libopwright exports.
#ifdef __cplusplus
#define OW_API extern "C" __attribute__((visibility("default")))
#else
#define OW_API extern __attribute__((visibility("default")))
#endif
