// Allocation, copies and fills. Every block is on record, so that a bad free or an overlong copy is an error.
#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <cstdlib>
#include <cstring>
#include <map>

#include "acl/acl.h"
#include "ops/api/error.h"
#include "ops/api/immortal.h"
#include "ops/runtime/device.h"
#include "ops/runtime/runtime.h"
#include "ops/runtime/stream.h"

namespace opconform::ops {
namespace {

enum class Side { kDevice, kHost };

class Blocks {
 public:
  void Add(const void* address, size_t size, Side side) {
    const std::lock_guard lock(mutex_);
    blocks_[std::bit_cast<uintptr_t>(address)] = {size, side};
  }

  // Returns the block's size.
  size_t Remove(const void* address, Side side, const char* name) {
    const std::lock_guard lock(mutex_);
    const auto found = blocks_.find(std::bit_cast<uintptr_t>(NotNull(address, name, ACL_ERROR_INVALID_PARAM)));
    if (found == blocks_.end() || found->second.side != side) {
      throw Error(ACL_ERROR_RT_PARAM_INVALID, "{} is {}, which is already freed or did not come from {}", name, address,
                  side == Side::kDevice ? "aclrtMalloc" : "aclrtMallocHost");
    }
    return blocks_.extract(found).mapped().size;
  }

  // Whether the bytes lie in a block. Throws if they start in one and run past its end.
  bool Holds(const void* address, size_t count, const char* name) const {
    const auto start = std::bit_cast<uintptr_t>(NotNull(address, name, ACL_ERROR_INVALID_PARAM));
    const std::lock_guard lock(mutex_);
    const auto found = blocks_.lower_bound(start);
    if (found == blocks_.end() || start - found->first >= found->second.size) return false;
    const size_t room = found->second.size - (start - found->first);
    if (count > room) {
      throw Error(ACL_ERROR_RT_PARAM_INVALID, "count is {}, but {}'s block ends after {} bytes", count, name, room);
    }
    return true;
  }

 private:
  struct Block {
    size_t size;
    Side side;
  };

  mutable std::mutex mutex_;
  std::map<uintptr_t, Block, std::greater<>> blocks_;
};

void Allocate(void** result, size_t size, Side side, const char* name) {
  NotNull(result, name, ACL_ERROR_INVALID_PARAM);
  if (size == 0) throw Error(ACL_ERROR_INVALID_PARAM, "size is 0; it must be positive");
  void* address = nullptr;
  // The vendor's runtime rounds up to 32 bytes and adds 32 more, and kernels rely on that slack.
  const size_t padded = (size + 31) / 32 * 32 + 32;
  if (padded > size)
    address = side == Side::kDevice ? device::Allocate(padded, padded - size) : AllocateHostMemory(padded);
  if (address == nullptr) throw Error(ACL_ERROR_RT_MEMORY_ALLOCATION, "size is {}, and there is no room for it", size);
  Immortal<Blocks>().Add(address, padded, side);
  *result = address;
}

// Queued work may still use the block, so that work finishes first.
size_t Release(void* address, Side side, const char* name) {
  const size_t size = Immortal<Blocks>().Remove(address, side, name);
  DrainAllStreams();
  return size;
}

void (*run_transfer)(const Transfer&) = [](const Transfer& transfer) { transfer.Run(); };

void CheckCount(size_t count, size_t limit, const char* limit_name) {
  if (count > limit)
    throw Error(ACL_ERROR_RT_PARAM_INVALID, "count is {}; it exceeds {}, {}", count, limit_name, limit);
}

// As in the vendor's runtime, the pointers decide the direction and `kind` need only be valid.
Transfer Copy(void* dst, size_t dest_max, const void* src, size_t count, aclrtMemcpyKind kind) {
  const bool dst_held = Immortal<Blocks>().Holds(dst, count, "dst");
  const bool src_held = Immortal<Blocks>().Holds(src, count, "src");
  CheckCount(count, dest_max, "destMax");
  if (kind < ACL_MEMCPY_HOST_TO_HOST || kind > ACL_MEMCPY_INTER_DEVICE_TO_DEVICE) {
    throw Error(ACL_ERROR_INVALID_PARAM, "kind is {}, which is no aclrtMemcpyKind", static_cast<int>(kind));
  }
  return {.to = device::HostAddress(dst, count),
          .from = device::HostAddress(src, count),
          .count = count,
          .pageable = !dst_held || !src_held};
}

Transfer Fill(void* dst, size_t max_count, int32_t value, size_t count) {
  const bool held = Immortal<Blocks>().Holds(dst, count, "devPtr");
  CheckCount(count, max_count, "maxCount");
  return {.to = device::HostAddress(dst, count), .value = value, .count = count, .pageable = !held};
}

void Queue(Transfer transfer, aclrtStream handle) {
  Stream& stream = FindStream(handle);
  transfer.is_queued = true;
  const Stream::Ticket ticket = stream.Enqueue([transfer] { run_transfer(transfer); }, /*start_now=*/false);
  if (transfer.pageable) stream.WaitFor(ticket);
}

}  // namespace

void Transfer::Run() const { from != nullptr ? std::memmove(to, from, count) : std::memset(to, value, count); }

void HandleTransfersWith(void (*handler)(const Transfer&)) { run_transfer = handler; }

void* AllocateHostMemory(size_t size) {
  constexpr size_t kHugePage = size_t{2} << 20;
  static const size_t installed = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  const bool huge = size >= 2 * kHugePage;
  void* address = nullptr;
  if (size > installed || posix_memalign(&address, huge ? kHugePage : 64, size) != 0) return nullptr;
  if (huge) madvise(address, size, MADV_HUGEPAGE);  // only advice, so a refusal does no harm
  return address;
}

}  // namespace opconform::ops

using namespace opconform::ops;

extern "C" {

aclError aclrtMalloc(void** address, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return Guarded(__func__, [&] {
    RequireContext();
    Allocate(address, size, Side::kDevice, "devPtr");
  });
}

aclError aclrtFree(void* address) {
  return Guarded(__func__, [&] { device::Free(address, Release(address, Side::kDevice, "devPtr")); });
}

aclError aclrtMallocHost(void** address, size_t size) {
  return Guarded(__func__, [&] { Allocate(address, size, Side::kHost, "hostPtr"); });
}

aclError aclrtFreeHost(void* address) {
  return Guarded(__func__, [&] {
    Release(address, Side::kHost, "hostPtr");
    std::free(address);
  });
}

aclError aclrtMemcpy(void* dst, size_t dest_max, const void* src, size_t count, aclrtMemcpyKind kind) {
  if (count == 0) return ACL_SUCCESS;
  return Guarded(__func__, [&] { run_transfer(Copy(dst, dest_max, src, count, kind)); });
}

aclError aclrtMemcpyAsync(void* dst, size_t dest_max, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
  if (count == 0) return ACL_SUCCESS;
  return Guarded(__func__, [&] { Queue(Copy(dst, dest_max, src, count, kind), stream); });
}

aclError aclrtMemset(void* dst, size_t max_count, int32_t value, size_t count) {
  if (count == 0) return ACL_SUCCESS;
  return Guarded(__func__, [&] { run_transfer(Fill(dst, max_count, value, count)); });
}

aclError aclrtMemsetAsync(void* dst, size_t max_count, int32_t value, size_t count, aclrtStream stream) {
  if (count == 0) return ACL_SUCCESS;
  return Guarded(__func__, [&] { Queue(Fill(dst, max_count, value, count), stream); });
}

}  // extern "C"
