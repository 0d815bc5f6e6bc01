#include "harness/check/bounded_reference.h"

#include <algorithm>
#include <cfloat>

#include "harness/check/element_judge.h"
#include "harness/check/input_records.h"
#include "harness/check/value_rules.h"

namespace opconform::harness {
namespace {

// The integer that the type's bits hold once the value has wrapped.
long double WrappedTo(const DTypeInfo& type, long double whole) {
  const long double period = std::ldexp(1.0L, 8 * type.part_size);
  const long double lowest = type.is_signed ? -period / 2 : 0;
  return whole - period * std::floor((whole - lowest) / period);
}

}  // namespace

RuleList BoundedRules() {
  return {&rules::kAccuracy, &rules::kExactResults,  &rules::kSubnormals,
          &rules::kOverflow, &rules::kSpecialValues, &rules::kIntegerWrap};
}

BoundedReference::BoundedReference(const CallResult& result, size_t output, const Terms& terms,
                                   const Criteria& criteria)
    : Reference(result, output, terms, criteria),
      saturates_(Saturates(criteria.product)),
      direction_slack_(result.call.protocol.float_mode > FloatMode::kFlushToZero ? 0.5 : 0) {}

void BoundedReference::Measure(int64_t first, std::span<const std::byte> actual, ElementJudge& judge) {
  const int64_t count = std::ssize(actual) / type().Size();
  for (int64_t done = 0; done < count; done += run_length_) {
    const int64_t length = std::min(run_length_, count - done);
    const bool is_last = first + done + length == Count(tensor().shape);
    if ((first + done) / run_length_ % runs_ == 0 || is_last) {
      MeasureRun(first + done, actual.subspan(done * type().Size(), length * type().Size()), judge);
    } else {
      judge.CountExcused(Excuse::kTooManyTerms, length);
    }
  }
}

// A finite real result that is within the allowance and half a unit passes every standard, and most do.
void BoundedReference::MeasureRun(int64_t first, std::span<const std::byte> actual, ElementJudge& judge) {
  expected_.resize(actual.size() / type().Size());
  Compute(first, actual, expected_);
  const bool is_real = type().kind == NumberKind::kReal;
  values_.resize(is_real ? expected_.size() : 0);
  if (is_real) LoadValues(type(), actual, values_);
  const Limit& limit = judge.chosen_limit();
  const double limit_ulps = limit.kind == Limit::Kind::kUlp ? limit.ulps : limit.opencl_ulps;
  double unremarkable = judge.unremarkable_ulps();
  int64_t allowed = 0;
  for (int64_t i = 0; i < std::ssize(expected_); ++i) {
    const Expected& expected = expected_[i];
    if (is_real) {
      const double unit = units().At(static_cast<double>(expected.real));
      const double ulps = static_cast<double>(std::abs(values_[i] - expected.real)) / unit;
      const double shown = std::min(ulps, 0.5);
      if (shown <= unremarkable && (ulps - 0.5) * unit <= expected.allowance && expected.allowance < HUGE_VAL) {
        judge.CountPassed(KindOf(expected), shown);
        allowed += ulps > limit_ulps ? 1 : 0;
        continue;
      }
    }
    const oracle::Number y = LoadNumber(type(), actual, i);
    const Measured measured = type().IsFloating()
                                  ? MeasureFloating(expected, y)
                                  : Measured{.y = y, .reading = ReadInteger(expected, y), .kind = ElementKind::kExact};
    judge.Add(measured, first + i, {}, actual.subspan(i * type().Size()));
    unremarkable = judge.unremarkable_ulps();
  }
  judge.CountExcused(Excuse::kWorkingPrecision, allowed);
}

ElementKind BoundedReference::KindOf(const Expected& expected) const {
  const auto size = static_cast<double>(std::max(std::abs(expected.real), std::abs(expected.imaginary)));
  if (!std::isfinite(size)) return ElementKind::kSpecial;
  if (size > units().max_finite) return ElementKind::kOverflow;
  return size != 0 && size < units().min_normal ? ElementKind::kSubnormal : ElementKind::kOrdinary;
}

// A value that is not whole may be rounded either way.
Reading BoundedReference::ReadInteger(const Expected& expected, const oracle::Number& y) const {
  const long double actual = static_cast<long double>(y.real) + y.low;
  const auto against = [&](long double truth) {
    const auto nearest = static_cast<double>(truth);
    const auto distance = static_cast<double>(std::abs(actual - truth));
    Reading reading{{oracle::Error{distance, nearest, true, static_cast<double>(truth - nearest)}, {.exact = true}}};
    if (distance == 0 || !(distance < 1 + expected.allowance)) return reading;
    reading.parts[0].ulps = 0;
    reading.excuse = Excuse::kWorkingPrecision;
    reading.first_ulps = HUGE_VAL;
    return reading;
  };
  const bool is_bool = type().kind == NumberKind::kBool;
  const long double truth = is_bool ? expected.real != 0 : expected.real;
  if (actual == truth) return against(truth);
  if (std::isinf(expected.allowance) ||
      (is_bool && expected.allowance > 0 && std::abs(expected.real) <= expected.allowance))
    return Reading::Excused(Excuse::kUnbounded);
  if (is_bool) return {{oracle::Error{1, static_cast<double>(truth), true}, {.exact = true}}};
  const DTypeInfo& computed = Info(terms().judged_as);
  const bool is_exact = expected.allowance == 0 && truth == std::floor(truth) && std::abs(truth) < 0x1p64L;
  if (std::isfinite(truth) && HoldsInteger(type(), truth) && HoldsInteger(computed, truth)) return against(truth);
  if (!is_exact || computed.kind != NumberKind::kInteger) return Reading::Excused(Excuse::kNoInteger);
  Reading wrapped = against(WrappedTo(type(), WrappedTo(computed, truth)));
  wrapped.dispute = &rules::kIntegerWrap;
  return wrapped;
}

Measured BoundedReference::MeasureFloating(const Expected& expected, const oracle::Number& y) const {
  Measured measured{.y = y, .kind = KindOf(expected)};
  Reading& reading = measured.reading;
  const std::array truths = {expected.real, expected.imaginary};
  const auto size = static_cast<double>(std::max(std::abs(truths[0]), std::abs(truths[1])));
  reading.least_size = std::min(std::fmax(type().Parts() == 2 ? size : 0, expected.least_size), units().max_finite);
  const double unit = units().At(std::fmax(std::fmin(size, DBL_MAX), reading.least_size));
  reading.allowance = expected.allowance + direction_slack_ * unit;
  // An infinity counts as the power of two that follows the largest value.
  const long double top = 2.0L * std::ldexp(1, std::ilogb(units().max_finite));
  bool is_flushed = true;
  for (int part = 0; part < 2; ++part) {
    const long double truth = truths[part];
    const double actual = measured.Actual(part);
    const bool is_special = !std::isfinite(truth) || std::isnan(actual);
    const bool is_same = actual == truth || (std::isnan(actual) && (std::isnan(truths[0]) || std::isnan(truth)));
    const long double distance =
        std::isinf(actual) ? std::max(top - std::copysign(1, actual) * truth, 0.0L) : std::abs(actual - truth);
    const double ulps = is_same ? 0 : is_special ? HUGE_VAL : static_cast<double>(distance / unit);
    const double net = ulps <= 0.5 || std::isinf(ulps) ? ulps : std::max(ulps - reading.allowance / unit, 0.5);
    reading.parts[part] = {.ulps = std::isinf(actual) && net > 0x1p20 ? HUGE_VAL : net,
                           .truth = static_cast<double>(truth)};
    reading.first_ulps = std::max(reading.first_ulps, ulps);
    is_flushed &= net <= 0.5 || (actual == 0 && std::abs(truth) < units().min_normal + unit + reading.allowance);
  }
  if (reading.first_ulps <= 0.5) return measured;
  // A chip that saturates may have done so in any input or step.
  const bool may_saturate = saturates_ && !(size < units().max_finite);
  if (type().Parts() == 2 && !(std::isfinite(truths[0]) && std::isfinite(truths[1]))) {
    reading = Reading::Excused(Excuse::kComplexNotFinite);
  } else if (std::isinf(expected.allowance) || may_saturate) {
    reading = Reading::Excused(may_saturate ? Excuse::kSaturated : Excuse::kUnbounded);
  } else if (reading.Ulps() < reading.first_ulps) {
    reading.excuse = direction_slack_ > 0 && expected.allowance == 0 ? Excuse::kCallersMode : Excuse::kWorkingPrecision;
  }
  if (is_flushed && reading.IsJudged() && reading.Ulps() > 0.5) {
    measured.flushed = reading;
    measured.flushed->parts[0].ulps = measured.flushed->parts[1].ulps = 0;
    measured.flushed->excuse = Excuse::kFlushed;
  }
  return measured;
}

ElementText BoundedReference::Describe(const KeptElement& element) const {
  ElementText text{DescribeTruth(element.measured.reading) + " for " + DescribeInputs(element.index)};
  // A range of integers may be right, so the claim is only that this one is not.
  if (!type().IsFloating())
    text.claim = {"HasBits", {element.index, static_cast<int64_t>(LoadPart(type(), element.output, 0))}, 0, 0};
  return text;
}

Bytes BoundedReference::Rounded() {
  std::vector<Expected> expected(Count(tensor().shape));
  Compute(0, {}, expected);
  Bytes rounded(expected.size() * type().Size());
  for (int64_t i = 0; i < std::ssize(expected) * type().Parts(); ++i) {
    const long double truth = i % type().Parts() == 0 ? expected[i / type().Parts()].real : expected[i / 2].imaginary;
    uint64_t bits = PartBits(type(), static_cast<double>(type().kind == NumberKind::kBool ? truth != 0 : truth));
    if (type().kind == NumberKind::kInteger && std::abs(truth) < 0x1p64L)
      bits = static_cast<uint64_t>(WrappedTo(Info(DType::kUint64), std::trunc(truth)));
    StorePart(type(), rounded, i, bits);
  }
  return rounded;
}

}  // namespace opconform::harness
