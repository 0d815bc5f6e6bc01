// Ways to lay a tensor's elements out in storage.
#pragma once

#include <array>
#include <cstdint>

#include "harness/base/call.h"
#include "harness/base/product.h"

namespace opconform::harness {

enum class Layout {
  kDense,
  kRoomAfter,  // dense, in a longer storage, where even one element too many shows
  kOffset,     // dense, in the middle of a longer storage
  kPermuted,
  kTransposed,  // permuted, but the leading axes stay, as in a batch of matrices or with channels last
  kStepped,     // gaps along the last axis
  kPitched,     // dense rows with gaps along one other axis
  kUnitAxes,    // dense but for arbitrary strides on axes of one element
  kScattered,   // permuted, with gaps and an offset
  kSliced,      // a box cut from a larger tensor, which is declared as the storage
  // Only an input may be laid out in these two.
  kExpanded,  // stride 0 along one axis
  kSliding,   // rows that overlap
};

inline constexpr std::array kOutputLayouts = {Layout::kRoomAfter,  Layout::kOffset,    Layout::kPermuted,
                                              Layout::kTransposed, Layout::kStepped,   Layout::kPitched,
                                              Layout::kUnitAxes,   Layout::kScattered, Layout::kSliced};
inline constexpr std::array kInputOnlyLayouts = {Layout::kExpanded, Layout::kSliding};

Tensor Arranged(Tensor tensor, Layout layout, uint64_t seed);

// The call with the tensor at that position arranged so; with every input; with every output.
Call WithLayoutAt(Call call, size_t position, Layout layout, uint64_t seed);
Call WithInputLayout(Call call, Layout layout, uint64_t seed);
Call WithOutputLayout(Call call, Layout layout, uint64_t seed);

// Without gaps. `order` lists the axes from the slowest to the fastest.
Shape StridesInOrder(const Shape& shape, const Shape& order);

// The other dtypes that the first output may have. None in place.
std::vector<DType> CastsOf(Call call, Product product);

// Leaves one element along the axes of the mask, and drops those that then lead, if `lowers_rank`.
void Collapse(Shape& shape, unsigned mask, bool lowers_rank);

// Of at most a few thousand elements, with no two neighbouring axes alike.
Shape SmallShape(size_t rank, uint64_t seed);

}  // namespace opconform::harness
