// Global memory during one launch. The cores run one at a time, so their accesses are logged and then compared.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ops/npu/model/device.h"
#include "ops/npu/model/signals.h"

namespace opconform::ops::model {

inline constexpr uint64_t kCacheLine = 64;

class GlobalHistory {
 public:
  struct Access {
    Site site;
    int64_t core;
    const Seen* seen;  // What its core had heard from the others.
    Moment moment;
    const DeviceMemory::Allocation* allocation;
    uint64_t address;
    uint64_t length;
    uint64_t pitch;
    uint64_t bursts;
    bool writes = false;
    bool atomic = false;
    bool cached = false;        // A store through the scalar cache.
    bool changes = false;       // It replaces an earlier value with another.
    size_t cleaned = SIZE_MAX;  // For a scalar store, the log's length when its cache line was written back.
  };

  struct Conflict {
    Diagnostic diagnostic;
    bool harmless;  // Their order does not matter, or is all but sure.
  };

  void Record(Access access);
  // Writes back one of the core's cache lines, or all.
  void Clean(int64_t core, std::optional<uint64_t> address);

  // At most one that is harmless, and then one that is not.
  std::vector<Conflict> FindConflicts() const;
  std::optional<Diagnostic> FindUndefinedOutput(const DeviceMemory::Allocation& allocation) const;

 private:
  std::vector<Access> log_;
  std::vector<size_t> dirty_;  // The scalar stores that are still in a cache.
};

}  // namespace opconform::ops::model
