// The few functions that the C++ runtime and <cmath> would otherwise take from a glibc newer than 2.34.
// Each binary gets its own hidden copy.
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <span>

#if defined(__x86_64__)
#define FIRST_GLIBC "GLIBC_2.2.5"
#else
#define FIRST_GLIBC "GLIBC_2.17"
#endif

extern "C" {

// The newer version differs only in how it reports an overflow.
double OldHypot(double x, double y);
float OldHypotf(float x, float y);
__asm__(".symver OldHypot, hypot@" FIRST_GLIBC);
__asm__(".symver OldHypotf, hypotf@" FIRST_GLIBC);

double __wrap_hypot(double x, double y) { return OldHypot(x, y); }
float __wrap_hypotf(float x, float y) { return OldHypotf(x, y); }

// For std::random_device.
uint32_t __wrap_arc4random() {
  uint32_t value = 0;
  if (getentropy(&value, sizeof value) != 0) std::abort();
  return value;
}

// For the unwinder, which wants only the exception tables of the object that holds `address`.
int __wrap__dl_find_object(void* address, dl_find_object* result) {
  *result = {.dlfo_map_start = address};
  const auto visit = [](dl_phdr_info* object, size_t /*size*/, void* data) {
    auto* found = static_cast<dl_find_object*>(data);
    const auto wanted = reinterpret_cast<uintptr_t>(found->dlfo_map_start);
    bool holds = false;
    found->dlfo_eh_frame = nullptr;
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const uintptr_t start = object->dlpi_addr + segment.p_vaddr;
      if (segment.p_type == PT_LOAD && wanted - start < segment.p_memsz) holds = true;
      if (segment.p_type == PT_GNU_EH_FRAME) found->dlfo_eh_frame = reinterpret_cast<void*>(start);
    }
    return holds ? 1 : 0;
  };
  return dl_iterate_phdr(visit, result) == 1 && result->dlfo_eh_frame != nullptr ? 0 : -1;
}
}
