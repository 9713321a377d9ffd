// The C library's calls with a bound on their destination. Those that copy return EOK or an error
// number; those that print return the length, or -1 if it does not fit.
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define EOK 0
#define SECUREC_MEM_MAX_LEN 0x7fffffffUL

typedef int errno_t;

static inline errno_t memmove_s(void* dst, size_t capacity, const void* src, size_t bytes) {
  if (!dst || !src) return EINVAL;
  if (capacity == 0 || bytes > capacity) return ERANGE;
  memmove(dst, src, bytes);
  return EOK;
}

static inline errno_t memcpy_s(void* dst, size_t capacity, const void* src, size_t bytes) {
  return memmove_s(dst, capacity, src, bytes);
}

static inline errno_t memset_s(void* dst, size_t capacity, int value, size_t bytes) {
  if (!dst) return EINVAL;
  memset(dst, value, bytes < capacity ? bytes : capacity);
  return capacity == 0 || bytes > capacity ? ERANGE : EOK;
}

static inline errno_t strncpy_s(char* dst, size_t capacity, const char* src, size_t count) {
  if (!dst || !src) return EINVAL;
  size_t length = 0;
  while (length < count && src[length] != '\0') ++length;
  if (length >= capacity) return ERANGE;
  memmove(dst, src, length);
  dst[length] = '\0';
  return EOK;
}

static inline errno_t strcpy_s(char* dst, size_t capacity, const char* src) {
  return strncpy_s(dst, capacity, src, capacity);
}

static inline int vsnprintf_s(char* dst, size_t capacity, size_t count, const char* format,
                              va_list arguments) {
  const size_t room = count < capacity ? count + 1 : capacity;
  const int length = vsnprintf(dst, room, format, arguments);
  return length >= 0 && (size_t)length < room ? length : -1;
}

static inline int snprintf_s(char* dst, size_t capacity, size_t count, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf_s(dst, capacity, count, format, arguments);
  va_end(arguments);
  return length;
}

#define sprintf_s(dst, capacity, ...) snprintf_s(dst, capacity, capacity, __VA_ARGS__)
