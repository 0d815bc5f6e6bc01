// One vector core while it runs a kernel. Every access to memory passes through here and is checked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <initializer_list>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "ops/npu/model/api/machine.h"
#include "ops/npu/model/device.h"
#include "ops/npu/model/history.h"
#include "ops/npu/model/pipes.h"

namespace opconform::ops::model {

inline constexpr int64_t kUbBytes = 196'608;
inline constexpr int64_t kBlockBytes = 32;
inline constexpr int64_t kRepeatBytes = 256;

constexpr int64_t CeilDiv(int64_t value, int64_t unit) { return (value + unit - 1) / unit; }
constexpr int64_t RoundUp(int64_t value, int64_t unit) { return CeilDiv(value, unit) * unit; }

const char* NameOf(Lane lane);
void RequireLane(const Local& tensor, std::initializer_list<Lane> supported);
// A destination may be the very same bytes as a source if `may_coincide`, and must not overlap it in any other way.
void RequireApart(const Local& dst, int64_t dst_bytes, const Local& src, int64_t src_bytes, bool may_coincide);

// What the cores of a launch share.
struct Chip {
  const DeviceMemory& memory;
  const Options& options;
  int64_t cores;
  std::byte* unified_buffer;  // They run in turn, so one is enough.
  GlobalHistory history;
  std::set<std::shared_ptr<DeviceMemory::Allocation>> in_use;  // Outlives a free by another thread.
};

class Core {
 public:
  // Becomes this thread's current core.
  Core(Chip& chip, int64_t index);
  ~Core();
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  // Each returns the current core, and names the call that any violation from here on belongs to.
  static Core& Enter(const char* call);
  static Core& Issue(const char* call, pipe_t pipe);
  static Core& IssueVector(const char* call, int64_t count, int64_t lane_bytes);
  // Makes the checks that fall due when the kernel returns.
  void Finish();

  // Accesses by the instruction last issued, which reads before it writes.
  std::byte* Locate(const Local& tensor, int64_t bytes, int64_t alignment = kBlockBytes);
  const std::byte* Read(const Local& tensor, int64_t bytes, int64_t alignment = kBlockBytes);
  std::byte* Write(const Local& tensor, int64_t bytes, int64_t alignment = kBlockBytes);
  // Reads a range of which only some bytes matter. Unless all hold values, the caller must check those that do.
  [[nodiscard]] bool Scan(const Local& tensor, int64_t bytes);
  void RequireDefined(const Local& tensor, int64_t bytes) const;
  void Forget(const Local& tensor, int64_t bytes);
  std::byte* Touch(const Global& tensor, bool writes, int64_t length, int64_t pitch = 0, int64_t bursts = 1);

  void OpenPipe(void* pipe);
  static void ClosePipe() noexcept;
  int32_t NewPool(AscendC::TPosition position, int32_t depth, int32_t buffers, int64_t bytes);
  Local Scratch(int32_t pool, int64_t offset, int64_t bytes);
  Local Allocate(int32_t pool);
  void Enqueue(int32_t pool, const Local& tensor);
  Local Dequeue(int32_t pool);
  void Free(int32_t pool, const Local& tensor);
  // Whether the tensor's buffer belongs to a queue at that position.
  bool InQueue(const Local& tensor, AscendC::TPosition position);

  const Chip& chip() const { return chip_; }
  const char* call() const { return call_; }
  int64_t index() const { return index_; }
  int64_t ub_used() const { return ub_used_; }
  void* pipe() const { return pipe_; }
  Pipes& pipes() { return pipes_; }
  Counts& counts() { return counts_; }

 private:
  enum class State : uint8_t { kFree, kAllocated, kEnqueued, kDequeued };

  struct Buffer {
    int32_t pool;
    int64_t address;
    int64_t bytes;
    BufferHistory history;
    State state;
    uint64_t lease;
    std::optional<int8_t> flag;  // Set by EnQue or FreeTensor, and not yet waited for.
  };

  struct Pool {
    AscendC::TPosition position;
    int32_t depth;  // 0 for a TBuf.
    int32_t first;
    int32_t buffers;
    int32_t next = 0;
    std::deque<int32_t> enqueued;
  };

  Pool& PoolAt(int32_t pool);
  Buffer& BufferOf(const Local& tensor);
  Buffer& MemberOf(int32_t pool, const Local& tensor);
  Local Whole(int32_t buffer) const;
  void Signal(Buffer& buffer, AscendC::HardEvent event);
  void Await(Buffer& buffer, AscendC::HardEvent event);
  void ReleaseBuffers();

  Chip& chip_;
  int64_t index_;
  const char* call_ = "entry";
  Pipes pipes_;
  Moment now_;
  Counts counts_;
  void* pipe_ = nullptr;
  std::vector<Pool> pools_;
  std::vector<Buffer> buffers_;
  int64_t ub_used_ = 0;
  uint64_t leases_ = 0;
  std::exception_ptr closing_violation_;  // ~TPipe cannot throw it.
};

}  // namespace opconform::ops::model
