// One vector core while it runs a kernel. Every access to memory passes through here and is checked.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "ops/npu/model/api/resources.h"
#include "ops/npu/model/device.h"
#include "ops/npu/model/global_history.h"
#include "ops/npu/model/history.h"
#include "ops/npu/model/pipes.h"
#include "ops/npu/model/scheduler.h"
#include "ops/npu/model/signals.h"
#include "ops/npu/model/undefined.h"

namespace opconform::ops::model {

inline constexpr int64_t kUbBytes = 196'608;
inline constexpr int64_t kBlockBytes = 32;
inline constexpr int64_t kRepeatBytes = 256;

constexpr int64_t CeilDiv(int64_t value, int64_t unit) { return (value + unit - 1) / unit; }
constexpr int64_t RoundUp(int64_t value, int64_t unit) { return CeilDiv(value, unit) * unit; }

inline Local Advanced(Local tensor, int64_t bytes) {
  tensor.begin += bytes;
  return tensor;
}

// The same bytes as unsigned integers, which pass through a matrix unchanged.
inline Local AsUnsigned(Local tensor, int32_t lane_bytes) {
  tensor.lane = lane_bytes == 1 ? Lane::kUint8 : lane_bytes == 2 ? Lane::kUint16 : Lane::kUint32;
  tensor.lane_bytes = lane_bytes;
  return tensor;
}
inline Local AsUnsigned(const Local& tensor) { return AsUnsigned(tensor, tensor.lane_bytes); }

const char* NameOf(Lane lane);
void RequireLane(const Local& tensor, std::initializer_list<Lane> supported);
// Any type of 2 or 4 bytes.
void RequireMovable(const Local& tensor);
void RequireRange(const char* field, int64_t value, int64_t least, int64_t most);

// Calls visit(T{}) for the type among Ts that the tensor has, and refuses any other.
template <typename... Ts, typename Visitor>
void ForLaneType(const Local& tensor, Visitor visit) {
  RequireLane(tensor, {kLaneOf<Ts>...});
  ((tensor.lane == kLaneOf<Ts> ? visit(Ts{}) : void()), ...);
}

// What the cores of a launch share.
struct Chip {
  // Throws it if the launch is strict.
  void Warn(Diagnostic diagnostic);

  std::string_view kernel;
  const DeviceMemory& memory;
  const Options& options;
  int64_t cores;
  Warnings& warnings;
  Scheduler scheduler;
  GlobalHistory history;
  Signals signals;
  std::set<std::shared_ptr<DeviceMemory::Allocation>> in_use;  // Outlives a free by another thread.
  int64_t accesses = 0;  // One for each operand, burst and repeat, which is about what takes the model's time.
};

// What an instruction has read.
struct Operand {
  const std::byte* data = nullptr;
  Undefined undefined;          // by byte
  std::vector<std::byte> copy;  // `data`, if the instruction overwrites the original
};

// How far a destination may overlap a source.
enum class Overlap : uint8_t {
  kNone,
  kExact,     // It may be the very same bytes.
  kLaneWise,  // The vendor allows none, but each lane is read before a later one is written.
  kAny,
};

// Bursts in global memory, in bytes.
struct Rows {
  int64_t length;
  int64_t pitch = 0;
  int64_t count = 1;
};

// A register that the scalar unit reads, after an instruction has left a result in it.
struct ResultRegister {
  uint64_t bits = 0;
  bool defined = false;
};

// A bit for each lane of a repeat.
struct Comparison {
  std::array<uint8_t, 16> bits = {};
  std::array<uint8_t, 16> undefined = std::bit_cast<std::array<uint8_t, 16>>(std::array{UINT64_MAX, UINT64_MAX});
};

// What instructions set for later ones.
struct Registers {
  // Every call that takes a count does this.
  void ResetMask() {
    mask = kFullMask.data();
    mask_is_count = false;
  }

  static constexpr std::array kFullMask = {UINT64_MAX, UINT64_MAX};
  Mask mask = kFullMask.data();  // always by bits
  bool mask_is_count = false;
  bool saturates = false;
  std::optional<half> cast_scale;
  std::optional<uint64_t> requantiser;
  Local requantisers;
  Comparison comparison;
  ResultRegister sum;
  ResultRegister extreme;
  ResultRegister merged;
  std::optional<uint64_t> padding;
  int64_t lanes_kept = 0;  // by the last GatherMask
  Op atomic = Op::kCopy;
  Lane atomic_lane = Lane::kFloat;
  uint16_t store_atomic_type = 0;
  std::optional<KernelMetaType> kernel_type;
  bool are_reset = false;  // by a TPipe or InitSocState
};

class Core {
 public:
  // Becomes this thread's current core.
  Core(Chip& chip, int64_t index);
  ~Core();
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  // While it lives, the vector instructions that are issued are parts of one.
  class OneInstruction {
   public:
    OneInstruction(const char* call, int64_t repeats);
    ~OneInstruction() { core_.in_instruction_ = was_in_instruction_; }
    OneInstruction(const OneInstruction&) = delete;
    OneInstruction& operator=(const OneInstruction&) = delete;

   private:
    Core& core_;
    bool was_in_instruction_;
  };

  static bool IsRunning();
  static Core& Current();
  // Each returns the current core, and names the call that any violation from here on belongs to.
  static Core& Enter(const char* call);
  static Core& Issue(const char* call, pipe_t pipe);
  static Core& IssueVector(const char* call, int64_t count, int64_t lane_bytes);
  // Makes the checks that fall due when the kernel returns.
  void Finish();
  Diagnostic Diagnose(const char* rule, std::string detail) const;

  // The Unified Buffer, for the instruction last issued, which reads before it writes. See unified_buffer.cpp.
  std::byte* Locate(const Local& tensor, int64_t bytes, int64_t alignment = kBlockBytes);
  // For a range of which only some bytes matter; the caller passes those to Use.
  Operand Scan(const Local& tensor, int64_t bytes, int64_t alignment = kBlockBytes);
  void Use(const Local& tensor, const Undefined& undefined, int64_t first, int64_t bytes) const;
  Operand Read(const Local& tensor, int64_t bytes, int64_t alignment = kBlockBytes);
  void CheckOverlap(const Local& dst, int64_t dst_bytes, const Local& src, int64_t bytes, Overlap allowed,
                    Operand& read);
  Operand ReadFor(const Local& dst, int64_t dst_bytes, const Local& src, int64_t bytes, Overlap allowed);
  std::byte* Write(const Local& tensor, int64_t bytes, const Undefined& undefined = {},
                   int64_t alignment = kBlockBytes);
  void Forget(const Local& tensor, int64_t bytes);
  // Unlike an operand, a scratch tensor that is shorter than documented fails whatever lies after it.
  void RequireScratch(const Local& tensor, int64_t bytes);
  // The instruction leaves garbage in the first bytes of the tensor.
  void UseAsScratch(const Local& tensor, int64_t bytes);
  // The instruction leaves garbage at these addresses, whichever buffers they belong to.
  void Clobber(int64_t begin, int64_t end);
  uint64_t LoadScalar(const Local& at);
  void StoreScalar(const Local& at, uint64_t bits);
  // The bits with garbage in place of those that are undefined.
  uint64_t ToScalar(const Operand& operand, int64_t bytes);
  uint64_t ToScalar(ResultRegister result);
  // Null outside the Unified Buffer. Nothing is checked or recorded.
  const std::byte* Peek(const Local& at, int64_t bytes);

  // See addresses.cpp.
  void* Expose(const Local& tensor);
  Local LocalAt(const void* address);
  // The kernel has handed an exposed address on to an instruction, so it did not take it for a raw pointer.
  void Claim(uint64_t address);
  // Claims it too. Only the low 32 bits count, as on the core. The result has the lanes of `type`.
  Local TensorAt(uint64_t address, const Local& type);

  // Global memory. See global_memory.cpp.
  Operand ReadGlobal(const Global& tensor, const Rows& rows);
  void WriteGlobal(const Global& tensor, const Rows& rows, const Operand& from, int64_t from_pitch,
                   bool cached = false);
  // Before the copy, which may be polling a flag. See polling.cpp.
  void NoteCopyIn(const Global& tensor, const Rows& rows);
  std::shared_ptr<DeviceMemory::Allocation> RequireGlobal(uint64_t address, uint64_t bytes, const char* verb) const;
  // A copy of what the core has heard from the others, for its accesses from here on.
  Seen& RenewSeen() { return *(seen_ = &chip_.signals.snapshots.emplace_back(*seen_)); }

  // Buffers and queues. See queues.cpp.
  void OpenPipe(void* pipe);
  void ClosePipe(bool waits) noexcept;
  void ReleaseBuffers();
  void FreeEvents(int32_t pool);
  void FreeAllEvents();
  int32_t NewPool(Route route, int32_t depth);
  void AddBuffers(int32_t pool, Region& region, int32_t buffers, int64_t bytes);
  void AddBuffer(int32_t pool, int64_t address, int64_t bytes, bool shares);
  Local StaticTensor(int64_t address, int64_t bytes);
  Local Scratch(int32_t pool, int64_t offset, int64_t bytes);
  Local Allocate(int32_t pool);
  void Enqueue(int32_t pool, const Local& tensor, Route route);
  Local Dequeue(int32_t pool);
  void Free(int32_t pool, const Local& tensor);
  int32_t Enqueued(int32_t pool) { return static_cast<int32_t>(PoolAt(pool).enqueued.size()); }
  bool HasFreeBuffer(int32_t pool);
  int32_t& TagOf(const Local& tensor) { return BufferOf(tensor).tag; }

  Chip& chip() { return chip_; }
  const Options& options() const { return chip_.options; }
  Site& site() { return site_; }
  int64_t index() const { return index_; }
  // By the TPipe that last gave out a buffer.
  int64_t& ub_used() { return ub_used_; }
  void* pipe() const { return pipe_; }
  Pipes& pipes() { return pipes_; }
  Counts& counts() { return counts_; }
  Registers& registers() { return registers_; }

 private:
  enum class State : uint8_t { kFree, kHeld, kEnqueued };

  struct Flag {
    AscendC::HardEvent event;
    int8_t id;
  };

  struct Buffer {
    int32_t pool;  // -1 for the one that holds all static tensors
    int64_t address;
    int64_t bytes;
    Owner owner;
    State state;
    uint64_t lease;
    Site made;
    Site taken;                // by the last AllocTensor
    std::optional<Flag> flag;  // Set by EnQue or FreeTensor, and not yet waited for.
    int32_t tag = 0;
    bool is_stale = false;  // It has been allocated again, and not used since.
  };

  struct Pool {
    bool IsQueue() const { return depth > 0 || route.from != route.to; }

    Route route;
    int32_t depth;
    std::vector<int32_t> buffers;
    size_t next = 0;
    std::vector<int32_t> enqueued;
  };

  // Bytes that the last instruction wrote while another pipe may still have been reading them.
  struct Overwrite {
    int64_t address;
    std::vector<std::byte> before;
    Diagnostic diagnostic;
  };

  // From the first to the last byte of an allocation that this core has touched.
  struct Span {
    const DeviceMemory::Allocation* allocation;
    uint64_t begin;
    uint64_t end;
  };

  struct alignas(64) UnifiedBuffer {
    std::byte bytes[kUbBytes];
    uint8_t undefined[kUbBytes];  // The shadow memory, which counts only where a history has doubts.
  };

  Buffer& BufferOf(const Local& tensor);
  void SettleStale(const Local& tensor, int64_t bytes, bool reads);
  void SettleOverwrites();
  Local ExposedWith(const Local& tensor) const;
  void TrustRawPointers();
  Undefined UndefinedIn(const Local& tensor, int64_t bytes);
  LocalHistory::Range InsideBuffer(const Local& tensor, int64_t bytes) const;
  void SetShadow(LocalHistory::Range range, Owner owner, const uint8_t* bits, uint8_t fill);
  const DeviceMemory::Allocation& Reach(uint64_t address, uint64_t bytes, bool writes);
  GlobalHistory::Access Touch(const Global& tensor, const Rows& rows, bool writes);

  Pool& PoolAt(int32_t pool);
  Buffer& MemberOf(int32_t pool, const Local& tensor);
  Local Whole(int32_t buffer) const;
  void SetFlagOf(Buffer& buffer, std::optional<AscendC::HardEvent> event);
  void WaitForFlagOf(Buffer& buffer);

  Chip& chip_;
  int64_t index_;
  Seen* seen_ = &chip_.signals.snapshots.emplace_back();
  Site site_;
  bool in_instruction_ = false;
  Pipes pipes_;
  Moment now_;
  Counts counts_;
  Registers registers_;
  std::unique_ptr<UnifiedBuffer> memory_ = std::make_unique_for_overwrite<UnifiedBuffer>();
  LocalHistory history_{kUbBytes};
  std::vector<Overwrite> overwrites_;
  std::vector<Span> spans_;
  uint64_t bytes_spanned_ = 0;
  uint64_t accesses_in_place_ = 0;    // since a span last grew
  std::map<int64_t, Local> exposed_;  // by address
  std::vector<int64_t> unclaimed_;    // Those exposed since the last instruction.
  void* pipe_ = nullptr;
  int open_pipes_ = 0;
  std::vector<Pool> pools_;
  std::set<int32_t> queues_in_use_;
  std::vector<Buffer> buffers_;
  int32_t first_live_buffer_ = 0;  // Those before it were released with their TPipe.
  int32_t static_buffer_ = -1;
  int64_t ub_used_ = 0;
  uint64_t leases_ = 0;
  std::exception_ptr closing_violation_;  // ~TPipe cannot throw it.
};

}  // namespace opconform::ops::model
