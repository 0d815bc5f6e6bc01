// Addresses in the Unified Buffer, which a kernel takes for a raw pointer or for an instruction's list.
#include <algorithm>
#include <utility>

#include "ops/npu/model/core.h"

namespace opconform::ops::model {

Local Core::ExposedWith(const Local& tensor) const {
  const Buffer& buffer = buffers_[tensor.buffer];
  Local all = buffer.pool < 0 ? tensor : Whole(tensor.buffer);
  all.end = std::max(all.begin, std::min(all.end, kUbBytes - buffer.address));
  return all;
}

// What the address is for shows only at the next instruction.
void* Core::Expose(const Local& tensor) {
  std::byte* data = Locate(tensor, 0, 1);
  SettleStale(tensor, 1, false);
  const Local all = ExposedWith(tensor);
  const int64_t base = buffers_[tensor.buffer].address;
  const auto covers = [&](int64_t address) {
    const Local other = ExposedWith(exposed_.at(address));
    return other.buffer == all.buffer && other.begin <= all.begin && all.end <= other.end;
  };
  if (std::ranges::none_of(unclaimed_.rbegin(), unclaimed_.rend(), covers)) {
    const Undefined undefined = UndefinedIn(all, all.end - all.begin);
    std::byte* bytes = memory_->bytes + base + all.begin;
    const std::byte garbage{options().garbage};
    std::transform(undefined.begin(), undefined.end(), bytes, bytes,
                   [&](uint8_t bits, std::byte old) { return bits == 0xff ? garbage : old; });
  }
  // Too many for the lists of an instruction.
  if (unclaimed_.size() == 1024) TrustRawPointers();
  exposed_[base + tensor.begin] = tensor;
  unclaimed_.push_back(base + tensor.begin);
  return data;
}

// From here on their buffers count as defined, since the model cannot see what is stored through a pointer.
void Core::TrustRawPointers() {
  int32_t last = -1;
  for (const int64_t address : std::exchange(unclaimed_, {})) {
    const Local all = ExposedWith(exposed_.at(address));
    const Buffer& buffer = buffers_[all.buffer];
    if (all.buffer != std::exchange(last, all.buffer) || buffer.pool < 0)
      SetShadow({buffer.address + all.begin, buffer.address + all.end}, buffer.owner, nullptr, 0);
  }
  pipes_.Barrier(PIPE_ALL);
}

void Core::Claim(uint64_t address) {
  const auto found =
      std::ranges::find(unclaimed_, static_cast<int64_t>(address - reinterpret_cast<uintptr_t>(memory_->bytes)));
  if (found != unclaimed_.end()) unclaimed_.erase(found);
}

// An address that GetPhyAddr gave stays with its buffer, even if it lies past the end.
Local Core::TensorAt(uint64_t address, const Local& type) {
  const auto base = reinterpret_cast<uintptr_t>(memory_->bytes);
  const auto at = static_cast<uint32_t>(address - base);
  Claim(base + at);
  if (at >= kUbBytes) Fail(rule::kUbBounds, "an address is not in the Unified Buffer");
  const auto exposed = exposed_.find(at);
  Local tensor = exposed != exposed_.end() && exposed->second.buffer >= first_live_buffer_
                     ? exposed->second
                     : LocalAt(memory_->bytes + at);
  if (buffers_[tensor.buffer].pool >= 0) tensor = Advanced(Whole(tensor.buffer), tensor.begin);
  tensor.lane = type.lane;
  tensor.lane_bytes = type.lane_bytes;
  return tensor;
}

Local Core::LocalAt(const void* address) {
  const auto at =
      static_cast<int64_t>(reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(memory_->bytes));
  if (at < 0 || at >= kUbBytes) Fail(rule::kUbBounds, "the address is not in the Unified Buffer");
  for (auto index = static_cast<int32_t>(buffers_.size()) - 1; index >= first_live_buffer_; --index) {
    const Buffer& buffer = buffers_[index];
    if (buffer.pool >= 0 && buffer.address <= at && at < buffer.address + buffer.bytes)
      return Advanced(Whole(index), at - buffer.address);
  }
  return StaticTensor(at, kUbBytes - at);
}

}  // namespace opconform::ops::model
