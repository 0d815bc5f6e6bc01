// The bounds-checked functions of securec.h.
#pragma once

#include <cerrno>
#include <cstdio>
#include <cstring>

using errno_t = int;
inline constexpr errno_t EOK = 0;

inline errno_t memset_s(void* to, size_t room, int value, size_t bytes) {
  if (to == nullptr || bytes > room) return ERANGE;
  std::memset(to, value, bytes);
  return EOK;
}
inline errno_t memmove_s(void* to, size_t room, const void* from, size_t bytes) {
  if (to == nullptr || from == nullptr || bytes > room) return ERANGE;
  std::memmove(to, from, bytes);
  return EOK;
}
inline errno_t memcpy_s(void* to, size_t room, const void* from, size_t bytes) {
  return memmove_s(to, room, from, bytes);
}
inline errno_t strncpy_s(char* to, size_t room, const char* from, size_t most) {
  const size_t length = strnlen(from, most);
  if (length >= room) return ERANGE;
  to[length] = '\0';
  return memmove_s(to, room, from, length);
}
inline errno_t strcpy_s(char* to, size_t room, const char* from) { return strncpy_s(to, room, from, room); }
inline errno_t strcat_s(char* to, size_t room, const char* from) {
  const size_t used = strnlen(to, room);
  return strcpy_s(to + used, room - used, from);
}
// These return -1 if the text does not fit.
template <typename... Values>
int snprintf_s(char* to, size_t room, size_t most, const char* format, Values... values) {
  const size_t size = most < room ? most + 1 : room;
  const int length = std::snprintf(to, size, format, values...);
  return static_cast<size_t>(length) < size ? length : -1;
}
template <typename... Values>
int sprintf_s(char* to, size_t room, const char* format, Values... values) {
  return snprintf_s(to, room, room, format, values...);
}
