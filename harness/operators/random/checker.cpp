#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "harness/base/describe.h"
#include "harness/base/excuse.h"
#include "harness/base/tensor.h"
#include "harness/check/independence.h"
#include "harness/check/normality.h"
#include "harness/check/values.h"
#include "harness/operators/random/normal.h"
#include "oracle/vectors.h"
#include "reports/merge.h"

namespace opconform::harness::normal {
namespace {

// What a generator's own sine and logarithm may be off by, in z.
constexpr double kGeneratorError = 0x1p-17;
// With rounding coarser than this, in z, only single samples are judged.
constexpr double kCoarsestRounding = 0x1p-4;
constexpr int64_t kLargestShownStream = 4096;
constexpr double kVendorSignificance = 0.01;

// Does nothing unless every sample is nearer its mean than `distance`.
OPCONFORM_WIDEST_VECTORS bool StandardiseIfAllWithin(double distance, double per_std, std::span<const double> means,
                                                     std::span<double> samples, double& largest_mean) {
  // Sizes are compared by their bits, which also puts NaN above all.
  const auto size_of = [](double value) { return std::bit_cast<int64_t>(value) & INT64_MAX; };
  int64_t farthest = 0;
  int64_t largest = size_of(largest_mean);
#pragma omp simd reduction(max : farthest, largest)
  for (size_t i = 0; i < samples.size(); ++i) {
    const int64_t deviation = size_of(samples[i] - means[i]);
    const int64_t mean = size_of(means[i]);
    farthest = deviation > farthest ? deviation : farthest;
    largest = mean > largest ? mean : largest;
  }
  if (!(std::bit_cast<double>(farthest) < distance)) return false;
  largest_mean = std::bit_cast<double>(largest);
#pragma omp simd
  for (size_t i = 0; i < samples.size(); ++i) samples[i] = (samples[i] - means[i]) * per_std;
  return true;
}

// Reads a result as z = (out - mean) / std, a window at a time, checking each sample on the way.
class Standardiser {
 public:
  struct Outlier {
    int64_t index;
    double mean;
    double actual;
    double allowed;
  };

  Standardiser(const CallResult& result, Product product)
      : result_(result),
        saturates_(Saturates(product)),
        call_(result.call),
        mean_type_(Info(call_.Input()->dtype)),
        out_type_(Info(call_.Output()->dtype)),
        std_(ArgumentsOf(call_).std),
        count_(Count(call_.Output()->shape)),
        cursor_(call_.Output()->shape, BroadcastStrides(call_.Input()->shape, call_.Output()->shape), 0) {
    const oracle::Format a = mean_type_.format;
    const oracle::Format b = out_type_.format;
    half_ulp_ = std::ldexp(1, -oracle::LessPrecise(a, b).precision);
    min_normal_ = std::max(oracle::MinNormal(a), oracle::MinNormal(b));
    max_finite_ = std::min(oracle::MaxFinite(a), oracle::MaxFinite(b));
    std_bias_ = std::max(std::abs(oracle::Round(a, std_) - std_), std::abs(oracle::Round(b, std_) - std_)) / std_;
    if (Count(call_.Input()->shape) != count_)
      Decode(mean_type_, result.inputs[0](0, Count(call_.Input()->shape)), all_means_);
  }

  // Empty at the end, or at the first outlier.
  std::span<const double> NextWindow() {
    const int64_t size = std::min(kWindow, count_ - first_);
    if (size == 0) return {};
    ReadMeans(size);
    Decode(out_type_, result_.outputs[0](first_, size), z_);
    // No mean is allowed less than this, which spares nearly every window the exact bound.
    if (!StandardiseIfAllWithin(Normality::kFarthest * std_, 1 / std_, means_, z_, largest_mean_) && !CheckEach())
      return {};
    first_ += size;
    return z_;
  }

  // Makes it go on after an outlier, and mark each.
  void MarkOutliersIn(StepDetail* detail) { detail_ = detail; }
  const std::optional<Outlier>& outlier() const { return outlier_; }

  // Enters the samples that were read, as judged or excused.
  void CountIn(Judgement& judgement) const {
    const int64_t read = outlier_ && detail_ == nullptr ? outlier_->index + 1 : count_;
    judgement.CountValues(read - overflowed_);
    judgement.ExcuseValues(Excuse::kEarlyOverflow, overflowed_);
    judgement.ExcuseValues(Excuse::kSaturated, saturated_);
    if (!outlier_ && std_ > 0 && !HasUsableNoise()) judgement.ExcuseValues(Excuse::kCoarseNoise, read - overflowed_);
  }

  // The library may round z, std, their product, the mean and the sum to the narrower dtype, and flush subnormals.
  Rounding rounding() const {
    return {.absolute = kGeneratorError + (2 * half_ulp_ * largest_mean_ + min_normal_) / std_,
            .relative = 4 * half_ulp_,
            .scale_bias = std_bias_ + half_ulp_ + kGeneratorError};
  }

  // Whether the samples read so far are fine enough for statistics.
  bool HasUsableNoise() const {
    const bool may_be_clipped = saturates_ && largest_mean_ + Normality::kFarthest * std_ > max_finite_;
    return !outlier_ && all_finite_ && !may_be_clipped && std_ > 0 && rounding().absolute <= kCoarsestRounding;
  }

 private:
  static void Decode(const DTypeInfo& type, std::span<const std::byte> bytes, std::vector<double>& values) {
    values.resize(bytes.size() / type.Size());
    LoadValues(type, bytes, values);
  }

  // Says whether to go on.
  bool CheckEach() {
    for (int64_t i = 0; i < std::ssize(z_); ++i) {
      const double mean = means_[i];
      const double deviation = z_[i] - mean;
      largest_mean_ = std::max(largest_mean_, std::abs(mean));
      const double allowed = Allowed(mean);
      if (!std::isfinite(deviation) || std::abs(deviation) > allowed) {
        all_finite_ = false;
        if (!AcceptFarSample(mean, z_[i], allowed)) {
          if (!outlier_) outlier_ = {first_ + i, mean, z_[i], allowed};
          if (detail_ == nullptr) return false;
          detail_->wrong[first_ + i] = true;
        }
      }
      z_[i] = std::isfinite(deviation) && std_ > 0 ? deviation * (1 / std_) : 0;
    }
    return true;
  }

  void ReadMeans(int64_t size) {
    if (all_means_.empty()) return Decode(mean_type_, result_.inputs[0](first_, size), means_);
    means_.assign(size, all_means_[0]);
    if (all_means_.size() == 1) return;
    for (double& mean : means_) mean = all_means_[cursor_.Next()];
  }

  double Allowed(double mean) const {
    const double magnitude = std::abs(mean);
    const double flushed = magnitude < min_normal_ ? magnitude : 0;
    if (std_ == 0) return std::max(flushed, &mean_type_ == &out_type_ ? 0 : 2 * half_ulp_ * magnitude);
    return Normality::kFarthest * std_ * (1 + 4 * half_ulp_) + 4 * half_ulp_ * magnitude + min_normal_;
  }

  // The mean, the noise or their sum may have been clipped to the finite range, and a NaN made 0.
  bool IsSaturated(double mean, double actual, double allowed) const {
    if (std::isnan(mean)) return std::abs(actual) <= Allowed(0);
    return std::abs(mean) + allowed > max_finite_ &&
           std::copysign(1, mean) * actual >= max_finite_ - Allowed(max_finite_);
  }

  // Whether a sample that is not near its mean passes all the same. Counts the excuse, if it needs one.
  bool AcceptFarSample(double mean, double actual, double allowed) {
    if (std::isnan(mean) ? std::isnan(actual) : actual == mean) return true;
    // If the noise itself can overflow, it may be clipped, or meet an infinite mean, and give anything.
    if (Normality::kFarthest * std_ > max_finite_) {
      const bool is_excused = saturates_ || (!std::isnan(mean) && (!std::isfinite(actual) || std::isinf(mean)));
      overflowed_ += is_excused ? 1 : 0;
      return is_excused;
    }
    if (std::isfinite(mean) && std::isinf(actual) && (actual > 0 ? mean : -mean) + allowed > max_finite_) return true;
    const bool is_saturated = saturates_ && IsSaturated(mean, actual, allowed);
    saturated_ += is_saturated ? 1 : 0;
    return is_saturated;
  }

  const CallResult& result_;
  bool saturates_;
  const Call& call_;
  const DTypeInfo& mean_type_;
  const DTypeInfo& out_type_;
  double std_;
  int64_t count_;
  Cursor cursor_;
  double half_ulp_;
  double min_normal_;
  double max_finite_;
  double std_bias_;
  std::vector<double> all_means_;  // if they are broadcast
  std::vector<double> means_;
  std::vector<double> z_;
  int64_t first_ = 0;
  double largest_mean_ = 0;
  bool all_finite_ = true;
  int64_t overflowed_ = 0;
  int64_t saturated_ = 0;
  std::optional<Outlier> outlier_;
  StepDetail* detail_ = nullptr;
};

void ReportOutlier(const CallResult& result, const Standardiser::Outlier& outlier, Judgement& judgement) {
  const DTypeInfo& type = Info(result.call.Output()->dtype);
  const auto element = result.outputs[0](outlier.index, 1);
  const bool non_finite = !std::isfinite(outlier.actual) && !IsPoison(type, element, 0);
  const Rule& rule = ArgumentsOf(result.call).std == 0 ? kZeroStd : non_finite ? kFinite : kNearMean;
  const double allowed = std::isfinite(outlier.mean) ? outlier.allowed : 0;
  Violation& violation = judgement.Violate(
      rule, symptoms::kWrongValue,
      fmt::format("{} within {:.4g} of its mean, {}", DescribeResultElement(result.call, outlier.index), allowed,
                  outlier.mean),
      DescribeResult(type, element, 0), {"Value", {outlier.index}, outlier.mean - allowed, outlier.mean + allowed});
  violation.cause_unknown = &rule != &kFinite;
  // Any other wrong sample depends on its noise, which would not be the same in a call of its own.
  if (IsPoison(type, element, 0)) violation.inputs = {LiteralOf(LeadingDType(result.call), {&outlier.mean, 1})};
}

void Note(reports::Tally& tally, bool hit) {
  tally.hits += hit ? 1 : 0;
  ++tally.total;
}

// Two figures that users ask for, and that no page makes a requirement.
void Inform(const Call& call, std::span<const double> z, const Rounding& rounding,
            reports::Measurements& measurements) {
  if (call.vendor_inputs) {
    Note(measurements.information["Normal: runs that pass Kolmogorov-Smirnov at 0.01 (the vendor asks for 96 of 100)"],
         KolmogorovSmirnov({z.begin(), z.end()}) > kVendorSignificance);
  }
  const Arguments arguments = ArgumentsOf(call);
  bool same = true;
  for (int64_t i = 0; i < std::ssize(z) && same; ++i) {
    same = std::abs(z[i] - VendorSample(arguments, call.Output()->dtype, i)) <= rounding.At(z[i]);
  }
  Note(measurements.information["Normal: calls that draw the vendor's default stream (Philox4x32-10)"], same);
}

struct Noise {
  NoiseRecord record;
  Rounding rounding;
  bool usable;
};

Noise NoiseOf(const KeptResult& kept, Product product) {
  const CallResult result{*kept.call,
                          {ReaderOf(kept.inputs[0], Info(kept.call->Input()->dtype).Size())},
                          {ReaderOf(kept.outputs[0], Info(kept.call->Output()->dtype).Size())}};
  Standardiser standardiser(result, product);
  NoiseRecord record;
  for (auto z = standardiser.NextWindow(); !z.empty(); z = standardiser.NextWindow()) record.Add(z);
  return {std::move(record), standardiser.rounding(), standardiser.HasUsableNoise()};
}

// An element that is the same under every seed has no noise, though no single call can show it.
void TestStuckElements(const KeptResult& latest, const std::vector<const KeptResult*>& others, const Rounding& rounding,
                       TestBattery& battery) {
  const DTypeInfo& type = Info(latest.call->Output()->dtype);
  const int64_t count = std::ssize(latest.outputs[0]) / type.Size();
  // No value is likelier than the whole band around it that rounding could have come from.
  const double chance = std::pow(rounding.At(1), static_cast<double>(others.size())) * static_cast<double>(count);
  if (chance >= battery.significance()) return;
  TestResult result{"elements stuck at one value", "the count of stuck elements", 1, 0, 0, {}};
  for (int64_t i = 0; i < count && result.p_value == 1; ++i) {
    const auto same = [&](const KeptResult* other) {
      return LoadPart(type, other->outputs[0], i) == LoadPart(type, latest.outputs[0], i);
    };
    if (!std::ranges::all_of(others, same)) continue;
    result = {result.name,
              fmt::format("the share of {} other seeds that give the same {}", others.size(),
                          DescribeResultElement(*latest.call, i)),
              chance,
              1,
              0,
              {"ShareOfEarlierStepsEqualAt", {i}},
              [] { return "An element is the same whatever the seed"; }};
  }
  battery.Add(kSeed, std::move(result));
}

void CheckNoise(const CallResult& result, Judgement& judgement) {
  const Call& call = result.call;
  const int64_t count = Count(call.Output()->shape);
  if (count == 0) return;
  judgement.Exercise(ArgumentsOf(call).std == 0 ? kZeroStd : kNearMean);
  judgement.Exercise(kFinite);

  reports::Measurements measured;
  Standardiser standardiser(result, judgement.criteria().product);
  standardiser.MarkOutliersIn(judgement.detail());
  Normality normality;
  NoiseRecord record;
  for (auto z = standardiser.NextWindow(); !z.empty(); z = standardiser.NextWindow()) {
    if (standardiser.outlier()) continue;
    normality.Add(z);
    record.Add(z);
    if (count <= kLargestShownStream && standardiser.HasUsableNoise())
      Inform(call, z, standardiser.rounding(), measured);
  }
  standardiser.CountIn(judgement);
  if (standardiser.outlier()) ReportOutlier(result, *standardiser.outlier(), judgement);
  if (!standardiser.HasUsableNoise()) return;

  const Rounding rounding = standardiser.rounding();
  reports::Distribution& distribution = measured.distributions[OperatorDtypeOf(call)];
  normality.Describe(distribution);
  TestBattery battery(distribution, judgement.criteria());
  normality.TestMoments(kMoments, rounding, battery);
  normality.TestFit(kFit, rounding, battery);
  normality.TestTails(kTails, rounding, battery);
  if (battery.Passed()) record.TestWithin(kIndependence, call.Output()->shape, rounding, battery);
  battery.Conclude(judgement);
  Merge(judgement.measurements(), measured);
}

void CompareNoise(const KeptResult& latest, std::span<const KeptResult> earlier, Judgement& judgement) {
  const Arguments arguments = ArgumentsOf(*latest.call);
  std::vector<const KeptResult*> comparable;
  std::vector<const KeptResult*> other_seeds;
  for (const KeptResult& kept : earlier) {
    if (kept.call->op != latest.call->op || *kept.call->Input() != *latest.call->Input() ||
        *kept.call->Output() != *latest.call->Output())
      continue;
    const Arguments other = ArgumentsOf(*kept.call);
    const bool offsets_differ = other.offset != arguments.offset && other.offset % 4 == 0 && arguments.offset % 4 == 0;
    if (other.std != arguments.std || (other.seed == arguments.seed && !offsets_differ)) continue;
    comparable.push_back(&kept);
    const auto has_its_seed = [&](const KeptResult* listed) { return ArgumentsOf(*listed->call).seed == other.seed; };
    if (other.seed != arguments.seed && std::ranges::none_of(other_seeds, has_its_seed)) other_seeds.push_back(&kept);
  }
  if (comparable.empty() || latest.outputs[0].empty()) return;
  const Noise noise = NoiseOf(latest, judgement.criteria().product);
  if (!noise.usable) return;

  reports::Measurements measured;
  TestBattery battery(measured.distributions[OperatorDtypeOf(*latest.call)], judgement.criteria());
  for (const KeptResult* kept : std::span(comparable).last(std::min<size_t>(comparable.size(), 2))) {
    // An offset may skip ahead in one stream, so only different seeds must share nothing at all.
    const bool seeds_differ = ArgumentsOf(*kept->call).seed != arguments.seed;
    noise.record.TestAgainst(seeds_differ ? kSeed : kOffset, NoiseOf(*kept, judgement.criteria().product).record,
                             kept->step, seeds_differ, noise.rounding, battery);
  }
  TestStuckElements(latest, other_seeds, noise.rounding, battery);
  battery.Conclude(judgement);
  Merge(judgement.measurements(), measured);
}

class NormalChecker : public ResultChecker {
 public:
  void Check(const CallResult& result, Judgement& judgement) const override { CheckNoise(result, judgement); }

  void CheckAgainst(const KeptResult& latest, std::span<const KeptResult> earlier,
                    Judgement& judgement) const override {
    CompareNoise(latest, earlier, judgement);
  }

  // The vendor's stream, to FLOAT's precision so that no math library's last bit matters.
  Bytes RoundedResult(const Call& call, std::span<const ElementReader> inputs, size_t /*output*/) const override {
    const Tensor& out = *call.Output();
    const DTypeInfo& type = Info(out.dtype);
    const Arguments arguments = ArgumentsOf(call);
    Bytes output(Count(out.shape) * type.Size());
    Cursor means(out.shape, BroadcastStrides(call.Input()->shape, out.shape), 0);
    for (int64_t i = 0; i < Count(out.shape); ++i) {
      const double z = oracle::Round(oracle::kFloat, VendorSample(arguments, type.dtype, i));
      const double mean = LoadValue(Info(call.Input()->dtype), inputs[0](means.Next(), 1), 0).real();
      StorePart(type, output, i, PartBits(type, mean + arguments.std * z));
    }
    return output;
  }
};

}  // namespace

std::shared_ptr<const ResultChecker> MakeChecker() { return std::make_shared<NormalChecker>(); }

}  // namespace opconform::harness::normal
