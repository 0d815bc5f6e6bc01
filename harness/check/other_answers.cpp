// The answers that are as right as the first, each with the excuse under which it is counted.
#include <algorithm>
#include <cfloat>
#include <cmath>

#include "harness/base/excuse.h"
#include "harness/check/element_error.h"
#include "harness/check/value_rules.h"

namespace opconform::harness {
namespace {

using oracle::Direction;
using oracle::Inputs;
using oracle::Number;
using oracle::Round;

// In ULP: how far above the least normal number a truth may be for a zero to still pass as a flush.
constexpr double kWidestLimit = 64;

// Having no answer is kinder than an error that may fail a standard, and a deviation is kinder than a gross error.
double Badness(const Reading& reading) {
  if (!reading.IsJudged()) return reading.excuse ? 0.75 : 0.875;
  return reading.dispute != nullptr ? std::min(reading.Ulps(), 0x1p20) : reading.Ulps();
}

// Takes the other reading if it is kinder.
void Consider(Reading& best, Reading other, std::optional<Excuse> excuse) {
  if (!(Badness(other) < Badness(best))) return;
  if (other.IsJudged() && excuse) other.excuse = excuse;
  other.first_ulps = !best.IsJudged() ? HUGE_VAL : std::max(best.first_ulps, best.Ulps());
  best = other;
}

// `change` is given the number of the input and one of its parts.
Inputs WithEachPart(Inputs x, const auto& change) {
  for (size_t i = 0; i < x.size(); ++i) {
    const double real = change(i, x[i].real);
    x[i] = {real, change(i, x[i].imaginary), real == x[i].real ? x[i].low : 0};
  }
  return x;
}

}  // namespace

std::vector<oracle::Format> ElementMeter::WorkingFormats() const {
  if (!type_.IsFloating()) return {};
  return type_.format.width == 16 ? std::vector{type_.format, oracle::kFloat} : std::vector{type_.format};
}

void ElementMeter::ListOtherAttributes() {
  const auto with_each = [&](const auto& change) {
    Attributes changed = computation_.attributes[0];
    for (Number& attribute : changed) attribute = change(attribute);
    return changed;
  };
  attributes_ = computation_.attributes;
  if (direction_ != Direction::kNearest) {
    for (const oracle::Format format : WorkingFormats())
      attributes_.push_back(with_each([&](const Number& a) { return Number{Round({format, direction_}, a.real)}; }));
  }
  const auto is_subnormal = [](const Number& attribute) { return oracle::IsSubnormal(oracle::kFloat, attribute.real); };
  if (std::ranges::none_of(computation_.attributes[0], is_subnormal)) return;
  for (const double zero : {-0.0, 0.0})
    flushed_attributes_.push_back(with_each([&](const Number& a) { return is_subnormal(a) ? Number{zero} : a; }));
}

Reading ElementMeter::Measure(const Inputs& x, const Number& y) const {
  if (computation_.domain) {
    const oracle::Whole inside = oracle::FindWhole(*computation_.domain, {x, computation_.attributes[0]});
    if (inside.value != 1) return inside.known ? Reading::Excused(Excuse::kOutsideDomain) : Reading{};
  }
  return InDomain(x, y);
}

Reading ElementMeter::InDomain(const Inputs& x, const Number& y) const {
  Reading reading = AsGiven(x, y);
  if (saturates_ && reading.Ulps() > 0.5) Consider(reading, AsSaturated(x, y), Excuse::kSaturated);
  return reading;
}

// The chip may have saturated an input as it read it, and the result in any format that it passed through.
Reading ElementMeter::AsSaturated(const Inputs& x, const Number& y) const {
  const auto saturated = [&](size_t input, double part) {
    return std::isnan(part)   ? 0
           : std::isinf(part) ? std::copysign(oracle::MaxFinite(inputs_[input]->format), part)
                              : part;
  };
  const auto unsaturated = [&](double part) {
    if (!output_.IsFloating()) return part;
    for (const oracle::Format format : {type_.format, oracle::kFloat, output_.format}) {
      if (std::abs(part) == oracle::Round(output_.format, oracle::MaxFinite(format)))
        return std::copysign(HUGE_VAL, part);
    }
    return part == 0 ? std::nan("") : part;
  };
  std::optional<Reading> best;
  for (const Inputs& inputs : {x, WithEachPart(x, saturated)}) {
    for (const double real : {y.real, unsaturated(y.real)}) {
      for (const double imaginary : {y.imaginary, output_.Parts() == 2 ? unsaturated(y.imaginary) : 0}) {
        const Reading reading = AsGiven(inputs, {real, imaginary, y.low});
        if (!best || Badness(reading) < Badness(*best)) best = reading;
      }
    }
  }
  return *best;
}

// They may be converted to the promoted dtype first, an integer perhaps by way of FLOAT.
std::vector<Inputs> ElementMeter::RoundedInputs(const Inputs& x) const {
  std::vector<Inputs> others;
  if (std::ranges::all_of(inputs_, [&](const DTypeInfo* input) { return input == &type_; })) return others;
  for (const oracle::Format first : WorkingFormats()) {
    for (const Direction direction : {Direction::kNearest, direction_}) {
      Inputs rounded = x;
      for (Number& input : rounded) {
        const auto round = [&](double part, int remainder) {
          return Round({type_.format, direction}, Round({first, direction}, part, remainder));
        };
        input = {round(input.real, input.low > 0 ? 1 : input.low < 0 ? -1 : 0), round(input.imaginary, 0)};
      }
      if (rounded != x && std::ranges::count(others, rounded) == 0) others.push_back(rounded);
    }
  }
  return others;
}

Reading ElementMeter::AsGiven(const Inputs& x, const Number& y) const {
  Reading reading = AsComputed(formula_, {x, attributes_[0]}, y);
  if (reading.IsCorrectlyRounded() || (!reading.IsJudged() && reading.excuse)) return reading;

  std::vector<std::pair<Inputs, Excuse>> others;
  for (const Inputs& rounded : RoundedInputs(x)) others.emplace_back(rounded, Excuse::kRoundedOperand);
  // Where a formula gives NaN only for how it is written, as x * exp(x) does at -inf, its limit is right too.
  if (std::isnan(reading.parts[0].truth) && formula_.operations > 1 && type_.IsFloating() && !IsByNorm(formula_) &&
      std::ranges::count_if(x, [](const Number& input) { return std::isinf(input.real); }) == 1) {
    others.emplace_back(
        WithEachPart(x, [](size_t /*input*/, double part) { return std::clamp(part, -DBL_MAX, DBL_MAX); }),
        Excuse::kLimitAtInfinity);
  }
  const auto try_out = [&](const oracle::Formula& formula) {
    const auto consider = [&](const oracle::Argument& argument, Excuse excuse) {
      if (reading.IsCorrectlyRounded()) return;
      Consider(reading, AsComputed(formula, argument, y), &formula == &formula_ ? excuse : Excuse::kOtherFormula);
    };
    for (const Attributes& attributes : attributes_) {
      if (&formula != &formula_ || &attributes != attributes_.data())
        consider({x, attributes}, Excuse::kRoundedOperand);
      for (const auto& [other, excuse] : others) consider({other, attributes}, excuse);
    }
  };
  try_out(formula_);
  if (type_.Parts() == 1) std::ranges::for_each(computation_.formulas.alternatives, try_out);
  // No page says whether real inputs are cast to a complex output's dtype before the function or after it.
  const std::optional<oracle::Formula>& on_complex = computation_.formulas.on_complex;
  if (output_.Parts() == 2 && type_.Parts() == 1 && on_complex && !std::isfinite(reading.Ulps()))
    Consider(reading, AsComputed(*on_complex, {x, attributes_[0]}, y), Excuse::kOtherFormula);
  return reading;
}

// A comparison goes the other way where the rounding of its operands makes it.
Reading ElementMeter::AsComputed(const oracle::Formula& formula, const oracle::Argument& argument,
                                 const Number& y) const {
  Reading reading = AsDirected(formula, argument, y, Read(formula, argument, y));
  if (reading.IsJudged() ? reading.Ulps() < std::ranges::min(limits_) : reading.excuse.has_value()) return reading;
  for (const oracle::Format format : WorkingFormats()) {
    for (const Direction direction : {Direction::kNearest, direction_}) {
      std::optional<oracle::Formula> branched;
      for (size_t part = 0; part < formula.parts.size(); ++part) {
        const auto function = formula.parts[part].WithRoundedComparisons(argument, {format, direction});
        if (function) (branched ? *branched : branched.emplace(formula)).parts[part] = *function;
      }
      if (branched)
        Consider(reading, AsDirected(*branched, argument, y, Read(*branched, argument, y)), Excuse::kRoundedComparison);
      if (direction == direction_) break;
    }
  }
  return reading;
}

// A directed rounding is off by up to twice as much as one to nearest. So the error is halved if the result is the
// truth rounded in the caller's direction, or the formula with every step so rounded. A cast may go either way.
Reading ElementMeter::AsDirected(const oracle::Formula& formula, const oracle::Argument& argument, const Number& y,
                                 Reading reading) const {
  if (direction_ == Direction::kNearest || !reading.IsJudged() || !output_.IsFloating()) return reading;
  Reading directed = reading;
  for (size_t part = 0; part < formula.parts.size(); ++part) {
    oracle::Error& error = directed.parts[part];
    const double actual = part == 0 ? y.real : y.imaginary;
    const double truth = error.truth;
    if (error.ulps <= 0.5 || !(std::isfinite(truth) || formula.parts[part].IsFinite(argument))) continue;
    const auto is_cast_of = [&](double value) {
      return actual == Round(output_.format, value) || actual == Round({output_.format, direction_}, value);
    };
    const bool is_away = std::signbit(actual) == std::signbit(truth) && std::abs(actual) >= std::abs(truth);
    const bool is_inward = actual * truth >= 0 && std::abs(actual) <= std::abs(truth);
    bool is_rounded = error.ulps < 1 && (RoundsAway(direction_, truth) ? is_away : is_inward);
    bool is_stepwise = false;
    std::vector<oracle::Format> formats = WorkingFormats();
    formats.push_back(output_.format);
    for (const oracle::Format format : formats) {
      const int remainder = std::isfinite(truth) ? 0 : truth > 0 ? -1 : 1;
      is_rounded |= is_cast_of(Round({format, direction_}, truth, remainder)) ||
                    actual == Round({output_.format, direction_}, Round(format, truth));
      is_stepwise |= is_cast_of(formula.parts[part].Stepwise(argument, {format, direction_}));
    }
    if (is_rounded || is_stepwise) error.ulps /= 2;
    if (is_rounded && error.ulps > 0.5) error.ulps = 0;
  }
  Consider(reading, directed, Excuse::kCallersMode);
  return reading;
}

Reading ElementMeter::WithZeroForTiny(Reading reading, const Number& y) const {
  const auto ulps = [&](const oracle::Error& error, double actual) {
    // A term of a sum may have been flushed.
    if (reading.least_size > 0 && std::abs(actual - error.truth) <= units_.min_normal) return 0.0;
    // A truth just above the threshold may have been computed as just below it.
    const double above = (std::abs(error.truth) - units_.min_normal) / units_.At(units_.min_normal);
    return actual == 0 && above < std::min(error.ulps, kWidestLimit) ? std::max(above, 0.0) : error.ulps;
  };
  if (!output_.IsFloating()) return reading;
  reading.parts[0].ulps = ulps(reading.parts[0], y.real);
  reading.parts[1].ulps = ulps(reading.parts[1], y.imaginary);
  return reading;
}

Reading ElementMeter::IfFlushed(const Inputs& x, const Number& y, const Reading& plain) const {
  Reading reading = plain;
  const auto consider = [&](const Reading& other) { Consider(reading, WithZeroForTiny(other, y), Excuse::kFlushed); };
  consider(plain);
  std::vector<Inputs> inputs = {x};
  for (unsigned flushed = 1; flushed < 1U << inputs_.size() && HasSubnormalInput(x); ++flushed) {
    // The zero keeps its sign, or is +0.
    for (const double zero : {-0.0, 0.0}) {
      inputs.push_back(WithEachPart(x, [&](size_t input, double part) {
        return (flushed >> input) % 2 == 1 && IsSubnormalInput(input, part) ? std::copysign(0.0, part) + zero : part;
      }));
      if (!reading.IsCorrectlyRounded()) consider(InDomain(inputs.back(), y));
    }
  }
  for (const Attributes& attributes : flushed_attributes_) {
    for (const Inputs& read : inputs) {
      if (!reading.IsCorrectlyRounded()) consider(AsComputed(formula_, {read, attributes}, y));
    }
  }
  // With an attribute of zero a formula may divide by it, and then the result depends on how it is written.
  if (HasSubnormalAttribute() && reading.dispute == nullptr) reading.dispute = &rules::kUnusualEncoding;
  return reading;
}

}  // namespace opconform::harness
