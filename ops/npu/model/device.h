// The model as its host sees it: device memory, and launches of a kernel on some cores.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ops/npu/model/violation.h"

namespace opconform::ops::model {

// What the vendor leaves open, or what differs between products.
struct Options {
  int cores = 48;
  int perturb_ulp = 0;    // Moves each result of Ln, Exp, Div and Sqrt this far, up or down.
  bool fuse = false;      // Rounds Axpy, MulAddDst and FusedMulAdd once.
  bool auto_sync = true;  // The compiler's --cce-auto-sync.
  bool print_counts = false;
  // Refuses what is irregular and any use of an undefined value. Otherwise the first is a warning, and the second fails
  // only when it reaches an output or an index.
  bool strict = true;
  uint8_t garbage = 0xff;  // What the scalar unit reads in an undefined byte.
  // Once the first half of the cores have made more accesses than this, only the last core is still run.
  int64_t budget = INT64_MAX;

  // Reads a list such as "perturb=2,fuse,no-auto-sync,cores=40,counts". Throws std::invalid_argument.
  static Options Parse(std::string_view text, bool strict_by_default = true);
};

// The work of one core.
struct Counts {
  int64_t vector_instructions = 0;
  int64_t vector_repeats = 0;  // Steps of 256 bytes, in the widest operand.
  int64_t copy_instructions = 0;
  int64_t copy_bursts = 0;
  int64_t bytes_in = 0;
  int64_t bytes_out = 0;
};

// One line with the sums over the cores and the load of the busiest.
std::string Summarize(const std::vector<Counts>& cores);

// Its addresses are not the host's, so the host faults on using one. None is handed out twice. Thread-safe.
class DeviceMemory {
 public:
  // kLasting is a program's own memory, in which undefined bytes may stay from launch to launch.
  enum class Role : uint8_t { kAny, kInput, kOutput, kWorkspace, kLasting };
  // kGiven is defined, and no store has replaced it yet.
  enum class Content : uint8_t { kUnwritten, kUndefined, kDefined, kGiven };

  struct Allocation {
    uint64_t address;
    uint64_t size;
    std::byte* bytes;
    std::unique_ptr<std::byte[]> owned;
    // For one argument of a kernel:
    Role role = Role::kAny;
    std::string name;
    uint64_t used = size;         // The rest is padding.
    Content* contents = nullptr;  // Of each used byte; null if all are defined.

    bool Holds(uint64_t at, uint64_t length) const { return at - address <= size && length <= size - (at - address); }
    // "byte 40 of y", or the bare address.
    std::string Describe(uint64_t at) const;
  };

  static bool IsDeviceAddress(const void* address) { return reinterpret_cast<uint64_t>(address) >= kFirstAddress; }

  // Returns null if the host is out of memory.
  void* Allocate(size_t size);
  bool Free(void* address);
  // Adds memory of the caller's, under its host address, so that a kernel's raw pointers work.
  void Add(Allocation allocation);

  // Returns the allocation that holds all of the range, or null.
  std::shared_ptr<Allocation> Find(uint64_t address, uint64_t size) const;
  // The allocation that starts or ends closest to the address, or null.
  std::shared_ptr<Allocation> Nearest(uint64_t address) const;
  // Returns where the model keeps the range, or null.
  std::byte* Map(const void* address, size_t size) const;

 private:
  // Outside user space on x86-64 and on AArch64, which ignores the top byte.
  static constexpr uint64_t kFirstAddress = 0x00de'0000'0000'0000;

  mutable std::mutex mutex_;
  uint64_t next_ = kFirstAddress;
  std::map<uint64_t, std::shared_ptr<Allocation>> allocations_;
};

// What a launch that is not strict lets pass.
struct Warnings {
  bool Has(const char* rule) const { return std::ranges::count(irregular, rule, &Diagnostic::rule) > 0; }

  std::vector<Diagnostic> irregular;  // The first of each rule.
  // The first undefined value that the scalar unit read. The model cannot follow it through C++, so whether it matters
  // shows only by a second launch with other garbage.
  std::optional<Diagnostic> undefined_scalar;
  // By the address of an allocation of the role kLasting, the store that left its first undefined byte.
  std::map<uint64_t, Diagnostic> undefined_stores;
  bool left_cores_out = false;  // See Options::budget.
};

// Calls `kernel` once for each core, one at a time. Throws a Violation that names the kernel, core, call and rule.
std::vector<Counts> Launch(std::string_view name, int64_t cores, const DeviceMemory& memory, const Options& options,
                           const std::function<void()>& kernel, Warnings* warnings = nullptr);

}  // namespace opconform::ops::model
