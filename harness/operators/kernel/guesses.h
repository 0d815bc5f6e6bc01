// Calls that an operator might accept, when nothing but its definition is known.
#pragma once

#include <string>
#include <vector>

#include "harness/operators/kernel/defined.h"

namespace opconform::harness {

// What such a list often is: an axis, a padding, a number for each axis or two, or a shape.
inline constexpr uint64_t kListGuesses = 6;
IntArray GuessList(Shape shape, uint64_t variant);

// The shapes that an operand often has beside one of that shape, the most common first.
std::vector<Shape> RelativesOf(const Shape& shape);

// The call with lists of another length. The new members are like the first.
Call WithListLength(const Call& call, size_t length);

// Each index tensor that was drawn from a range holds 0, 1, 2 and so on.
Call WithAscendingIndices(Call call);

// Calls whose first inputs have the shape, and whose others have one of its first `most` relatives.
std::vector<Call> FirstGuesses(const Operator& op, DType dtype, const Shape& shape, size_t most);

class CallMutator {
 public:
  // `words` are candidates for a text.
  CallMutator(const KernelDefinition& definition, std::vector<std::string> words)
      : definition_(definition), words_(std::move(words)) {}

  uint64_t Below(uint64_t bound) { return SplitMix(0, draws_++) % bound; }

  // Changes one to three things. A parameter that the complaint names is the likeliest to change.
  Call Mutated(Call call, const std::string& complaint);

 private:
  auto OneOf(const auto& items) { return items[Below(std::size(items))]; }
  int64_t AnyNumber(Call& call);
  Shape AnyShape(Call& call, const Shape& own);
  Data AnyIndices(Call& call);
  void MutateTensor(Call& call, size_t position);
  void MutateAttribute(Call& call, size_t position);

  const KernelDefinition& definition_;
  std::vector<std::string> words_;
  uint64_t draws_ = 0;
};

}  // namespace opconform::harness
