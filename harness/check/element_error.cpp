#include "harness/check/element_error.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <optional>

namespace opconform::harness {
namespace {

using oracle::Inputs;
using oracle::Number;

// In ULP: how far above the least normal number a truth may be for a zero to still pass as a flush.
constexpr double kWidestLimit = 64;

Reading Kinder(const Reading& a, const Reading& b) { return b.Ulps() < a.Ulps() ? b : a; }

bool IsFinite(const Number& number) { return std::isfinite(number.real) && std::isfinite(number.imaginary); }

// `change` is given the number of the input and one of its parts.
Inputs WithEachPart(Inputs x, const auto& change) {
  for (size_t i = 0; i < x.size(); ++i) {
    const double real = change(i, x[i].real);
    x[i] = {real, change(i, x[i].imaginary), real == x[i].real ? x[i].low : 0};
  }
  return x;
}

}  // namespace

ElementMeter::ElementMeter(const Computation& computation, std::span<const DTypeInfo* const> inputs,
                           const DTypeInfo& output, std::vector<double> limits, bool saturates)
    : computation_(computation),
      type_(Info(computation.dtype)),
      formula_(computation.formula()),
      inputs_(inputs),
      output_(output),
      limits_(std::move(limits)),
      min_normal_(std::max(oracle::MinNormal(type_.format), oracle::MinNormal(output.format))),
      max_finite_(std::min(oracle::MaxFinite(type_.format), oracle::MaxFinite(output.format))),
      saturates_(saturates) {}

ElementMeter ElementMeter::InFullPrecision() const {
  ElementMeter meter = *this;
  meter.in_full_ = true;
  return meter;
}

double ElementMeter::Unit(double value) const {
  return std::max(oracle::Ulp(type_.format, value), oracle::Ulp(output_.format, value));
}

bool ElementMeter::IsByNorm(const oracle::Formula& formula) const {
  return !computation_.formulas.annex_g && formula.kind_on_integers != oracle::ValueKind::kBool &&
         (type_.Parts() == 2 || formula.parts.size() == 2);
}

Reading ElementMeter::InUnitOf(double size, const oracle::Formula& formula, const oracle::Argument& argument,
                               const Number& y) const {
  const auto error_of = [&](size_t part, double actual) {
    return oracle::MeasureError(formula.parts[part], argument, actual, {type_.format, output_.format, size}, limits_,
                                in_full_);
  };
  if (formula.parts.size() == 2) return {{error_of(0, y.real), error_of(1, y.imaginary)}, size};
  Reading reading{{error_of(0, y.real), {.exact = true}}, size};
  // A real result cast to a complex dtype has no imaginary part, though NaN may fill both.
  if (y.imaginary != 0 && !(std::isnan(y.imaginary) && std::isnan(reading.parts[0].truth)))
    reading.parts[1].ulps = HUGE_VAL;
  return reading;
}

Reading ElementMeter::Read(const oracle::Formula& formula, const oracle::Argument& argument, const Number& y) const {
  const bool is_bool = formula.kind_on_integers == oracle::ValueKind::kBool;
  if (!type_.IsFloating() || !output_.IsFloating()) {
    // No page says what becomes of an integer that its dtype cannot hold.
    const std::optional<long double> whole = oracle::WholeValue(formula.parts[0], argument);
    if (!whole || !(is_bool || HoldsInteger(type_, *whole)) || !HoldsInteger(output_, *whole)) return {};
    const auto distance = static_cast<double>(std::abs(*whole - y.real - y.low));
    const auto nearest = static_cast<double>(*whole);
    const oracle::Error error{
        .ulps = distance, .truth = nearest, .exact = true, .low = static_cast<double>(*whole - nearest)};
    if (!output_.IsFloating()) return {{error, {.exact = true}}};
  }

  const bool by_norm = IsByNorm(formula);
  if (by_norm && !std::ranges::all_of(argument.inputs, IsFinite)) return {};
  double size = by_norm ? std::fmin(std::fmax(std::abs(y.real), std::abs(y.imaginary)), max_finite_) : 0;
  const Reading reading = InUnitOf(size, formula, argument, y);
  const auto in_range = [&](const oracle::Error& part) { return std::abs(part.truth) <= max_finite_; };
  if (by_norm && !std::ranges::all_of(reading.parts, in_range)) return {};
  if (reading.Ulps() <= 0.5) return reading;
  // Zero times a value that has overflowed is NaN, in however wide a type.
  if (std::isnan(y.real) && reading.parts[0].exact && reading.parts[0].truth == 0 &&
      formula.parts[0].HasStepAbove(argument, oracle::MaxFinite(type_.format)))
    return {};

  // No page says which two of three factors come first. The 16-bit types are expected to be multiplied in FLOAT.
  if (!std::isfinite(y.real) &&
      std::isnan(y.real) == std::isinf(oracle::Round(output_.format, reading.parts[0].truth)) &&
      formula.parts[0].HasPartialProductAbove(argument, std::max<double>(oracle::MaxFinite(type_.format), FLT_MAX)))
    return {};

  for (const oracle::Function& part : formula.parts)
    size = std::max(size, part.LargestRoundedTerm(argument, type_.format));
  if (const auto& scale = computation_.formulas.error_scale; scale && type_.Parts() == 1) {
    std::vector<Number> attributes(argument.attributes.begin(), argument.attributes.end());
    attributes.push_back({reading.parts[0].truth});
    const oracle::Estimate<long double> estimate = scale->InLongDouble({argument.inputs, attributes});
    size = std::fmax(size, static_cast<double>(std::abs(estimate.anchor + estimate.rest)));
  }
  // A term that overflows may take the result with it.
  if (size > oracle::MaxFinite(type_.format) && !IsFinite(y)) return {};
  return size > reading.least_size ? InUnitOf(std::min(size, DBL_MAX), formula, argument, y) : reading;
}

Reading ElementMeter::Measure(const Inputs& x, const Number& y) const {
  const Reading reading = AsGiven(x, y);
  return saturates_ && reading.Ulps() > 0.5 ? Kinder(reading, AsSaturated(x, y)) : reading;
}

void ElementMeter::MeasureRoundings(size_t count, ElementBatch& batch) const {
  const auto errors = std::span(batch.errors).first(count);
  if (!type_.IsFloating() || !output_.IsFloating() || IsByNorm(formula_)) {
    for (oracle::Error& error : errors) error.known = false;
    return;
  }
  const auto arguments = std::span(batch.arguments).first(count);
  for (oracle::Argument& argument : arguments) argument.attributes = computation_.attributes[0];
  const auto measure = [&](size_t part, std::span<oracle::Error> found) {
    oracle::MeasureRoundings(formula_.parts[part], arguments, batch.results[part], {type_.format, output_.format},
                             std::ranges::min(limits_), found);
  };
  measure(0, errors);
  if (formula_.parts.size() == 1) {
    for (size_t i = 0; i < count; ++i) errors[i].known &= batch.results[1][i] == 0;
    return;
  }
  std::array<oracle::Error, oracle::kBatch> imaginary;
  measure(1, imaginary);
  for (size_t i = 0; i < count; ++i) {
    if (errors[i].known && (!imaginary[i].known || imaginary[i].ulps > errors[i].ulps)) errors[i] = imaginary[i];
  }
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
        best = Kinder(best.value_or(reading), reading);
      }
    }
  }
  return *best;
}

// What else the library may have taken the inputs for.
std::vector<Inputs> ElementMeter::OtherInputs(const Inputs& x, const Reading& plain) const {
  std::vector<Inputs> others;
  if (!type_.IsFloating()) return others;
  // They may be converted to the promoted dtype first, an integer perhaps by way of FLOAT.
  const auto is_promoted = [&](const DTypeInfo* input) { return input != &type_; };
  for (const oracle::Format first : {oracle::kDouble, oracle::kFloat}) {
    if (std::ranges::none_of(inputs_, is_promoted) || (first == oracle::kFloat && type_.format.width > 16)) break;
    Inputs rounded = WithEachPart(
        x, [&](size_t /*input*/, double part) { return oracle::Round(type_.format, oracle::Round(first, part)); });
    for (Number& input : rounded) input.low = 0;
    if (rounded != x) others.push_back(rounded);
  }
  // Where a formula gives NaN only for how it is written, as x * exp(x) does at -inf, its limit is right too.
  const auto count = [&](auto holds) { return std::ranges::count_if(x, holds, &Number::real); };
  if (std::isnan(plain.parts[0].truth) && formula_.operations > 1 && count([](double a) { return std::isinf(a); }) == 1)
    others.push_back(
        WithEachPart(x, [](size_t /*input*/, double part) { return std::clamp(part, -DBL_MAX, DBL_MAX); }));
  return others;
}

Reading ElementMeter::AsGiven(const Inputs& x, const Number& y) const {
  Reading reading = Read(formula_, {x, computation_.attributes[0]}, y);
  if (reading.Ulps() <= 0.5) return reading;
  const std::vector<Inputs> others = OtherInputs(x, reading);
  const auto try_out = [&](const oracle::Formula& formula) {
    for (const std::vector<Number>& attributes : computation_.attributes) {
      const bool is_first = &formula == &formula_ && &attributes == computation_.attributes.data();
      if (!is_first && reading.Ulps() > 0.5) reading = Kinder(reading, Read(formula, {x, attributes}, y));
      for (const Inputs& other : others) reading = Kinder(reading, Read(formula, {other, attributes}, y));
    }
  };
  try_out(formula_);
  if (type_.Parts() == 1) std::ranges::for_each(computation_.formulas.alternatives, try_out);
  // No page says whether real inputs are cast to a complex output's dtype before the function or after it.
  const std::optional<oracle::Formula>& on_complex = computation_.formulas.on_complex;
  if (output_.Parts() == 2 && type_.Parts() == 1 && on_complex && !std::isfinite(reading.Ulps()))
    reading = Kinder(reading, Read(*on_complex, {x, computation_.attributes[0]}, y));
  return reading;
}

double ElementMeter::UlpsWithZeroForTiny(const Reading& reading, const Number& y) const {
  const auto ulps = [&](const oracle::Error& error, double actual) {
    // A term of a sum may have been flushed.
    if (reading.least_size > 0 && std::abs(actual - error.truth) <= min_normal_) return 0.0;
    // A truth just above the threshold may have been computed as just below it.
    const double above = (std::abs(error.truth) - min_normal_) / Unit(min_normal_);
    return actual == 0 && above < std::min(error.ulps, kWidestLimit) ? std::max(above, 0.0) : error.ulps;
  };
  return std::max(ulps(reading.parts[0], y.real), ulps(reading.parts[1], y.imaginary));
}

double ElementMeter::UlpsIfFlushed(const Inputs& x, const Number& y, const Reading& plain) const {
  double ulps = UlpsWithZeroForTiny(plain, y);
  // With an attribute read as zero, nothing says what the result is.
  const auto is_subnormal = [](const Number& attribute) { return oracle::IsSubnormal(oracle::kFloat, attribute.real); };
  if (std::ranges::any_of(computation_.attributes[0], is_subnormal)) return 0;
  if (!HasSubnormalInput(x)) return ulps;
  for (unsigned flushed = 1; flushed < 1U << inputs_.size(); ++flushed) {
    for (const double zero : {0.0, -0.0}) {
      const Inputs read = WithEachPart(x, [&](size_t input, double part) {
        return (flushed >> input) % 2 == 1 && IsSubnormalInput(input, part) ? std::copysign(0.0, part) + zero : part;
      });
      ulps = std::min(ulps, UlpsWithZeroForTiny(Measure(read, y), y));
    }
  }
  return ulps;
}

}  // namespace opconform::harness
