#include "harness/check/element_judge.h"

#include <algorithm>

#include "harness/base/describe.h"
#include "harness/base/rules.h"
#include "harness/base/text.h"
#include "harness/check/values.h"

namespace opconform::harness {

ElementJudge::ElementJudge(Reference& reference, Judgement& judgement)
    : reference_(reference),
      judgement_(judgement),
      detail_(judgement.detail()),
      standards_(judgement.criteria().standards),
      findings_(reference, reference.limits()[standards_.chosen()]) {
  checkers_.reserve(reference.limits().size());
  for (const Limit& limit : reference.limits())
    checkers_.emplace_back(limit, reference.units(), reference.type(), reference.result().call.vendor_inputs);
  if (detail_ != nullptr && Contains(detail_->wrong, true)) detail_ = nullptr;
  if (detail_ == nullptr) return;
  detail_->output = reference.output();
  detail_->limit_ulps = chosen_limit().kind == Limit::Kind::kUlp ? chosen_limit().ulps : 0;
  detail_->wrong.resize(harness::Count(reference.tensor().shape));
  detail_->ulps.resize(detail_->wrong.size());
}

ElementJudge::Verdict ElementJudge::Count(const Measured& measured, int64_t times) {
  const bool is_tallied = measured.reading.IsJudged();
  if (is_tallied) tally_.Count(measured.BestUlps(), times, measured.Kindest().Ulps() < measured.reading.Ulps());
  if (measured.IsPlainlyRight()) return Verdict::kPasses;
  const LimitChecker& chosen = checkers_[standards_.chosen()];
  Verdict verdict = Verdict::kPasses;
  for (LimitChecker& checker : checkers_) {
    const Verdict given = checker.Add(measured, times);
    if (&checker == &chosen) verdict = given;
  }

  const Limit& limit = chosen.limit();
  const Reading& reading = measured.Under(limit);
  const bool needs_other_answer =
      verdict == Verdict::kPasses && reading.excuse &&
      reading.first_ulps >= (limit.kind == Limit::Kind::kUlp ? limit.ulps : limit.opencl_ulps);
  if (needs_other_answer) excused_[*reading.excuse] += times;
  if (verdict < Verdict::kExcused) return verdict;
  unjudged_in_tally_ += is_tallied ? times : 0;
  if (verdict == Verdict::kWideDoubt) {
    has_wide_doubt_ = true;
  } else {
    excused_[verdict == Verdict::kNarrowDoubt ? Excuse::kOracleDoubt : *reading.excuse] += times;
    excused_binades_ |= reports::BinadeBit(oracle::Binade(measured.x));
  }
  return verdict;
}

void ElementJudge::Add(const Measured& measured, int64_t index, std::span<const std::byte> input,
                       std::span<const std::byte> actual) {
  const Verdict verdict = Count(measured, 1);
  if (!measured.reading.IsJudged()) return;
  const auto keep = [&] {
    return KeptElement{
        measured, index, {input.begin(), input.end()}, {actual.begin(), actual.begin() + reference_.type().Size()}};
  };
  findings_.Add(measured, verdict, keep);
  if (detail_ != nullptr) {
    const bool is_wrong = verdict == Verdict::kFails || verdict == Verdict::kDeviates;
    detail_->wrong[index] = is_wrong;
    detail_->ulps[index] = is_wrong ? measured.reading.Ulps() : measured.BestUlps();  // unless a flush has excused it
  }
  tally_.Plot(measured.x, measured.BestUlps());
  const auto rank = [](const Measured& element) {
    return std::pair(element.BestUlps(), element.Kindest().dispute == nullptr);
  };
  if (!worst_ || rank(measured) > rank(worst_->measured)) worst_ = keep();
}

void ElementJudge::Conclude() {
  const uint64_t judged = tally_.elements() - unjudged_in_tally_;
  if (reference_.output() == 0) {
    judgement_.CountValues(judged, tally_.Binades() | excused_binades_);
  } else {
    judgement_.EvidenceOf(reports::Aspect::kValues).elements += judged;
  }
  for (const auto& [excuse, elements] : excused_) judgement_.ExcuseValues(excuse, elements);
  if (has_wide_doubt_) {
    judgement_.Omit("the oracle cannot find the true value at some inputs; rewrite the formula, or give it a domain",
                    {&rules::kAccuracy});
  }
  std::vector<Violation>& violations = judgement_.outcome().violations;
  const size_t earlier = violations.size();
  findings_.Report(checkers_[standards_.chosen()], worst_, tally_.elements(), judgement_);
  const Rule* dispute = reference_.terms().dispute;
  if (dispute == nullptr) {
    if (worst_ && reference_.terms().copy_rule == nullptr) AddAccuracy();
    return;
  }
  judgement_.Exercise(*dispute);
  for (Violation& violation : std::span(violations).subspan(earlier)) {
    if (violation.severity != reports::Severity::kFailure) continue;
    violation.rule = dispute->id;
    violation.cause_unknown = false;
    violation.severity = reports::Severity::kDeviation;
  }
}

void ElementJudge::AddAccuracy() {
  const Call& call = reference_.result().call;
  const reports::OperatorDtype row = OperatorDtypeOf(call, reference_.output());
  const auto known = judgement_.criteria().known_ulps.find(row);
  reference_.Refine(*worst_, tally_.accuracy(),
                    known == judgement_.criteria().known_ulps.end() || worst_->measured.BestUlps() > known->second);
  const Measured& worst = worst_->measured;
  reports::Accuracy accuracy = tally_.Take(worst.BestUlps());
  accuracy.worst = {.ulps = worst.BestUlps(),
                    .input_value = worst.x,
                    .input = reference_.DescribeBriefly(*worst_),
                    .attributes = DescribeAttributes(call),
                    .expected = reference_.DescribeTruth(worst.reading),
                    .actual = DescribeElement(reference_.type(), worst_->output, 0)};
  for (size_t standard = 0; standard < checkers_.size(); ++standard)
    accuracy.failures[standards_.names()[standard]] = checkers_[standard].Failures(accuracy.elements);
  reports::Measurements measured;
  measured.accuracy[row] = std::move(accuracy);
  // Most cases have one call, whose figures need no copy.
  judgement_.measurements().accuracy.merge(measured.accuracy);
  Merge(judgement_.measurements(), measured);
}

}  // namespace opconform::harness
