// A real function of an operator's inputs, evaluated with an error bound at four levels of cost and precision.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "oracle/rounding.h"

namespace opconform::oracle {

inline constexpr size_t kMaxInputs = 3;
// The most arguments that are evaluated together.
inline constexpr size_t kBatch = 64;

// Any element of a tensor, exactly: its real part is real + low, since a double cannot hold every 64-bit integer.
struct Number {
  double real = 0;
  double imaginary = 0;
  double low = 0;
  bool operator==(const Number&) const = default;
};

using Inputs = std::array<Number, kMaxInputs>;

struct Argument {
  Inputs inputs;
  std::span<const Number> attributes;
  // If not 0, the estimate holds for every first input this near, and is unknown unless the function is smooth there.
  double radius = 0;
};

// The true value is within `margin` of anchor + rest; the ends are excluded unless the margin is 0. If the margin is
// infinite, nothing is known. The anchor is exact, so erfc(-20) = 2 - 5e-176 stays below 2 in any precision. It also
// carries NaN, the infinities and the sign of a zero.
template <typename Real>
struct Estimate {
  double anchor = 0;
  Real rest = 0;
  Real margin = 0;
};

struct Program;

class Function {
 public:
  Function(std::shared_ptr<const Program> program, int root) : program_(std::move(program)), root_(root) {}

  // A value beyond DOUBLE's range may be given as infinite.
  Estimate<double> InDouble(const Argument& argument) const;
  Estimate<long double> InLongDouble(const Argument& argument) const;
  // In these two the anchor is the nearest double, so that the sum keeps at least 117 bits.
  Estimate<long double> In50Digits(const Argument& argument) const;
  Estimate<long double> In750Digits(const Argument& argument) const;

  // At 1 to kBatch arguments. This is several times as fast, but the margins are wider, and infinite more often.
  void Roughly(std::span<const Argument> arguments, std::span<Estimate<double>> estimates) const;
  void Roughly(std::span<const Argument> arguments, std::span<Estimate<long double>> estimates) const;

  // The size, as it reaches the result, of the largest term of a sum that the format cannot hold. A library has to
  // round such a term before it adds it. Sums with a constant, and sums inside a function, do not count.
  double LargestRoundedTerm(const Argument& argument, Format format) const;

  // Whether any operation on the way gives a value larger than that.
  bool HasStepAbove(const Argument& argument, double size) const;

  // Whether a product or quotient of three or more variable factors exceeds that on the way, in any order.
  bool HasPartialProductAbove(const Argument& argument, double size) const;

  // A hash of the signs of all values on the way. It changes at zeros, poles, and the edges of domains and conditions.
  uint64_t SignPattern(const Argument& argument) const;

  // Whether the value is known to be finite, however large.
  bool IsFinite(const Argument& argument) const;

  // The value modulo 2^64. Nothing unless it is made of integers by sums, products, powers and choices.
  std::optional<uint64_t> LowBits(const Argument& argument) const;

  // The value if the result of every operation is rounded. NaN if that is not known.
  double Stepwise(const Argument& argument, const Rounding& rounding) const;

  // The function with the outcome that each written comparison has at the argument if its operands are computed
  // stepwise. Nothing if that changes no outcome.
  std::optional<Function> WithRoundedComparisons(const Argument& argument, const Rounding& rounding) const;

 private:
  std::shared_ptr<const Program> program_;
  int root_;
};

}  // namespace opconform::oracle
