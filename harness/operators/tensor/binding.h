// A length for each name, and a value for each attribute. Every tensor's shape follows from that.
#pragma once

#include <utility>
#include "harness/operators/tensor/tensor.h"

namespace opconform::harness {

// How a call stands to a variant, the best first.
enum class Fit { kFits, kWrongOutput, kInvalid, kMismatch, kEmptyAxisList, kRepeatedAxis, kAxisOutside, kNoVariant };

inline void Worsen(Fit* fit, Fit to) {
  if (fit != nullptr) *fit = std::max(*fit, to);
}

struct Binding {
  const TensorDescription* description;
  const ShapeVariant* variant;
  Attributes attributes;
  std::vector<Shape> axes;
  Shape members;                      // of a list: the length of each along its axis
  std::map<size_t, Shape> broadcast;  // by declared input: its own leading axes, where they are fewer or shorter
  uint64_t absent = 0;                // a bit for each declared tensor that is optional and null
  bool is_scalar = false;             // tensors of rank 0 stand for those of one element
  DType computed = DType::kFloat;
  Fit fit = Fit::kFits;       // of the call that it was found in
  int undetermined = kUnset;  // an axis whose length that call does not tell

  const std::vector<Parameter>& parameters() const { return description->signature.parameters; }
  const ShapePattern& pattern(size_t declared) const { return *variant->patterns[declared]; }
  bool IsAbsent(size_t declared) const { return (absent >> declared) % 2 == 1; }
  // As a formula sees it: the product, for a group.
  double Length(int axis) const;
  // Of one of the variant's functions. Nothing unless it is whole.
  std::optional<int64_t> Evaluate(const oracle::Function& function) const;
  // The numbers that the attribute holds.
  IntArray Picks(int attribute) const;
};

// To the variant that fits best. The inputs and attributes must not be null; outputs may be.
Binding Bind(const TensorDescription& description, const Call& call);

bool IsPresent(const Binding& binding, const ShapeItem& item);
// The places that a picked item has in a tensor, of which `taken` has a flag for each. They are marked there.
Shape PlacesOf(const Binding& binding, const ShapeItem& item, std::vector<bool>& taken, Fit* fit);

// A tensor's axes in their order, with a list as one member that has the lengths of the whole. Those of length 1 that
// have no name have a negative axis. `fit` becomes worse if the attributes pick axes that it lacks.
oracle::Space DimensionsOf(const Binding& binding, size_t declared, Fit* fit = nullptr);
// The same for one member, or for any other tensor.
oracle::Space DimensionsOf(const Binding& binding, const Parameter& parameter, Fit* fit = nullptr);
Shape ShapeOf(const Binding& binding, const Parameter& parameter, Fit* fit = nullptr);
// The elements in its largest tensor.
int64_t SizeOf(const Binding& binding);

// The length that another axis must have for `axis` to have the given one, if the formula is linear; rounded up.
std::optional<int64_t> Solve(Binding binding, int axis, int64_t length, int unknown);
// Whether it meets `when` and `valid`, and has no negative length.
bool IsValid(const Binding& binding);
// The lengths that must be accepted.
std::pair<int64_t, int64_t> RangeOf(const Binding& binding, int axis);
bool IsListed(const Binding& binding, int axis);
// The values that an input may hold, if they are limited.
std::optional<Interval> ValueRangeOf(const Binding& binding, size_t declared);

}  // namespace opconform::harness
