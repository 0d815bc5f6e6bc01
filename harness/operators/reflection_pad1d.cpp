#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "aclnnop/aclnn_reflection_pad1d.h"
#include "harness/cases/describe.h"
#include "harness/cases/view.h"
#include "harness/generate/layouts.h"
#include "harness/generate/suite.h"
#include "harness/judge/evidence.h"
#include "harness/judge/judgement.h"
#include "harness/operators/review.h"
#include "harness/operators/rules.h"

namespace opconform::harness {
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
constexpr Rule kValues{"pad.values", kRequired, kStatusSuccess,
                       "Each output element is, bit for bit, the input element that reflects to it.",
                       "aclnnReflectionPad1d page, function"};

const IntArray* PaddingOf(const Call& call) { return std::get_if<IntArray>(call.attributes.data()); }

// Saturates, since a case may hold any padding at all.
int64_t PaddedWidth(int64_t width, const IntArray& padding) {
  constexpr int64_t kFar = int64_t{1} << 60;
  return width + std::clamp(padding[0], -kFar, kFar) + std::clamp(padding[1], -kFar, kFar);
}

// Where in its row the input element lies that output column j shows.
int64_t SourceColumn(int64_t j, int64_t left, int64_t width) {
  const int64_t t = std::abs(j - left);
  return t < width ? t : 2 * (width - 1) - t;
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

// Compares a window of the output with the input, whole rows at a time where they fit.
class PadJudge {
 public:
  PadJudge(const Evidence& evidence, Judgement& judgement)
      : evidence_(evidence),
        judgement_(judgement),
        type_(Info(evidence.call.self->dtype)),
        left_((*PaddingOf(evidence.call))[0]),
        width_(evidence.call.self->shape.back()),
        padded_(evidence.call.out->shape.back()) {}

  void Run() {
    const int64_t rows = Count(evidence_.call.self->shape) / width_;
    const int64_t rows_at_once = std::max<int64_t>(kWindow / padded_, 1);
    for (int64_t row = 0; row < rows; row += rows_at_once) {
      for (int64_t column = 0; column < padded_; column += kWindow) {
        if (!Matches(row, std::min(rows_at_once, rows - row), column, std::min(column + kWindow, padded_))) return;
      }
    }
  }

 private:
  bool Matches(int64_t first_row, int64_t rows, int64_t begin, int64_t end) {
    // Neighbouring columns have neighbouring sources, so all of them lie within the window's length of the first.
    const int64_t near = SourceColumn(begin, left_, width_);
    const int64_t low = first_row * width_ + std::max<int64_t>(near - (end - begin), 0);
    const int64_t high = (first_row + rows - 1) * width_ + std::min(near + (end - begin), width_);
    const int64_t first = first_row * padded_ + begin;
    const auto input = evidence_.input(low, high - low);
    const auto output = evidence_.output(first, rows * (end - begin));
    int64_t i = 0;
    for (int64_t row = first_row; row < first_row + rows; ++row) {
      for (int64_t column = begin, run = 0; column < end; column += run, i += run) {
        const int64_t source = row * width_ + SourceColumn(column, left_, width_);
        const std::byte* from = &input[(source - low) * type_.Size()];
        const std::byte* to = &output[i * type_.Size()];
        // Between the paddings the columns run forwards, and are compared all at once.
        const int64_t forwards = column < left_ ? 1 : std::max<int64_t>(std::min(end, left_ + width_) - column, 1);
        const int64_t bytes = forwards * type_.Size();
        run = std::memcmp(from, to, bytes) == 0 ? forwards
                                                : (std::mismatch(from, from + bytes, to).first - from) / type_.Size();
        if (run > 0) continue;
        Violation& violation = judgement_.Violate(
            kValues, symptoms::kWrongValue,
            fmt::format("{} = {}, a copy of column {} of the input", DescribeResultElement(evidence_.call, first + i),
                        DescribeElement(type_, input, source - low), source % width_),
            DescribeElement(type_, output, i), {"IsCopyOf", {first + i, source}, 1, 1});
        violation.cause_unknown = true;
        violation.input = LiteralOf(type_, input.subspan((source - low) * type_.Size(), type_.Size()));
        return false;
      }
    }
    return true;
  }

  const Evidence& evidence_;
  Judgement& judgement_;
  const DTypeInfo& type_;
  int64_t left_;
  int64_t width_;
  int64_t padded_;
};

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

  void AddCases(Suite& suite) const override {
    for (const DType dtype : InputDTypes(suite.product())) {
      const auto add = [&](const char* name, const Shape& shape, const IntArray& padding) {
        Call call = With(Sample(dtype, shape, suite.NextSeed()), padding);
        call.out = Arranged(*call.out, Layout::kRoomAfter, 0);
        suite.Add(name, call);
      };
      for (int64_t width = 1; width <= suite.Scale(5, 12); ++width) {
        for (int64_t amounts = 0; amounts < width * width; ++amounts)
          add("every padding", {2, width}, {amounts / width, amounts % width});
      }
      for (int64_t power = 8; power <= suite.Scale(4096, 131072); power *= suite.Scale(8, 2)) {
        for (const int64_t amount : {power - 1, power, power + 1}) {
          add("wide padding", {3, power + 2}, {amount, 8});
          add("wide padding", {1, 2, amount + 1}, {3, amount});
          add("many short rows", {amount, 3}, {2, 1});
        }
      }
      add("many short rows", {suite.Scale(1 << 12, 1 << 20), 1, 2}, {1, 0});
      const Call call = Sample(dtype, {3, 7}, suite.NextSeed());
      suite.Add("padding swapped", {With(call, {1, 4}), With(call, {4, 1})});
      suite.Add("special values", With(Specials(dtype), {7, 6}));
    }
    suite.Add("the time-out case", With(Sample(kFloat, {(1 << 20) + 1, 1, 2}, 0), {1, 1}));
  }

  std::vector<Call> GoldenCalls() const override {
    std::vector<Call> calls;
    for (const DType dtype : InputDTypes(Product::kAtlasA2)) calls.push_back(With(Specials(dtype), {7, 2}));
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

  void Judge(const Evidence& evidence, Judgement& judgement) const override {
    judgement.Exercise(kValues);
    PadJudge(evidence, judgement).Run();
  }

 private:
  Call With(Call call, const IntArray& padding) const {
    call.attributes = {padding};
    call.out = DefaultOutput(call);
    return call;
  }

  // Read as floating point: both zeros, a subnormal, an infinity, and signalling and quiet NaN. As integers: the
  // extremes.
  Call Specials(DType dtype) const {
    const DTypeInfo& type = Info(dtype);
    const uint64_t sign = uint64_t{1} << (8 * type.part_size - 1);
    const uint64_t infinity = type.IsFloating() ? type.format.InfinityBits() : sign / 2;
    Call call = Sample(dtype, {1, 8}, 0);
    call.self->data = Literal{{0, sign, 1, infinity, infinity + 1, sign - 1, sign | (sign - 1), sign + 1}};
    return call;
  }
};

}  // namespace

const Operator& ReflectionPad1d() {
  using enum Product;
  static const PadOperator kPad({.name = "reflection_pad1d",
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
