#include "harness/generate/case_source.h"

#include "harness/base/review.h"
#include "harness/base/rules.h"

namespace opconform::harness {

Call Overload::Sample(const Shape& shape, uint64_t variant) const {
  Call call = harness::Sample(*op, dtype, shape, variant);
  return in_place ? InPlace(call) : std::move(call);
}

Shape Overload::Row(int64_t length) const {
  Shape shape(std::max<size_t>(op->signature().min_rank, 1), 1);
  shape.back() = length;
  return shape;
}

std::vector<Overload> OverloadsOf(const Operator& op, Product product) {
  std::vector<Overload> overloads;
  for (const DType dtype : op.contract().InputDTypes(product)) {
    for (const bool in_place : op.Forms()) {
      const Overload overload{&op, dtype, in_place};
      // A dtype that only the other form has on this product may be this form's on another.
      const RuleList found = Review(overload.Sample({2, 3}, 0), product);
      if (RequiredRefusal(found) == nullptr && !Contains(found, &rules::kOtherProduct)) overloads.push_back(overload);
    }
  }
  return overloads;
}

}  // namespace opconform::harness
