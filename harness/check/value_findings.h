// Keeps the worst wrong element of each kind in a result, and words the violations.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "harness/check/input_records.h"
#include "harness/check/limit_checker.h"

namespace opconform::harness {

// An element kept to be shown.
struct KeptElement {
  Measured measured;
  int64_t index;
  Bytes input;
  Bytes output;
};

std::string DescribeTruth(const DTypeInfo& output, const Reading& reading);

class ValueFindings {
 public:
  // `limit` is that of the chosen standard.
  ValueFindings(const Call& call, const InputRecords& records, const ElementMeter& meter, const Limit& limit);

  // For an element that has passed, which still exercises its rule.
  void NoteKind(const oracle::Inputs& inputs, const oracle::Error& error) { seen_[KindOf(inputs, error)] = true; }

  // `keep` makes the KeptElement, and is called only if that is needed.
  void Add(const Measured& measured, LimitChecker::Verdict verdict, const auto& keep) {
    std::optional<KeptElement>* kept = PlaceFor(measured, verdict);
    if (kept != nullptr && (!*kept || measured.reading.Ulps() > (*kept)->measured.reading.Ulps())) *kept = keep();
  }

  // `worst` stands for the whole result if that misses a limit on a share or a mean.
  void Report(const LimitChecker& checker, const KeptElement& worst, uint64_t elements, Judgement& judgement) const;

 private:
  // The kinds of element, each with its own rule.
  enum Kind { kOrdinary, kExact, kSubnormal, kOverflow, kSpecial, kKinds };

  Kind KindOf(const oracle::Inputs& inputs, const oracle::Error& error) const {
    for (size_t i = 0; i < records_.types().size(); ++i) {
      const oracle::Number& x = inputs[i];
      const bool on_an_axis = x.real == 0 || (records_.types()[i]->Parts() == 2 && x.imaginary == 0);
      if (!std::isfinite(x.real) || !std::isfinite(x.imaginary) || (on_an_axis && output_.IsFloating()))
        return kSpecial;
    }
    if (std::isnan(error.truth)) return kSpecial;
    if (output_.IsFloating() && std::abs(error.truth) > meter_.max_finite()) return kOverflow;
    const bool underflows = std::abs(error.truth) < meter_.min_normal() && (error.truth != 0 || !error.exact);
    if (underflows || meter_.HasSubnormalInput(inputs)) return kSubnormal;
    return error.exact ? kExact : kOrdinary;
  }

  Kind KindOf(const Measured& measured) const;
  bool IsFarOff(const Measured& measured) const;
  // Where the worst element like this one is kept; null if none is.
  std::optional<KeptElement>* PlaceFor(const Measured& measured, LimitChecker::Verdict verdict);
  Violation& Violate(const Rule& rule, const char* symptom, const KeptElement& element, const LimitChecker& checker,
                     const std::string& standard, Judgement& judgement) const;

  const Call& call_;
  const InputRecords& records_;
  const ElementMeter& meter_;
  const DTypeInfo& output_;
  Limit limit_;

  std::array<bool, kKinds> seen_{};
  std::array<std::array<std::optional<KeptElement>, 2>, kKinds> failures_;  // near misses, then far ones
  std::optional<KeptElement> gross_;
  std::vector<std::pair<const Rule*, std::optional<KeptElement>>> deviations_;  // of each rule that was exercised
};

}  // namespace opconform::harness
