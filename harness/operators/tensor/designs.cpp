#include "harness/operators/tensor/designs.h"

#include <bit>
#include <ranges>

#include "harness/generate/draws.h"
#include "harness/generate/special_values.h"
#include "harness/operators/tensor/choose.h"

namespace opconform::harness {
namespace {

using enum Design;

constexpr int64_t kPeriod = 251;
constexpr int64_t kSparseTerms = 16;
// At each end of the tensor.
constexpr int64_t kPatchedRows = 24;

class Designer {
 public:
  // The rows have that length, and their elements lie `stride` apart.
  Designer(const Tensor& tensor, int64_t length, int64_t stride, bool multiplies, uint64_t seed)
      : tensor_(tensor),
        type_(Info(tensor.dtype)),
        length_(length),
        stride_(stride),
        multiplies_(multiplies),
        seed_(seed),
        draws_(seed) {}

  Data Make(Design design) {
    const bool is_bfloat = type_.format == oracle::kBfloat16;
    const double mean = type_.format.width > 16 ? 1e4 : is_bfloat ? 100 : 1000;
    switch (design) {
      case kUsual:
        return tensor_.data;
      case kSmallIntegers:
        return SmallIntegers();
      case kCancelling:
        return Cancelling();
      case kOneHot:
      case kSparse:
        return Patch(Periodic({multiplies_ ? 1.0 : 0}), design == kOneHot ? 1 : kSparseTerms,
                     [&](int64_t) { return FullWidth(); });
      case kPeaks:
        return Patch(Repeating(tensor_.data, type_), 2,
                     [&](int64_t term) { return (term % 2 == 0) == (seed_ % 2 == 0) ? 12 : -12; });
      case kNegative:
        return Between(type_.is_signed ? -3 : 2, type_.is_signed ? -1 : 5);
      case kPositive:
        return Between(1, 3);
      case kConstant:
        return Periodic({std::array{1.0, 0.0, type_.IsFloating() ? 0.1 : 3}[seed_ % 3]});
      case kLargeMean:
        return Between(mean - 1.7, mean + 1.7);
      case kTiny:
        return Between(-2e-3, 2e-3);
      case kLarge:
        return Between(-1000, 1000);
      case kWide:
        return Between(-30, 30);
      case kRising:
        return Rising();
      case kSpecialValues:
        return WithSpecials(tensor_, seed_, 1 + seed_ % 3);
      case kNear100:
        return Between(97, 103);
      case kNear10000:
        return Between(is_bfloat ? 9900 : 9990, 10010);
      case kNearMinus20:
        return Between(-22, -18);
      case kNearMinus200:
        return Between(-203, -197);
      case kMasked:
        return Patch(Periodic({-HUGE_VAL}), 1 + static_cast<int64_t>(seed_ % 3),
                     [&](int64_t term) { return 0.75 * static_cast<double>(term); });
    }
    return tensor_.data;
  }

 private:
  Data Between(double low, double high) const { return Uniform{low, high, seed_}; }

  Literal Periodic(const std::vector<double>& values) const {
    std::vector<double> parts;
    for (const double value : values) {
      parts.push_back(type_.is_signed ? value : std::abs(value));
      if (type_.Parts() == 2) parts.push_back(multiplies_ ? 0 : -value);
    }
    return LiteralOf(type_.dtype, parts);
  }

  void Shuffle(std::span<double> values) {
    for (size_t i = values.size(); i > 1; --i) std::swap(values[i - 1], values[draws_.Below(i)]);
  }

  // None is 0, and a period adds up to 0, so that one term more or less shows in a 16-bit result too.
  Literal SmallIntegers() {
    std::vector<double> values = {1, 1, multiplies_ ? -1.0 : -2.0};
    while (std::ssize(values) < kPeriod) {
      const auto size = static_cast<double>(multiplies_ ? 1 : 1 + draws_.Below(3));
      values.insert(values.end(), {size, -size});
    }
    Shuffle(values);
    return Periodic(values);
  }

  // The partial sums outgrow a 16-bit significand, and the whole is 0.
  Literal Cancelling() {
    const int64_t half = std::clamp<int64_t>(length_ / 2, 1, kPeriod);
    const int64_t top = std::clamp<int64_t>((int64_t{1} << 24) / length_, 1, type_.part_size == 1 ? 100 : 255);
    std::vector<double> row(2 * half + (length_ <= 2 * kPeriod + 1 ? length_ % 2 : 0));
    for (int64_t i = 0; i < half; ++i) row[half + i] = -(row[i] = static_cast<double>(1 + draws_.Below(top)));
    Shuffle(std::span(row).subspan(half));
    std::vector<double> values;
    for (const double value : row) values.insert(values.end(), stride_ <= 16 ? stride_ : 1, value);
    return Periodic(values);
  }

  // An online softmax must rescale at every step.
  Literal Rising() const {
    std::vector<double> values(std::min<int64_t>(length_ * stride_, 4099));
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = 40 * static_cast<double>(i + 1) / static_cast<double>(values.size()) - 20;
    return Periodic(values);
  }

  // It needs every bit of the dtype, and stays normal when it is divided by the length.
  double FullWidth() {
    const double fraction = 1 + static_cast<double>(draws_.Below(uint64_t{1} << 52) | 1) * 0x1p-52;
    if (multiplies_) return type_.IsFloating() ? fraction / 1.5 : 2;
    if (type_.IsFloating()) return (draws_.Below(4) == 0 ? -1 : 1) * fraction * (length_ > 4096 ? 64 : 1);
    return std::floor(std::ldexp(fraction, std::min(8 * type_.part_size - 7, 52)));
  }

  // The ends of a row, and of its last whole tile of each size.
  int64_t Edge(int64_t number) {
    if (number < 2) return number == 0 ? length_ - 1 : 0;
    if (draws_.Below(4) == 0) return draws_.Below(length_);
    const int64_t tile = int64_t{1} << draws_.Below(std::bit_width(static_cast<uint64_t>(length_)));
    return std::max<int64_t>((draws_.Below(2) == 0 ? tile % length_ : (length_ - 1) / tile * tile) - draws_.Below(2),
                             0);
  }

  // Gives the first and last rows that many other terms. The very first and the very last have one at their end,
  // each of another number.
  Patched Patch(Literal base, int64_t terms, auto value_of) {
    Patched patched{std::move(base)};
    const int64_t rows = Count(tensor_.shape) / length_;
    for (int64_t row = 0; row < rows;
         row = row == kPatchedRows - 1 ? std::max(row + 1, rows - kPatchedRows) : row + 1) {
      const int64_t start = row / stride_ * length_ * stride_ + row % stride_;
      for (int64_t term = terms - 1; term >= 0; --term) {
        const int64_t element = start + Edge(term + std::min(row, rows - 1 - row) * terms) * stride_;
        patched.patches[element * type_.Parts()] = PartBits(type_, value_of(row == 0 ? term + 1 : term));
      }
    }
    return patched;
  }

  const Tensor& tensor_;
  const DTypeInfo& type_;
  int64_t length_;
  int64_t stride_;
  bool multiplies_;
  uint64_t seed_;
  Draws draws_;
};

// A few uniform indices would seldom reach the far end of a long axis.
void PutEndsInIndices(const Binding& binding, Call& call) {
  for (const size_t position : call.prototype().inputs()) {
    const Parameter& parameter = ParameterAt(call, position);
    Tensor& tensor = *call.TensorAt(position);
    const int64_t count = Count(tensor.shape);
    if (parameter.role != Parameter::Role::kIndex || count == 0 || count > kPeriod) continue;
    const DTypeInfo& type = Info(tensor.dtype);
    const Interval range = ValueRangeOf(binding, parameter.declared).value();
    Literal indices = LiteralOf(type, Generate(tensor.data, type, 0, count));
    indices.parts.back() = PartBits(type, range.low);
    indices.parts.front() = PartBits(type, range.high);
    tensor.data = std::move(indices);
  }
}

}  // namespace

std::vector<Design> DesignsFor(const ShapeVariant& variant, DType dtype) {
  if (variant.OnlyMoves()) return {kUsual, kSpecialValues};
  if (dtype == DType::kBool) return {kUsual, kOneHot, kConstant};
  if (!Info(dtype).IsFloating())
    return {kUsual, kSmallIntegers, kCancelling, kOneHot, kSparse, kPeaks, kNegative, kConstant, kSpecialValues};
  std::vector<Design> designs;
  const Design last = !variant.formula || variant.formula->has_exponential ? kMasked : kSpecialValues;
  for (int design = 0; design <= static_cast<int>(last); ++design) designs.push_back(static_cast<Design>(design));
  return designs;
}

const char* Name(Design design) {
  constexpr const char* kNames[] = {"usual values", "small integers", "cancelling integers", "one term",
                                    "a few terms",  "peaks",          "all negative",        "all positive",
                                    "constant",     "a large mean",   "tiny values",         "large values",
                                    "a wide range", "rising",         "special values",      "near 100",
                                    "near 10000",   "near minus 20",  "near minus 200",      "masked"};
  return kNames[static_cast<int>(design)];
}

// The first input of the terms gets the design. Any other gets it too, or small integers, which keep a product exact.
void ApplyDesign(Design design, const Binding& binding, int axis, uint64_t seed, Call& call) {
  const std::optional<oracle::TensorFormula>& formula = binding.variant->formula;
  const uint32_t of_terms = formula && formula->reduced_inputs != 0 ? formula->reduced_inputs : ~0U;
  if (axis != kUnset) PutEndsInIndices(binding, call);
  std::optional<size_t> leader;
  for (const size_t position : call.prototype().inputs()) {
    const Parameter& parameter = ParameterAt(call, position);
    Tensor& tensor = *call.TensorAt(position);
    if (parameter.role != Parameter::Role::kData || parameter.is_bounded || Count(tensor.shape) == 0) continue;
    if ((of_terms >> parameter.number) % 2 == 0) continue;
    const bool leads = parameter.declared == *(leader = leader.value_or(parameter.declared));
    const bool is_exact = design >= kSmallIntegers && design <= kSparse;
    if (!leads && !is_exact && SplitMix(seed, 0) % 2 == 0) continue;
    const oracle::Space space = DimensionsOf(binding, parameter);
    const auto reversed = std::views::reverse(space);
    auto along = std::ranges::find(reversed, axis, &oracle::Dimension::axis);
    if (along == reversed.end()) along = reversed.begin();
    const int64_t stride = space.empty() ? 1 : oracle::SizeOf({along.base(), space.end()});
    Designer designer(tensor, space.empty() ? 1 : along->length, stride, formula && formula->has_product,
                      SplitMix(seed, position + 1));
    const bool follows = leads || !is_exact || (design != kCancelling && SplitMix(seed, 0) % 3 == 0);
    tensor.data = designer.Make(follows ? design : kSmallIntegers);
  }
}

}  // namespace opconform::harness
