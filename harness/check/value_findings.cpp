#include "harness/check/value_findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/describe.h"
#include "harness/check/value_rules.h"

namespace opconform::harness {
namespace {

// Under a standard that is not in ULP, an error this many times OpenCL's limit still earns a warning.
constexpr double kGrossFactor = 16;

}  // namespace

const Rule& ValueFindings::RuleOf(ElementKind kind) const {
  return kind == ElementKind::kCopy ? *reference_.terms().copy_rule
                                    : *rules::kByKindOfResult[static_cast<size_t>(kind)];
}

bool ValueFindings::IsFarOff(const Measured& measured) const {
  if (!reference_.type().IsFloating() || measured.kind == ElementKind::kCopy) return true;
  const int part = measured.reading.WorstPart();
  const double truth = measured.reading.parts[part].truth;
  // Where terms cancel, a small inaccuracy is large beside the result, but not beside the allowance.
  const double near = 0x1p-5 * std::abs(truth) + 0x1p-9 + 2 * measured.reading.allowance;
  return measured.reading.Ulps() > 1 && !(std::abs(measured.Actual(part) - truth) < near);
}

std::optional<KeptElement>* ValueFindings::PlaceFor(const Measured& measured, LimitChecker::Verdict verdict) {
  using enum LimitChecker::Verdict;
  if (verdict >= kExcused) return nullptr;
  if (const Rule* dispute = measured.Under(limit_).dispute) {
    auto place = std::ranges::find_if(deviations_, [&](const auto& deviation) { return deviation.first == dispute; });
    if (place == deviations_.end()) place = deviations_.emplace(place, dispute, std::nullopt);
    return verdict == kDeviates ? &place->second : nullptr;
  }
  const auto kind = static_cast<size_t>(measured.kind);
  seen_[kind] = true;
  if (verdict != kPasses) return &failures_[kind][IsFarOff(measured) ? 1 : 0];
  const bool is_gross = limit_.kind != Limit::Kind::kUlp && measured.BestUlps() > kGrossFactor * limit_.opencl_ulps;
  return is_gross ? &gross_ : nullptr;
}

Violation& ValueFindings::Violate(const Rule& rule, const char* symptom, const KeptElement& element,
                                  const LimitChecker& checker, const std::string& standard,
                                  Judgement& judgement) const {
  const Measured& measured = element.measured;
  const DTypeInfo& type = reference_.type();
  const bool is_copy = measured.kind == ElementKind::kCopy;
  const double ulps = measured.reading.Ulps();
  const double allowance = type.IsFloating() ? measured.reading.allowance : 0;
  const int part = measured.reading.WorstPart();
  const double truth = measured.reading.parts[part].truth;
  const std::string how = measured.wrong_zero && ulps <= 0.5 ? "a zero of the wrong sign"
                          : !type.IsFloating()               ? fmt::format("off by {}", ulps)
                          : std::isinf(ulps)                 ? "not the same kind of value"
                          : allowance > 0 || truth == 0
                              ? fmt::format("off by {:.3g}", std::abs(measured.Actual(part) - truth))
                              : fmt::format("{:.4g} ULP off", ulps);
  const std::string limit =
      (allowance > 0 ? fmt::format(", give or take {:.3g} for its steps, and then ", allowance) : ", ") +
      checker.Describe(measured) + standard;
  ElementText text = reference_.Describe(element);
  Claim claim = text.claim ? *text.claim : checker.ClaimFor(measured, element.index);
  claim.output = reference_.output();
  Violation& violation = judgement.Violate(
      rule, symptom,
      fmt::format("{} = {}{}", DescribeResultElement(reference_.result().call, element.index, reference_.output()),
                  text.expected, is_copy ? "" : limit),
      DescribeResult(type, element.output, 0) + (is_copy || IsPoison(type, element.output, 0) ? "" : ", " + how),
      std::move(claim));
  violation.cause_unknown = rule.kind != RuleKind::kDisputed;
  if (rule.kind == RuleKind::kDisputed) violation.severity = reports::Severity::kDeviation;
  violation.far_off = IsFarOff(measured);
  violation.ulps = is_copy ? 0 : ulps;
  violation.inputs = std::move(text.literals);
  return violation;
}

void ValueFindings::Report(const LimitChecker& checker, const std::optional<KeptElement>& worst, uint64_t elements,
                           Judgement& judgement) const {
  const Standards& standards = judgement.criteria().standards;
  const auto violate = [&](const Rule& rule, const KeptElement& element) -> Violation& {
    return Violate(rule, symptoms::kWrongValue, element, checker, " (" + standards.names()[standards.chosen()] + ")",
                   judgement);
  };
  for (size_t kind = 0; kind < kKinds; ++kind) {
    if (seen_[kind]) judgement.Exercise(RuleOf(static_cast<ElementKind>(kind)));
    for (const auto& failure : failures_[kind]) {
      if (failure) violate(RuleOf(failure->measured.kind), *failure);
    }
  }
  if (const auto miss = worst ? checker.OverallMiss(elements) : std::nullopt) {
    Violation& violation = violate(rules::kAccuracy, *worst);
    violation.actual += "; " + *miss;
    violation.cause_unknown = false;
  }
  if (gross_) {
    const LimitChecker bound({.ulps = kGrossFactor * limit_.opencl_ulps, .may_flush = true}, reference_.units(),
                             reference_.type(), false);
    Violate(RuleOf(gross_->measured.kind), symptoms::kGrossError, *gross_, bound, "", judgement).severity =
        reports::Severity::kWarning;
  }
  for (const auto& [rule, deviation] : deviations_) {
    judgement.Exercise(*rule);
    if (deviation) violate(*rule, *deviation);
  }
}

}  // namespace opconform::harness
