// Lets work run side by side for as long as it fits in memory.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace opconform::harness {

class MemoryBudget {
 public:
  explicit MemoryBudget(int64_t bytes) : limit_(bytes) {}

  // Waits until its bytes fit beside the other shares, or there are none.
  class Share {
   public:
    Share(MemoryBudget& budget, int64_t bytes) : budget_(budget), bytes_(bytes) {
      std::unique_lock lock(budget.mutex_);
      budget.returned_.wait(lock, [&] { return budget.taken_ == 0 || budget.taken_ + bytes <= budget.limit_; });
      budget.taken_ += bytes;
    }
    Share(const Share&) = delete;
    ~Share() {
      const std::scoped_lock lock(budget_.mutex_);
      budget_.taken_ -= bytes_;
      budget_.returned_.notify_all();
    }

   private:
    MemoryBudget& budget_;
    int64_t bytes_;
  };

 private:
  const int64_t limit_;
  int64_t taken_ = 0;
  std::mutex mutex_;
  std::condition_variable returned_;
};

}  // namespace opconform::harness
