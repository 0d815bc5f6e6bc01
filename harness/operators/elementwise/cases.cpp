#include <utility>

#include "harness/base/review.h"
#include "harness/generate/layouts.h"
#include "harness/generate/special_values.h"
#include "harness/operators/described/computation.h"
#include "harness/operators/elementwise/scalar_cases.h"
#include "harness/operators/elementwise/sweeps.h"

namespace opconform::harness {
namespace {

constexpr int64_t kLongestDistinctSample = 4096;
constexpr int64_t kLongestDistinctOfAnyFormula = 1024;
constexpr size_t kSampleSettings = 3;

void AddBroadcasts(const Overload& overload, const Shape& shape, Suite& suite) {
  const size_t inputs = overload.prototype().inputs().size();
  const unsigned all = (1U << shape.size()) - 1;
  for (size_t input = overload.in_place ? 1 : 0; input < inputs; ++input) {
    for (unsigned mask = 1; mask <= all; ++mask) {
      Call call = overload.Sample(shape, suite.NextSeed());
      Collapse(call.Input(input)->shape, mask, (mask + input) % 2 == 0 || mask == all);
      suite.Add("broadcast", call);
      if (Count(shape) > kLongestDistinctSample) continue;
      suite.Add("broadcast", WithInputLayout(call, Layout::kScattered, suite.NextSeed()));
      if (overload.in_place) continue;
      Collapse(call.Input((input + 1) % inputs)->shape, all - mask, false);
      suite.Add("broadcast both ways", call);
    }
  }
}

// More rows or columns than 16 bits can count, since a library may give each a block or a repeat of its own.
void AddLongBroadcasts(const Overload& overload, Suite& suite) {
  const bool is_first = overload.dtype == suite.overloads()[0].dtype;
  if (!is_first && !suite.AtLeast(Level::kStandard)) return;
  const auto add = [&](const Shape& shape, size_t input, unsigned mask) {
    Call call = overload.Sample(shape, suite.NextSeed());
    Collapse(call.Input(input)->shape, mask, true);
    suite.Add("a large broadcast", call);
  };
  const size_t inputs = overload.prototype().inputs().size();
  add({65537, 2}, inputs - 1, 1);
  if (!suite.AtLeast(Level::kStandard) || (suite.IsThinned() && overload.in_place && !is_first)) return;
  for (size_t input = overload.in_place ? 1 : 0; input < inputs; ++input) {
    add({65537, 2}, input, 2);
    for (const unsigned mask : {1U, 2U}) add({2, 65537}, input, mask);
  }
  if (!is_first || !suite.IsThorough(overload)) return;
  add({1 << 18, 64}, inputs - 1, 1);
  if (!overload.in_place) add({1 << 18, 64}, 0, 2);
}

// No two neighbouring axes can be merged.
void AddAlternatingBroadcast(const Overload& overload, Suite& suite) {
  Call call = overload.Sample(Shape(overload.op->signature().max_rank, 2), suite.NextSeed());
  Collapse(InputsOf(call).back()->shape, 0b10101010, false);
  suite.Add("every other axis broadcast", call);
}

// The shortest calls and long ones, over the binades that every floating dtype has. A brief suite drops most lengths of
// the less usual dtypes from the other families.
void AddShortAndLongCalls(const Overload& overload, Suite& suite) {
  for (const int64_t length : {7, 4099}) {
    Call call = overload.Sample(overload.Row(length), suite.NextSeed());
    const DTypeInfo& type = Info(overload.dtype);
    if (type.IsFloating() && length > 7) call.Input()->data = EveryBinade(type, suite.NextSeed());
    suite.Add("short and long", call);
  }
}

// BOOL inputs that view what an earlier call had as its input in another dtype, as PyTorch's view(torch.bool) gives.
void AddBoolViews(const Overload& overload, Suite& suite) {
  constexpr int64_t kCount = 331;
  const auto other = std::ranges::find_if(
      suite.overloads(), [](const Overload& each) { return each.dtype != DType::kBool && !each.in_place; });
  if (other == suite.overloads().end()) return;
  Call second = overload.Sample(overload.Row(kCount), suite.NextSeed());
  int64_t viewed = 0;
  for (Tensor* input : InputsOf(second)) {
    if (input->dtype != DType::kBool) continue;
    input->buffer = 0;
    input->offset = std::exchange(viewed, viewed + kCount);
  }
  Call first = other->Sample(other->Row(viewed), suite.NextSeed());
  first.Input()->buffer = 0;
  first.Input()->data = WithSpecials(*first.Input(), 0, 2);
  if (HasJudgedValues(second, suite.product()))
    suite.AddCase({.name = "bytes of another dtype as BOOL", .steps = {first, second}, .buffers = {Buffer{}}});
}

class ElementwiseCases : public CaseSource {
 public:
  explicit ElementwiseCases(SharedDescription description)
      : description_(std::move(description)), settings_(description_->settings(0)) {}

  Call Sample(const Operator& op, DType dtype, const Shape& shape, uint64_t variant) const override {
    std::vector<DType> dtypes;
    for (const std::vector<DType>& listed : description_->dtypes.inputs) {
      const bool follows = Contains(listed, dtype) || !Contains(description_->dtypes.inputs[0], dtype);
      dtypes.push_back(follows ? dtype : listed[0]);
    }
    return SampleIn(op, dtypes, shape, variant);
  }

  std::vector<Call> AttributeVariants(const Call& call) const override {
    return WithEach(call, description_->unusual_attributes);
  }

  std::vector<Call> NearAttributes(const Call& call) const override {
    return WithEach(call, description_->near_attributes);
  }

  std::vector<Call> PlainerAttributes(const Call& call) const override {
    return {WithSetting(*description_, call, settings_[0])};
  }

  void AddCases(Suite& suite) const override {
    AddSweeps(*description_, suite);
    for (const Overload& overload : suite.overloads()) {
      if (description_->dtypes.inputs.size() > 1) AddPromotions(overload, suite);
      if (!description_->signature.broadcasts) continue;
      AddBroadcasts(overload, {3, 4, 5}, suite);
      if (overload.dtype != suite.overloads()[0].dtype && !suite.AtLeast(Level::kStandard)) continue;
      // Every pair of values is another, and a complex one may need 50 digits.
      const Shape wide = suite.IsThinned() && Info(overload.dtype).Parts() == 2 ? Shape{7, 131} : Shape{67, 131};
      for (const Shape& shape : {wide, {2, 3, 2, 5}, {0, 3}}) AddBroadcasts(overload, shape, suite);
    }
    for (const Overload& overload : suite.overloads()) {
      if (overload.dtype == DType::kBool) AddBoolViews(overload, suite);
      if (!description_->IsDescribed()) continue;
      AddShortAndLongCalls(overload, suite);
      AddScalarCases(*description_, overload, suite);
      if (!description_->signature.broadcasts) continue;
      AddAlternatingBroadcast(overload, suite);
      AddLongBroadcasts(overload, suite);
    }
  }

  void AddSearches(Suite& suite) const override { AddErrorSearches(*description_, suite); }

  std::vector<Call> GoldenCalls(const Operator& op) const override { return HardCalls(op, *description_); }

 private:
  Call SampleIn(const Operator& op, const std::vector<DType>& dtypes, const Shape& shape, uint64_t variant) const {
    Call call = NullCall(op);
    for (size_t i = 0; i < dtypes.size(); ++i) {
      const DTypeInfo& type = Info(dtypes[i]);
      Data data = description_->sample_data(type, i == 0 ? variant : SplitMix(variant, i));
      // The sweeps test accuracy, so a long sample need not keep the oracle busy.
      if (Count(shape) > (description_->IsDescribed() ? kLongestDistinctOfAnyFormula : kLongestDistinctSample))
        data = Repeating(data, type);
      call.arguments[call.prototype().inputs()[i]] =
          Tensor{.dtype = dtypes[i], .shape = shape, .data = std::move(data)};
    }
    call =
        WithSetting(*description_, std::move(call), settings_[variant % std::min(settings_.size(), kSampleSettings)]);
    SetDefaultOutputs(call);
    return call;
  }

  // Each other input in each other dtype. Random bits need all of a dtype's range and precision.
  void AddPromotions(const Overload& overload, Suite& suite) const {
    const std::vector<std::vector<DType>>& lists = description_->DTypesOn(suite.product()).inputs;
    for (size_t input = 1; input < lists.size(); ++input) {
      for (const DType dtype : OnProduct(lists[input], suite.product())) {
        if (dtype == overload.dtype) continue;
        std::vector<DType> dtypes(lists.size(), overload.dtype);
        dtypes[input] = dtype;
        Call call = SampleIn(*overload.op, dtypes, {5, 53}, suite.NextSeed());
        if (overload.in_place) call = InPlace(call);
        suite.Add("mixed dtypes", call);
        if (!HasJudgedValues(call, suite.product())) continue;
        suite.Add("mixed dtypes", WithInputLayout(call, Layout::kStepped, suite.NextSeed()));
        call.Input(input)->data = RandomBits{suite.NextSeed()};
        suite.Add("mixed dtypes", call);
        // PyTorch promotes otherwise where an input has rank 0. The vendor's table makes no such exception.
        if (description_->signature.broadcasts) call.Input(input)->shape = {};
        call.Input(input)->data = description_->sample_data(Info(dtype), suite.NextSeed());
        call.Input()->data = WithSpecials(*call.Input(), suite.NextSeed());
        suite.Add("mixed dtypes", call);
      }
    }
  }

  static std::vector<Call> WithEach(const Call& call, const std::function<std::vector<Attributes>(const Call&)>& make) {
    std::vector<Call> calls;
    for (const Attributes& attributes : make ? make(call) : std::vector<Attributes>())
      calls.push_back(WithAttributes(call, attributes));
    return calls;
  }

  SharedDescription description_;
  std::vector<Attributes> settings_;
};

}  // namespace

std::shared_ptr<const CaseSource> MakeElementwiseCases(SharedDescription description) {
  return std::make_shared<ElementwiseCases>(std::move(description));
}

}  // namespace opconform::harness
