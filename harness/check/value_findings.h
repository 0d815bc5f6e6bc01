// Keeps the worst wrong element of each kind in a result, and words the violations.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "harness/check/limit_checker.h"
#include "harness/check/reference.h"

namespace opconform::harness {

class ValueFindings {
 public:
  // `limit` is that of the chosen standard.
  ValueFindings(const Reference& reference, const Limit& limit) : reference_(reference), limit_(limit) {}

  // For an element that has passed, which still exercises its rule.
  void NoteKind(ElementKind kind) { seen_[static_cast<size_t>(kind)] = true; }

  // `keep` makes the KeptElement, and is called only if that is needed.
  void Add(const Measured& measured, LimitChecker::Verdict verdict, const auto& keep) {
    std::optional<KeptElement>* kept = PlaceFor(measured, verdict);
    if (kept != nullptr && (!*kept || measured.reading.Ulps() > (*kept)->measured.reading.Ulps())) *kept = keep();
  }

  // `worst` stands for the whole result if that misses a limit on a share or a mean.
  void Report(const LimitChecker& checker, const std::optional<KeptElement>& worst, uint64_t elements,
              Judgement& judgement) const;

 private:
  static constexpr size_t kKinds = static_cast<size_t>(ElementKind::kCopy) + 1;

  const Rule& RuleOf(ElementKind kind) const;
  bool IsFarOff(const Measured& measured) const;
  // Where the worst element like this one is kept; null if none is.
  std::optional<KeptElement>* PlaceFor(const Measured& measured, LimitChecker::Verdict verdict);
  Violation& Violate(const Rule& rule, const char* symptom, const KeptElement& element, const LimitChecker& checker,
                     const std::string& standard, Judgement& judgement) const;

  const Reference& reference_;
  Limit limit_;
  std::array<bool, kKinds> seen_{};
  std::array<std::array<std::optional<KeptElement>, 2>, kKinds> failures_;  // near misses, then far ones
  std::optional<KeptElement> gross_;
  std::vector<std::pair<const Rule*, std::optional<KeptElement>>> deviations_;  // of each rule that was exercised
};

}  // namespace opconform::harness
