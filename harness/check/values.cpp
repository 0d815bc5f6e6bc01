#include "harness/check/values.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "harness/check/checked_result_cache.h"
#include "harness/check/error_tally.h"
#include "harness/check/input_records.h"
#include "harness/check/limit_checker.h"
#include "harness/check/sweep_screen.h"
#include "harness/check/value_findings.h"
#include "harness/check/value_rules.h"
#include "harness/model/describe.h"
#include "harness/model/excuse.h"
#include "harness/model/tensor.h"
#include "reports/merge.h"

namespace opconform::harness {
namespace {

using Verdict = LimitChecker::Verdict;

std::vector<double> UlpThresholds(const std::vector<Limit>& limits) {
  std::vector<double> thresholds;
  thresholds.reserve(limits.size());
  for (const Limit& limit : limits) {
    if (limit.kind == Limit::Kind::kUlp) thresholds.push_back(limit.ulps);
  }
  return thresholds;
}

class ValueChecker {
 public:
  ValueChecker(const CallResult& result, const Computation& computation, const std::vector<Limit>& limits,
               Judgement& judgement)
      : result_(result),
        computation_(computation),
        records_(result.call, result.inputs),
        judgement_(judgement),
        detail_(judgement.detail()),
        standards_(judgement.criteria().standards),
        input_type_(Info(result.call.Input()->dtype)),
        output_type_(Info(result.call.Output()->dtype)),
        meter_(computation, records_.types(), output_type_, UlpThresholds(limits),
               Saturates(judgement.criteria().product), result.call.protocol.float_mode),
        tightest_(std::ranges::min(UlpThresholds(limits))),
        findings_(result.call, records_, meter_, limits[standards_.chosen()]),
        cache_(result.call, records_.size(),
               [this](const CheckedResultCache::Result& cached) { CountRepeats(cached); }) {
    checkers_.reserve(limits.size());
    for (const Limit& limit : limits) checkers_.emplace_back(limit, meter_, output_type_, result.call.vendor_inputs);
  }

  void Run() {
    const int64_t count = Count(result_.call.Output()->shape);
    if (count == 0) return;
    if (detail_ != nullptr) {
      const Limit& limit = checkers_[standards_.chosen()].limit();
      detail_->limit_ulps = limit.kind == Limit::Kind::kUlp ? limit.ulps : 0;
      detail_->ulps.resize(count);
    }
    SweepScreen screen(result_.call, computation_, tightest_);
    for (first_ = 0; first_ < count; first_ += kWindow) {
      const int64_t size = std::min(kWindow, count - first_);
      input_ = records_.Next(size);
      output_ = result_.outputs[0](first_, size);
      const int64_t runs = detail_ == nullptr ? screen.Screen(input_, output_) : 0;
      for (int64_t run = 0; run < runs; ++run) CheckRun(screen, run);
      CheckElements(runs * oracle::kScreenRun, size);
    }
    cache_.TallyAll();
    judgement_.CountValues(tally_.elements() - unjudged_in_tally_, tally_.Binades() | excused_binades_);
    for (const auto& [excuse, elements] : excused_) judgement_.ExcuseValues(excuse, elements);
    if (has_wide_doubt_) {
      judgement_.Omit("the oracle cannot find the true value at some inputs; rewrite the formula, or give it a domain",
                      {&rules::kAccuracy});
    }
    if (worst_) Conclude();
  }

 private:
  // The first element from `begin` on that needs a look.
  int64_t SkipCached(int64_t begin, int64_t end) {
    if (!cache_.IsOfUse() || detail_ != nullptr) return begin;
    return begin + cache_.TakeRepeats(first_ + begin,
                                      input_.first(end * records_.size()).subspan(begin * records_.size()),
                                      output_.subspan(begin * output_type_.Size()));
  }

  // Repeats only add to the counts: the first of their kind has had its chance to be shown.
  void CountRepeats(const CheckedResultCache::Result& result) {
    if (result.rounding_error) return tally_.Count(*result.rounding_error, result.repeats);
    Judge(Measure(meter_, result.input, result.output, 0), result.repeats);
  }

  void CheckRun(const SweepScreen& screen, int64_t run) {
    const int64_t begin = run * oracle::kScreenRun;
    const oracle::Screening* passed = worst_ ? screen.Passed(run, worst_->measured.BestUlps()) : nullptr;
    if (passed == nullptr) return CheckElements(begin, begin + oracle::kScreenRun);
    tally_.Count(*passed);
    tally_.Plot(LoadValue(input_type_, input_, begin).real(), passed->worst);
  }

  Measured Measure(const ElementMeter& meter, std::span<const std::byte> input, std::span<const std::byte> output,
                   int64_t i) const {
    oracle::Inputs x;
    records_.Load(input, i, x);
    const oracle::Number y = LoadNumber(output_type_, output, i);
    Measured measured{x, y, meter.Measure(x, y)};
    Reading& reading = measured.reading;
    // C leaves signalling NaNs undefined, and IEEE 754 has them give NaN even in pow(x, 0).
    if (std::isnan(y.real) && reading.Ulps() > 0 && records_.HasSignallingNan(input.subspan(i * records_.size()))) {
      if (reading.dispute == nullptr) reading.dispute = &rules::kUnusualEncoding;
      if (meter.formula().may_ignore_nan) reading = Reading::Excused(Excuse::kSignallingNan);
    }
    if (reading.IsJudged() && reading.Ulps() >= tightest_) measured.flushed = meter.IfFlushed(x, y, reading);
    measured.wrong_zero = meter.HasWrongZero(y, reading);
    return measured;
  }

  // Most elements need only a quick look, which is taken at a batch of them.
  void CheckElements(int64_t begin, int64_t end) {
    std::array<int64_t, oracle::kBatch> indices;
    for (begin = SkipCached(begin, end); begin < end;) {
      size_t count = 0;
      for (; begin < end && count < indices.size(); begin = SkipCached(begin + 1, end), ++count) {
        indices[count] = begin;
        records_.Load(input_, begin, batch_.arguments[count].inputs);
        const std::complex<double> result = LoadValue(output_type_, output_, begin);
        batch_.results[0][count] = result.real();
        batch_.results[1][count] = result.imag();
      }
      meter_.MeasureRoundings(count, batch_);
      for (size_t k = 0; k < count; ++k) {
        const oracle::Error& error = batch_.errors[k];
        if (error.known && error.ulps <= unremarkable_ulps_) {
          Remember(indices[k], error.ulps);
          findings_.NoteKind(batch_.arguments[k].inputs, error);
          NoteEncoding(batch_.arguments[k].inputs, indices[k]);
          tally_.Count(error.ulps, 1);
          tally_.Plot(batch_.arguments[k].inputs[0].real, error.ulps);
        } else {
          CheckElement(indices[k]);
        }
      }
    }
  }

  void NoteEncoding(const oracle::Inputs& x, int64_t i) {
    if (std::isnan(x[0].real) && !has_unusual_encoding_)
      has_unusual_encoding_ = records_.HasSignallingNan(input_.subspan(i * records_.size()));
  }

  void Remember(int64_t i, std::optional<double> rounding_error) {
    if (!cache_.IsOfUse()) return;
    cache_.Add(first_ + i, input_.subspan(i * records_.size()), output_.subspan(i * output_type_.Size()),
               rounding_error);
  }

  // Such an element passes every standard, and needs no excuse.
  static bool IsPlainlyRight(const Measured& measured) {
    const Reading& reading = measured.reading;
    return reading.IsJudged() && reading.MostUlps() <= 0.5 && !measured.wrong_zero && !reading.excuse;
  }

  // Counts that many such elements under every standard, and gives the verdict of the chosen one.
  Verdict Judge(const Measured& measured, int64_t times) {
    const bool is_tallied = measured.reading.IsJudged();
    if (is_tallied) tally_.Count(measured.BestUlps(), times, measured.Kindest().Ulps() < measured.reading.Ulps());
    if (IsPlainlyRight(measured)) return Verdict::kPasses;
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
      excused_binades_ |= reports::BinadeBit(oracle::Binade(measured.x[0].real));
    }
    return verdict;
  }

  void CheckElement(int64_t i) {
    const Measured measured = Measure(meter_, input_, output_, i);
    const double ulps = measured.BestUlps();
    Remember(i, IsPlainlyRight(measured) ? std::optional(ulps) : std::nullopt);
    const Verdict verdict = Judge(measured, 1);
    if (!measured.reading.IsJudged()) return;

    NoteEncoding(measured.x, i);
    findings_.Add(measured, verdict, [&] { return Keep(measured, i); });
    if (detail_ != nullptr) {
      const bool is_wrong = verdict == Verdict::kFails || verdict == Verdict::kDeviates;
      detail_->wrong[first_ + i] = is_wrong;
      detail_->ulps[first_ + i] = is_wrong ? measured.reading.Ulps() : ulps;  // unless a flush has excused it
    }
    tally_.Plot(measured.x[0].real, ulps);
    const auto rank = [](const Measured& element) {
      return std::pair(element.BestUlps(), element.Kindest().dispute == nullptr);
    };
    if (!worst_ || rank(measured) > rank(worst_->measured)) worst_ = Keep(measured, i);
    if (judgement_.wants_peaks()) KeepIfPeak(ulps, i);
    if (detail_ == nullptr && !judgement_.wants_peaks()) unremarkable_ulps_ = worst_->measured.BestUlps();
    if (detail_ == nullptr && peaks_.size() == kPeaksOfACall) unremarkable_ulps_ = peaks_.begin()->first;
  }

  KeptElement Keep(const Measured& measured, int64_t i) const {
    const auto input = input_.subspan(i * records_.size(), records_.size());
    const auto output = output_.subspan(i * output_type_.Size(), output_type_.Size());
    return {measured, first_ + i, {input.begin(), input.end()}, {output.begin(), output.end()}};
  }

  void KeepIfPeak(double ulps, int64_t i) {
    if (peaks_.size() == kPeaksOfACall && ulps <= peaks_.begin()->first) return;
    std::vector<uint64_t>& parts = peaks_.emplace(ulps, Literal{{}})->second.parts;
    for (const Literal& input : records_.Literals(input_.subspan(i * records_.size())))
      parts.insert(parts.end(), input.parts.begin(), input.parts.end());
    if (peaks_.size() > kPeaksOfACall) peaks_.erase(peaks_.begin());
  }

  // The figure that a report prints should not carry the margin of the oracle's cheaper tiers.
  void MeasureWorstInFull() {
    const auto known = judgement_.criteria().known_ulps.find(OperatorDtypeOf(result_.call));
    if (known != judgement_.criteria().known_ulps.end() && worst_->measured.BestUlps() <= known->second) return;
    const Measured in_full = Measure(meter_.InFullPrecision(), worst_->input, worst_->output, 0);
    if (in_full.reading.IsJudged()) worst_->measured = in_full;
  }

  void Conclude() {
    if (has_unusual_encoding_ || meter_.HasSubnormalAttribute()) judgement_.Exercise(rules::kUnusualEncoding);
    findings_.Report(checkers_[standards_.chosen()], *worst_, tally_.elements(), judgement_);
    MeasureWorstInFull();
    reports::Accuracy accuracy = tally_.Take(worst_->measured.BestUlps());
    NoteWhatWasSwept(result_.call, accuracy);
    for (auto& [ulps, input] : peaks_) judgement_.AddPeak(ulps, std::move(input));
    accuracy.worst = {.ulps = worst_->measured.BestUlps(),
                      .input_value = worst_->measured.x[0].real,
                      .input = records_.Describe(worst_->input),
                      .attributes = DescribeAttributes(result_.call),
                      .expected = DescribeTruth(output_type_, worst_->measured.reading),
                      .actual = DescribeElement(output_type_, worst_->output, 0)};
    for (size_t standard = 0; standard < checkers_.size(); ++standard) {
      accuracy.failures[standards_.names()[standard]] = checkers_[standard].Failures(accuracy.elements);
    }
    reports::Measurements measured;
    measured.accuracy[OperatorDtypeOf(result_.call)] = std::move(accuracy);
    // Most cases have one call, whose figures need no copy.
    judgement_.measurements().accuracy.merge(measured.accuracy);
    Merge(judgement_.measurements(), measured);
  }

  const CallResult& result_;
  const Computation& computation_;
  InputRecords records_;
  Judgement& judgement_;
  StepDetail* detail_;  // if set, no element is skipped
  const Standards& standards_;
  const DTypeInfo& input_type_;  // of the first
  const DTypeInfo& output_type_;
  ElementMeter meter_;
  double tightest_;
  ValueFindings findings_;
  CheckedResultCache cache_;
  std::vector<LimitChecker> checkers_;

  int64_t first_ = 0;
  std::span<const std::byte> input_;
  std::span<const std::byte> output_;
  ElementBatch batch_;

  double unremarkable_ulps_ = -1;  // an element with no larger error is not kept, and need only be counted

  ErrorTally tally_;
  uint64_t unjudged_in_tally_ = 0;  // measured, though the chosen standard gives no verdict
  std::map<Excuse, uint64_t> excused_;
  uint64_t excused_binades_ = 0;
  bool has_wide_doubt_ = false;
  bool has_unusual_encoding_ = false;
  std::optional<KeptElement> worst_;
  std::multimap<double, Literal> peaks_;
};

}  // namespace

void CheckValues(const CallResult& result, const Computation& computation, const OpenClLimits& opencl,
                 Judgement& judgement) {
  const Call& call = result.call;
  // A real result of complex inputs takes as many steps as a complex one.
  const double least = Info(computation.dtype).Parts() == 2 ? opencl.complex : 0;
  const auto limits = judgement.criteria().standards.LimitsFor(
      call.op->name(), computation.dtype, call.Output()->dtype,
      {std::max(opencl.wide, least), std::max(opencl.narrow, least), opencl.complex});
  ValueChecker(result, computation, limits, judgement).Run();
}

reports::OperatorDtype OperatorDtypeOf(const Call& call) {
  const DType input = LeadingDType(call);
  const DType output = call.Output() == nullptr ? input : call.Output()->dtype;
  return {call.op->name(), input == output ? Name(input) : Name(input) + "->" + Name(output)};
}

}  // namespace opconform::harness
