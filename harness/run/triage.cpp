#include "harness/run/triage.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "harness/check/attribution.h"
#include "harness/formats/case_file.h"
#include "harness/formats/reproducer.h"
#include "harness/model/describe.h"
#include "harness/model/review.h"
#include "harness/model/rules.h"
#include "harness/model/tensor.h"
#include "harness/operators/python/python.h"
#include "harness/run/explain.h"
#include "reports/finding_text.h"

namespace opconform::harness {
namespace {

// Each run of concurrent steps is a loop already.
constexpr int kConcurrentRuns = 20;

// Wrong values of different kinds may be different bugs, even under one key.
struct FailureKind {
  reports::FindingKey key;
  bool far_off;
  bool extreme_attribute;
  bool guessed;
  auto operator<=>(const FailureKind&) const = default;
};

struct FindingDraft {
  std::map<FailureKind, ReducedFailure> reduced;  // the best of each sort
  std::vector<DType> dtypes;
  uint64_t occurrences = 0;
  std::map<std::string, double> worst_ulps;
  std::set<const Case*> cases;
};

using FindingDrafts = std::map<reports::FindingKey, FindingDraft>;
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
  const Outcome outcome = failure.violation.symptom == symptoms::kHang
                              ? Outcome()
                              : library.StartWorker(slot)->Run(watched, library.LimitFor(watched, library.timeout()));
  failure.test_case = WithStoredValues(WithOutputShapes(failure.test_case, outcome.inferred), failure.violation,
                                       outcome.details, library.product());
} catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the finding stands, and its replay says what it lacks
}

reports::FindingKey KeyOf(const ReducedFailure& failure, Product product) {
  const Call& call = failure.test_case.steps[failure.violation.step];
  const bool raced = IsConcurrent(failure.test_case, failure.violation.step);
  const bool differs = failure.violation.symptom == symptoms::kDiffers;
  const bool by_chance =
      failure.reproduction == Reproduction::kIntermittent && !raced && (failure.violation.cause_unknown || differs);
  // Whether a race spoils the first result or a later one is chance, and must not change the key.
  const std::string symptom = raced && differs ? symptoms::kWrongValue : failure.violation.symptom;
  std::string rule = RuleToFileUnder(failure.test_case, failure.violation, product);
  if (failure.needs_several_elements && rule == failure.violation.rule) rule = rules::kSize.id;
  return {by_chance ? std::string(rules::kDeterminism.id) : rule, call.op->name(), Name(LeadingDType(call)), symptom};
}

FailureKind KindOf(const ReducedFailure& failure, Product product) {
  const Violation& violation = failure.violation;
  return {KeyOf(failure, product), violation.far_off, IsInaccurateAtAnExtreme(failure.test_case, violation),
          MayBeAWrongGuess(failure.test_case, violation)};
}

const ReducedFailure& BestOf(const reports::FindingKey& key, const FindingDraft& draft) {
  const ReducedFailure* best = nullptr;
  for (const auto& [kind, failure] : draft.reduced) {
    if (kind.key == key && (best == nullptr || IsBetterExample(failure, *best))) best = &failure;
  }
  return *best;
}

// A wrong formula comes close in some long rows by chance, and no shorter part of such a row does.
bool IsNearMissInARow(const reports::FindingKey& key, const FindingDraft& draft) {
  return key.rule == rules::kSize.id && std::ranges::all_of(draft.reduced, [](const auto& each) {
           const ReducedFailure& failure = each.second;
           return !failure.violation.far_off &&
                  failure.test_case.steps[failure.violation.step].op->signature().names_axes;
         });
}

// A formula that is plainly wrong for ordinary inputs is wrong for the other kinds too, and is still one bug. Nothing
// is folded into a mere inaccuracy, since users waive those.
void FoldIntoWrongFormulas(FindingDrafts& by_key) {
  for (auto place = by_key.begin(); place != by_key.end();) {
    reports::FindingKey ordinary = place->first;
    ordinary.rule = rules::kAccuracy.id;
    const auto into = IsOfAccuracy(place->first) || IsNearMissInARow(place->first, place->second)
                          ? by_key.find(ordinary)
                          : by_key.end();
    if (into == by_key.end() || into == place || !BestOf(ordinary, into->second).violation.far_off) {
      ++place;
      continue;
    }
    FindingDraft& folded = place->second;
    into->second.reduced.merge(folded.reduced);
    into->second.dtypes.insert(into->second.dtypes.end(), folded.dtypes.begin(), folded.dtypes.end());
    into->second.occurrences += folded.occurrences;
    into->second.cases.merge(folded.cases);
    reports::KeepLargest(into->second.worst_ulps, folded.worst_ulps);
    place = by_key.erase(place);
  }
}

// A case file carries the descriptions of its own operators only, so it must not name others. An empty declaration
// would demand everything.
Support SupportFor(const Case& test_case, const Support& support) {
  Support own;
  for (const Call& call : test_case.steps) {
    if (const auto declared = support.find(call.op->name()); declared != support.end()) own.insert(*declared);
  }
  return own.empty() ? support : own;
}

reports::Finding ToFinding(const reports::FindingKey& key, FindingDraft draft, const LibraryUnderTest& library) {
  constexpr const char* kReproductions[] = {"confirmed", "needs earlier calls", kIntermittent, kNotRetried};
  const ReducedFailure& best = BestOf(key, draft);
  const auto& [test_case, violation, log, reproduction, needs_several_elements, explanation] = best;
  const int runs = HasConcurrentSteps(test_case)                 ? kConcurrentRuns
                   : reproduction == Reproduction::kIntermittent ? kIntermittentRuns
                                                                 : 1;
  const Request& request = library.request();
  const ReplaySettings settings{request.accuracy,
                                request.soc_name,
                                request.pedantic,
                                runs,
                                SupportFor(test_case, request.support),
                                reports::TargetFlag(request.target.name, request.target.kernel.has_value())};
  reports::Finding finding{
      .key = key,
      .severity = violation.severity,
      .occurrences = draft.cases.empty() ? draft.occurrences : draft.cases.size(),
      .call = Describe(test_case),
      .expected = (test_case.steps.size() > 1 ? "in step " + std::to_string(violation.step + 1) + ", " : "") +
                  violation.expected,
      .actual = violation.actual,
      .reproduction = kReproductions[static_cast<int>(reproduction)],
      .log = log,
      .case_json = CaseFileText({test_case}, settings),
      .reproducer = Reproducer(test_case, violation, library.product(), runs),
      .worst_ulps = draft.worst_ulps,
      .explanation = explanation};
  if (explanation.summary.empty()) finding.explanation.summary = violation.summary;
  finding.explanation.stack = violation.stack;
  if (!request.cases && MayBeAWrongGuess(test_case, violation)) {
    finding.severity = reports::Severity::kWarning;
    finding.guessed = true;
    finding.explanation.summary =
        "The arguments are a guess. If they are valid, this is a defect. To say which calls are, give a file of them "
        "to --cases (this finding's .json is an example), or name a description with --op";
  } else if (!request.cases && finding.severity == reports::Severity::kFailure && finding.explanation.summary.empty() &&
             test_case.steps[violation.step].op->contract().IsGuess(test_case.steps[violation.step])) {
    finding.explanation.summary =
        "The arguments are a guess, which the tiling function accepts. If your documentation excludes them, refuse "
        "them there";
  }
  for (const auto& [kind, other] : draft.reduced) {
    finding.far_off |= kind.far_off || (key.symptom == symptoms::kWrongValue && other.violation.inputs.empty() &&
                                        other.violation.ulps == 0);
    reports::KeepLargest(finding.worst_ulps, GroupOf({&other.test_case, 1}, other.violation, "").worst_ulps);
    if (&other == &best || !IsOfAccuracy(key)) continue;
    finding.related.push_back(fmt::format("{} [{}]: expected {}; got {}", Describe(other.test_case), kind.key.rule,
                                          other.violation.expected, other.violation.actual));
  }
  draft.dtypes.insert(draft.dtypes.begin(), LeadingDType(test_case.steps[violation.step]));
  for (const DType dtype : draft.dtypes) {
    if (!Contains(finding.dtypes, Name(dtype))) finding.dtypes.push_back(Name(dtype));
  }
  return finding;
}

}  // namespace

ReducedFailures ReduceAll(const FailureGroups& groups, const LibraryUnderTest& library) {
  // This division, and so what each worker has run, does not depend on the number of jobs.
  std::map<std::tuple<std::string, std::string, bool>, Groups> by_symptom;
  for (const auto& entry : groups.all()) {
    const auto& [key, group] = entry;
    by_symptom[{std::get<0>(key.first), group.violation.symptom,
                MayBeAWrongGuess(group.history.back(), group.violation)}]
        .push_back(&entry);
  }

  ReducedFailures best;
  std::mutex mutex;
  library.InParallel(by_symptom.size(), [&](size_t turn, int slot) {
    const Groups& alike = std::next(by_symptom.begin(), static_cast<int>(turn))->second;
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
      FailureReducer(library, slot).CheckRepeatability(failure);
      failure.explanation = Explain(failure, library, slot);
      StoreValues(failure, library, slot);
      const std::scoped_lock lock(mutex);
      for (const size_t i : members) best.emplace(alike[i]->first, failure);
    }
  });
  return best;
}

std::map<const Case*, std::vector<reports::FindingKey>> AddFindings(const FailureGroups& groups,
                                                                    const ReducedFailures& reduced,
                                                                    const LibraryUnderTest& library,
                                                                    reports::Results& results) {
  FindingDrafts drafts;
  FindingDrafts on_guesses;
  for (const auto& [key, group] : groups.all()) {
    const ReducedFailure failure = reduced.contains(key) ? reduced.at(key) : Unreduced(group);
    const FailureKind kind = KindOf(failure, library.product());
    const bool is_guessed = kind.guessed && !library.request().cases;
    FindingDraft& draft = (is_guessed ? on_guesses : drafts)[kind.key];
    ReducedFailure& kept = draft.reduced.try_emplace(kind, failure).first->second;
    if (IsBetterExample(failure, kept)) kept = failure;
    draft.dtypes.push_back(key.second);
    draft.occurrences += group.occurrences;
    reports::KeepLargest(draft.worst_ulps, group.worst_ulps);
    draft.cases.insert(group.cases.begin(), group.cases.end());
    if (IsOfAccuracy(kind.key)) Merge(results.measurements, group.withheld);
  }
  FoldIntoWrongFormulas(drafts);
  FoldIntoWrongFormulas(on_guesses);
  // A guess adds nothing to a failure that is known. It is graver than a warning.
  for (auto& [key, draft] : on_guesses) {
    if (!drafts.contains(key) || BestOf(key, drafts.at(key)).violation.severity != reports::Severity::kFailure)
      drafts[key] = std::move(draft);
  }

  results.findings.clear();
  std::map<const Case*, std::vector<reports::FindingKey>> by_case;
  for (const auto& [key, draft] : drafts) {
    results.findings.push_back(ToFinding(key, draft, library));
    for (const Case* test_case : draft.cases) by_case[test_case].push_back(key);
  }
  return by_case;
}

}  // namespace opconform::harness
