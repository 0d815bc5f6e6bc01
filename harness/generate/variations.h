// Cases made from a plain call by placing or driving it otherwise. The families and the grammar share them.
#pragma once

#include <functional>
#include <optional>

#include "harness/base/case.h"
#include "harness/base/product.h"

namespace opconform::harness {

inline Call Driven(Call call, const Protocol& protocol) {
  call.protocol = protocol;
  return call;
}

// Each input repeats its first elements, which makes a large call cheap to set up.
Call WithRepeatingInputs(Call call);

// These take calls with no null argument and a default protocol, and give nothing where the call does not fit.

// The tensors lie one directly after another in one storage.
std::optional<Case> AsNeighbours(Call call, bool reversed);
// The output is the very view that the input is.
std::optional<Case> OnItsInput(Call call);
// A call of `next` reads the result, with no sync between them.
std::optional<Case> Chained(Call first, const Operator& next, bool in_place, uint64_t variant, Product product);

// The last element of the tensor at that position lies this many elements into its storage, or a few more.
enum class Widen { kStride, kOffset };
std::optional<Call> WithWideSpan(Call call, size_t position, Widen how, int64_t elements);

// Twice in that mode, so that a result which varies anyway is not blamed on it, and then in the default one.
Case InFloatMode(const Call& call, FloatMode mode);

// Each is made that often, on a thread of its own.
Case AtOnce(Call first, Call second, int64_t times);

// That many calls, all alive at once. The oldest has first run alone, for comparison.
Case InFlight(const std::function<Call(int64_t number)>& make, int64_t count, Order order);

}  // namespace opconform::harness
