#include "harness/check/values.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "harness/check/checked_result_cache.h"
#include "harness/check/error_tally.h"
#include "harness/check/input_records.h"
#include "harness/check/limit_checker.h"
#include "harness/check/sweep_screen.h"
#include "harness/model/describe.h"
#include "harness/model/rules.h"
#include "harness/model/tensor.h"
#include "reports/merge.h"

namespace opconform::harness {
namespace {

// Under a standard that is not in ULP, an error this many times OpenCL's limit still earns a warning.
constexpr double kGrossFactor = 16;

// The kinds of element, each with its own rule.
constexpr std::array kKinds = {&rules::kAccuracy, &rules::kExactResults, &rules::kSubnormals, &rules::kOverflow,
                               &rules::kSpecialValues};
enum Kind { kOrdinary, kExact, kSubnormal, kOverflow, kSpecial };

std::vector<double> UlpThresholds(const std::vector<Limit>& limits) {
  std::vector<double> thresholds;
  thresholds.reserve(limits.size());
  for (const Limit& limit : limits) {
    if (limit.kind == Limit::Kind::kUlp) thresholds.push_back(limit.ulps);
  }
  return thresholds;
}

// An element kept to be shown.
struct KeptElement {
  Measured measured;
  int64_t index;
  Bytes input;
  Bytes output;
};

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
               Saturates(judgement.criteria().product)),
        tightest_(std::ranges::min(UlpThresholds(limits))),
        gross_ulps_(kGrossFactor * limits[Standards::kOpenCl].ulps),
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
    judgement_.CountValues(tally_.elements(), tally_.Binades());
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
    const Measured measured = Measure(meter_, result.input, result.output, 0);
    if (!measured.reading.IsJudged()) return;
    CountMeasured(measured, result.repeats);
    for (LimitChecker& checker : checkers_) checker.Add(measured, result.repeats);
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
    Measured measured(x, LoadNumber(output_type_, output, i), meter);
    // C leaves signalling NaNs undefined, and IEEE 754 has them give NaN even in pow(x, 0).
    if (std::isnan(measured.y.real) && measured.reading.Ulps() > 0 &&
        records_.HasSignallingNan(input.subspan(i * records_.size())))
      measured.reading = {};
    const double ulps = measured.reading.Ulps();
    measured.flushed_ulps = ulps >= tightest_ ? meter.UlpsIfFlushed(measured.x, measured.y, measured.reading) : ulps;
    measured.wrong_zero = HasWrongZero(measured);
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
          seen_[KindOf(batch_.arguments[k].inputs, error)] = true;
          tally_.Count(error.ulps, 1);
          tally_.Plot(batch_.arguments[k].inputs[0].real, error.ulps);
        } else {
          CheckElement(indices[k]);
        }
      }
    }
  }

  void Remember(int64_t i, std::optional<double> rounding_error) {
    if (!cache_.IsOfUse()) return;
    cache_.Add(first_ + i, input_.subspan(i * records_.size()), output_.subspan(i * output_type_.Size()),
               rounding_error);
  }

  void CheckElement(int64_t i) {
    const Measured measured = Measure(meter_, input_, output_, i);
    const double ulps = measured.reading.Ulps();
    const bool correctly_rounded = ulps <= 0.5 && !measured.wrong_zero && measured.reading.IsJudged();
    Remember(i, correctly_rounded ? std::optional(ulps) : std::nullopt);
    if (!measured.reading.IsJudged()) return;

    const Kind kind = KindOf(measured);
    seen_[kind] = true;
    if (detail_ != nullptr) detail_->ulps[first_ + i] = measured.BestUlps();
    CountMeasured(measured, 1);
    tally_.Plot(measured.x[0].real, measured.BestUlps());
    if (!worst_ || measured.BestUlps() > worst_->measured.BestUlps()) worst_ = Keep(measured, i);
    if (judgement_.wants_peaks()) KeepIfPeak(measured.BestUlps(), i);
    if (detail_ == nullptr && !judgement_.wants_peaks()) unremarkable_ulps_ = worst_->measured.BestUlps();
    if (detail_ == nullptr && peaks_.size() == kPeaksOfACall) unremarkable_ulps_ = peaks_.begin()->first;

    // That passes every standard.
    if (correctly_rounded) return;
    for (size_t standard = 0; standard < checkers_.size(); ++standard) {
      const bool passes = checkers_[standard].Add(measured, 1);
      if (standard != standards_.chosen()) continue;
      if (!passes) {
        if (detail_ != nullptr) {
          detail_->wrong[first_ + i] = true;
          detail_->ulps[first_ + i] = ulps;  // a flush has not excused it
        }
        KeepIfWorse(failures_[kind][IsFarOff(measured) ? 1 : 0], measured, i);
      } else if (checkers_[standard].limit().kind != Limit::Kind::kUlp && measured.flushed_ulps > gross_ulps_) {
        KeepIfWorse(gross_, measured, i);
      }
    }
  }

  bool HasWrongZero(const Measured& measured) const {
    if (measured.y.real != 0 && (measured.y.imaginary != 0 || meter_.formula().parts.size() == 1)) return false;
    const auto wrong = [&](int part) {
      const oracle::Error& error = measured.reading.parts[part];
      return measured.Actual(part) == 0 && error.known && error.has_sign && !std::isnan(error.truth) &&
             std::signbit(measured.Actual(part)) != std::signbit(error.truth);
    };
    if (!meter_.formula().defines_zero_signs || !Info(computation_.dtype).IsFloating()) return false;
    return meter_.formula().parts.size() == 1 ? wrong(0) : computation_.formulas.annex_g && (wrong(0) || wrong(1));
  }

  Kind KindOf(const Measured& measured) const {
    const bool is_complex = meter_.formula().parts.size() == 2;
    return KindOf(measured.x, measured.reading.parts[is_complex ? measured.reading.WorstPart() : 0]);
  }

  Kind KindOf(const oracle::Inputs& inputs, const oracle::Error& error) const {
    for (size_t i = 0; i < records_.types().size(); ++i) {
      const oracle::Number& x = inputs[i];
      const bool on_an_axis = x.real == 0 || (records_.types()[i]->Parts() == 2 && x.imaginary == 0);
      if (!std::isfinite(x.real) || !std::isfinite(x.imaginary) || (on_an_axis && output_type_.IsFloating()))
        return kSpecial;
    }
    if (std::isnan(error.truth)) return kSpecial;
    if (output_type_.IsFloating() && std::abs(error.truth) > meter_.max_finite()) return kOverflow;
    const bool underflows = std::abs(error.truth) < meter_.min_normal() && (error.truth != 0 || !error.exact);
    if (underflows || meter_.HasSubnormalInput(inputs)) return kSubnormal;
    return error.exact ? kExact : kOrdinary;
  }

  bool IsFarOff(const Measured& measured) const {
    if (!output_type_.IsFloating()) return true;
    const int part = measured.reading.WorstPart();
    const double truth = measured.reading.parts[part].truth;
    return measured.reading.Ulps() > 1 &&
           !(std::abs(measured.Actual(part) - truth) < 0x1p-5 * std::abs(truth) + 0x1p-9);
  }

  void CountMeasured(const Measured& measured, int64_t times) {
    tally_.Count(measured.BestUlps(), times, measured.BestUlps() < measured.reading.Ulps());
  }

  KeptElement Keep(const Measured& measured, int64_t i) const {
    const auto input = input_.subspan(i * records_.size(), records_.size());
    const auto output = output_.subspan(i * output_type_.Size(), output_type_.Size());
    return {measured, first_ + i, {input.begin(), input.end()}, {output.begin(), output.end()}};
  }

  void KeepIfWorse(std::optional<KeptElement>& kept, const Measured& measured, int64_t i) const {
    if (!kept || measured.reading.Ulps() > kept->measured.reading.Ulps()) kept = Keep(measured, i);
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
    worst_->measured = Measure(meter_.InFullPrecision(), worst_->input, worst_->output, 0);
  }

  std::string DescribeTruth(const Reading& reading) const {
    if (!output_type_.IsFloating())
      return fmt::format("{:.0f}", reading.parts[0].truth + static_cast<long double>(reading.parts[0].low));
    const int digits = output_type_.format == oracle::kDouble ? 17 : 11;
    const auto text = [&](int part) { return fmt::format("{:.{}g}", reading.parts[part].truth, digits); };
    return output_type_.Parts() == 1 ? text(0) : fmt::format("({}, {})", text(0), text(1));
  }

  Violation& Report(const Rule& rule, const char* symptom, const KeptElement& element, const LimitChecker& checker,
                    const std::string& within) {
    const Measured& measured = element.measured;
    const double ulps = measured.reading.Ulps();
    const std::string how = measured.wrong_zero && ulps <= 0.5 ? "a zero of the wrong sign"
                            : !output_type_.IsFloating()       ? fmt::format("off by {}", ulps)
                            : std::isinf(ulps)                 ? "not the same kind of value"
                                                               : fmt::format("{:.4g} ULP off", ulps);
    Violation& violation = judgement_.Violate(
        rule, symptom,
        fmt::format("{} = {} for the input{} {}, {}", DescribeResultElement(result_.call, element.index),
                    DescribeTruth(measured.reading), records_.types().size() > 1 ? "s" : "",
                    records_.Describe(element.input), within),
        DescribeResult(output_type_, element.output, 0) + (IsPoison(output_type_, element.output, 0) ? "" : ", " + how),
        checker.ClaimFor(measured, element.index));
    violation.cause_unknown = true;
    violation.far_off = IsFarOff(measured);
    violation.ulps = ulps;
    violation.inputs = records_.Literals(element.input);
    return violation;
  }

  void ReportFailures() {
    const LimitChecker& checker = checkers_[standards_.chosen()];
    const std::string within = fmt::format("{} ({})", checker.Describe(), standards_.names()[standards_.chosen()]);
    for (size_t kind = 0; kind < kKinds.size(); ++kind) {
      if (seen_[kind]) judgement_.Exercise(*kKinds[kind]);
      for (const auto& failure : failures_[kind]) {
        if (failure) Report(*kKinds[kind], symptoms::kWrongValue, *failure, checker, within);
      }
    }
    if (const auto miss = checker.OverallMiss(tally_.elements())) {
      Violation& violation = Report(rules::kAccuracy, symptoms::kWrongValue, *worst_, checker, within);
      violation.actual += "; " + *miss;
      violation.cause_unknown = false;
    }
    if (gross_) {
      const LimitChecker bound({.ulps = gross_ulps_, .may_flush = true}, meter_, output_type_, false);
      Report(*kKinds[KindOf(gross_->measured)], symptoms::kGrossError, *gross_, bound, bound.Describe()).severity =
          reports::Severity::kWarning;
    }
  }

  void Conclude() {
    ReportFailures();
    MeasureWorstInFull();
    reports::Accuracy accuracy = tally_.Take(worst_->measured.BestUlps());
    NoteWhatWasSwept(result_.call, accuracy);
    for (auto& [ulps, input] : peaks_) judgement_.AddPeak(ulps, std::move(input));
    accuracy.worst = {.ulps = worst_->measured.BestUlps(),
                      .input_value = worst_->measured.x[0].real,
                      .input = records_.Describe(worst_->input),
                      .attributes = DescribeAttributes(result_.call),
                      .expected = DescribeTruth(worst_->measured.reading),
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
  double gross_ulps_;
  CheckedResultCache cache_;
  std::vector<LimitChecker> checkers_;

  int64_t first_ = 0;
  std::span<const std::byte> input_;
  std::span<const std::byte> output_;
  ElementBatch batch_;

  double unremarkable_ulps_ = -1;  // an element with no larger error is not kept, and need only be counted

  ErrorTally tally_;
  std::array<bool, kKinds.size()> seen_{};
  std::optional<KeptElement> worst_;
  std::optional<KeptElement> gross_;
  std::multimap<double, Literal> peaks_;
  std::array<std::array<std::optional<KeptElement>, 2>, kKinds.size()> failures_;  // near misses, then far ones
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
