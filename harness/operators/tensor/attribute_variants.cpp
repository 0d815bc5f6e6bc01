// Other attributes for a call, valid or not. Stored corpora choose among those for an array of amounts by their order.
#include "harness/base/text.h"
#include "harness/operators/tensor/cases.h"

namespace opconform::harness {
namespace {

// It is 0 if cut to 32 bits.
constexpr int64_t kPast32Bits = int64_t{1} << 32;

class Variants {
 public:
  Variants(const TensorDescription& description, const Call& call)
      : description_(description), call_(call), binding_(Bind(description, call)) {}

  // `vary` is given the number of each attribute that bears on shapes or dtypes.
  std::vector<Call> Of(void (Variants::*vary)(size_t), const std::vector<Attributes>& of_the_rest) && {
    for (size_t i = 0; i < binding_.attributes.size(); ++i) {
      if (description_.AttributeAt(i).role != Parameter::Role::kData) (this->*vary)(i);
    }
    for (const Attributes& attributes : of_the_rest) calls_.push_back(WithAttributes(call_, attributes));
    return std::move(calls_);
  }

  void Unusual(size_t number) {
    const Parameter& parameter = description_.AttributeAt(number);
    const auto rank = std::ssize(call_.Input()->shape);
    if (parameter.role == Parameter::Role::kDType) {
      for (const DTypeInfo& type : NamedDTypes())
        AddBothWays(number, Scalar{DType::kInt32, static_cast<uint32_t>(type.dtype)});
    } else if (parameter.dtype == DType::kBool) {
      AddBothWays(number, Scalar{DType::kBool, binding_.Picks(static_cast<int>(number))[0] == 0 ? 1U : 0U});
    } else if (parameter.kind != Parameter::Kind::kIntArray) {
      const auto* given = std::get_if<Scalar>(&call_.Attribute(number));
      const DType dtype = given != nullptr ? given->dtype : DType::kInt64;
      for (int64_t pick = -rank - 2; pick <= rank + 1; ++pick)
        Add(number, Scalar::Of(dtype, static_cast<double>(pick)));
      for (const double far : {double{kPast32Bits}, -0x1p63}) Keep(number, Scalar::Of(dtype, far));
    } else if (PatternOf(number) == nullptr) {
      for (const IntArray& picks : {IntArray{}, {0}, {-1}, {0, -1}, {-1, 0}}) Add(number, picks);
      IntArray picks = binding_.Picks(static_cast<int>(number));
      if (picks.empty()) picks = {0};
      for (const int64_t other : {picks[0], picks[0] + (picks[0] < 0 ? rank : -rank), rank, -rank - 1, kPast32Bits}) {
        for (const bool replaces : {false, true}) {
          IntArray changed(picks.begin(), picks.end() - (replaces ? 1 : 0));
          changed.push_back(other);
          Keep(number, changed);
        }
      }
    } else {
      binding_.variant->HasGroup(*PatternOf(number)) ? OtherLengths(number) : OtherAmounts(number);
    }
  }

  void Near(size_t number) {
    const auto* array = std::get_if<IntArray>(&call_.Attribute(number));
    const auto* scalar = std::get_if<Scalar>(&call_.Attribute(number));
    if (scalar != nullptr && description_.AttributeAt(number).role == Parameter::Role::kShape)
      Add(number, Scalar::Of(scalar->dtype, scalar->Value() == 0 ? 1 : 0));
    if (array == nullptr) return;
    Add(number, IntArray(array->rbegin(), array->rend()));
    const ShapePattern* pattern = PatternOf(number);
    for (size_t i = 0; pattern != nullptr && pattern->items.size() == array->size() && i < array->size(); ++i) {
      if (pattern->items[i].axis == kUnset || !binding_.variant->axes[pattern->items[i].axis].is_amount) continue;
      const auto [low, high] = RangeOf(binding_, pattern->items[i].axis);
      IntArray next = *array;
      next[i] = next[i] < high ? next[i] + 1 : low;
      Add(number, next);
    }
  }

 private:
  const ShapePattern* PatternOf(size_t number) const {
    const std::optional<ShapePattern>& pattern = binding_.variant->patterns[description_.attribute_places[number]];
    return pattern ? &*pattern : nullptr;
  }

  // With the outputs as they are, and with those that go with it.
  void Keep(size_t number, const Argument& value) { calls_.emplace_back(call_).Attribute(number) = value; }
  void Add(size_t number, const Argument& value) {
    Keep(number, value);
    SetDefaultOutputs(calls_.back());
  }
  void AddBothWays(size_t number, const Argument& value) {
    Add(number, value);
    Keep(number, value);
  }

  void OtherLengths(size_t number) {
    const IntArray lengths = binding_.Picks(static_cast<int>(number));
    Keep(number, IntArray());
    for (size_t i = 0; i < lengths.size(); ++i) {
      IntArray changed = lengths;
      for (const int64_t change : {int64_t{1}, int64_t{-1}, kPast32Bits}) {
        changed[i] = lengths[i] % kPast32Bits + change;
        Keep(number, changed);
      }
    }
    IntArray longer = lengths;
    longer.insert(longer.begin(), 1);
    Keep(number, longer);
  }

  // The ends of each amount's range, and just past them: for each amount alone, and for all.
  void OtherAmounts(size_t number) {
    const std::vector<ShapeItem>& items = PatternOf(number)->items;
    const IntArray zeros(items.size());
    Call plain = call_;
    plain.Attribute(number) = zeros;
    SetDefaultOutputs(plain);
    const Binding base = Bind(description_, plain);
    for (int kind = 0; kind < 5; ++kind) {
      IntArray all = zeros;
      for (size_t i = 0; i < items.size(); ++i) {
        const bool is_bounded =
            base.variant == binding_.variant && items[i].axis != kUnset && base.variant->axes[items[i].axis].high;
        const auto [low, high] = is_bounded ? RangeOf(base, items[i].axis) : std::pair<int64_t, int64_t>(0, 7);
        IntArray one = zeros;
        all[i] = one[i] = std::array{low, high, high + 1, high + 2, low - 1}[kind];
        Add(number, one);
      }
      Add(number, all);
    }
    for (size_t size = 0; size <= items.size() + 2; ++size) {
      if (size != items.size()) calls_.emplace_back(plain).Attribute(number) = IntArray(size);
    }
    for (size_t i = 0; i < items.size(); ++i)
      std::get<IntArray>(calls_.emplace_back(plain).Attribute(number))[i] = kPast32Bits;
  }

  const TensorDescription& description_;
  const Call& call_;
  Binding binding_;
  std::vector<Call> calls_;
};

}  // namespace

std::vector<Call> AttributeVariantsOf(const TensorDescription& description, const Call& call) {
  return Variants(description, call).Of(&Variants::Unusual, description.unusual_attributes(call));
}

std::vector<Call> NearAttributesOf(const TensorDescription& description, const Call& call) {
  return Variants(description, call).Of(&Variants::Near, description.near_attributes(call));
}

}  // namespace opconform::harness
