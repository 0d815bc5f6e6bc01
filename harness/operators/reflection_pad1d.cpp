#include <algorithm>

#include "aclnnop/aclnn_reflection_pad1d.h"
#include "harness/cases/view.h"
#include "harness/operators/pad.h"
#include "harness/operators/review.h"
#include "harness/operators/rules.h"

namespace opconform::harness {
namespace pad {
namespace {

using enum DType;
using enum RuleKind;

constexpr std::string_view kErrors = "aclnnReflectionPad1d page, return codes";
constexpr std::string_view kParameters = "aclnnReflectionPad1d page, parameters";
constexpr Rule kEqualDTypes{"pad.equal-dtypes", kRequired, kStatusInvalid,
                            "Input and output of different dtypes give 161002.", kParameters};
constexpr Rule kEqualFormats{"pad.equal-formats", kRequired, kStatusInvalid,
                             "Input and output of different formats give 161002.", kParameters};
constexpr Rule kRank{"pad.rank", kRequired, kStatusInvalid, "A rank other than 2 or 3 gives 161002.", kErrors};
constexpr Rule kPaddingLength{"pad.padding-length", kRequired, kStatusInvalid,
                              "Padding that is not two values gives 161002.", kErrors};
constexpr Rule kPaddingWidth{"pad.padding-width", kRequired, kStatusInvalid,
                             "Padding as wide as the last axis, or wider, gives 161002.", kErrors};
constexpr Rule kOutputWidth{"pad.output-width", kRequired, kStatusInvalid,
                            "An output whose last axis is not the input's plus the padding gives 161002.", kErrors};
constexpr Rule kOutputShape{"pad.output-shape", kRequired, kStatusInvalid,
                            "An output of another rank, or with other leading axes, gives 161002.", kErrors};
constexpr Rule kEmptyAxis{"pad.empty-axis", kRequired, kStatusInvalid,
                          "An input with a zero in any axis but the first gives 161002.", kErrors};
constexpr Rule kEmptyMatrix{"pad.empty-rank-2", kDisputed, kStatusSuccess,
                            "An input such as [0, 10] is accepted. The vendor's library refuses it.", kErrors};
constexpr Rule kEmptyShape{
    "pad.empty-output-shape",
    kDisputed,
    kStatusInvalid,
    "Other leading axes give 161002 even if a tensor is empty. The vendor's library then does nothing.",
    kErrors,
    true};
constexpr Rule kNewDTypes{
    "pad.ascend-950-dtypes", kOpen, kStatusSuccess,
    "The page has no list for the Ascend 950, where the vendor adds unsigned and 8-bit floating dtypes.", kParameters};
constexpr Rule kNegative{"pad.negative-padding",
                         kOpen,
                         kStatusSuccess,
                         "Negative padding, on which the page is silent, causes no crash or stray write.",
                         kParameters,
                         true,
                         true};
constexpr Rule kManyRows{"pad.many-short-rows",
                         kOpen,
                         kStatusSuccess,
                         "Over 2^20 batches of under 16 elements, which the page says may time out.",
                         "aclnnReflectionPad1d page, constraints",
                         false,
                         true};

// Saturates, since a case may hold any padding at all.
int64_t PaddedWidth(int64_t width, const IntArray& padding) {
  constexpr int64_t kFar = int64_t{1} << 60;
  return width + std::clamp(padding[0], -kFar, kFar) + std::clamp(padding[1], -kFar, kFar);
}

void ReviewInput(const Tensor& self, const IntArray* padding, Clauses& clauses) {
  const Shape& shape = self.shape;
  if (shape.size() != 2 && shape.size() != 3) return clauses.push_back(&kRank);
  if (std::find(shape.begin() + 1, shape.end(), 0) != shape.end()) clauses.push_back(&kEmptyAxis);
  if (shape.size() == 2 && shape[0] == 0) clauses.push_back(&kEmptyMatrix);
  if (shape[0] > int64_t{1} << 20 && Count(shape) / shape[0] < 16) clauses.push_back(&kManyRows);
  if (padding != nullptr && padding->size() == 2 && std::ranges::max(*padding) >= shape.back())
    clauses.push_back(&kPaddingWidth);
}

void ReviewPair(const Tensor& self, const IntArray* padding, const Tensor& out, Clauses& clauses) {
  if (self.dtype != out.dtype) clauses.push_back(&kEqualDTypes);
  if (self.format != out.format) clauses.push_back(&kEqualFormats);
  if (self.shape.size() != out.shape.size()) return clauses.push_back(&kOutputShape);
  if (self.shape.empty()) return;
  if (padding != nullptr && padding->size() == 2 && out.shape.back() != PaddedWidth(self.shape.back(), *padding)) {
    clauses.push_back(&kOutputWidth);
  }
  if (!std::equal(self.shape.begin(), self.shape.end() - 1, out.shape.begin())) {
    const bool empty = self.shape.size() == 3 && (Count(self.shape) == 0 || Count(out.shape) == 0);
    clauses.push_back(empty ? &kEmptyShape : &kOutputShape);
  }
}

class PadOperator : public Operator {
 public:
  using Operator::Operator;

  std::vector<const Rule*> OwnRules() const override {
    return {&kValues,      &kEqualDTypes, &kEqualFormats, &kRank,       &kPaddingLength, &kPaddingWidth, &kOutputWidth,
            &kOutputShape, &kEmptyAxis,   &kEmptyMatrix,  &kEmptyShape, &kNewDTypes,     &kNegative,     &kManyRows};
  }

  void Review(const Call& call, Product product, Clauses& clauses) const override {
    for (const Tensor* tensor : TensorsOf(call)) {
      if (Contains(InputDTypes(product), tensor->dtype)) continue;
      const auto number = static_cast<int>(tensor->dtype);
      const bool is_new = Info(tensor->dtype).kind == NumberKind::kInteger || (number >= 34 && number <= 37);
      const Rule& unlisted = call.self && tensor == &*call.self ? rules::kInputDType : rules::kOutputDType;
      clauses.push_back(product == Product::kAscend950 && is_new ? &kNewDTypes : &unlisted);
    }
    const IntArray* padding = PaddingOf(call);
    if (padding != nullptr && padding->size() != 2) clauses.push_back(&kPaddingLength);
    if (padding != nullptr && padding->size() == 2 && std::ranges::min(*padding) < 0) clauses.push_back(&kNegative);
    if (call.self) ReviewInput(*call.self, padding, clauses);
    if (call.self && call.out) ReviewPair(*call.self, padding, *call.out, clauses);
    if (HasOtherFormat(call)) clauses.push_back(&rules::kFormatRefused);
  }

  std::vector<DType> InputDTypes(Product product) const override {
    std::vector<DType> dtypes = {kFloat, kFloat16, kDouble, kBool, kInt8, kUint8, kInt16, kInt32, kInt64};
    if (HasBf16(product)) dtypes.insert(dtypes.end(), {kBf16, kComplex64, kComplex128});
    return dtypes;
  }

  Tensor DefaultOutput(const Call& call) const override {
    Tensor out{call.self->dtype, call.self->shape};
    const IntArray* padding = PaddingOf(call);
    if (!out.shape.empty() && padding != nullptr && padding->size() == 2) {
      out.shape.back() = std::max<int64_t>(PaddedWidth(out.shape.back(), *padding), 0);
    }
    return out;
  }

  // Random bits hold NaN payloads, subnormals and full-width integers, which a copy through another type would spoil.
  Call Sample(DType dtype, const Shape& shape, uint64_t variant) const override {
    const uint64_t limit = std::clamp<int64_t>(shape.empty() ? 1 : shape.back(), 1, 4099);
    const auto amount = [&](uint64_t side) { return static_cast<int64_t>(SplitMix(variant, side) % limit); };
    return With(Call{.op = name(), .self = Tensor{.dtype = dtype, .shape = shape, .data = RandomBits{variant}}},
                {amount(0), amount(1)});
  }

  std::vector<Call> AttributeVariants(const Call& call) const override {
    const int64_t width = call.self->shape.empty() ? 1 : call.self->shape.back();
    std::vector<Call> variants;
    for (const int64_t amount : {int64_t{0}, width - 1, width, width + 1, int64_t{-1}}) {
      for (const IntArray& padding : {IntArray{amount, 0}, {0, amount}, {amount, amount}})
        variants.push_back(With(call, padding));
    }
    const auto with_same_output = [&](const IntArray& padding) {
      variants.emplace_back(With(call, {0, 0})).attributes = {padding};
    };
    for (const IntArray& padding : {IntArray{}, {0}, {0, 0, 0}, {0, 0, 0, 0}}) with_same_output(padding);
    // Each of these is 0 if cut to 32 bits.
    for (const IntArray& padding : {IntArray{int64_t{1} << 32, 0}, {0, int64_t{1} << 32}}) with_same_output(padding);
    return variants;
  }

  std::vector<Call> NearAttributes(const Call& call) const override {
    const int64_t width = call.self->shape.back();
    const int64_t left = PaddingOf(call)->front();
    const int64_t right = PaddingOf(call)->back();
    return {With(call, {right, left}), With(call, {(left + 1) % width, right}),
            With(call, {left, (right + 1) % width})};
  }

  std::vector<Call> PlainerAttributes(const Call& call) const override {
    const IntArray* padding = PaddingOf(call);
    if (padding == nullptr || padding->size() != 2 || !call.out || call.out->shape.empty()) return {};
    std::vector<Call> plainer;
    for (const size_t side : {0, 1}) {
      const int64_t amount = (*padding)[side];
      if (amount <= 0 || amount >= call.out->shape.back()) continue;
      for (const int64_t less : {amount, amount / 2, amount / 8, int64_t{1}}) {
        Call& next = plainer.emplace_back(call);
        std::get<IntArray>(next.attributes[0])[side] -= less;
        next.out->shape.back() -= less;
      }
    }
    return plainer;
  }

  void AddCases(Suite& suite) const override { pad::AddCases(*this, suite); }

  std::vector<Call> GoldenCalls() const override {
    std::vector<Call> calls;
    for (const DType dtype : InputDTypes(Product::kAtlasA2)) calls.push_back(With(Specials(*this, dtype), {7, 2}));
    return calls;
  }

  Bytes Reference(const Call& call, std::span<const std::byte> input) const override {
    const int size = Info(call.self->dtype).Size();
    const int64_t width = call.self->shape.back();
    const int64_t padded = call.out->shape.back();
    Bytes output;
    for (int64_t i = 0; i < Count(call.out->shape); ++i) {
      const auto element =
          input.subspan((i / padded * width + SourceColumn(i % padded, (*PaddingOf(call))[0], width)) * size, size);
      output.insert(output.end(), element.begin(), element.end());
    }
    return output;
  }

  void Judge(const Evidence& evidence, Judgement& judgement) const override { pad::Judge(evidence, judgement); }
};

}  // namespace

Call With(Call call, const IntArray& padding) {
  call.attributes = {padding};
  call.out = OperatorNamed(call.op).DefaultOutput(call);
  return call;
}

}  // namespace pad

const Operator& ReflectionPad1d() {
  using enum Product;
  static const pad::PadOperator kPad({.name = "reflection_pad1d",
                                      .header = "aclnnop/aclnn_reflection_pad1d.h",
                                      .entry = OPCONFORM_ENTRY_POINT(aclnnReflectionPad1d),
                                      .attributes = {{"padding", Parameter::Kind::kIntArray}},
                                      .min_rank = 2,
                                      .max_rank = 3,
                                      .products = {kAtlasA3, kAtlasA2, kAtlasInference, kAtlasTraining},
                                      .products_some_releases = {kAscend950}});
  return kPad;
}

}  // namespace opconform::harness
