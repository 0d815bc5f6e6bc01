#include "harness/check/element_error.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <optional>

#include "harness/base/excuse.h"
#include "harness/check/value_rules.h"
#include "oracle/annex_g.h"

namespace opconform::harness {
namespace {

using oracle::Number;

bool IsFinite(const Number& number) { return std::isfinite(number.real) && std::isfinite(number.imaginary); }

oracle::Direction DirectionOf(FloatMode mode) {
  using enum oracle::Direction;
  if (mode == FloatMode::kTowardZero) return kTowardZero;
  return mode == FloatMode::kUpward ? kUpward : mode == FloatMode::kDownward ? kDownward : kNearest;
}

// The low bits of an integer once it is cast to the type, and extended again.
uint64_t CastTo(const DTypeInfo& type, uint64_t bits) {
  if (type.kind == NumberKind::kBool) return bits != 0 ? 1 : 0;
  return type.is_signed ? SignExtend(type, bits) : bits & type.Mask();
}

long double IntegerOf(const DTypeInfo& type, uint64_t bits) {
  return type.is_signed ? static_cast<long double>(static_cast<int64_t>(bits)) : bits;
}

// Against an exact truth.
oracle::Error ErrorInUnit(long double truth, const Number& actual, double unit) {
  const auto nearest = static_cast<double>(truth);
  const auto distance = static_cast<double>(std::abs(truth - actual.real - actual.low));
  return {.ulps = std::isnan(distance) ? HUGE_VAL : distance / unit,
          .truth = nearest,
          .exact = true,
          .low = static_cast<double>(truth - nearest)};
}

// Whether a step overflows, and 50 digits still leave the value anywhere up to that size, as when a complex power has a
// phase of 1e300. Only the signs of the infinities would be gained by 750 digits, at a millisecond each.
bool MayOverflow(const oracle::Function& part, const oracle::Argument& argument, double max_finite) {
  return !(part.InLongDouble(argument).margin <= max_finite) && part.HasStepAbove(argument, max_finite) &&
         !(part.In50Digits(argument).margin <= max_finite);
}

}  // namespace

ElementMeter::ElementMeter(const Computation& computation, std::span<const DTypeInfo* const> inputs,
                           const DTypeInfo& output, std::vector<double> limits, bool saturates, FloatMode mode)
    : computation_(computation),
      type_(Info(computation.dtype)),
      formula_(computation.formula()),
      inputs_(inputs),
      output_(output),
      limits_(std::move(limits)),
      units_(type_.format, output.format),
      saturates_(saturates),
      direction_(DirectionOf(mode)) {
  // A directed rounding is off by less than 1 ULP.
  if (direction_ != oracle::Direction::kNearest && output.IsFloating()) limits_.push_back(1);
  ListOtherAttributes();
}

ElementMeter ElementMeter::InFullPrecision() const {
  ElementMeter meter = *this;
  meter.in_full_ = true;
  return meter;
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

// Nothing if the result is floating, and is to be measured as any other.
std::optional<Reading> ElementMeter::ReadInteger(const oracle::Formula& formula, const oracle::Argument& argument,
                                                 const Number& y) const {
  const bool is_bool = formula.kind_on_integers == oracle::ValueKind::kBool;
  const oracle::Whole whole = oracle::FindWhole(formula.parts[0], argument);
  if (whole.value && (is_bool || HoldsInteger(type_, *whole.value)) && HoldsInteger(output_, *whole.value)) {
    if (output_.IsFloating()) return std::nullopt;
    return Reading{{ErrorInUnit(*whole.value, y, 1), {.exact = true}}};
  }
  std::optional<uint64_t> bits = type_.IsFloating() ? std::nullopt : formula.parts[0].LowBits(argument);
  if (!bits) return whole.known ? Reading::Excused(Excuse::kNoInteger) : Reading{};

  // It wraps in the computation's dtype, and again in the cast to the output's.
  bits = CastTo(type_, *bits);
  const long double wrapped =
      output_.IsFloating() ? IntegerOf(type_, *bits) : IntegerOf(output_, CastTo(output_, *bits));
  const auto nearest = static_cast<double>(wrapped);
  Reading reading{.parts = {ErrorInUnit(wrapped, y, output_.IsFloating() ? units_.At(nearest) : 1), {.exact = true}},
                  .dispute = &rules::kIntegerWrap};
  if (output_.IsFloating() && y.real == oracle::Round(output_.format, nearest)) reading.parts[0].ulps = 0;
  if (y.imaginary != 0) reading.parts[1].ulps = HUGE_VAL;
  if (reading.Ulps() <= 0.5) return reading;

  // An output that holds the true value may have it, as the page's formula says.
  Reading unwrapped;
  if (output_.IsFloating()) unwrapped = InUnitOf(0, formula, argument, y);
  if (!output_.IsFloating() && whole.value) unwrapped = {{ErrorInUnit(*whole.value, y, 1), {.exact = true}}};
  if (!unwrapped.IsJudged() || unwrapped.Ulps() > std::min(reading.Ulps(), std::ranges::max(limits_))) return reading;
  return Reading{unwrapped.parts, 0, Excuse::kUnwrapped, reading.Ulps(), reading.dispute};
}

Reading ElementMeter::ReadSpecialComplex(const oracle::Formula& formula, const oracle::Argument& argument,
                                         const Number& y) const {
  const std::optional<oracle::SpecialValue> special = oracle::AnnexG(formula, argument, units_.max_finite);
  if (!special) return Reading::Excused(Excuse::kComplexNotFinite);
  const std::array truth = {special->value.real(), special->value.imag()};
  const std::array actual = {y.real, y.imaginary};
  Reading reading{.least_size = special->size, .dispute = &rules::kComplexSpecial};
  for (int part = 0; part < 2; ++part) {
    const bool has_free_sign = std::isnan(truth[1 - part]);
    const long double right = has_free_sign ? std::copysign(truth[part], actual[part]) : truth[part];
    oracle::Error& error = reading.parts[part] = ErrorInUnit(right, {actual[part]}, units_.At(special->size));
    error.truth = static_cast<double>(truth[part]);
    error.exact = false;
    error.low = 0;
    if (right == actual[part] || (std::isnan(right) && std::isnan(actual[part]))) error.ulps = 0;
    if (special->any_infinity && (std::isinf(y.real) || std::isinf(y.imaginary) || !std::isinf(right))) error.ulps = 0;
  }
  // As in InUnitOf.
  if (formula.parts.size() == 1 && std::isnan(y.imaginary) && std::isnan(truth[0])) reading.parts[1].ulps = 0;
  return reading;
}

// 0 if there is none, or it is not known or not finite.
double ElementMeter::ErrorScale(const oracle::Argument& argument, double truth) const {
  const std::optional<oracle::Function>& scale = computation_.formulas.error_scale;
  if (!scale || type_.Parts() == 2) return 0;
  std::vector<Number> attributes(argument.attributes.begin(), argument.attributes.end());
  attributes.push_back({truth});
  const oracle::Estimate<long double> estimate = scale->InLongDouble({argument.inputs, attributes});
  const long double least = std::abs(estimate.anchor + estimate.rest) - estimate.margin;
  return std::isfinite(least) && least > 0 ? static_cast<double>(least) : 0;
}

Reading ElementMeter::Read(const oracle::Formula& formula, const oracle::Argument& argument, const Number& y) const {
  if (!type_.IsFloating() || !output_.IsFloating()) {
    if (const std::optional<Reading> reading = ReadInteger(formula, argument, y)) return *reading;
  }

  const bool by_norm = IsByNorm(formula);
  if (by_norm && !std::ranges::all_of(argument.inputs, IsFinite)) return ReadSpecialComplex(formula, argument, y);
  if (by_norm && !IsFinite(y) && MayOverflow(formula.parts[0], argument, units_.max_finite))
    return ReadSpecialComplex(formula, argument, y);
  double size = by_norm ? std::fmin(std::fmax(std::abs(y.real), std::abs(y.imaginary)), units_.max_finite) : 0;
  const Reading reading = InUnitOf(size, formula, argument, y);
  const auto in_range = [&](const oracle::Error& part) {
    return !part.known || std::abs(part.truth) <= units_.max_finite;
  };
  if (by_norm && !std::ranges::all_of(reading.parts, in_range)) return ReadSpecialComplex(formula, argument, y);
  if (reading.IsJudged() && reading.MostUlps() <= 0.5) return reading;
  // Zero times a value that has overflowed is NaN, in however wide a type.
  if (std::isnan(y.real) && reading.parts[0].exact && reading.parts[0].truth == 0 &&
      formula.parts[0].HasStepAbove(argument, oracle::MaxFinite(type_.format)))
    return Reading::Excused(Excuse::kEarlyOverflow);

  // No page says which two of three factors come first. The 16-bit types are expected to be multiplied in FLOAT.
  if (!std::isfinite(y.real) &&
      std::isnan(y.real) == std::isinf(oracle::Round(output_.format, reading.parts[0].truth)) &&
      formula.parts[0].HasPartialProductAbove(argument, std::max<double>(oracle::MaxFinite(type_.format), FLT_MAX)))
    return Reading::Excused(Excuse::kEarlyOverflow);

  for (const oracle::Function& part : formula.parts)
    size = std::max(size, part.LargestRoundedTerm(argument, type_.format));
  size = std::max(size, ErrorScale(argument, reading.parts[0].truth));
  // A term that overflows may take the result with it.
  if (size > oracle::MaxFinite(type_.format) && !IsFinite(y)) return Reading::Excused(Excuse::kEarlyOverflow);
  return size > reading.least_size ? InUnitOf(std::min(size, DBL_MAX), formula, argument, y) : reading;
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
  if (computation_.domain) {
    std::array<oracle::Estimate<double>, oracle::kBatch> inside;
    computation_.domain->Roughly(arguments, inside);
    for (size_t i = 0; i < count; ++i) errors[i].known &= inside[i].anchor == 1 && inside[i].margin == 0;
  }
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

bool ElementMeter::HasWrongZero(const Number& y, const Reading& reading) const {
  const bool is_real = formula_.parts.size() == 1;
  if (y.real != 0 && (y.imaginary != 0 || is_real)) return false;
  if (!formula_.defines_zero_signs || !type_.IsFloating() || reading.dispute != nullptr) return false;
  const auto wrong = [&](const oracle::Error& error, double actual) {
    // Rounding downward, terms that cancel give -0.
    if (direction_ == oracle::Direction::kDownward && formula_.may_cancel && std::signbit(actual)) return false;
    return actual == 0 && error.known && error.has_sign && !std::isnan(error.truth) &&
           std::signbit(actual) != std::signbit(error.truth);
  };
  if (is_real) return wrong(reading.parts[0], y.real);
  return computation_.formulas.annex_g && (wrong(reading.parts[0], y.real) || wrong(reading.parts[1], y.imaginary));
}

}  // namespace opconform::harness
