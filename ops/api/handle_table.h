#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ops/api/error.h"

namespace opconform::ops {

// The one T of the process. It is never destroyed, so that calls from static destructors and other threads stay safe.
template <typename T>
T& Immortal() {
  static T* const instance = new T;
  return *instance;
}

// Never repeats. The series starts from this library's address, so that another copy of the library has other numbers.
inline uintptr_t NextHandleNumber() {
  static std::atomic<uintptr_t> issued = 0;
  const uintptr_t start = std::bit_cast<uintptr_t>(&issued) * 0x9E3779B97F4A7C15;
  return (start + 16 * issued.fetch_add(1, std::memory_order_relaxed)) | uintptr_t{1} << 63;
}

// The live objects of one kind. A handle is a serial number and not an address, so that a stale or foreign one is
// always recognised, and gets an Error with kStatus.
template <typename Handle, typename Object, int kStatus>
class HandleTable {
 public:
  Handle Add(std::shared_ptr<Object> object) {
    const auto handle = std::bit_cast<Handle>(NextHandleNumber());
    const std::lock_guard lock(mutex_);
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  // Null if the handle is not live.
  std::shared_ptr<Object> Find(const void* handle) const {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(handle);
    return found == objects_.end() ? nullptr : found->second;
  }

  std::shared_ptr<Object> Get(const void* handle, const char* name) const {
    std::shared_ptr<Object> object = Find(handle);
    if (!object) throw NotLive(handle, name);
    return object;
  }

  std::shared_ptr<Object> Remove(const void* handle, const char* name) {
    const std::lock_guard lock(mutex_);
    const auto node = objects_.extract(handle);
    if (node.empty()) throw NotLive(handle, name);
    return std::move(node.mapped());
  }

  std::vector<std::shared_ptr<Object>> All() const {
    const std::lock_guard lock(mutex_);
    std::vector<std::shared_ptr<Object>> all;
    all.reserve(objects_.size());
    for (const auto& [handle, object] : objects_) all.push_back(object);
    return all;
  }

 private:
  static Error NotLive(const void* handle, const char* name) {
    return Error(kStatus, "{} is {}, which is spent, destroyed or was not made by this library", name, handle);
  }

  mutable std::mutex mutex_;
  std::unordered_map<const void*, std::shared_ptr<Object>> objects_;
};

}  // namespace opconform::ops
