#include "harness/check/value_findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/check/value_rules.h"
#include "harness/model/describe.h"

namespace opconform::harness {
namespace {

// Under a standard that is not in ULP, an error this many times OpenCL's limit still earns a warning.
constexpr double kGrossFactor = 16;

constexpr std::array kRuleOfKind = {&rules::kAccuracy, &rules::kExactResults, &rules::kSubnormals, &rules::kOverflow,
                                    &rules::kSpecialValues};

}  // namespace

std::string DescribeTruth(const DTypeInfo& output, const Reading& reading) {
  if (!output.IsFloating())
    return fmt::format("{:.0f}", reading.parts[0].truth + static_cast<long double>(reading.parts[0].low));
  const int digits = output.format == oracle::kDouble ? 17 : 11;
  const auto text = [&](int part) { return fmt::format("{:.{}g}", reading.parts[part].truth, digits); };
  return output.Parts() == 1 ? text(0) : fmt::format("({}, {})", text(0), text(1));
}

ValueFindings::ValueFindings(const Call& call, const InputRecords& records, const ElementMeter& meter,
                             const Limit& limit)
    : call_(call), records_(records), meter_(meter), output_(Info(call.Output()->dtype)), limit_(limit) {}

ValueFindings::Kind ValueFindings::KindOf(const Measured& measured) const {
  const bool is_complex = meter_.formula().parts.size() == 2;
  return KindOf(measured.x, measured.reading.parts[is_complex ? measured.reading.WorstPart() : 0]);
}

bool ValueFindings::IsFarOff(const Measured& measured) const {
  if (!output_.IsFloating()) return true;
  const int part = measured.reading.WorstPart();
  const double truth = measured.reading.parts[part].truth;
  return measured.reading.Ulps() > 1 && !(std::abs(measured.Actual(part) - truth) < 0x1p-5 * std::abs(truth) + 0x1p-9);
}

std::optional<KeptElement>* ValueFindings::PlaceFor(const Measured& measured, LimitChecker::Verdict verdict) {
  using enum LimitChecker::Verdict;
  if (verdict >= kExcused) return nullptr;
  if (const Rule* dispute = measured.Under(limit_).dispute) {
    auto place = std::ranges::find_if(deviations_, [&](const auto& deviation) { return deviation.first == dispute; });
    if (place == deviations_.end()) place = deviations_.emplace(place, dispute, std::nullopt);
    return verdict == kDeviates ? &place->second : nullptr;
  }
  const Kind kind = KindOf(measured);
  seen_[kind] = true;
  if (verdict != kPasses) return &failures_[kind][IsFarOff(measured) ? 1 : 0];
  const bool is_gross = limit_.kind != Limit::Kind::kUlp && measured.BestUlps() > kGrossFactor * limit_.opencl_ulps;
  return is_gross ? &gross_ : nullptr;
}

Violation& ValueFindings::Violate(const Rule& rule, const char* symptom, const KeptElement& element,
                                  const LimitChecker& checker, const std::string& standard,
                                  Judgement& judgement) const {
  const Measured& measured = element.measured;
  const double ulps = measured.reading.Ulps();
  const std::string how = measured.wrong_zero && ulps <= 0.5 ? "a zero of the wrong sign"
                          : !output_.IsFloating()            ? fmt::format("off by {}", ulps)
                          : std::isinf(ulps)                 ? "not the same kind of value"
                                                             : fmt::format("{:.4g} ULP off", ulps);
  Violation& violation = judgement.Violate(
      rule, symptom,
      fmt::format("{} = {} for the input{} {}, {}{}", DescribeResultElement(call_, element.index),
                  DescribeTruth(output_, measured.reading), records_.types().size() > 1 ? "s" : "",
                  records_.Describe(element.input), checker.Describe(measured), standard),
      DescribeResult(output_, element.output, 0) + (IsPoison(output_, element.output, 0) ? "" : ", " + how),
      checker.ClaimFor(measured, element.index));
  violation.cause_unknown = rule.kind != RuleKind::kDisputed;
  if (rule.kind == RuleKind::kDisputed) violation.severity = reports::Severity::kDeviation;
  violation.far_off = IsFarOff(measured);
  violation.ulps = ulps;
  violation.inputs = records_.Literals(element.input);
  return violation;
}

void ValueFindings::Report(const LimitChecker& checker, const KeptElement& worst, uint64_t elements,
                           Judgement& judgement) const {
  const Standards& standards = judgement.criteria().standards;
  const auto violate = [&](const Rule& rule, const KeptElement& element) -> Violation& {
    return Violate(rule, symptoms::kWrongValue, element, checker, " (" + standards.names()[standards.chosen()] + ")",
                   judgement);
  };
  for (size_t kind = 0; kind < kKinds; ++kind) {
    if (seen_[kind]) judgement.Exercise(*kRuleOfKind[kind]);
    for (const auto& failure : failures_[kind]) {
      if (failure) violate(*kRuleOfKind[kind], *failure);
    }
  }
  if (const auto miss = checker.OverallMiss(elements)) {
    Violation& violation = violate(rules::kAccuracy, worst);
    violation.actual += "; " + *miss;
    violation.cause_unknown = false;
  }
  if (gross_) {
    const LimitChecker bound({.ulps = kGrossFactor * limit_.opencl_ulps, .may_flush = true}, meter_, output_, false);
    Violate(*kRuleOfKind[KindOf(gross_->measured)], symptoms::kGrossError, *gross_, bound, "", judgement).severity =
        reports::Severity::kWarning;
  }
  for (const auto& [rule, deviation] : deviations_) {
    judgement.Exercise(*rule);
    if (deviation) violate(*rule, *deviation);
  }
}

}  // namespace opconform::harness
