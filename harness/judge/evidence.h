// What the judges of values are given.
#pragma once

#include <functional>
#include <span>

#include "harness/cases/case.h"

namespace opconform::harness {

// Gives `count` elements of a view from number `first` on, in row-major order. They stay valid until the next call.
using ElementReader = std::function<std::span<const std::byte>(int64_t first, int64_t count)>;

// Judges read this many elements at a time, which stays in cache.
inline constexpr int64_t kWindow = int64_t{1} << 16;

// Every byte of an output before the call. It is NaN in every floating-point format, so that an element left unwritten,
// or added to, shows.
inline constexpr std::byte kPoison{0xff};

inline ElementReader ReaderOf(Bytes elements, int element_size) {
  return [elements = std::move(elements), element_size](int64_t first, int64_t count) {
    return std::span(elements).subspan(first * element_size, count * element_size);
  };
}

// Of an accepted call.
struct Evidence {
  const Call& call;
  ElementReader input;
  ElementReader output;
};

// What is remembered of a step, so that later steps can be compared with it.
struct KeptResult {
  int step;
  Call call;
  Bytes input;
  Bytes output;
};

}  // namespace opconform::harness
