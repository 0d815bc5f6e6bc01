// A bound on the oracle's work, which is counted in steps and never timed, so that it ends alike on every machine.
#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <utility>

namespace opconform::oracle {

struct OverBudget : std::exception {};

// A step is about the work of one sum or product in double. formula/cost.h has the steps of the other operations.
class WorkBudget {
 public:
  // The catalogue's costliest formula, a power in COMPLEX128, needs 50 digits at every element and 750 at some.
  static constexpr int64_t kReserve = int64_t{1} << 31;
  static constexpr int64_t kStepsPerElement = 16384;
  // Of a formula over tensors, for each input element, or for each term of its reductions if they are more.
  static constexpr int64_t kStepsPerTerm = 256;
  static constexpr int64_t kCut = 64;

  // While one lives, this thread's evaluations draw on the budget, and throw OverBudget once it is spent.
  class Scope {
   public:
    explicit Scope(WorkBudget& budget) : outer_(std::exchange(current_, &budget)) {}
    Scope(const Scope&) = delete;
    ~Scope() { current_ = outer_; }

   private:
    WorkBudget* outer_;
  };

  // What is left of earlier grants is kept, up to the reserve. Outside a scope, these three do nothing.
  static void Grant(int64_t steps) {
    if (current_ == nullptr) return;
    const int64_t gain = (current_->is_cut_ ? steps / kCut : steps) - std::max<int64_t>(current_->left_ - kReserve, 0);
    current_->left_ += gain;
    current_->granted_ += gain;
  }
  static void Spend(int64_t steps) {
    if (current_ == nullptr) return;
    if (current_->left_ < steps) throw OverBudget();
    current_->left_ -= steps;
  }
  // For when values have gone unjudged. No pass can follow, so the rest of the run should be short.
  static void CutLaterGrants() {
    if (current_ != nullptr) current_->is_cut_ = true;
  }

  int64_t Spent() const { return granted_ - left_; }

 private:
  static inline thread_local WorkBudget* current_ = nullptr;
  int64_t granted_ = kReserve;
  int64_t left_ = kReserve;
  bool is_cut_ = false;
};

}  // namespace opconform::oracle
