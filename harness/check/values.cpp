#include "harness/check/values.h"

#include "harness/base/rules.h"
#include "harness/check/element_judge.h"
#include "oracle/work_budget.h"

namespace opconform::harness {
namespace {

void OmitOverBudget(Judgement& judgement) {
  oracle::WorkBudget::CutLaterGrants();
  judgement.Omit(
      "the formula is too costly: its true values take more work than the oracle's budget allows; simplify "
      "it, or give it a domain",
      {&rules::kAccuracy});
}

class ValueChecker : public ResultChecker {
 public:
  explicit ValueChecker(std::shared_ptr<const ReferenceSource> source) : source_(std::move(source)) {}

  void Check(const CallResult& result, Judgement& judgement) const override {
    const oracle::WorkBudget::Scope scope(budget_);
    const int64_t spent_before = budget_.Spent();
    for (size_t output = 0; output < result.outputs.size(); ++output) {
      if (Count(result.call.Output(output)->shape) == 0) continue;
      try {
        if (const auto reference = source_->ReferenceFor(result, output, judgement)) CheckValues(*reference, judgement);
      } catch (const oracle::OverBudget&) {
        OmitOverBudget(judgement);
      }
    }
    judgement.outcome().oracle_steps += budget_.Spent() - spent_before;
  }

  bool ReadsAnyBoolByte() const override { return source_->ReadsAnyBoolByte(); }

  Bytes RoundedResult(const Call& call, std::span<const ElementReader> inputs, size_t output) const override {
    if (Count(call.Output(output)->shape) == 0) return {};
    const CallResult result{call, {inputs.begin(), inputs.end()}};
    const Criteria criteria;
    Judgement judgement(criteria);
    judgement.Focus(0, call);
    const std::unique_ptr<Reference> reference = source_->ReferenceFor(result, output, judgement);
    return reference ? reference->Rounded() : Bytes();
  }

 private:
  std::shared_ptr<const ReferenceSource> source_;
  mutable oracle::WorkBudget budget_;  // of this operator, in this process
};

}  // namespace

std::shared_ptr<const ResultChecker> MakeValueChecker(std::shared_ptr<const ReferenceSource> source) {
  return std::make_shared<ValueChecker>(std::move(source));
}

void CheckValues(Reference& reference, Judgement& judgement) {
  ElementJudge judge(reference, judgement);
  const ElementReader& read = reference.result().outputs[reference.output()];
  const int64_t count = Count(reference.tensor().shape);
  try {
    for (int64_t first = 0; first < count; first += kWindow)
      reference.Measure(first, read(first, std::min(kWindow, count - first)), judge);
  } catch (const oracle::OverBudget&) {
    // What has been measured so far still counts.
    OmitOverBudget(judgement);
  }
  reference.Finish();
  judge.Conclude();
}

reports::OperatorDtype OperatorDtypeOf(const Call& call, size_t output) {
  const DType from = LeadingDType(call);
  const DType to = call.Output(output) == nullptr ? from : call.Output(output)->dtype;
  return {call.op->name(), from == to ? Name(from) : Name(from) + "->" + Name(to)};
}

}  // namespace opconform::harness
