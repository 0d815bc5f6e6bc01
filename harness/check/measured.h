// An element's result and its error, whichever reference measured it.
#pragma once

#include <array>
#include <optional>

#include "harness/base/rule.h"
#include "harness/check/standards.h"
#include "oracle/error.h"

namespace opconform::harness {

// A result may have been rounded to one format on its way to the output's, so the coarser of the two counts.
struct Units {
  Units(oracle::Format on_the_way, oracle::Format of_output)
      : computed(on_the_way),
        output(of_output),
        min_normal(std::max(oracle::MinNormal(computed), oracle::MinNormal(output))),
        max_finite(std::min(oracle::MaxFinite(computed), oracle::MaxFinite(output))) {}

  double At(double value) const { return std::max(oracle::Ulp(computed, value), oracle::Ulp(output, value)); }

  oracle::Format computed;
  oracle::Format output;
  double min_normal;
  double max_finite;
};

enum class Excuse : uint8_t;

// An element's result, measured against one answer.
struct Reading {
  std::array<oracle::Error, 2> parts = {oracle::Error{.known = false}, {.exact = true}};
  double least_size = 0;  // see oracle::Formats
  // Why there is no answer, or why this one stands in for the first. With neither answer nor excuse, the oracle failed.
  std::optional<Excuse> excuse;
  double first_ulps = 0;          // the error against the first answer, if this is another
  const Rule* dispute = nullptr;  // if no page gives the answer, a miss is only a deviation under this rule
  double allowance = 0;           // an absolute error that the parts' errors are already net of

  static Reading Excused(Excuse excuse) { return {.excuse = excuse}; }

  bool IsJudged() const { return parts[0].known && parts[1].known; }
  int WorstPart() const { return parts[1].ulps > parts[0].ulps ? 1 : 0; }
  double Ulps() const { return parts[WorstPart()].ulps; }
  // The error may be up to this, for all the oracle can tell.
  double MostUlps() const { return std::max(parts[0].ulps + parts[0].doubt, parts[1].ulps + parts[1].doubt); }
  bool IsCorrectlyRounded() const { return IsJudged() && Ulps() <= 0.5; }
};

// Each has a rule of its own.
enum class ElementKind { kOrdinary, kExact, kSubnormal, kOverflow, kSpecial, kCopy };

struct Measured {
  double x = NAN;  // the first input, if the result is a function of one element of each
  oracle::Number y;
  Reading reading;
  std::optional<Reading> flushed;  // for the standards that allow a flush, if the error may fail one
  bool wrong_zero = false;
  ElementKind kind = ElementKind::kOrdinary;

  double Actual(int part) const { return part == 0 ? y.real : y.imaginary; }
  const Reading& Kindest() const { return flushed ? *flushed : reading; }
  const Reading& Under(const Limit& limit) const { return limit.may_flush ? Kindest() : reading; }
  // What a report shows. A deviation is no measure of accuracy.
  double BestUlps() const { return Kindest().IsJudged() && Kindest().dispute == nullptr ? Kindest().Ulps() : 0; }
  // Such an element passes every standard, and needs no excuse.
  bool IsPlainlyRight() const {
    return reading.IsJudged() && reading.MostUlps() <= 0.5 && !wrong_zero && !reading.excuse;
  }
};

// An element kept to be shown.
struct KeptElement {
  Measured measured;
  int64_t index;
  Bytes input;  // whatever its reference needs to describe it
  Bytes output;
};

}  // namespace opconform::harness
