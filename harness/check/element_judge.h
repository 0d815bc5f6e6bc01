// Judges the elements of one output, once, for all the accuracy standards side by side.
#pragma once

#include <map>

#include "harness/base/excuse.h"
#include "harness/check/error_tally.h"
#include "harness/check/value_findings.h"

namespace opconform::harness {

class ElementJudge {
 public:
  using Verdict = LimitChecker::Verdict;

  ElementJudge(Reference& reference, Judgement& judgement);

  // `actual` starts with the element, and `input` is what the reference will want back to describe it.
  void Add(const Measured& measured, int64_t index, std::span<const std::byte> input,
           std::span<const std::byte> actual);
  // Only counts that many such elements, and gives the verdict of the chosen standard.
  Verdict Count(const Measured& measured, int64_t times);

  // An element that passes every standard need only be counted, if its error is no more than this.
  double unremarkable_ulps() const { return worst_ && detail_ == nullptr ? worst_->measured.BestUlps() : -1; }
  void CountPassed(ElementKind kind, double ulps, int64_t times = 1) {
    findings_.NoteKind(kind);
    tally_.Count(ulps, times);
  }
  // Also for elements that have passed against a second answer.
  void CountExcused(Excuse excuse, int64_t times) { excused_[excuse] += times; }
  ErrorTally& tally() { return tally_; }
  bool wants_details() const { return detail_ != nullptr; }
  const Limit& chosen_limit() const { return checkers_[standards_.chosen()].limit(); }

  void Conclude();

 private:
  void AddAccuracy();

  Reference& reference_;
  Judgement& judgement_;
  StepDetail* detail_;
  const Standards& standards_;
  ValueFindings findings_;
  std::vector<LimitChecker> checkers_;
  ErrorTally tally_;
  uint64_t unjudged_in_tally_ = 0;  // measured, though the chosen standard gives no verdict
  std::map<Excuse, uint64_t> excused_;
  uint64_t excused_binades_ = 0;
  bool has_wide_doubt_ = false;
  std::optional<KeptElement> worst_;
};

}  // namespace opconform::harness
