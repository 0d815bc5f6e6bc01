#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "opconform/launch.h"
#include "ops/api/error.h"
#include "ops/npu/direct/checked_launch.h"

namespace opconform::ops::direct {
namespace {

std::string MessageOf(const Remark& remark) { return fmt::format("[kernel.{}] {}", remark.rule, remark.message); }

// Padded as by the vendor's allocator.
void* Upload(Heap& heap, const KernelBuffer& buffer) {
  const size_t padded = (buffer.bytes + 31) / 32 * 32 + 32;
  void* address =
      heap.Allocate(padded, padded - buffer.bytes, buffer.destination == nullptr ? Role::kInput : Role::kOutput);
  if (address == nullptr) throw Error(0, "there is no room for a buffer of {} bytes", buffer.bytes);
  if (buffer.source == nullptr) return address;
  Block& block = *heap.Holding(address);
  block.SetOpen(true);
  std::memcpy(address, buffer.source, buffer.bytes);
  std::ranges::fill(block.contents, Content::kDefined);
  return address;
}

}  // namespace

// The caller may have another C++ runtime, so no exception leaves this.
std::string LaunchBare(const std::vector<KernelBuffer>& buffers,
                       const std::function<KernelCall(void* const* addresses)>& bind) try {
  Heap heap;
  std::vector<void*> addresses(buffers.size());
  std::ranges::transform(buffers, addresses.begin(), [&](const KernelBuffer& buffer) { return Upload(heap, buffer); });
  for (const Remark& remark : CheckedLaunch(heap, bind(addresses.data()), /*may_repeat=*/true)) {
    if (remark.kind != kWarning) return MessageOf(remark);
    fmt::print(stderr, "warning: {}\n", MessageOf(remark));
  }
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i].destination == nullptr) continue;
    const Block& block = *heap.Holding(addresses[i]);
    if (const auto first = std::ranges::find(block.contents, Content::kUnwritten); first != block.contents.end()) {
      const std::string byte = block.Describe(block.allocation->bytes + (first - block.contents.begin()));
      return MessageOf({.rule = kUnwrittenOutput, .message = byte + " is never written"});
    }
    block.SetOpen(true);
    std::memcpy(buffers[i].destination, addresses[i], buffers[i].bytes);
  }
  return "";
} catch (const Error& error) {
  return error.what();
}

}  // namespace opconform::ops::direct
