// The error of one element, under the kindest reading that the pages allow.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "harness/base/dtype.h"
#include "harness/base/protocol.h"
#include "harness/base/rule.h"
#include "harness/check/measured.h"
#include "harness/check/standards.h"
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
  std::optional<oracle::Function> domain;
  OpenClLimits opencl{};
  const Rule* dispute = nullptr;  // if no page asks for these values, a miss is a deviation under this rule

  const oracle::Formula& formula() const {
    return Info(dtype).Parts() == 2 ? formulas.on_complex.value() : formulas.on_reals;
  }
};

// Elements that are measured together.
struct ElementBatch {
  std::array<oracle::Argument, oracle::kBatch> arguments;
  std::array<std::array<double, oracle::kBatch>, 2> results;  // by part
  std::array<oracle::Error, oracle::kBatch> errors;           // of each one's worse part
};

// element_error.cpp measures against one answer, and other_answers.cpp chooses among the answers.
class ElementMeter {
 public:
  // `limits` are the errors, in ULP, at which some verdict changes. `saturates` is true of the product, and `mode` is
  // that of the calling thread.
  ElementMeter(const Computation& computation, std::span<const DTypeInfo* const> inputs, const DTypeInfo& output,
               std::vector<double> limits, bool saturates, FloatMode mode);

  // One that measures in 50 digits, which takes up to 100 microseconds.
  ElementMeter InFullPrecision() const;

  // The error of an integer result is its distance from the right one.
  Reading Measure(const oracle::Inputs& x, const oracle::Number& y) const;
  // A quick look at the inputs and results of a batch. An error is known only if the element is in the domain and is
  // correctly rounded by the plainest reading, as most are.
  void MeasureRoundings(size_t count, ElementBatch& batch) const;

  // The reading if a subnormal input or attribute may be read as zero, and zero may stand for a subnormal result.
  Reading IfFlushed(const oracle::Inputs& x, const oracle::Number& y, const Reading& plain) const;

  // Whether a part of the result is a zero whose sign C specifies otherwise.
  bool HasWrongZero(const oracle::Number& y, const Reading& reading) const;

  const oracle::Formula& formula() const { return formula_; }
  bool HasSubnormalAttribute() const { return !flushed_attributes_.empty(); }
  bool HasSubnormalInput(const oracle::Inputs& x) const {
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (IsSubnormalInput(i, x[i].real) || IsSubnormalInput(i, x[i].imaginary)) return true;
    }
    return false;
  }

 private:
  using Attributes = std::vector<oracle::Number>;

  bool IsByNorm(const oracle::Formula& formula) const;
  bool IsSubnormalInput(size_t input, double part) const {
    return input < inputs_.size() && oracle::IsSubnormal(inputs_[input]->format, part);
  }
  Reading Read(const oracle::Formula& formula, const oracle::Argument& argument, const oracle::Number& y) const;
  std::optional<Reading> ReadInteger(const oracle::Formula& formula, const oracle::Argument& argument,
                                     const oracle::Number& y) const;
  Reading ReadSpecialComplex(const oracle::Formula& formula, const oracle::Argument& argument,
                             const oracle::Number& y) const;
  Reading InUnitOf(double size, const oracle::Formula& formula, const oracle::Argument& argument,
                   const oracle::Number& y) const;
  double ErrorScale(const oracle::Argument& argument, double truth) const;

  void ListOtherAttributes();
  // The formats in which a library may compute.
  std::vector<oracle::Format> WorkingFormats() const;
  Reading InDomain(const oracle::Inputs& x, const oracle::Number& y) const;
  Reading AsGiven(const oracle::Inputs& x, const oracle::Number& y) const;
  Reading AsSaturated(const oracle::Inputs& x, const oracle::Number& y) const;
  Reading AsComputed(const oracle::Formula& formula, const oracle::Argument& argument, const oracle::Number& y) const;
  Reading AsDirected(const oracle::Formula& formula, const oracle::Argument& argument, const oracle::Number& y,
                     Reading reading) const;
  std::vector<oracle::Inputs> RoundedInputs(const oracle::Inputs& x) const;
  Reading WithZeroForTiny(Reading reading, const oracle::Number& y) const;

  const Computation& computation_;
  const DTypeInfo& type_;
  const oracle::Formula& formula_;
  std::span<const DTypeInfo* const> inputs_;
  const DTypeInfo& output_;
  std::vector<double> limits_;
  Units units_;
  bool saturates_;
  oracle::Direction direction_;
  std::vector<Attributes> attributes_;          // the computation's, and those rounded in the caller's direction
  std::vector<Attributes> flushed_attributes_;  // empty unless one is subnormal
  bool in_full_ = false;
};

}  // namespace opconform::harness
