#include <array>
#include <cmath>
#include <numbers>

#include "aclnnop/aclnn_normal_out.h"
#include "harness/cases/view.h"
#include "harness/operators/normal.h"
#include "harness/operators/review.h"
#include "harness/operators/rules.h"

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

bool Broadcasts(const Shape& from, const Shape& to) {
  return from.size() <= to.size() &&
         std::equal(from.rbegin(), from.rend(), to.rbegin(), [](int64_t a, int64_t b) { return a == b || a == 1; });
}

// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), keyed by the seed, on the counter (block, offset).
std::array<uint32_t, 4> Philox(uint64_t key, uint64_t block, uint64_t offset) {
  const auto low = [](uint64_t x) { return static_cast<uint32_t>(x); };
  const auto high = [](uint64_t x) { return static_cast<uint32_t>(x >> 32); };
  std::array<uint32_t, 4> c = {low(block), high(block), low(offset), high(offset)};
  for (uint32_t round = 0; round < 10; ++round) {
    const uint64_t p = uint64_t{0xD2511F53} * c[0];
    const uint64_t q = uint64_t{0xCD9E8D57} * c[2];
    c = {high(q) ^ c[1] ^ (low(key) + round * 0x9E3779B9), low(q), high(p) ^ c[3] ^ (high(key) + round * 0xBB67AE85),
         low(p)};
  }
  return c;
}

class NormalOperator : public Operator {
 public:
  using Operator::Operator;

  std::vector<const Rule*> OwnRules() const override {
    return {&kNearMean, &kFinite, &kZeroStd,   &kMoments,  &kFit,         &kTails,  &kIndependence,
            &kSeed,     &kOffset, &kBroadcast, &kBf16Open, &kMixedDTypes, &kOddStd, &kOddOffset};
  }

  void Review(const Call& call, Product product, Clauses& clauses) const override {
    const auto add = [&](const Rule& rule, bool applies) {
      if (applies) clauses.push_back(&rule);
    };
    add(rules::kInputDType, call.self && !Contains(InputDTypes(product), call.self->dtype));
    add(rules::kOutputDType, call.out && !Contains(InputDTypes(product), call.out->dtype));
    add(rules::kMaxRank, HasRankAbove(call, signature().max_rank));
    if (call.self && call.out) {
      add(kBroadcast, !Broadcasts(call.self->shape, call.out->shape));
      add(kMixedDTypes, call.self->dtype != call.out->dtype && RequiredRefusal(clauses) == nullptr);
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

  std::vector<DType> InputDTypes(Product /*product*/) const override { return {kFloat, kFloat16, kBf16, kDouble}; }

  Tensor DefaultOutput(const Call& call) const override { return {call.self->dtype, call.self->shape}; }

  // The means lie far apart, so that a sample in the wrong place is far from its own.
  Call Sample(DType dtype, const Shape& shape, uint64_t variant) const override {
    Call call{.op = name(), .self = Tensor{.dtype = dtype, .shape = shape, .data = Uniform{-256, 256, variant}}};
    call.out = DefaultOutput(call);
    return With(call, {std::array{0.5, 0.25, 1.5}[variant % 3], static_cast<int64_t>(SplitMix(variant, 0) >> 33),
                       static_cast<int64_t>(SplitMix(variant, 1) % 256 * 4)});
  }

  std::vector<Call> AttributeVariants(const Call& call) const override {
    const auto [std, seed, offset] = ArgumentsOf(call);
    std::vector<Call> variants;
    for (const double other : {0.0, 1e-30, 1e30, -1.0, HUGE_VAL, std::nan("")})
      variants.push_back(With(call, {other, seed, offset}));
    for (const int64_t other : {int64_t{0}, int64_t{-1}, int64_t{-4}, INT64_MIN, INT64_MAX}) {
      variants.insert(variants.end(), {With(call, {std, other, offset}), With(call, {std, seed, other})});
    }
    return variants;
  }

  std::vector<Call> NearAttributes(const Call& call) const override {
    constexpr int64_t kHighBit = int64_t{1} << 40;
    const auto [std, seed, offset] = ArgumentsOf(call);
    return {With(call, {std, seed ^ 1, offset}), With(call, {std, seed, offset ^ 4}),
            With(call, {std, seed ^ kHighBit, offset}), With(call, {std, seed, offset ^ kHighBit}),
            With(call, {2 * std, seed, offset})};
  }

  std::vector<Call> PlainerAttributes(const Call& call) const override {
    const auto [std, seed, offset] = ArgumentsOf(call);
    return {With(call, {1, seed, offset}), With(call, {std, 0, offset}), With(call, {std, seed, 0})};
  }

  void AddCases(Suite& suite) const override { normal::AddCases(*this, suite); }

  std::vector<Call> GoldenCalls() const override {
    std::vector<Call> calls;
    for (const DType dtype : InputDTypes(Product::kAtlasA2)) {
      calls.push_back(With(Sample(dtype, {8}, 0), {1, 1234, 1}));
      calls.back().self->data = Literal{};
      calls.push_back(With(Sample(dtype, {8}, 0), {1.5, -7, 1024}));
    }
    return calls;
  }

  // The vendor's stream, to FLOAT's precision so that no math library's last bit matters.
  Bytes Reference(const Call& call, std::span<const std::byte> input) const override {
    const DTypeInfo& type = Info(call.out->dtype);
    const Arguments arguments = ArgumentsOf(call);
    Bytes output(Count(call.out->shape) * type.Size());
    Cursor means(call.out->shape, BroadcastStrides(call), 0);
    for (int64_t i = 0; i < Count(call.out->shape); ++i) {
      const double z = oracle::Round(oracle::kFloat, VendorSample(arguments, type.dtype, i));
      StorePart(type, output, i,
                PartBits(type, LoadValue(Info(call.self->dtype), input, means.Next()).real() + arguments.std * z));
    }
    return output;
  }

  void Judge(const Evidence& evidence, Judgement& judgement) const override { normal::Judge(evidence, judgement); }

  void JudgeAgainst(const KeptResult& latest, std::span<const KeptResult> earlier,
                    Judgement& judgement) const override {
    normal::JudgeAgainst(latest, earlier, judgement);
  }
};

}  // namespace

Arguments ArgumentsOf(const Call& call) {
  const auto scalar = [&](size_t i) { return std::get<Scalar>(call.attributes[i]); };
  return {scalar(0).Value(), static_cast<int64_t>(scalar(1).bits), static_cast<int64_t>(scalar(2).bits)};
}

Call With(Call call, const Arguments& arguments) {
  call.attributes = {Scalar::Of(kFloat, arguments.std), Scalar::Int64(arguments.seed), Scalar::Int64(arguments.offset)};
  return call;
}

Shape BroadcastStrides(const Call& call) {
  const Shape& shape = call.self->shape;
  Shape strides = RowMajorStrides(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) strides[axis] *= shape[axis] == 1 ? 0 : 1;
  strides.insert(strides.begin(), call.out->shape.size() - shape.size(), 0);
  return strides;
}

double VendorSample(const Arguments& arguments, DType output, int64_t index) {
  const bool wide = output == kDouble;
  const auto words = Philox(arguments.seed, index / (wide ? 2 : 4), arguments.offset);
  const auto uniform = [&](size_t which) {
    if (wide) return (words[2 * which] & 0xFFFFF) * 0x1p-20 + words[2 * which + 1] * 0x1p-52;
    return (words[(index & 2) + which] & 0x7FFFFF) * 0x1p-23;
  };
  const double radius = std::sqrt(-2 * std::log(std::max(uniform(0), 1e-7)));
  const double angle = oracle::Round(wide ? oracle::kDouble : oracle::kFloat, 2 * std::numbers::pi * uniform(1));
  return radius * (index % 2 == 0 ? std::sin(angle) : std::cos(angle));
}

}  // namespace normal

const Operator& NormalTensorFloat() {
  using enum Product;
  using enum Parameter::Kind;
  static const normal::NormalOperator kNormal({.name = "normal_tensor_float",
                                               .header = "aclnnop/aclnn_normal_out.h",
                                               .entry = OPCONFORM_ENTRY_POINT(aclnnNormalTensorFloat),
                                               .input = "mean",
                                               .attributes = {{"std", kFloat}, {"seed", kInt64}, {"offset", kInt64}},
                                               .broadcasts = true,
                                               .products = {kAscend950},
                                               .products_some_releases = {kAtlasA3, kAtlasA2}});
  return kNormal;
}

}  // namespace opconform::harness
