// Which branches of the operator's code a call takes. The compiler calls back at the start of each basic block.
#pragma once

#include <cstdint>
#include <vector>

namespace opconform::ops::framework {

class Trace {
 public:
  // A branch is numbered by its distance from `origin`, a function in the same library, and so alike in every process.
  Trace(const void* origin, int64_t first_number);

  // Records what this thread does in `work`.
  void During(const auto& work) {
    const Recording recording(*this);
    work();
  }

  // A call takes at least four bytes.
  void Add(const void* address) {
    const uintptr_t number = (reinterpret_cast<uintptr_t>(address) - origin_) / 4 % kNumbers;
    if (!taken_[number]) AddNew(number);
  }

  const std::vector<int64_t>& branches() const { return branches_; }

 private:
  struct Recording {
    explicit Recording(Trace& trace);
    Recording(const Recording&) = delete;
    ~Recording();
  };

  void AddNew(uintptr_t number);

  static constexpr uintptr_t kNumbers = 1 << 20;

  uintptr_t origin_;
  int64_t first_number_;
  std::vector<bool> taken_ = std::vector<bool>(kNumbers);
  std::vector<int64_t> branches_;
};

}  // namespace opconform::ops::framework
