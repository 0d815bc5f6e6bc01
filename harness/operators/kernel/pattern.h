// A call that a source folder's operator accepts, and the ways in which its sizes may change. Unlike a description with
// named axes, it is learnt from the call, so it needs no relation between shapes that a formula could state.
#pragma once

#include <optional>
#include <vector>

#include "harness/base/dtype_tuples.h"
#include "harness/generate/case_source.h"

namespace opconform::harness {

inline constexpr size_t kMostFreeAxes = 8;

// Some numbers of the example that grow and shrink together.
struct FreeAxis {
  std::vector<size_t> numbers;  // places among NumbersOf
  int64_t length = 1;           // in the example
  int64_t multiple_of = 1;
  int64_t least = 1;
  bool keeps_differences = false;  // as between a tensor and its padded copy; otherwise they keep their proportions
};

struct CallPattern {
  Call example;  // its operator only lends its prototype
  std::vector<FreeAxis> axes;
  std::vector<size_t> tuples;  // those of the definition in which it is accepted
  bool is_given = false;       // by the folder's own tests, so the example is no guess

  // With a length for each axis.
  Call With(const Shape& lengths) const;
  // The lengths for which it gives the call's inputs their shapes, if there are such.
  std::optional<Shape> LengthsOf(const Call& call) const;
  // Lengths that give the first input about that shape. A variant other than 0 may make another axis the long one.
  Shape LengthsFor(const Shape& shape, uint64_t variant) const;
  // Each makes one axis shorter in a call of this pattern.
  std::vector<CallEdit> ShorterAxes(const Shape& lengths) const;
};

// Every extent, and every whole number that an attribute or a short tensor of them holds.
struct Number {
  int64_t* value;
  size_t position;  // of its argument
  bool is_extent;
};
std::vector<Number> NumbersOf(Call& call);

// As Size(call) > elements, for extents whose product may overflow.
bool IsLargerThan(const Call& call, int64_t elements);

// Of the inputs, or of each member across the lists.
bool HaveOneShape(const Call& call);

// Whether their inputs have the same shapes, and their attributes the same values.
bool AreAlike(const Call& a, const Call& b);

// Whether it may hold positions or counts, in which case its values matter as its shape does.
bool MayBeIndex(const Call& call, size_t position);

// Then even a call from the folder's tests is a guess, since their own code may sort or replace those values.
bool HasDrawnIndices(const Call& call);

// Integers are small and positive, since they may be indices or divisors.
Uniform UsualData(DType dtype, uint64_t seed);

}  // namespace opconform::harness
