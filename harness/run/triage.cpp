#include "harness/run/triage.h"

#include <algorithm>
#include <mutex>

#include "harness/base/review.h"
#include "harness/base/rules.h"
#include "harness/base/tensor.h"
#include "harness/check/attribution.h"
#include "harness/operators/python/python.h"
#include "harness/run/explain.h"

namespace opconform::harness {
namespace {

using Groups = std::vector<const std::pair<const FailureGroups::Key, FailureGroup>*>;

// Reduces the failures of one operator with one symptom. In the result, each stands where its group does.
std::vector<ReducedFailure> Reduce(const Groups& groups, const LibraryUnderTest& library, int slot) {
  const auto first_alike = [&](size_t i) {
    while (i > 0 && groups[i - 1]->first.first == groups[i]->first.first) --i;
    return i;
  };
  // The first dtype of each kind goes first. If the budget runs out, the other dtypes reuse its reduced case.
  std::vector<std::optional<ReducedFailure>> alone(groups.size());
  std::optional<FailureReducer> reducer(std::in_place, library, slot);
  for (const bool is_first : {true, false}) {
    for (size_t i = 0; i < groups.size(); ++i) {
      if (is_first != (first_alike(i) == i)) continue;
      alone[i] = reducer->Alone(groups[i]->second);
      if (alone[i] && alone[i]->reproduction == Reproduction::kNotRetried) alone[i] = alone[first_alike(i)];
    }
  }

  // Of those that need earlier calls, reduce only the one with the shortest history.
  const FailureGroup* shortest = nullptr;
  const auto rank = [](const FailureGroup& group) { return std::pair(group.violation.severity, group.history.size()); };
  for (size_t i = 0; i < groups.size(); ++i) {
    if (!alone[i] && (shortest == nullptr || rank(groups[i]->second) < rank(*shortest))) shortest = &groups[i]->second;
  }
  const ReducedFailure with_history =
      shortest == nullptr ? ReducedFailure() : reducer.emplace(library, slot).WithHistory(*shortest);
  std::vector<ReducedFailure> reduced;
  reduced.reserve(alone.size());
  for (const std::optional<ReducedFailure>& failure : alone) reduced.push_back(failure.value_or(with_history));
  return reduced;
}

// Only a run shows what a call reads from a shared buffer or an overlapping view, and the shapes that a kernel infers.
void StoreValues(ReducedFailure& failure, const LibraryUnderTest& library, int slot) try {
  if (!UsesPython(failure.test_case) || interrupted) return;
  Case watched = failure.test_case;
  watched.wants_details = true;
  const Outcome outcome =
      failure.violation.symptom == symptoms::kHang ? Outcome() : library.Run(*library.StartWorker(slot), watched);
  failure.test_case = WithStoredValues(WithOutputShapes(failure.test_case, outcome.inferred), failure.violation,
                                       outcome.details, library.product());
} catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the finding stands, and its replay says what it lacks
}

}  // namespace

reports::FindingKey KeyOf(const ReducedFailure& failure, Product product) {
  const Call& call = CallOf(failure);
  const bool raced = IsConcurrent(failure.test_case, failure.violation.step);
  const bool differs = failure.violation.symptom == symptoms::kDiffers;
  const bool by_chance =
      failure.reproduction == Reproduction::kIntermittent && !raced && (failure.violation.cause_unknown || differs);
  // Whether a race spoils the first result or a later one is chance, and must not change the key.
  const std::string symptom = raced && differs ? symptoms::kWrongValue : failure.violation.symptom;
  std::string rule = RuleToFileUnder(failure.test_case, failure.violation, product);
  if (failure.needs_several_elements && rule == failure.violation.rule) rule = rules::kSize.id;
  const auto is_filed_under = [&](const Rule* feature) { return feature->id == rule; };
  if (failure.reproduction == Reproduction::kNotRetried && rule != failure.violation.rule &&
      (symptom == symptoms::kWrongValue ||
       std::ranges::any_of(Features(failure.test_case, failure.violation.step), is_filed_under)))
    rule = rules::kUnknownCause.id;
  return {by_chance ? std::string(rules::kDeterminism.id) : rule, call.op->name(), Name(LeadingDType(call)), symptom};
}

FailureKind KindOf(const ReducedFailure& failure, Product product) {
  const Violation& violation = failure.violation;
  return {KeyOf(failure, product), violation.far_off, IsInaccurateAtAnExtreme(failure.test_case, violation),
          MayBeAWrongGuess(failure.test_case, violation)};
}

ReducedFailures ReduceAll(const FailureGroups& groups, const LibraryUnderTest& library) {
  // This division, and so what each worker has run, does not depend on the number of jobs.
  std::map<std::tuple<std::string, std::string, bool>, Groups> by_symptom;
  for (const auto& entry : groups.all()) {
    const auto& [key, group] = entry;
    by_symptom[{std::get<0>(key.first), group.violation.symptom,
                MayBeAWrongGuess(group.history.back(), group.violation)}]
        .push_back(&entry);
  }

  std::vector<const Groups*> turns;
  turns.reserve(by_symptom.size());
  for (const auto& [symptom, alike] : by_symptom) turns.push_back(&alike);

  ReducedFailures best;
  std::mutex mutex;
  library.InParallel(by_symptom.size(), [&](size_t turn, int slot) {
    const Groups& alike = *turns[turn];
    const std::vector<ReducedFailure> reduced = Reduce(alike, library, slot);
    std::map<FailureKind, std::vector<size_t>> by_kind;
    for (size_t i = 0; i < alike.size(); ++i) {
      if (reduced[i].reproduction != Reproduction::kNotRetried) {
        by_kind[KindOf(reduced[i], library.product())].push_back(i);
      } else if (ReducedFailure failure = Unreduced(alike[i]->second); UsesPython(failure.test_case)) {
        StoreValues(failure, library, slot);
        const std::scoped_lock lock(mutex);
        best.emplace(alike[i]->first, failure);
      }
    }
    // Run only the best of each kind again. It replaces the others, since an intermittent failure gets another key.
    for (const auto& [kind, members] : by_kind) {
      ReducedFailure failure = reduced[std::ranges::min(
          members, [&](size_t a, size_t b) { return IsBetterExample(reduced[a], reduced[b]); })];
      for (const size_t i : members) failure.examples.insert(reduced[i].examples.begin(), reduced[i].examples.end());
      {
        FailureReducer reducer(library, slot);
        reducer.CheckRepeatability(failure);
        std::set<DType> dtypes;
        for (const size_t i : members) dtypes.insert(alike[i]->first.second);
        for (const DType dtype : dtypes) reducer.AddExample(failure, dtype);
      }
      failure.explanation = Explain(failure, library, slot);
      StoreValues(failure, library, slot);
      const std::scoped_lock lock(mutex);
      for (const size_t i : members) best.emplace(alike[i]->first, failure);
    }
  });
  return best;
}

}  // namespace opconform::harness
