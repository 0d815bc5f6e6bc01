#include "harness/check/values.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "harness/check/checked_result_cache.h"
#include "harness/check/input_records.h"
#include "harness/check/limit_checker.h"
#include "harness/model/describe.h"
#include "harness/model/rules.h"
#include "harness/model/tensor.h"
#include "oracle/screen.h"

namespace opconform::harness {
namespace {

constexpr int kExtremeBinade = 160;
// Under a standard that is not in ULP, an error this many times OpenCL's limit still earns a warning.
constexpr double kGrossFactor = 16;
// A screened run below this never holds a worst case worth locating exactly.
constexpr double kUnremarkableUlps = 0.25;
// Shorter runs of consecutive inputs are not worth recording.
constexpr uint64_t kLeastSwept = 1 << 16;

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
    worst_by_binade_.fill(-1);
  }

  void Run() {
    const int64_t count = Count(result_.call.Output()->shape);
    if (count == 0) return;
    if (detail_ != nullptr) {
      const Limit& limit = checkers_[standards_.chosen()].limit();
      detail_->limit_ulps = limit.kind == Limit::Kind::kUlp ? limit.ulps : 0;
      detail_->ulps.resize(count);
    }
    const auto* range = std::get_if<BitRange>(&result_.call.Input()->data);
    const bool is_screened = detail_ == nullptr && range != nullptr && records_.types().size() == 1 &&
                             input_type_.dtype == DType::kFloat && output_type_.dtype == DType::kFloat &&
                             IsDense(*result_.call.Input()) && !result_.call.Input()->buffer &&
                             !result_.call.vendor_inputs;

    for (first_ = 0; first_ < count; first_ += kWindow) {
      const int64_t size = std::min(kWindow, count - first_);
      input_ = records_.Next(size);
      output_ = result_.outputs[0](first_, size);
      const int64_t runs = is_screened ? size / oracle::kScreenRun : 0;
      if (runs > 0) ScreenWindow(runs, static_cast<uint32_t>(range->step));
      for (int64_t run = 0; run < runs; ++run) {
        if (!PassesScreen(run)) CheckElements(run * oracle::kScreenRun, (run + 1) * oracle::kScreenRun);
      }
      CheckElements(runs * oracle::kScreenRun, size);
    }
    cache_.TallyAll();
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
    if (result.rounding_error) return CountError(*result.rounding_error, result.repeats);
    const Measured measured = MeasureOne(meter_, result.input, result.output);
    if (!measured.reading.IsJudged()) return;
    CountMeasured(measured, result.repeats);
    for (LimitChecker& checker : checkers_) checker.Add(measured, result.repeats);
  }

  // All of a window is screened first. Where the error grows with the input, each run is the worst so far, but only the
  // last needs a closer look.
  void ScreenWindow(int64_t runs, uint32_t step) {
    screenings_.resize(runs);
    oracle::Screen({meter_.formula().parts[0], computation_.attributes[0],
                    static_cast<uint32_t>(LoadPart(input_type_, input_, 0)), step},
                   {reinterpret_cast<const float*>(output_.data()), output_.size() / sizeof(float)}, screenings_);
    const bool is_measured_plainly = !meter_.formula().may_cancel && !computation_.formulas.error_scale &&
                                     computation_.formulas.alternatives.empty();
    for (const std::optional<oracle::Screening>& screening : screenings_) {
      // A larger error may yet be explained by a flush, and any by cancellation or another formula.
      if (screening && screening->worst + screening->margin < tightest_ && is_measured_plainly)
        worst_at_least_ = std::max(worst_at_least_, screening->worst - screening->margin);
    }
  }

  // Counts a whole run at once, if no element of it can fail a standard or be the worst.
  bool PassesScreen(int64_t run) {
    const auto& screening = screenings_[run];
    if (!screening || !worst_) return false;
    const double bound = screening->worst + screening->margin;
    if (bound >= std::min(tightest_, std::max(worst_->measured.BestUlps(), worst_at_least_))) return false;
    accuracy_.elements += oracle::kScreenRun;
    accuracy_.ulp_sum += screening->sum;
    accuracy_.histogram[0] += oracle::kScreenRun - screening->above_half;
    accuracy_.histogram[1] += screening->above_half;
    Plot(LoadValue(input_type_, input_, run * oracle::kScreenRun).real(), screening->worst);
    return true;
  }

  // Of the elements with these numbers in `input` and `output`.
  void Measure(const ElementMeter& meter, std::span<const std::byte> input, std::span<const std::byte> output,
               std::span<const int64_t> indices, std::span<Measured> elements) const {
    for (size_t k = 0; k < indices.size(); ++k) {
      records_.Load(input, indices[k], elements[k].x);
      elements[k].y = LoadNumber(output_type_, output, indices[k]);
    }
    meter.Measure(elements.first(indices.size()));
    for (size_t k = 0; k < indices.size(); ++k) {
      Measured& measured = elements[k];
      // C leaves signalling NaNs undefined, and IEEE 754 has them give NaN even in pow(x, 0).
      if (measured.reading.Ulps() > 0 && std::isnan(measured.y.real) &&
          records_.HasSignallingNan(input.subspan(indices[k] * records_.size())))
        measured.reading = {};
      const double ulps = measured.reading.Ulps();
      measured.flushed_ulps = ulps >= tightest_ ? meter.UlpsIfFlushed(measured.x, measured.y, measured.reading) : ulps;
      measured.wrong_zero = HasWrongZero(measured);
    }
  }

  Measured MeasureOne(const ElementMeter& meter, std::span<const std::byte> input,
                      std::span<const std::byte> output) const {
    Measured measured;
    Measure(meter, input, output, std::array<int64_t, 1>{0}, {&measured, 1});
    return measured;
  }

  void CheckElements(int64_t begin, int64_t end) {
    std::array<int64_t, oracle::kBatch> indices;
    for (begin = SkipCached(begin, end); begin < end; begin = SkipCached(begin, end)) {
      size_t count = 0;
      for (; begin < end && count < indices.size(); begin = SkipCached(begin + 1, end)) indices[count++] = begin;
      batch_.resize(std::max(batch_.size(), count));
      Measure(meter_, input_, output_, std::span(indices).first(count), batch_);
      for (size_t k = 0; k < count; ++k) CheckElement(indices[k], batch_[k]);
    }
  }

  void CheckElement(int64_t i, const Measured& measured) {
    const double ulps = measured.reading.Ulps();
    const bool correctly_rounded = ulps <= 0.5 && !measured.wrong_zero && measured.reading.IsJudged();
    if (cache_.IsOfUse()) {
      cache_.Add(first_ + i, input_.subspan(i * records_.size()), output_.subspan(i * output_type_.Size()),
                 correctly_rounded ? std::optional(ulps) : std::nullopt);
    }
    if (!measured.reading.IsJudged()) return;

    const Kind kind = KindOf(measured);
    seen_[kind] = true;
    if (detail_ != nullptr) detail_->ulps[first_ + i] = measured.BestUlps();
    CountMeasured(measured, 1);
    Plot(measured.x[0].real, measured.BestUlps());
    if (!worst_ || measured.BestUlps() > worst_->measured.BestUlps()) worst_ = Keep(measured, i);
    if (judgement_.wants_peaks()) KeepIfPeak(measured.BestUlps(), i);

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
    const oracle::Error& error = measured.reading.parts[is_complex ? measured.reading.WorstPart() : 0];
    for (size_t i = 0; i < records_.types().size(); ++i) {
      const oracle::Number& x = measured.x[i];
      const bool on_an_axis = x.real == 0 || (records_.types()[i]->Parts() == 2 && x.imaginary == 0);
      if (!std::isfinite(x.real) || !std::isfinite(x.imaginary) || (on_an_axis && output_type_.IsFloating()))
        return kSpecial;
    }
    if (std::isnan(error.truth)) return kSpecial;
    if (output_type_.IsFloating() && std::abs(error.truth) > meter_.max_finite()) return kOverflow;
    const bool underflows = std::abs(error.truth) < meter_.min_normal() && (error.truth != 0 || !error.exact);
    if (underflows || meter_.HasSubnormalInput(measured.x)) return kSubnormal;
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
    accuracy_.flushed += measured.BestUlps() < measured.reading.Ulps() ? times : 0;
    CountError(measured.BestUlps(), times);
  }

  void CountError(double ulps, int64_t times) {
    accuracy_.elements += times;
    if (std::isfinite(ulps)) accuracy_.ulp_sum += ulps * static_cast<double>(times);
    const auto& edges = reports::Accuracy::kBinEdges;
    accuracy_.histogram[std::ranges::find_if(edges, [&](double edge) { return ulps <= edge; }) - edges.begin()] +=
        times;
  }

  void Plot(double x, double ulps) {
    if (!std::isfinite(x)) return;
    const int key = x == 0 ? 0 : std::clamp(oracle::Binade(x), -kExtremeBinade, kExtremeBinade) + kExtremeBinade + 1;
    double& worst = worst_by_binade_[kZeroKey + (x < 0 ? -key : key)];
    worst = std::max(worst, ulps);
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
    worst_->measured = MeasureOne(meter_.InFullPrecision(), worst_->input, worst_->output);
    for (double& ulps : worst_by_binade_) ulps = std::min(ulps, worst_->measured.BestUlps());
  }

  // Attributes and further tensors multiply the inputs past counting.
  void NoteWhatWasSwept() {
    const Tensor& input = *result_.call.Input();
    const Prototype& prototype = result_.call.prototype();
    if (input_type_.Size() > 4 || input_type_.Parts() > 1 ||
        prototype.inputs().size() + prototype.attributes().size() > 1)
      return;
    accuracy_.domain = input_type_.kind == NumberKind::kBool ? 2 : uint64_t{1} << (8 * input_type_.Size());
    const auto* range = std::get_if<BitRange>(&input.data);
    const auto count = static_cast<uint64_t>(Count(input.shape));
    if (range != nullptr && range->step == 1 && range->first % count == 0 &&
        count >= std::min(kLeastSwept, accuracy_.domain) && IsDense(input) && !input.buffer)
      accuracy_.swept[range->first] = range->first + count;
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
    if (const auto miss = checker.OverallMiss(accuracy_.elements)) {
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
    NoteWhatWasSwept();
    for (auto& [ulps, input] : peaks_) judgement_.AddPeak(ulps, std::move(input));
    accuracy_.worst = {.ulps = worst_->measured.BestUlps(),
                       .input_value = worst_->measured.x[0].real,
                       .input = records_.Describe(worst_->input),
                       .attributes = DescribeAttributes(result_.call),
                       .expected = DescribeTruth(worst_->measured.reading),
                       .actual = DescribeElement(output_type_, worst_->output, 0)};
    for (int i = 0; i < std::ssize(worst_by_binade_); ++i) {
      if (worst_by_binade_[i] >= 0) accuracy_.worst_by_binade[i - kZeroKey] = worst_by_binade_[i];
    }
    for (size_t standard = 0; standard < checkers_.size(); ++standard) {
      accuracy_.failures[standards_.names()[standard]] = checkers_[standard].Failures(accuracy_.elements);
    }
    reports::Measurements measured;
    measured.accuracy[OperatorDtypeOf(result_.call)] = std::move(accuracy_);
    // Most cases have one call, whose figures need no copy.
    judgement_.measurements().accuracy.merge(measured.accuracy);
    Merge(judgement_.measurements(), measured);
  }

  static constexpr int kZeroKey = 2 * kExtremeBinade + 1;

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
  std::vector<Measured> batch_;

  std::vector<std::optional<oracle::Screening>> screenings_;  // by run, in this window
  double worst_at_least_ = kUnremarkableUlps;

  reports::Accuracy accuracy_;
  std::array<double, 2 * kZeroKey + 1> worst_by_binade_;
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
