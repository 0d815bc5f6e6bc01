// The offsets into an array that go with consecutive positions of a space.
#pragma once

#include <algorithm>
#include <numeric>

#include "oracle/formula/program.h"
#include "oracle/tensor_formula.h"

namespace opconform::oracle {

// Where the element that a load reads lies, as far as its subscripts are positions.
struct Place {
  std::vector<int64_t> strides;  // by dimension of the space
  int64_t start = 0;
};

// Nothing if the subscripts do not fit the tensor.
inline std::optional<Place> PlaceOf(const Load& load, const TensorArguments& arguments, const Space& space) {
  Place place{std::vector<int64_t>(space.size())};
  for (size_t item = 0; item < load.subscripts.size(); ++item) {
    const auto [axis, reversed, node] = load.subscripts[item];
    const std::vector<TensorArguments::Step>& steps = arguments.inputs[load.input].items[item];
    if (node >= 0 && steps.size() != 1) return std::nullopt;
    if (axis < 0) continue;
    if (steps.size() != arguments.axes[axis].size()) return std::nullopt;
    for (size_t i = 0; i < space.size(); ++i) {
      if (space[i].axis != axis) continue;
      const auto [length, stride] = steps[space[i].index];
      if (space[i].length > length) return std::nullopt;
      place.strides[i] += reversed ? -stride : stride;
      place.start += reversed ? (length - 1) * stride : 0;
    }
  }
  return place;
}

class Walk {
 public:
  // `strides` has one for each dimension of the space.
  Walk(const Space& space, std::span<const int64_t> strides, int64_t start = 0) : start_(start) {
    for (size_t i = space.size(); i-- > 0;) {
      if (space[i].length == 1) continue;
      if (!steps_.empty() && strides[i] == steps_.back().stride * steps_.back().length) {
        steps_.back().length *= space[i].length;
      } else {
        steps_.push_back({space[i].length, strides[i]});
      }
    }
    if (steps_.empty()) steps_.push_back({1, 0});
    index_.resize(steps_.size());
  }

  // Into a row-major array over some of the space's dimensions.
  static Walk Into(const Space& part, const Space& space) {
    std::vector<int64_t> strides(space.size());
    int64_t stride = 1;
    for (size_t i = part.size(); i-- > 0; stride *= part[i].length)
      strides[std::ranges::find(space, part[i]) - space.begin()] = stride;
    return {space, strides};
  }

  void Offsets(int64_t first, std::span<int64_t> offsets) {
    int64_t offset = start_;
    for (size_t i = 0; i < steps_.size(); first /= steps_[i++].length) {
      index_[i] = first % steps_[i].length;
      offset += index_[i] * steps_[i].stride;
    }
    const int64_t length = steps_[0].length;
    const int64_t stride = steps_[0].stride;
    for (int64_t done = 0, column = index_[0]; done < std::ssize(offsets); column = 0) {
      const int64_t run = std::min(length - column, std::ssize(offsets) - done);
      int64_t* const target = &offsets[done];
      for (int64_t i = 0, next = offset; i < run; ++i, next += stride) target[i] = next;
      done += run;
      offset -= column * stride;
      for (size_t i = 1; i < steps_.size(); index_[i++] = 0) {
        offset += steps_[i].stride;
        if (++index_[i] < steps_[i].length) break;
        offset -= steps_[i].stride * steps_[i].length;
      }
    }
  }

 private:
  int64_t start_;
  std::vector<TensorArguments::Step> steps_;  // the fastest first, with neighbours merged where they can be
  std::vector<int64_t> index_;
};

}  // namespace opconform::oracle
