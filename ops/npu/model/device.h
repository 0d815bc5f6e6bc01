// The model as its host sees it: device memory, and launches of a kernel on some cores.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace opconform::ops::model {

// What the vendor leaves open, or what differs between products.
struct Options {
  int cores = 48;
  int perturb_ulp = 0;    // Moves each result of Ln, Exp, Div and Sqrt this far, up or down.
  bool fuse = false;      // Rounds Axpy, MulAddDst and FusedMulAdd once.
  bool auto_sync = true;  // The compiler's --cce-auto-sync.
  bool print_counts = false;

  // Reads a list such as "perturb=2,fuse,no-auto-sync,cores=40,counts". Throws std::invalid_argument.
  static Options Parse(std::string_view text);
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
  struct Allocation {
    uint64_t address;
    uint64_t size;
    std::unique_ptr<std::byte[]> bytes;
  };

  static bool IsDeviceAddress(const void* address) { return reinterpret_cast<uint64_t>(address) >= kFirstAddress; }

  // Returns null if the host is out of memory.
  void* Allocate(size_t size);
  bool Free(void* address);

  // Returns the allocation that holds all of the range, or null.
  std::shared_ptr<Allocation> Find(uint64_t address, uint64_t size) const;
  // Returns where the model keeps the range, or null.
  std::byte* Map(const void* address, size_t size) const;

 private:
  // Outside user space on x86-64 and on AArch64, which ignores the top byte.
  static constexpr uint64_t kFirstAddress = 0x00de'0000'0000'0000;

  mutable std::mutex mutex_;
  uint64_t next_ = kFirstAddress;
  std::map<uint64_t, std::shared_ptr<Allocation>> allocations_;
};

// Calls `kernel` once for each core, on this thread. Throws a Violation that names the kernel, core, call and rule.
std::vector<Counts> Launch(std::string_view name, int64_t cores, const DeviceMemory& memory, const Options& options,
                           const std::function<void()>& kernel);

}  // namespace opconform::ops::model
