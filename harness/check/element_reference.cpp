#include "harness/check/element_reference.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "harness/check/checked_result_cache.h"
#include "harness/check/element_judge.h"
#include "harness/check/input_records.h"
#include "harness/check/sweep_screen.h"
#include "harness/check/value_rules.h"
#include "oracle/work_budget.h"

namespace opconform::harness {
namespace {

std::vector<double> UlpThresholds(const std::vector<Limit>& limits) {
  std::vector<double> thresholds;
  thresholds.reserve(limits.size());
  for (const Limit& limit : limits) {
    if (limit.kind == Limit::Kind::kUlp) thresholds.push_back(limit.ulps);
  }
  return thresholds;
}

// Makes the reader give 1 for each byte but 0. True if that changes any.
bool MakePlainBools(const Tensor& tensor, ElementReader& reader) {
  if (tensor.dtype != DType::kBool) return false;
  const std::span<const std::byte> given = reader(0, Count(tensor.shape));
  if (std::ranges::all_of(given, [](std::byte bits) { return bits <= std::byte{1}; })) return false;
  Bytes plain(given.size());
  std::ranges::transform(given, plain.begin(), [](std::byte bits) { return std::min(bits, std::byte{1}); });
  reader = ReaderOf(std::move(plain), 1);
  return true;
}

// Null if every BOOL input holds only 0 and 1, as one does unless it views a shared buffer.
std::unique_ptr<CallResult> WithPlainBools(const CallResult& result) {
  if (!UsesSharedBuffer(result.call)) return nullptr;
  CallResult plain = result;
  bool changed = false;
  for (size_t i = 0; i < plain.inputs.size(); ++i) changed |= MakePlainBools(*result.call.Input(i), plain.inputs[i]);
  if (!changed) return nullptr;
  if (!plain.outputs.empty()) MakePlainBools(*result.call.Output(), plain.outputs[0]);
  return std::make_unique<CallResult>(std::move(plain));
}

class ElementReference : public Reference {
 public:
  ElementReference(const CallResult& given, std::unique_ptr<CallResult> plain, Computation computation,
                   Judgement& judgement)
      : Reference(plain ? *plain : given, 0,
                  {.judged_as = computation.dtype,
                   .opencl = computation.opencl,
                   .dispute = plain ? &rules::kBoolBytes : computation.dispute},
                  judgement.criteria()),
        plain_(std::move(plain)),
        computation_(std::move(computation)),
        records_(given.call, result().inputs),
        judgement_(judgement),
        meter_(computation_, records_.types(), type(), UlpThresholds(limits()), Saturates(judgement.criteria().product),
               given.call.protocol.float_mode),
        tightest_(std::ranges::min(UlpThresholds(limits()))),
        screen_(given.call, computation_, tightest_),
        cache_(given.call, records_.size(),
               [this](const CheckedResultCache::Result& cached) { CountRepeats(cached); }) {}

  void Measure(int64_t first, std::span<const std::byte> actual, ElementJudge& judge) override {
    const int64_t size = std::ssize(actual) / type().Size();
    judge_ = &judge;
    first_ = first;
    input_ = records_.Next(size);
    output_ = actual;
    const int64_t runs = judge.wants_details() ? 0 : screen_.Screen(input_, output_);
    for (int64_t run = 0; run < runs; ++run) CheckRun(run);
    CheckElements(runs * oracle::kScreenRun, size);
  }

  void Finish() override {
    cache_.TallyAll();
    if (has_unusual_encoding_ || meter_.HasSubnormalAttribute()) judgement_.Exercise(rules::kUnusualEncoding);
    for (auto& [ulps, input] : peaks_) judgement_.AddPeak(ulps, std::move(input));
  }

  // The figure that a report prints should not carry the margin of the oracle's cheaper tiers.
  void Refine(KeptElement& worst, reports::Accuracy& accuracy, bool is_worst_so_far) override {
    NoteWhatWasSwept(result().call, accuracy);
    if (!is_worst_so_far) return;
    try {
      const Measured in_full = MeasureOne(meter_.InFullPrecision(), worst.input, worst.output, 0);
      if (in_full.reading.IsJudged()) worst.measured = in_full;
    } catch (const oracle::OverBudget&) {
      return;  // the verdict does not need it
    }
  }

  ElementText Describe(const KeptElement& element) const override {
    const std::string inputs = records_.Describe(element.input);
    return {fmt::format("{} for the input{} {}", DescribeTruth(element.measured.reading),
                        records_.types().size() > 1 ? "s" : "", inputs),
            records_.Literals(element.input)};
  }

  std::string DescribeBriefly(const KeptElement& element) const override { return records_.Describe(element.input); }

  Bytes Rounded() override {
    const std::vector<oracle::Function>& parts = computation_.formula().parts;
    const DTypeInfo& to = type();
    const int64_t count = Count(tensor().shape);
    const bool is_whole = to.kind == NumberKind::kInteger && Info(computation_.dtype).kind == NumberKind::kInteger;
    const auto elements = records_.Next(count);
    Bytes rounded(count * to.Size());
    for (int64_t i = 0; i < count; ++i) {
      oracle::Argument argument{.attributes = computation_.attributes[0]};
      records_.Load(elements, i, argument.inputs);
      if (const auto wrapped = is_whole ? parts[0].LowBits(argument) : std::nullopt) {
        StorePart(to, rounded, i, *wrapped);
        continue;
      }
      for (int part = 0; part < std::ssize(parts); ++part) {
        const uint64_t bits =
            oracle::CorrectlyRounded(parts[part], argument, to.IsFloating() ? to.format : oracle::kDouble);
        StorePart(to, rounded, i * to.Parts() + part,
                  to.IsFloating() ? bits : PartBits(to, std::bit_cast<double>(bits)));
      }
    }
    return rounded;
  }

 private:
  ElementKind KindOf(const oracle::Inputs& inputs, const oracle::Error& error) const {
    using enum ElementKind;
    for (size_t i = 0; i < records_.types().size(); ++i) {
      const oracle::Number& x = inputs[i];
      const bool on_an_axis = x.real == 0 || (records_.types()[i]->Parts() == 2 && x.imaginary == 0);
      if (!std::isfinite(x.real) || !std::isfinite(x.imaginary) || (on_an_axis && type().IsFloating())) return kSpecial;
    }
    if (std::isnan(error.truth)) return kSpecial;
    if (type().IsFloating() && std::abs(error.truth) > units().max_finite) return kOverflow;
    const bool underflows = std::abs(error.truth) < units().min_normal && (error.truth != 0 || !error.exact);
    if (underflows || meter_.HasSubnormalInput(inputs)) return kSubnormal;
    return error.exact ? kExact : kOrdinary;
  }

  // The first element from `begin` on that needs a look.
  int64_t SkipCached(int64_t begin, int64_t end) {
    if (!cache_.IsOfUse() || judge_->wants_details()) return begin;
    return begin + cache_.TakeRepeats(first_ + begin,
                                      input_.first(end * records_.size()).subspan(begin * records_.size()),
                                      output_.subspan(begin * type().Size()));
  }

  // Repeats only add to the counts: the first of their kind has had its chance to be shown.
  void CountRepeats(const CheckedResultCache::Result& cached) {
    if (cached.measured == nullptr) return judge_->tally().Count(cached.rounding_error, cached.repeats);
    judge_->Count(*cached.measured, cached.repeats);
  }

  void CheckRun(int64_t run) {
    const int64_t begin = run * oracle::kScreenRun;
    const double worst = judge_->unremarkable_ulps();
    const oracle::Screening* passed = worst < 0 ? nullptr : screen_.Passed(run, worst);
    if (passed == nullptr) return CheckElements(begin, begin + oracle::kScreenRun);
    judge_->tally().Count(*passed);
    judge_->tally().Plot(LoadValue(*records_.types()[0], input_, begin).real(), passed->worst);
  }

  Measured MeasureOne(const ElementMeter& meter, std::span<const std::byte> input, std::span<const std::byte> actual,
                      int64_t i) const {
    oracle::Inputs x;
    records_.Load(input, i, x);
    const oracle::Number y = LoadNumber(type(), actual, i);
    Measured measured{x[0].real, y, meter.Measure(x, y)};
    Reading& reading = measured.reading;
    // C leaves signalling NaNs undefined, and IEEE 754 has them give NaN even in pow(x, 0).
    if (std::isnan(y.real) && reading.Ulps() > 0 && records_.HasSignallingNan(input.subspan(i * records_.size()))) {
      if (reading.dispute == nullptr) reading.dispute = &rules::kUnusualEncoding;
      if (meter.formula().may_ignore_nan) reading = Reading::Excused(Excuse::kSignallingNan);
    }
    if (reading.IsJudged() && reading.Ulps() >= tightest_) measured.flushed = meter.IfFlushed(x, y, reading);
    measured.wrong_zero = meter.HasWrongZero(y, reading);
    measured.kind = KindOf(x, reading.parts[meter.formula().parts.size() == 2 ? reading.WorstPart() : 0]);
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
        const std::complex<double> value = LoadValue(type(), output_, begin);
        batch_.results[0][count] = value.real();
        batch_.results[1][count] = value.imag();
      }
      oracle::WorkBudget::Grant(static_cast<int64_t>(count) * oracle::WorkBudget::kStepsPerElement);
      meter_.MeasureRoundings(count, batch_);
      for (size_t k = 0; k < count; ++k) {
        const oracle::Error& error = batch_.errors[k];
        const oracle::Inputs& x = batch_.arguments[k].inputs;
        if (error.known && error.ulps <= unremarkable_ulps_) {
          Remember(indices[k], error.ulps);
          NoteEncoding(x[0].real, indices[k]);
          judge_->CountPassed(KindOf(x, error), error.ulps);
          judge_->tally().Plot(x[0].real, error.ulps);
        } else {
          CheckElement(indices[k]);
        }
      }
    }
  }

  void NoteEncoding(double x, int64_t i) {
    if (std::isnan(x) && !has_unusual_encoding_)
      has_unusual_encoding_ = records_.HasSignallingNan(input_.subspan(i * records_.size()));
  }

  void Remember(int64_t i, double rounding_error, const Measured* measured = nullptr) {
    if (!cache_.IsOfUse()) return;
    cache_.Add(first_ + i, input_.subspan(i * records_.size()), output_.subspan(i * type().Size()),
               {rounding_error, measured == nullptr ? nullptr : std::make_unique<Measured>(*measured)});
  }

  void CheckElement(int64_t i) {
    const Measured measured = MeasureOne(meter_, input_, output_, i);
    Remember(i, measured.BestUlps(), measured.IsPlainlyRight() ? nullptr : &measured);
    judge_->Add(measured, first_ + i, input_.subspan(i * records_.size(), records_.size()),
                output_.subspan(i * type().Size()));
    if (!measured.reading.IsJudged()) return;
    NoteEncoding(measured.x, i);
    if (judgement_.wants_peaks()) KeepIfPeak(measured.BestUlps(), i);
    if (!judgement_.wants_peaks()) unremarkable_ulps_ = judge_->unremarkable_ulps();
    if (!judge_->wants_details() && peaks_.size() == kPeaksOfACall) unremarkable_ulps_ = peaks_.begin()->first;
  }

  void KeepIfPeak(double ulps, int64_t i) {
    if (peaks_.size() == kPeaksOfACall && ulps <= peaks_.begin()->first) return;
    std::vector<uint64_t>& parts = peaks_.emplace(ulps, Literal{{}})->second.parts;
    for (const Literal& input : records_.Literals(input_.subspan(i * records_.size())))
      parts.insert(parts.end(), input.parts.begin(), input.parts.end());
    if (peaks_.size() > kPeaksOfACall) peaks_.erase(peaks_.begin());
  }

  std::unique_ptr<CallResult> plain_;
  Computation computation_;
  InputRecords records_;
  Judgement& judgement_;
  ElementMeter meter_;
  double tightest_;
  SweepScreen screen_;
  CheckedResultCache cache_;
  ElementJudge* judge_ = nullptr;

  int64_t first_ = 0;
  std::span<const std::byte> input_;
  std::span<const std::byte> output_;
  ElementBatch batch_;
  double unremarkable_ulps_ = -1;  // an element with no larger error is not kept, and need only be counted
  bool has_unusual_encoding_ = false;
  std::multimap<double, Literal> peaks_;
};

}  // namespace

std::unique_ptr<Reference> MakeElementReference(const CallResult& result, Computation computation,
                                                Judgement& judgement) {
  return std::make_unique<ElementReference>(result, WithPlainBools(result), std::move(computation), judgement);
}

}  // namespace opconform::harness
