#include "harness/run/findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/describe.h"
#include "harness/base/rules.h"
#include "harness/base/tensor.h"
#include "harness/base/text.h"
#include "harness/check/attribution.h"
#include "harness/formats/case_file.h"
#include "harness/formats/reproducer.h"
#include "reports/commands.h"

namespace opconform::harness {
namespace {

// Each run of concurrent steps is a loop already.
constexpr int kConcurrentRuns = 20;

struct FindingDraft {
  std::map<FailureKind, ReducedFailure> reduced;  // the best of each sort
  std::vector<DType> dtypes;
  uint64_t occurrences = 0;
  std::map<std::string, double> worst_ulps;
  std::set<const Case*> cases;
  std::map<std::string, reports::Example> examples;  // by dtype
};

using FindingDrafts = std::map<reports::FindingKey, FindingDraft>;

const ReducedFailure& BestOf(const reports::FindingKey& key, const FindingDraft& draft) {
  const ReducedFailure* best = nullptr;
  for (const auto& [kind, failure] : draft.reduced) {
    if (kind.key == key && (best == nullptr || IsBetterExample(failure, *best))) best = &failure;
  }
  return *best;
}

// The cause at the end of the chain.
const reports::FindingKey& RootOf(const reports::FindingKey& key, const Causes& causes) {
  const auto link = causes.find(key);
  return link == causes.end() ? key : RootOf(link->second.key, causes);
}

// For each operator that misplaces values, how unusual a call must be for that. Such a call may show a wrong formula
// too, and then its worst error is not the formula's.
std::map<std::string, int> LeastUnusualMisplacing(const Triage& triage, Product product) {
  std::map<std::string, int> least;
  for (const auto& [group, failure] : triage.reduced) {
    const reports::FindingKey key = KeyOf(failure, product);
    if (!failure.violation.MayBeMisplaced() || key.rule == rules::kUnknownCause.id ||
        IsOfAccuracy(RootOf(key, triage.causes)))
      continue;
    const int unusualness = UnusualnessOf(failure.test_case, failure.violation.step);
    int& known = least.try_emplace(key.op, unusualness).first->second;
    known = std::min(known, unusualness);
  }
  return least;
}

// A formula that is plainly wrong for ordinary inputs is wrong for the other kinds too. Those get no keys of their own,
// so that one waiver covers the formula. Nothing is folded into a mere inaccuracy.
void FoldIntoWrongFormulas(FindingDrafts& by_key, const Causes& causes) {
  for (auto place = by_key.begin(); place != by_key.end();) {
    const reports::FindingKey& key = place->first;
    const auto into = by_key.find({std::string(rules::kAccuracy.id), key.op, key.dtype, key.symptom});
    if (into == by_key.end() || into == place || (!IsOfAccuracy(key) && key.rule != rules::kSize.id) ||
        RootOf(key, causes) != RootOf(into->first, causes) || !BestOf(into->first, into->second).violation.far_off) {
      ++place;
      continue;
    }
    FindingDraft& folded = place->second;
    into->second.reduced.merge(folded.reduced);
    into->second.dtypes.insert(into->second.dtypes.end(), folded.dtypes.begin(), folded.dtypes.end());
    into->second.occurrences += folded.occurrences;
    into->second.cases.merge(folded.cases);
    into->second.examples.merge(folded.examples);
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
  const Case& test_case = best.test_case;
  const Violation& violation = best.violation;
  const reports::Example example = ExampleOf(best);
  const int runs = HasConcurrentSteps(test_case)                      ? kConcurrentRuns
                   : best.reproduction == Reproduction::kIntermittent ? kIntermittentRuns
                                                                      : 1;
  const Request& request = library.request();
  const ReplaySettings settings{request.accuracy,
                                request.soc_name,
                                request.pedantic,
                                runs,
                                SupportFor(test_case, request.support),
                                reports::TargetFlag(request.target.name, request.target.kernel.has_value())};
  reports::Finding finding{.key = key,
                           .severity = violation.severity,
                           .occurrences = draft.cases.empty() ? draft.occurrences : draft.cases.size(),
                           .call = example.call,
                           .expected = example.expected,
                           .actual = example.actual,
                           .reproduction = kReproductions[static_cast<int>(best.reproduction)],
                           .log = best.log,
                           .case_json = CaseFileText({test_case}, settings),
                           .reproducer = Reproducer(test_case, violation, library.product(), runs),
                           .worst_ulps = draft.worst_ulps,
                           .explanation = best.explanation,
                           .examples = std::move(draft.examples)};
  finding.examples.erase(key.dtype);
  if (best.explanation.summary.empty()) finding.explanation.summary = violation.summary;
  if (key.rule == rules::kUnknownCause.id) {
    finding.explanation.summary = fmt::format(
        "The cause is unknown, since this case was not shrunk. It may be {}, or any of: {}. A whole run will tell",
        violation.rule, Join(IdsOf(Features(test_case, violation.step)), ", "));
  }
  finding.explanation.stack = violation.stack;
  if (!request.cases && MayBeAWrongGuess(test_case, violation)) {
    finding.severity = reports::Severity::kWarning;
    finding.guessed = true;
    finding.explanation.summary =
        "The arguments are a guess. If they are valid, this is a defect. To say which calls are, give a file of them "
        "to --cases (this finding's .json is an example), or name a description with --op";
  } else if (!request.cases && finding.severity == reports::Severity::kFailure && finding.explanation.summary.empty() &&
             CallOf(best).op->contract().IsGuess(CallOf(best))) {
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
  draft.dtypes.insert(draft.dtypes.begin(), LeadingDType(CallOf(best)));
  for (const DType dtype : draft.dtypes) {
    if (!Contains(finding.dtypes, Name(dtype))) finding.dtypes.push_back(Name(dtype));
  }
  return finding;
}

}  // namespace

std::map<const Case*, std::vector<reports::FindingKey>> AddFindings(const FailureGroups& groups, const Triage& triage,
                                                                    const LibraryUnderTest& library,
                                                                    reports::Results& results) {
  FindingDrafts drafts;
  FindingDrafts on_guesses;
  const std::map<std::string, int> misplacing = LeastUnusualMisplacing(triage, library.product());
  for (const auto& [key, group] : groups.all()) {
    const ReducedFailure failure = triage.reduced.contains(key) ? triage.reduced.at(key) : Unreduced(group);
    const FailureKind kind = KindOf(failure, library.product());
    const bool is_guessed = kind.guessed && !library.request().cases;
    FindingDraft& draft = (is_guessed ? on_guesses : drafts)[kind.key];
    ReducedFailure& kept = draft.reduced.try_emplace(kind, failure).first->second;
    if (IsBetterExample(failure, kept)) kept = failure;
    draft.dtypes.push_back(key.second);
    draft.occurrences += group.occurrences;
    const bool is_of_formula = IsOfAccuracy(RootOf(kind.key, triage.causes));
    const bool is_mixed = is_of_formula && group.violation.MayBeMisplaced() && misplacing.contains(kind.key.op) &&
                          UnusualnessOf(group.history.back(), group.violation.step) >= misplacing.at(kind.key.op);
    if (!is_mixed) reports::KeepLargest(draft.worst_ulps, group.worst_ulps);
    draft.cases.insert(group.cases.begin(), group.cases.end());
    const std::string dtype = Name(key.second);
    const reports::Example example =
        failure.examples.contains(dtype) ? failure.examples.at(dtype) : ExampleOf(Unreduced(group));
    reports::Example& shortest = draft.examples.try_emplace(dtype, example).first->second;
    if (example.call.size() < shortest.call.size()) shortest = example;
    // Only values that are known to be misplaced stay out of the figures.
    if ((is_of_formula && !is_mixed) || kind.key.rule == rules::kUnknownCause.id)
      Merge(results.measurements, group.withheld);
  }
  for (const auto& [key, draft] : drafts) {
    for (const auto& [kind, failure] : draft.reduced) {
      if (IsOfAccuracy(key)) Merge(results.measurements, {.accuracy = failure.accuracy});
    }
  }
  FoldIntoWrongFormulas(drafts, triage.causes);
  FoldIntoWrongFormulas(on_guesses, triage.causes);
  // A guess adds nothing to a failure that is known. It is graver than a warning.
  for (auto& [key, draft] : on_guesses) {
    if (!drafts.contains(key) || BestOf(key, drafts.at(key)).violation.severity != reports::Severity::kFailure)
      drafts[key] = std::move(draft);
  }

  results.findings.clear();
  std::map<const Case*, std::vector<reports::FindingKey>> by_case;
  for (const auto& [key, draft] : drafts) {
    reports::Finding& finding = results.findings.emplace_back(ToFinding(key, draft, library));
    if (const auto link = triage.causes.find(key); link != triage.causes.end()) {
      finding.cause = link->second;
      if (!drafts.contains(finding.cause->key)) finding.cause->key = RootOf(key, triage.causes);
    }
    const auto is_unknown = [](const auto& id) { return id == rules::kUnknownCause.id; };
    if (is_unknown(key.rule) && std::ranges::none_of(results.rules, is_unknown, &reports::Rule::id))
      results.rules.push_back(RecordOf(rules::kUnknownCause));
    for (const Case* test_case : draft.cases) by_case[test_case].push_back(key);
  }
  return by_case;
}

}  // namespace opconform::harness
