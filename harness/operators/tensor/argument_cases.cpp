// Cases that vary which arguments a call has: the members of lists, optional tensors, dtypes, and broken relations.
#include <set>
#include "harness/base/review.h"
#include "harness/base/text.h"
#include "harness/generate/layouts.h"
#include "harness/operators/tensor/cases.h"

namespace opconform::harness {
namespace {

class ArgumentCases {
 public:
  ArgumentCases(const TensorDescription& description, const ShapeVariant& variant, const Overload& overload,
                Suite& suite)
      : description_(description),
        variant_(variant),
        overload_(overload),
        suite_(suite),
        is_thorough_(overload.dtype == suite.overloads()[0].dtype) {}

  void AddAll() {
    if (!Small().members.empty()) AddLists();
    AddAbsentTensors();
    if (description_.broadcasts) AddBroadcasts();
    AddDTypes();
    AddIndices();
    if (!is_thorough_) return;
    AddRanks();
    for (int round = 0; round < 2; ++round) AddBrokenRelations(CallOf(Small()));
  }

 private:
  Binding Small() { return Choose(description_, {3, 4, 6}, suite_.NextSeed(), &variant_); }

  Call CallOf(const Binding& binding) { return MakeCall(overload_, binding, suite_.NextSeed()); }

  void Add(const char* topic, const Call& call) { suite_.Add(topic, WithOutputLayout(call, Layout::kRoomAfter, 0)); }

  // A kernel takes its members in batches of 32 or so.
  void AddLists() {
    Shape counts = {1, 3, 9};
    if (is_thorough_) counts.insert(counts.end(), {4, 8, 16, 17, 32, 33, 65, 129, 257});
    if (is_thorough_ && suite_.AtLeast(Level::kStandard)) counts.insert(counts.end(), {31, 64, 128, 256, 513});
    for (const int64_t count : counts) {
      for (const int64_t longest : {0, 5, 70}) {
        Binding binding = Small();
        Shape members(count, longest == 0 ? 8 : 1);
        for (int64_t& length : longest == 0 ? std::span<int64_t>() : members)
          length += static_cast<int64_t>(suite_.NextSeed() % longest);
        SetMembers(binding, members);
        const Call call = CallOf(binding);
        Add("members", longest == 5 ? WithInputLayout(call, Layout::kScattered, suite_.NextSeed()) : call);
        if (count > 9 || longest != 5) continue;
        members[suite_.NextSeed() % count] = 0;
        SetMembers(binding, members);
        Add("an empty member", CallOf(binding));
      }
    }
  }

  void AddAbsentTensors() {
    uint64_t optional = 0;
    for (size_t declared = 0; declared < description_.details.size(); ++declared) {
      const Parameter& parameter = description_.signature.parameters[declared];
      if (parameter.IsTensor() && parameter.is_optional) optional |= uint64_t{1} << declared;
    }
    constexpr int kMostSubsets = 63;
    int subsets = 0;
    for (uint64_t absent = optional; absent != 0 && subsets++ < kMostSubsets; absent = (absent - 1) & optional) {
      for (const Shape& hint : {Shape{3, 5}, {2, 3, 4099}}) {
        Binding binding = Choose(description_, hint, suite_.NextSeed(), &variant_);
        binding.absent = absent;
        if (is_thorough_ || hint.size() == 2) Add("optional tensors left out", CallOf(binding));
      }
    }
  }

  void AddBroadcasts() {
    std::vector<size_t> inputs;
    for (const Parameter& parameter : overload_.prototype().parameters()) {
      if (parameter.kind == Parameter::Kind::kInput && !parameter.member &&
          variant_.patterns[parameter.declared]->Has(variant_.Leading()))
        inputs.push_back(parameter.declared);
    }
    const size_t fixed = variant_.LeastRank(*variant_.patterns[description_.first_input]);
    for (size_t i = 0; i < inputs.size() && (inputs.size() > 1 || inputs[0] != description_.first_input); ++i) {
      for (unsigned mask = 1; mask < 8; mask += is_thorough_ ? 1 : 3) {
        const uint64_t seed = suite_.NextSeed();
        Binding binding = Choose(description_, SmallShape(fixed + 3, suite_.NextSeed()), seed, &variant_);
        if (!variant_.patterns[description_.first_input]->Has(variant_.Leading()))
          binding.axes[variant_.Leading()] = {2, 3, 2};
        BroadcastInput(binding, inputs[i], mask, mask % 3 != 0);
        Add("broadcast", CallOf(binding));
        if (inputs.size() < 2) continue;
        BroadcastInput(binding, inputs[(i + 1) % inputs.size()], 7 - mask, false);
        Add("broadcast both ways", CallOf(binding));
      }
    }
  }

  // Each listed combination, each dtype of each other input, and each of the dtype attribute.
  void AddDTypes() {
    const auto sample = [&] { return CallOf(Choose(description_, {5, 53}, suite_.NextSeed(), &variant_)); };
    const auto add = [&](Call call, bool follows) {
      if (follows) SetDefaultOutputs(call);
      if (HasJudgedValues(call, suite_.product()) || is_thorough_) Add("mixed dtypes", call);
    };
    for (const std::vector<DType>& row : description_.combinations) {
      Call call = sample();
      for (const size_t position : call.prototype().tensors())
        call.TensorAt(position)->dtype = row[ParameterAt(call, position).declared];
      if (LeadingDType(call) == overload_.dtype) add(call, false);
    }
    const Prototype& prototype = overload_.prototype();
    for (const size_t position : std::span(prototype.inputs()).subspan(1)) {
      const Parameter& parameter = prototype.parameters()[position];
      for (const DType dtype :
           OnProduct(description_.DTypesOn(suite_.product()).inputs[parameter.number], suite_.product())) {
        Call call = sample();
        const DType usual = std::exchange(call.TensorAt(position)->dtype, dtype);
        if (dtype != usual) add(call, true);
        // Where the first input is a mask, this is how the other dtypes are reached.
        if (dtype == usual || prototype.parameters()[prototype.inputs()[0]].role == Parameter::Role::kData) continue;
        for (Tensor* input : DataInputsOf(call)) input->dtype = dtype;
        add(call, true);
      }
    }
    for (size_t i = 0; i < description_.attributes.size(); ++i) {
      if (description_.AttributeAt(i).role != Parameter::Role::kDType) continue;
      for (const DType dtype : description_.attributes[i].dtypes) {
        Call call = sample();
        SetDTypeAttribute(call, dtype);
        if (variant_.OnlyMoves() && suite_.NextSeed() % 2 == 0)
          call.Input()->data = Uniform{-100, 100, suite_.NextSeed()};
        add(call, true);
      }
    }
  }

  // The ends of the axis, and just past them.
  void AddIndices() {
    for (const size_t position : overload_.prototype().inputs()) {
      const Parameter& parameter = overload_.prototype().parameters()[position];
      if (parameter.role != Parameter::Role::kIndex) continue;
      const Binding binding = Small();
      const auto [low, high] = ValueRangeOf(binding, parameter.declared).value();
      for (const std::vector<double>& values : {std::vector{high}, {0}, {low, high, low}, {high + 1}, {low - 1}}) {
        Call call = CallOf(binding);
        call.TensorAt(position)->data = LiteralOf(call.TensorAt(position)->dtype, values);
        Add("indices at the ends", call);
      }
    }
  }

  // The other families keep to the listed ranks where those are unusual.
  void AddRanks() {
    const int leading = variant_.Leading();
    if (leading == kUnset || description_.signature.corpus_index) return;
    for (size_t rank = 0; rank <= 9; ++rank) {
      Binding binding = Choose(description_, {2, 2}, 0, &variant_);
      for (size_t axis = 0; axis < binding.axes.size(); ++axis) {
        if (static_cast<int>(axis) == leading || variant_.axes[axis].at_most == leading)
          binding.axes[axis].assign(rank, rank < 6 ? 2 : 1);
      }
      Add("leading axes", CallOf(binding));
    }
  }

  // One axis of one tensor is changed, so a check that is missing for just that one shows.
  void AddBrokenRelations(const Call& call) {
    for (const size_t position : call.prototype().tensors()) {
      for (size_t axis = 0; axis < call.TensorAt(position)->shape.size(); ++axis) {
        const int64_t length = call.TensorAt(position)->shape[axis];
        for (const int64_t other : std::set<int64_t>{length + 1, length - 1, 1, 2 * length, -1}) {
          Call broken = call;
          Shape& shape = broken.TensorAt(position)->shape;
          shape[axis] = other;
          if (other < 0) shape.erase(shape.begin() + static_cast<int64_t>(axis));
          if (other != length) suite_.Add("a broken relation", broken);
        }
      }
    }
  }

  const TensorDescription& description_;
  const ShapeVariant& variant_;
  const Overload& overload_;
  Suite& suite_;
  bool is_thorough_;
};

}  // namespace

void AddArgumentCases(const TensorDescription& description, const ShapeVariant& variant, const Overload& overload,
                      Suite& suite) {
  ArgumentCases(description, variant, overload, suite).AddAll();
}

}  // namespace opconform::harness
