// Searches for the largest error of an element-wise operator, with nothing to go by but the errors of earlier rounds.
//
// It first narrows: each round tries inputs at every scale of distance from the worst so far. That finds where errors
// are large, but a DOUBLE interval is still too long to sweep. Within a short one, each rounding error is periodic in
// the input's bits. So if a, b and c all have large errors, b - c is nearly a period of each, and a + b - c tends to
// have a large error too. The later rounds take one short interval after another, and combine its worst inputs so.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "harness/base/case.h"
#include "harness/base/outcome.h"
#include "harness/base/product.h"

namespace opconform::harness {

// Runs one round of a search. Gives nothing once the search is to end.
using RunRound = std::function<std::optional<Outcome>(const Case&)>;

class ErrorSearch {
 public:
  // The steps of the case are the first round.
  ErrorSearch(const Case& start, uint64_t seed, Product product);

  const Case& round() const { return round_; }
  // Takes the outcome of that round, and makes the next. False if there is none.
  bool Advance(const Outcome& outcome);

 private:
  using Parts = std::vector<uint64_t>;
  struct Point {
    double ulps;
    Parts input;
    Call call;  // for its dtypes and attributes
  };

  uint64_t Below(uint64_t bound) { return SplitMix(seed_, draws_++) % bound; }
  // One of the list, and more likely an early one.
  const Point& Favourite(const std::vector<Point>& points) { return points[Below(1 + Below(points.size()))]; }
  uint64_t Near(uint64_t bits, int scale) { return bits + Below(uint64_t{2} << scale) - (uint64_t{1} << scale); }
  Call WithNearAttributes(const Call& call);

  void Narrow();
  void SampleAnInterval();
  void Combine();
  template <typename MakeElement>
  void SetRound(Call call, MakeElement make_element);

  Case round_;
  uint64_t seed_;
  uint64_t draws_ = 0;
  Product product_;
  int64_t elements_left_;
  int64_t rounds_ = 0;
  std::vector<Point> worst_;        // of all, the largest error first
  std::vector<Point> in_interval_;  // likewise of the present interval
};

}  // namespace opconform::harness
