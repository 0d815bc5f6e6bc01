#include <algorithm>

#include "harness/base/review.h"
#include "harness/base/rules.h"
#include "harness/base/text.h"
#include "harness/operators/built_in.h"
#include "harness/operators/tensor/tensor.h"

namespace opconform::harness {
namespace pad {
namespace {

using enum DType;
using enum RuleKind;

constexpr std::string_view kErrors = "aclnnReflectionPad1d page, return codes";
constexpr std::string_view kParameters = "aclnnReflectionPad1d page, parameters";
constexpr Rule kValues{"pad.values", kRequired, kStatusSuccess,
                       "Each output element is, bit for bit, the input element that reflects to it.",
                       "aclnnReflectionPad1d page, function"};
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

const IntArray* PaddingOf(const Call& call) { return std::get_if<IntArray>(&call.Attribute(0)); }

// Saturates, since a case may hold any padding at all.
int64_t PaddedWidth(int64_t width, const IntArray& padding) {
  constexpr int64_t kFar = int64_t{1} << 60;
  return width + std::clamp(padding[0], -kFar, kFar) + std::clamp(padding[1], -kFar, kFar);
}

void ReviewInput(const Tensor& self, const IntArray* padding, RuleList& found) {
  const Shape& shape = self.shape;
  if (shape.size() != 2 && shape.size() != 3) return found.push_back(&kRank);
  if (std::find(shape.begin() + 1, shape.end(), 0) != shape.end()) found.push_back(&kEmptyAxis);
  if (shape.size() == 2 && shape[0] == 0) found.push_back(&kEmptyMatrix);
  if (shape[0] > int64_t{1} << 20 && Count(shape) / shape[0] < 16) found.push_back(&kManyRows);
  if (padding != nullptr && padding->size() == 2 && std::ranges::max(*padding) >= shape.back())
    found.push_back(&kPaddingWidth);
}

void ReviewPair(const Tensor& self, const IntArray* padding, const Tensor& out, RuleList& found) {
  if (self.dtype != out.dtype) found.push_back(&kEqualDTypes);
  if (self.format != out.format) found.push_back(&kEqualFormats);
  if (self.shape.size() != out.shape.size()) return found.push_back(&kOutputShape);
  if (self.shape.empty()) return;
  if (padding != nullptr && padding->size() == 2 && out.shape.back() != PaddedWidth(self.shape.back(), *padding)) {
    found.push_back(&kOutputWidth);
  }
  if (!std::equal(self.shape.begin(), self.shape.end() - 1, out.shape.begin())) {
    const bool empty = self.shape.size() == 3 && (Count(self.shape) == 0 || Count(out.shape) == 0);
    found.push_back(empty ? &kEmptyShape : &kOutputShape);
  }
}

class PadContract : public Contract {
 public:
  RuleList OwnRules() const override {
    return {&kEqualDTypes, &kEqualFormats, &kRank,       &kPaddingLength, &kPaddingWidth, &kOutputWidth, &kOutputShape,
            &kEmptyAxis,   &kEmptyMatrix,  &kEmptyShape, &kNewDTypes,     &kNegative,     &kManyRows};
  }

  RuleList ResultRules() const override { return {&kValues}; }

  void Review(const Call& call, Product product, RuleList& found) const override {
    for (const Tensor* tensor : TensorsOf(call)) {
      if (Contains(InputDTypes(product), tensor->dtype)) continue;
      const auto number = static_cast<int>(tensor->dtype);
      const bool is_new = Info(tensor->dtype).kind == NumberKind::kInteger || (number >= 34 && number <= 37);
      const Rule& unlisted = tensor == call.Input() ? rules::kInputDType : rules::kOutputDType;
      found.push_back(product == Product::kAscend950 && is_new ? &kNewDTypes : &unlisted);
    }
    const IntArray* padding = PaddingOf(call);
    if (padding != nullptr && padding->size() != 2) found.push_back(&kPaddingLength);
    if (padding != nullptr && padding->size() == 2 && std::ranges::min(*padding) < 0) found.push_back(&kNegative);
    if (call.Input() != nullptr) ReviewInput(*call.Input(), padding, found);
    if (call.Input() != nullptr && call.Output() != nullptr) ReviewPair(*call.Input(), padding, *call.Output(), found);
    if (HasOtherFormat(call)) found.push_back(&rules::kFormatRefused);
  }

  std::vector<DType> InputDTypes(Product product) const override {
    std::vector<DType> dtypes = {kFloat, kFloat16, kDouble, kBool, kInt8, kUint8, kInt16, kInt32, kInt64};
    if (HasBf16(product)) dtypes.insert(dtypes.end(), {kBf16, kComplex64, kComplex128});
    return dtypes;
  }

  Tensor DefaultOutput(const Call& call, size_t /*number*/) const override {
    Tensor out{call.Input()->dtype, call.Input()->shape};
    const IntArray* padding = PaddingOf(call);
    if (!out.shape.empty() && padding != nullptr && padding->size() == 2) {
      out.shape.back() = std::max<int64_t>(PaddedWidth(out.shape.back(), *padding), 0);
    }
    return out;
  }
};

}  // namespace
}  // namespace pad

std::shared_ptr<const Operator> MakeReflectionPad1d() {
  using enum Product;
  using enum Parameter::Kind;
  const auto contract = std::make_shared<pad::PadContract>();
  TensorDescription description;
  description.signature = {.name = "reflection_pad1d",
                           .header = "aclnnop/aclnn_reflection_pad1d.h",
                           .api = "aclnnReflectionPad1d",
                           .parameters = {{"self", kInput}, {"padding", kIntArray}, {"out", kOutput}},
                           .min_rank = 2,
                           .max_rank = 3,
                           .products = {kAtlasA3, kAtlasA2, kAtlasInference, kAtlasTraining},
                           .products_some_releases = {kAscend950},
                           .corpus_index = 3};
  description.dtypes.inputs = description.dtypes.outputs = {contract->InputDTypes(kAtlasA2)};
  description.copy_rule = &pad::kValues;
  std::vector<Parameter>& parameters = description.signature.parameters;
  ShapeVariant& shapes = description.variants.emplace_back(ParseShapes(
      parameters, std::array<PatternText, 3>{{{"..., w"}, {"left, right"}, {"..., j = w + left + right"}}}));
  for (const char* side : {"left", "right"})
    shapes.axes[shapes.Find(side)].high = oracle::ParseFormula("w - 1", shapes.variables()).parts[0];
  const std::pair<std::string, std::string> formula = {"out", "self[..., w - 1 - abs(w - 1 - abs(at(j) - left))]"};
  SetFormula(shapes, parameters, {&formula, 1}, true);
  return MakeTensorOperator(std::move(description), contract);
}

}  // namespace opconform::harness
