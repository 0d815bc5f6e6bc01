#include "harness/operators/review.h"

#include <array>

#include "harness/cases/script.h"
#include "harness/cases/view.h"
#include "harness/operators/rules.h"

namespace opconform::harness {
namespace {

// In these the elements lie as in ND: NCHW, NHWC, ND, HWCN, NDHWC, NCDHW, NC and NCL.
bool IsPlainFormat(int32_t format) { return std::ranges::count(std::array{0, 1, 2, 16, 27, 30, 35, 47}, format) > 0; }

bool IsUnsafeView(const Tensor& tensor, bool written) {
  const Reach reach = ReachOf(tensor);
  const bool outside = reach.begin < 0 || (reach.end > reach.begin && reach.end > StoredCount(tensor));
  const bool backwards =
      tensor.strides && std::ranges::any_of(*tensor.strides, [](int64_t stride) { return stride < 0; });
  // The vendor's library ignores the strides of a private format.
  const bool ignored = !IsPlainFormat(tensor.format) && (tensor.strides || tensor.offset != 0 || tensor.storage);
  return outside || backwards || ignored || (written && MayOverlapItself(tensor));
}

bool HasNullArgument(const Call& call) {
  return !call.self || !call.Result() || Contains(call.attributes, Attribute{});
}

}  // namespace

Clauses Review(const Call& call, Product product) {
  const Operator& op = OperatorNamed(call.op);
  Clauses clauses;
  if (HasNullArgument(call)) clauses.push_back(&rules::kNullArgument);
  if (call.protocol.misuse == Misuse::kNullSizePointer || call.protocol.misuse == Misuse::kNullExecutorPointer) {
    clauses.push_back(&rules::kNullResultPointer);
  }
  op.Review(call, product, clauses);
  for (const Tensor* tensor : TensorsOf(call)) {
    if (!IsPlainFormat(tensor->format)) clauses.push_back(&rules::kPrivateFormat);
    if (IsUnsafeView(*tensor, call.Result() && tensor == &*call.Result())) clauses.push_back(&rules::kUnsafeView);
  }
  if (call.protocol.stream == Stream::kDefault) clauses.push_back(&rules::kDefaultStream);
  if (!Contains(op.signature().products, product) && !Contains(op.signature().products_some_releases, product)) {
    clauses.push_back(&rules::kProductOpen);
  }
  return clauses;
}

const Rule* LaunchRule(const Call& call) {
  const Misuse misuse = call.protocol.misuse;
  if (misuse == Misuse::kNullExecutor || misuse == Misuse::kNullWorkspace) return &rules::kNullAtLaunch;
  if (misuse == Misuse::kShortWorkspace || misuse == Misuse::kSpentExecutor) return &rules::kUnsafeLaunch;
  return nullptr;
}

const Rule* RequiredRefusal(const Clauses& clauses) {
  const auto found = std::ranges::find_if(
      clauses, [](const Rule* rule) { return rule->kind == RuleKind::kRequired && rule->status != kStatusSuccess; });
  return found == clauses.end() ? nullptr : *found;
}

bool HasJudgedValues(const Call& call, Product product) {
  const Clauses clauses = Review(call, product);
  return RequiredRefusal(clauses) == nullptr && std::ranges::none_of(clauses, &Rule::values_open);
}

bool IsUnsafe(const Case& test_case, Product product) {
  return HasUnsafeAction(test_case) || std::ranges::any_of(test_case.steps, [&](const Call& call) {
           return LaunchRule(call) == &rules::kUnsafeLaunch ||
                  std::ranges::any_of(Review(call, product), &Rule::unsafe);
         });
}

std::vector<DType> OnProduct(std::vector<DType> dtypes, Product product) {
  if (!HasBf16(product)) std::erase(dtypes, DType::kBf16);
  return dtypes;
}

bool HasOtherFormat(const Call& call) {
  return std::ranges::any_of(TensorsOf(call), [](const Tensor* tensor) { return tensor->format != kFormatNd; });
}

bool HasRankAbove(const Call& call, size_t rank) {
  return std::ranges::any_of(TensorsOf(call), [&](const Tensor* tensor) { return tensor->shape.size() > rank; });
}

bool HasEmptyTensor(const Call& call) {
  return std::ranges::any_of(TensorsOf(call), [](const Tensor* tensor) { return Count(tensor->shape) == 0; });
}

}  // namespace opconform::harness
