// Global memory during one launch. The cores run one at a time, so their accesses are logged and then compared.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "ops/npu/model/device.h"
#include "ops/npu/model/signals.h"

namespace opconform::ops::model {

inline constexpr uint64_t kCacheLine = 64;

class GlobalHistory {
 public:
  struct Access {
    void NoteChange(uint64_t begin, uint64_t end) {
      changed_begin = std::min(changed_begin, begin);
      changed_end = std::max(changed_end, end);
    }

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
    bool cached = false;  // A store through the scalar cache.
    // Outside these, it replaces no earlier value with another.
    uint64_t changed_begin = UINT64_MAX;
    uint64_t changed_end = 0;
    size_t cleaned = SIZE_MAX;  // For a scalar store, the log's length when its cache line was written back.
  };

  struct Conflict {
    Diagnostic diagnostic;
    bool harmless;  // Their order does not matter, or is all but sure.
  };

  void Record(Access access);
  // Writes back one of the core's cache lines, or all.
  void Clean(int64_t core, std::optional<uint64_t> address);

  int64_t stores() const { return stores_; }
  // The latest store to that byte, or null.
  const Access* StoreTo(uint64_t address) const;
  // Loads in this line of the source wait for another core's store, so they do not race with it.
  void AddPoll(const Site& site) { polls_.emplace(site.file, site.line); }
  bool IsPoll(const Site& site) const { return polls_.contains({site.file, site.line}); }

  // At most one that is harmless, and then one that is not.
  std::vector<Conflict> FindConflicts() const;
  std::optional<Diagnostic> FindUndefinedOutput(const DeviceMemory::Allocation& allocation) const;

 private:
  std::vector<Access> log_;
  std::vector<size_t> dirty_;  // The scalar stores that are still in a cache.
  int64_t stores_ = 0;
  std::set<std::pair<const char*, int>> polls_;
};

}  // namespace opconform::ops::model
