#pragma once

#include <atomic>
#include <thread>

namespace opconform::ops {

// For sections of a few instructions. Unlocking is a plain store, where a mutex takes a second atomic operation.
class SpinLock {
 public:
  void lock() {
    while (taken_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
  }
  void unlock() { taken_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> taken_ = false;
};

}  // namespace opconform::ops
