#include <cmath>

#include "harness/base/review.h"
#include "harness/base/rules.h"
#include "harness/operators/built_in.h"
#include "harness/operators/random/normal.h"

namespace opconform::harness {
namespace normal {
namespace {

using enum DType;
using enum RuleKind;

constexpr std::string_view kErrors = "aclnnNormalTensorFloat page, return codes";
constexpr Rule kBroadcast{"normal.broadcast", kRequired, kStatusInvalid,
                          "A mean that cannot be broadcast to the output's shape gives 161002.", kErrors};
constexpr Rule kBf16Open{"normal.bf16", kOpen, kStatusSuccess, "Only some releases take BF16.", kErrors};
constexpr Rule kMixedDTypes{"normal.mixed-dtypes", kOpen, kStatusSuccess,
                            "Releases differ on whether mean and out may have different dtypes.", kErrors};
constexpr Rule kOddStd{"normal.odd-std", kOpen,
                       kStatusSuccess,   "The page says nothing of a negative, NaN or infinite std.",
                       kErrors,          true};
constexpr Rule kOddOffset{"normal.odd-offset", kOpen, kStatusSuccess,
                          "Some releases take only multiples of 4 as the offset.", kErrors};

class NormalContract : public Contract {
 public:
  RuleList OwnRules() const override { return {&kBroadcast, &kBf16Open, &kMixedDTypes, &kOddStd, &kOddOffset}; }

  RuleList ResultRules() const override {
    return {&kNearMean, &kFinite, &kZeroStd, &kMoments, &kFit, &kTails, &kIndependence, &kSeed, &kOffset};
  }

  void Review(const Call& call, Product product, RuleList& found) const override {
    const auto add = [&](const Rule& rule, bool applies) {
      if (applies) found.push_back(&rule);
    };
    const Tensor* mean = call.Input();
    const Tensor* out = call.Output();
    add(rules::kInputDType, mean != nullptr && !Contains(InputDTypes(product), mean->dtype));
    add(rules::kOutputDType, out != nullptr && !Contains(InputDTypes(product), out->dtype));
    add(rules::kMaxRank, HasRankAbove(call, call.op->signature().max_rank));
    if (mean != nullptr && out != nullptr) {
      add(kBroadcast, BroadcastShape(mean->shape, out->shape) != out->shape);
      add(kMixedDTypes, mean->dtype != out->dtype && RequiredRefusal(found) == nullptr);
    }
    for (const Tensor* tensor : TensorsOf(call)) {
      add(kBf16Open, tensor->dtype == kBf16);
      add(rules::kStridesOpen, !IsDense(*tensor));
    }
    add(rules::kFormatOpen, HasOtherFormat(call));
    add(rules::kEmptyOpen, HasEmptyTensor(call));
    const Arguments arguments = ArgumentsOf(call);
    add(kOddStd, !std::isfinite(arguments.std) || std::signbit(arguments.std));
    add(kOddOffset, arguments.offset % 4 != 0);
  }

  const Rule* OptionalDTypeRule() const override { return &kBf16Open; }

  // Releases 8.5 and 9.0 then write doubles into the narrower buffer.
  bool EndangersHardware(const Call& call) const override {
    return !HasNullArgument(call) && call.Input()->dtype == kDouble &&
           Contains(std::array{kFloat, kFloat16, kBf16}, call.Output()->dtype);
  }

  std::vector<DType> InputDTypes(Product /*product*/) const override { return {kFloat, kFloat16, kBf16, kDouble}; }

  Tensor DefaultOutput(const Call& call, size_t /*number*/) const override {
    return {call.Input()->dtype, call.Input()->shape};
  }
};

}  // namespace
}  // namespace normal

std::shared_ptr<const Operator> MakeNormalTensorFloat() {
  using enum Product;
  using enum Parameter::Kind;
  const Signature signature{.name = "normal_tensor_float",
                            .header = "aclnnop/aclnn_normal_out.h",
                            .api = "aclnnNormalTensorFloat",
                            .parameters = {{"mean", kInput},
                                           {"std", kValue, DType::kFloat},
                                           {"seed", kValue, DType::kInt64},
                                           {"offset", kValue, DType::kInt64},
                                           {"out", kOutput}},
                            .broadcasts = true,
                            .products = {kAscend950},
                            .products_some_releases = {kAtlasA3, kAtlasA2},
                            .corpus_index = 4};
  return std::make_shared<Operator>(signature, std::make_shared<normal::NormalContract>(), normal::MakeCases(),
                                    normal::MakeChecker());
}

}  // namespace opconform::harness
