#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "ops/api/error.h"
#include "ops/api/immortal.h"
#include "ops/api/spin_lock.h"

namespace opconform::ops {

// The live objects of one kind. A handle is no address, but a slot's number and a count of that slot's uses. So a stale
// one is always recognised, and gets an Error with kStatus.
template <typename Handle, typename Object, int kStatus>
class HandleTable {
 public:
  Handle Add(std::shared_ptr<Object> object) {
    const std::lock_guard lock(lock_);
    if (free_.empty()) Grow();
    Slot& slot = slots_[free_.back()];
    free_.pop_back();
    slot.object = std::move(object);
    return std::bit_cast<Handle>(slot.handle);
  }

  bool Has(const void* handle) const {
    const std::lock_guard lock(lock_);
    return IsLive(handle);
  }

  std::shared_ptr<Object> Get(const void* handle, const char* name) const {
    const std::lock_guard lock(lock_);
    return slots_[LiveNumberOf(handle, name)].object;
  }

  Object Copy(const void* handle, const char* name) const {
    const std::lock_guard lock(lock_);
    return *slots_[LiveNumberOf(handle, name)].object;
  }

  std::shared_ptr<Object> Remove(const void* handle, const char* name) {
    const std::lock_guard lock(lock_);
    Slot& slot = slots_[LiveNumberOf(handle, name)];
    free_.push_back(NumberOf(handle));
    slot.handle = (slot.handle + kSlots) | kTopBit;
    return std::move(slot.object);
  }

  std::vector<std::shared_ptr<Object>> All() const {
    const std::lock_guard lock(lock_);
    std::vector<std::shared_ptr<Object>> all;
    for (const Slot& slot : slots_) {
      if (slot.object) all.push_back(slot.object);
    }
    return all;
  }

 private:
  // That leaves 37 bits for a slot's uses.
  static constexpr uintptr_t kSlots = 1 << 26;
  static constexpr uintptr_t kTopBit = uintptr_t{1} << 63;

  struct Slot {
    uintptr_t handle;
    std::shared_ptr<Object> object;
  };

  static size_t NumberOf(const void* handle) { return std::bit_cast<uintptr_t>(handle) % kSlots; }

  // The count starts from this table's address, so that other kinds and other copies of the library have other handles.
  void Grow() {
    if (slots_.size() == kSlots) throw std::bad_alloc();
    const uintptr_t start = std::bit_cast<uintptr_t>(this) * 0x9E3779B97F4A7C15 / kSlots * kSlots;
    slots_.push_back({(start + slots_.size()) | kTopBit, nullptr});
    free_.push_back(slots_.size() - 1);
  }

  bool IsLive(const void* handle) const {
    const size_t number = NumberOf(handle);
    return number < slots_.size() && slots_[number].handle == std::bit_cast<uintptr_t>(handle) && slots_[number].object;
  }

  size_t LiveNumberOf(const void* handle, const char* name) const {
    if (IsLive(handle)) return NumberOf(handle);
    throw Error(kStatus, "{} is {}, which is spent, destroyed or was not made by this library", name, handle);
  }

  mutable SpinLock lock_;
  std::vector<Slot> slots_;
  std::vector<size_t> free_;
};

}  // namespace opconform::ops
