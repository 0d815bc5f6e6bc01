// The error of one element, under the kindest reading that the pages allow.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "harness/model/dtype.h"
#include "oracle/error.h"
#include "oracle/formula.h"

namespace opconform::harness {

// What an element-wise operator computes.
struct Formulas {
  oracle::Formula on_reals;
  std::optional<oracle::Formula> on_complex;  // if it takes complex inputs
  std::vector<oracle::Formula> alternatives;  // as right as `on_reals`, where a page can be read in several ways
  // A smaller real result is measured in the unit of one this large. Its last attribute is the true result.
  std::optional<oracle::Function> error_scale;
  // Each part of a complex result is measured by itself, special values included. Otherwise both are measured in the
  // unit of the larger, and only where all is finite.
  bool annex_g = false;
};

// How one call computes it.
struct Computation {
  const Formulas& formulas;
  DType dtype;  // to which the inputs are promoted
  // Each way in which the library may take the attributes, the likeliest first.
  std::vector<std::vector<oracle::Number>> attributes;
  // A condition on the inputs and the attributes, if the page promises accuracy only where that holds.
  const oracle::Function* domain = nullptr;

  const oracle::Formula& formula() const {
    return Info(dtype).Parts() == 2 ? formulas.on_complex.value() : formulas.on_reals;
  }
};

struct Reading {
  std::array<oracle::Error, 2> parts = {oracle::Error{.known = false}, {.exact = true}};
  double least_size = 0;  // see oracle::Formats

  // False if nothing says what the element must be. Its error is then 0.
  bool IsJudged() const { return parts[0].known || Ulps() > 0; }
  int WorstPart() const { return parts[1].ulps > parts[0].ulps ? 1 : 0; }
  double Ulps() const { return parts[WorstPart()].ulps; }
};

// Elements that are measured together.
struct ElementBatch {
  std::array<oracle::Argument, oracle::kBatch> arguments;
  std::array<std::array<double, oracle::kBatch>, 2> results;  // by part
  std::array<oracle::Error, oracle::kBatch> errors;           // of each one's worse part
};

class ElementMeter {
 public:
  // `limits` are the errors, in ULP, at which some verdict changes. `saturates` is true of the product.
  ElementMeter(const Computation& computation, std::span<const DTypeInfo* const> inputs, const DTypeInfo& output,
               std::vector<double> limits, bool saturates);

  // One that measures in 50 digits, which takes up to 100 microseconds.
  ElementMeter InFullPrecision() const;

  // The error of an integer result is its distance from the right one.
  Reading Measure(const oracle::Inputs& x, const oracle::Number& y) const;
  // A quick look at the inputs and results of a batch. An error is known only if the element is correctly rounded by
  // the plainest reading, as most are.
  void MeasureRoundings(size_t count, ElementBatch& batch) const;

  // The error if a subnormal input may be read as zero, and zero may stand for a subnormal result.
  double UlpsIfFlushed(const oracle::Inputs& x, const oracle::Number& y, const Reading& plain) const;

  const oracle::Formula& formula() const { return formula_; }
  bool HasSubnormalInput(const oracle::Inputs& x) const {
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (IsSubnormalInput(i, x[i].real) || IsSubnormalInput(i, x[i].imaginary)) return true;
    }
    return false;
  }
  // Below this, a value is subnormal in the computation's format or the output's.
  double min_normal() const { return min_normal_; }
  double max_finite() const { return max_finite_; }
  double Unit(double value) const;

 private:
  bool IsByNorm(const oracle::Formula& formula) const;
  bool IsSubnormalInput(size_t input, double part) const {
    return input < inputs_.size() && oracle::IsSubnormal(inputs_[input]->format, part);
  }
  Reading AsGiven(const oracle::Inputs& x, const oracle::Number& y) const;
  Reading AsSaturated(const oracle::Inputs& x, const oracle::Number& y) const;
  std::vector<oracle::Inputs> OtherInputs(const oracle::Inputs& x, const Reading& plain) const;
  Reading Read(const oracle::Formula& formula, const oracle::Argument& argument, const oracle::Number& y) const;
  Reading InUnitOf(double size, const oracle::Formula& formula, const oracle::Argument& argument,
                   const oracle::Number& y) const;
  double UlpsWithZeroForTiny(const Reading& reading, const oracle::Number& y) const;

  const Computation& computation_;
  const DTypeInfo& type_;
  const oracle::Formula& formula_;
  std::span<const DTypeInfo* const> inputs_;
  const DTypeInfo& output_;
  std::vector<double> limits_;
  double min_normal_;
  double max_finite_;
  bool saturates_;
  bool in_full_ = false;
};

}  // namespace opconform::harness
