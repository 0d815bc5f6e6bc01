#include "harness/generate/dtype_changes.h"

#include "harness/base/review.h"
#include "harness/base/support.h"

namespace opconform::harness {

Call FullSample(const Overload& overload) {
  constexpr uint64_t kVariants = 16;
  for (uint64_t variant = 0; variant < kVariants; ++variant) {
    Call call = overload.Sample({2, 3}, variant);
    if (&call.prototype() == &overload.prototype()) return call;
  }
  return overload.Sample({2, 3}, 0);
}

std::vector<Call> WithDType(const Call& call, DType dtype, Product product) {
  Prototype::Positions others;
  for (size_t position = 0; position < call.arguments.size(); ++position) {
    if (position != call.prototype().inputs()[0] && DTypeAt(call, position).value_or(dtype) != dtype)
      others.push_back(position);
  }
  std::vector<Call> calls;
  for (size_t first = 0; first < others.size(); ++first) {
    for (size_t second = first; second < others.size(); ++second) {
      Call changed = call;
      for (const size_t position : {others[first], others[second]}) SetDTypeAt(changed, position, dtype);
      if (HasJudgedValues(changed, product)) calls.push_back(std::move(changed));
    }
  }
  return calls;
}

}  // namespace opconform::harness
