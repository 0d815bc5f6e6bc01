#include "harness/run/triage.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <nlohmann/json.hpp>
#include <numeric>

#include "harness/cases/case_json.h"
#include "harness/cases/describe.h"
#include "harness/cases/reproducer.h"
#include "harness/cases/view.h"
#include "harness/judge/attribution.h"
#include "harness/operators/review.h"
#include "harness/operators/rules.h"

namespace opconform::harness {
namespace {

// In timeouts. What is left when they are spent is filed with a sibling, or reported as it was found.
constexpr int kTriageBudget = 6;
constexpr Seconds kLeastTriageBudget{60};

// Wrong values of different sorts may be different bugs, even under one key.
struct Sort {
  reports::FindingKey key;
  bool far_off;
  bool extreme_attribute;
  auto operator<=>(const Sort&) const = default;
};

struct Filed {
  std::map<Sort, Exhibit> exhibits;  // the best of each sort
  std::vector<DType> dtypes;
  uint64_t occurrences = 0;
};

using Files = std::map<reports::FindingKey, Filed>;
using Lineup = std::vector<std::pair<Suspects::Key, Suspect>>;

// A suspect that there was no time for takes the exhibit of its eldest sibling, which differs from it only in dtype.
std::vector<std::optional<Exhibit>> InvestigateEachAlone(const Lineup& lineup, const Subject& subject,
                                                         Deadline deadline) {
  std::vector<size_t> eldest(lineup.size());
  for (size_t i = 0; i < lineup.size(); ++i)
    eldest[i] = i > 0 && lineup[i].first.first == lineup[i - 1].first.first ? eldest[i - 1] : i;
  std::vector<size_t> order(lineup.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return std::pair(eldest[i] != i, i); });

  std::vector<std::optional<Exhibit>> exhibits(lineup.size());
  subject.InParallel(lineup.size(), [&](size_t turn, int slot) {
    exhibits[order[turn]] = InvestigateAlone(lineup[order[turn]].second, subject, slot, deadline);
  });
  for (size_t i = 0; i < lineup.size(); ++i) {
    if (exhibits[i] && exhibits[i]->reproduction == Reproduction::kNotRetried) exhibits[i] = exhibits[eldest[i]];
  }
  return exhibits;
}

// What a case looks like says nothing of a fault that it does not show by itself. So for each operator and symptom
// only one of those is pursued, the one with the shortest history, and it stands for them all.
std::vector<Exhibit> InvestigateAll(const Lineup& lineup, const Subject& subject, Deadline deadline) {
  std::vector<std::optional<Exhibit>> alone = InvestigateEachAlone(lineup, subject, deadline);
  std::map<std::pair<std::string, std::string>, std::vector<size_t>> by_symptom;
  std::vector<Exhibit> exhibits(lineup.size());
  for (size_t i = 0; i < lineup.size(); ++i) {
    const Suspect& suspect = lineup[i].second;
    if (alone[i]) {
      exhibits[i] = *std::move(alone[i]);
    } else {
      by_symptom[{suspect.history.back().steps[suspect.violation.step].op, suspect.violation.symptom}].push_back(i);
    }
  }
  subject.InParallel(by_symptom.size(), [&](size_t turn, int slot) {
    const std::vector<size_t>& group = std::next(by_symptom.begin(), static_cast<int>(turn))->second;
    const size_t shortest = std::ranges::min(group, {}, [&](size_t i) {
      return std::pair(lineup[i].second.violation.severity, lineup[i].second.history.size());
    });
    const Exhibit exhibit = InvestigateWithHistory(lineup[shortest].second, subject, slot, deadline);
    for (const size_t i : group) exhibits[i] = exhibit;
  });
  return exhibits;
}

reports::FindingKey KeyOf(const Exhibit& exhibit, Product product) {
  const Call& call = exhibit.test_case.steps[exhibit.violation.step];
  const bool by_chance = exhibit.reproduction == Reproduction::kIntermittent &&
                         (exhibit.violation.cause_unknown || exhibit.violation.symptom == symptoms::kDiffers);
  return {
      by_chance ? std::string(rules::kDeterminism.id) : RuleToFileUnder(exhibit.test_case, exhibit.violation, product),
      call.op, Name(LeadingDType(call)), exhibit.violation.symptom};
}

bool IsBetterEvidence(const Exhibit& a, const Exhibit& b) {
  const auto merit = [](const Exhibit& exhibit) {
    return std::tuple(exhibit.violation.severity, exhibit.reproduction, exhibit.test_case.steps.size(),
                      Size(exhibit.test_case), !exhibit.violation.far_off, -exhibit.violation.ulps);
  };
  return merit(a) < merit(b);
}

Sort SortOf(const Exhibit& exhibit, Product product) {
  const Violation& violation = exhibit.violation;
  return {KeyOf(exhibit, product), violation.far_off, IsInaccurateAtAnExtreme(exhibit.test_case, violation)};
}

bool IsOfAccuracy(const reports::FindingKey& key) { return key.rule.starts_with("accuracy."); }

const Exhibit& BestOf(const reports::FindingKey& key, const Filed& filed) {
  const Exhibit* best = nullptr;
  for (const auto& [sort, exhibit] : filed.exhibits) {
    if (sort.key == key && (best == nullptr || IsBetterEvidence(exhibit, *best))) best = &exhibit;
  }
  return *best;
}

// A formula that is plainly wrong for ordinary inputs is wrong for the other kinds too, and is still one bug. Mere
// inaccuracy absorbs nothing, since users waive it.
void FoldIntoWrongFormulas(Files& by_key) {
  for (auto place = by_key.begin(); place != by_key.end();) {
    reports::FindingKey ordinary = place->first;
    ordinary.rule = rules::kAccuracy.id;
    const auto into = IsOfAccuracy(place->first) ? by_key.find(ordinary) : by_key.end();
    if (into == by_key.end() || into == place || !BestOf(ordinary, into->second).violation.far_off) {
      ++place;
      continue;
    }
    Filed& folded = place->second;
    into->second.exhibits.merge(folded.exhibits);
    into->second.dtypes.insert(into->second.dtypes.end(), folded.dtypes.begin(), folded.dtypes.end());
    into->second.occurrences += folded.occurrences;
    place = by_key.erase(place);
  }
}

Json ReplaySettings(const Subject& subject, int runs) {
  const Request& request = subject.request();
  Json settings = {
      {"accuracy", request.accuracy.starts_with('{') ? Json::parse(request.accuracy) : Json(request.accuracy)}};
  if (!request.soc_name.empty()) settings["soc"] = request.soc_name;
  if (request.pedantic) settings["pedantic"] = true;
  if (runs > 1) settings["runs"] = runs;
  return settings;
}

reports::Finding ToFinding(const reports::FindingKey& key, Filed filed, const Subject& subject) {
  constexpr const char* kReproductions[] = {"confirmed", "needs earlier calls", kIntermittent, kNotRetried};
  const Exhibit& best = BestOf(key, filed);
  const auto& [test_case, violation, log, reproduction] = best;
  const int runs = reproduction == Reproduction::kIntermittent ? kIntermittentRuns : 1;
  const Json settings = ReplaySettings(subject, runs);
  reports::Finding finding{
      .key = key,
      .severity = violation.severity,
      .occurrences = filed.occurrences,
      .call = Describe(test_case),
      .expected = (test_case.steps.size() > 1 ? "in step " + std::to_string(violation.step + 1) + ", " : "") +
                  violation.expected,
      .actual = violation.actual,
      .reproduction = kReproductions[static_cast<int>(reproduction)],
      .log = log,
      .case_json = CaseFileText({test_case}, &settings),
      .reproducer = Reproducer(test_case, violation, subject.product(), runs)};
  for (const auto& [sort, other] : filed.exhibits) {
    if (&other == &best || !IsOfAccuracy(key)) continue;
    finding.related.push_back(fmt::format("{} [{}]: expected {}; got {}", Describe(other.test_case), sort.key.rule,
                                          other.violation.expected, other.violation.actual));
  }
  filed.dtypes.insert(filed.dtypes.begin(), LeadingDType(test_case.steps[violation.step]));
  for (const DType dtype : filed.dtypes) {
    if (!Contains(finding.dtypes, Name(dtype))) finding.dtypes.push_back(Name(dtype));
  }
  return finding;
}

}  // namespace

Exhibits Investigate(const Suspects& suspects, const Subject& subject) {
  const Deadline deadline = Activity::Clock::now() + std::max(kTriageBudget * subject.timeout(), kLeastTriageBudget);
  const Lineup lineup(suspects.all().begin(), suspects.all().end());
  const std::vector<Exhibit> exhibits = InvestigateAll(lineup, subject, deadline);
  std::map<Sort, std::vector<size_t>> by_sort;
  for (size_t i = 0; i < lineup.size(); ++i) {
    if (exhibits[i].reproduction != Reproduction::kNotRetried)
      by_sort[SortOf(exhibits[i], subject.product())].push_back(i);
  }

  // Only the best of each sort is worth running again. It then stands for them all, since proving unsteady changes its
  // key.
  Exhibits best;
  std::mutex mutex;
  subject.InParallel(by_sort.size(), [&](size_t turn, int slot) {
    const std::vector<size_t>& group = std::next(by_sort.begin(), static_cast<int>(turn))->second;
    Exhibit exhibit = exhibits[std::ranges::min(
        group, [&](size_t a, size_t b) { return IsBetterEvidence(exhibits[a], exhibits[b]); })];
    CheckSteadiness(exhibit, subject, slot, deadline);
    const std::scoped_lock lock(mutex);
    for (const size_t i : group) best.emplace(lineup[i].first, exhibit);
  });
  return best;
}

std::vector<reports::Finding> FindingsOf(const Suspects& suspects, const Exhibits& exhibits, const Subject& subject) {
  Files files;
  for (const auto& [key, suspect] : suspects.all()) {
    const Exhibit exhibit = exhibits.contains(key) ? exhibits.at(key) : AsFound(suspect);
    const Sort sort = SortOf(exhibit, subject.product());
    Filed& file = files[sort.key];
    Exhibit& kept = file.exhibits.try_emplace(sort, exhibit).first->second;
    if (IsBetterEvidence(exhibit, kept)) kept = exhibit;
    file.dtypes.push_back(key.second);
    file.occurrences += suspect.occurrences;
  }
  FoldIntoWrongFormulas(files);

  std::vector<reports::Finding> findings;
  for (const auto& [key, filed] : files) findings.push_back(ToFinding(key, filed, subject));
  return findings;
}

}  // namespace opconform::harness
