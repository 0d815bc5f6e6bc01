// Two elements meet when a sum of strides times index differences falls in a small window. That bounded Diophantine
// problem is solved depth first from the largest stride down; for ordinary views each level has a candidate or two.
#include "ops/api/overlap.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>

namespace opconform::ops {
namespace {

constexpr int64_t kBudget = 1'000'000;

int64_t FloorDivide(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }
int64_t CeilDivide(int64_t a, int64_t b) { return -FloorDivide(-a, b); }

// The set of all sums of stride * k, with one k from a range for each stride.
class Sums {
 public:
  void Add(int64_t stride, int64_t first, int64_t last) {
    if (stride == 0) return;
    if (stride < 0) return Add(-stride, -last, -first);
    base_ += stride * first;
    int at = 0;
    while (at < count_ && terms_[at].stride < stride) ++at;
    if (at == count_ || terms_[at].stride != stride) {
      for (int i = count_++; i > at; --i) terms_[i] = terms_[i - 1];
      terms_[at] = {.stride = stride};
    }
    terms_[at].steps += last - first;
  }

  Overlap Meets(int64_t low, int64_t high) {
    int64_t reach = 0;
    for (int i = 0; i < count_; ++i) {
      terms_[i].reach_below = reach;
      reach += terms_[i].stride * terms_[i].steps;
    }
    if (high < base_ || low > base_ + reach) return Overlap::kNo;
    int64_t divisor = 0;
    for (int i = 0; i < count_; ++i) divisor = terms_[i].divisor = std::gcd(divisor, terms_[i].stride);
    return Search(count_ - 1, low - base_, high - base_);
  }

 private:
  struct Term {
    int64_t stride;
    int64_t steps;        // k runs from 0 to this
    int64_t reach_below;  // the largest sum of the smaller strides
    int64_t divisor;      // of this and all smaller strides
  };

  Overlap Search(int level, int64_t low, int64_t high) {
    if (level < 0) return low <= 0 && high >= 0 ? Overlap::kYes : Overlap::kNo;
    const Term& term = terms_[level];
    if (CeilDivide(low, term.divisor) > FloorDivide(high, term.divisor)) return Overlap::kNo;
    const int64_t last = std::min(term.steps, FloorDivide(high, term.stride));
    for (int64_t k = std::max<int64_t>(0, CeilDivide(low - term.reach_below, term.stride)); k <= last; ++k) {
      if (++visited_ > kBudget) return Overlap::kUndecided;
      const Overlap found = Search(level - 1, low - k * term.stride, high - k * term.stride);
      if (found != Overlap::kNo) return found;
    }
    return Overlap::kNo;
  }

  std::array<Term, size_t{2} * kMaxRank> terms_;  // by ascending stride
  int count_ = 0;
  int64_t base_ = 0;
  int64_t visited_ = 0;
};

// No byte of the view lies this far from its first element.
inline int64_t Reach(const View& view) {
  int64_t elements = 1;
  for (int axis = 0; axis < view.rank; ++axis) elements += std::abs(view.strides[axis]) * (view.shape[axis] - 1);
  return elements * SizeOf(view.dtype);
}

}  // namespace

Overlap OverlapsItself(const View& view) {
  // Nearly always, each axis steps past all that the later ones reach.
  int64_t reach = 0;
  int nested = view.rank;
  for (; nested > 0 && (view.shape[nested - 1] == 1 || view.strides[nested - 1] > reach); --nested)
    reach += view.strides[nested - 1] * (view.shape[nested - 1] - 1);
  if (nested == 0) return Overlap::kNo;

  // Two distinct indices first differ on some axis, and by symmetry that difference is positive.
  for (int axis = 0; axis < view.rank; ++axis) {
    if (view.shape[axis] == 1) continue;
    Sums differences;
    differences.Add(view.strides[axis], 1, view.shape[axis] - 1);
    for (int later = axis + 1; later < view.rank; ++later) {
      differences.Add(view.strides[later], 1 - view.shape[later], view.shape[later] - 1);
    }
    if (const Overlap found = differences.Meets(0, 0); found != Overlap::kNo) return found;
  }
  return Overlap::kNo;
}

Overlap Overlaps(const View& a, const View& b) {
  const auto distance = static_cast<int64_t>(std::bit_cast<uintptr_t>(b.data) - std::bit_cast<uintptr_t>(a.data));
  if (const int64_t reach = Reach(a) + Reach(b); distance >= reach || distance <= -reach) return Overlap::kNo;
  Sums differences;
  for (int axis = 0; axis < a.rank; ++axis) differences.Add(a.strides[axis] * SizeOf(a.dtype), 0, a.shape[axis] - 1);
  for (int axis = 0; axis < b.rank; ++axis) differences.Add(-b.strides[axis] * SizeOf(b.dtype), 0, b.shape[axis] - 1);
  return differences.Meets(distance - (SizeOf(a.dtype) - 1), distance + (SizeOf(b.dtype) - 1));
}

bool Coincide(const View& a, const View& b) {
  return a.data == b.data && SizeOf(a.dtype) == SizeOf(b.dtype) && a.shape == b.shape && a.strides == b.strides;
}

}  // namespace opconform::ops
