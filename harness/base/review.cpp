#include "harness/base/review.h"

#include <array>

#include "harness/base/rules.h"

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
  const bool ignored =
      !IsPlainFormat(tensor.format) && (tensor.strides || tensor.offset != 0 || tensor.storage || tensor.buffer);
  return outside || backwards || ignored || (written && MayOverlapItself(tensor));
}

void ReviewMemory(const Call& call, RuleList& found) {
  const Prototype& prototype = call.prototype();
  const bool reads_elsewhere = call.op->contract().ReadsElsewhere();
  for (const size_t position : prototype.tensors()) {
    const Tensor* tensor = call.TensorAt(position);
    if (tensor == nullptr) continue;
    const bool written = prototype.parameters()[position].IsWritten();
    if (!IsPlainFormat(tensor->format)) found.push_back(&rules::kPrivateFormat);
    if (IsUnsafeView(*tensor, written)) found.push_back(&rules::kUnsafeView);
    if (!written || !tensor->buffer) continue;
    for (const Tensor* other : TensorsOf(call)) {
      if (other == tensor || !MayOverlap(*tensor, *other)) continue;
      const bool on_an_input = IsSameView(*tensor, *other) && !Contains(OutputsOf(call), other);
      found.push_back(on_an_input && !reads_elsewhere ? &rules::kSameView : &rules::kUnsafeView);
    }
  }
}

}  // namespace

RuleList Review(const Call& call, Product product) {
  const Signature& signature = call.op->signature();
  RuleList found;
  if (HasNullArgument(call)) found.push_back(&rules::kNullArgument);
  if (call.protocol.MisusesPlan()) found.push_back(&rules::kNullResultPointer);
  call.op->contract().Review(call, product, found);
  ReviewMemory(call, found);
  if (call.protocol.stream == Stream::kDefault) found.push_back(&rules::kDefaultStream);
  if (call.protocol.strides == DenseStrides::kNull) found.push_back(&rules::kNullStrides);
  if (call.protocol.placement == Placement::kAlignedTo32) found.push_back(&rules::kAlignment);
  if (call.protocol.float_mode != FloatMode::kDefault) found.push_back(&rules::kAnyFloatMode);
  if (!Contains(signature.products, product) && !Contains(signature.products_some_releases, product))
    found.push_back(&rules::kProductOpen);
  return found;
}

const Rule* LaunchRule(Misuse misuse) {
  if (misuse == Misuse::kNullExecutor || misuse == Misuse::kNullWorkspace) return &rules::kNullAtLaunch;
  if (misuse == Misuse::kShortWorkspace || misuse == Misuse::kSpentExecutor) return &rules::kUnsafeLaunch;
  return nullptr;
}

const Rule* RequiredRefusal(const RuleList& found) {
  const auto refusal = std::ranges::find_if(
      found, [](const Rule* rule) { return rule->kind == RuleKind::kRequired && rule->status != kStatusSuccess; });
  return refusal == found.end() ? nullptr : *refusal;
}

bool HasJudgedValues(const Call& call, Product product) {
  const RuleList found = Review(call, product);
  return RequiredRefusal(found) == nullptr && std::ranges::none_of(found, &Rule::values_open);
}

bool IsUnsafe(const Case& test_case, Product product) {
  return HasUnsafeAction(test_case) || std::ranges::any_of(test_case.steps, [&](const Call& call) {
           return LaunchRule(call.protocol.misuse) == &rules::kUnsafeLaunch ||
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
