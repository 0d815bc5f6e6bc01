// Linked into every program that opconform builds. It starts the reporting, and stands in for the C library's calls
// that look for a file, so that a missing input is not taken for a fault of the kernel's.
#include <dlfcn.h>
#include <linux/fcntl.h>

#include <cerrno>
#include <cstdarg>

#include "ops/npu/direct/api/events.h"

namespace {

using opconform::ops::direct::Tell;

[[gnu::constructor(101)]] void Start() { opconform::ops::direct::StartProgram(); }

template <typename Result, typename... Rest>
Result Forward(const char* function, Result failure, bool writes, const char* path, Rest... rest) {
  const Result result = reinterpret_cast<Result (*)(const char*, Rest...)>(dlsym(RTLD_NEXT, function))(path, rest...);
  const int error = errno;
  if (result == failure && error == ENOENT) Tell("missing", path);
  if (result != failure && writes) Tell("wrote", path);
  errno = error;
  return result;
}

int Open(const char* path, int flags, va_list rest) {
  const bool has_mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  return Forward("open64", -1, (flags & O_ACCMODE) != O_RDONLY, path, flags, has_mode ? va_arg(rest, int) : 0);
}

}  // namespace

// The C++ library's file streams call these too.
#pragma GCC visibility push(default)
extern "C" {

void* fopen(const char* path, const char* mode) {
  return Forward<void*>("fopen64", nullptr, mode[0] != 'r', path, mode);
}
[[gnu::alias("fopen")]] void* fopen64(const char* path, const char* mode);

int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int descriptor = Open(path, flags, rest);
  va_end(rest);
  return descriptor;
}
[[gnu::alias("open")]] int open64(const char* path, int flags, ...);

int stat(const char* path, void* status) { return Forward("stat", -1, false, path, status); }
int access(const char* path, int mode) { return Forward("access", -1, false, path, mode); }

}  // extern "C"
#pragma GCC visibility pop
