#include "harness/run/triage.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "harness/cases/case_json.h"
#include "harness/cases/describe.h"
#include "harness/cases/reproducer.h"
#include "harness/cases/view.h"
#include "harness/judge/attribution.h"
#include "harness/operators/review.h"
#include "harness/operators/rules.h"
#include "harness/run/inquiry.h"

namespace opconform::harness {
namespace {

// In timeouts. What is left when they are spent is filed with a sibling, or reported as it was found.
constexpr int kTriageBudget = 6;
constexpr Seconds kLeastTriageBudget{60};
// How often a replay or a reproducer tries a fault that comes and goes.
constexpr int kIntermittentRuns = 200;

struct Filed {
  Exhibit exhibit;
  std::vector<DType> dtypes;
  uint64_t occurrences = 0;

  void Absorb(const Filed& other) {
    dtypes.insert(dtypes.end(), other.dtypes.begin(), other.dtypes.end());
    occurrences += other.occurrences;
  }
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

Files FileByKey(const std::vector<Filed>& filings, Product product) {
  Files files;
  for (const Filed& filed : filings) {
    Filed& file = files.try_emplace(KeyOf(filed.exhibit, product), Filed{filed.exhibit}).first->second;
    if (IsBetterEvidence(filed.exhibit, file.exhibit)) file.exhibit = filed.exhibit;
    file.Absorb(filed);
  }
  return files;
}

// A formula that is plainly wrong for ordinary inputs is wrong for the other kinds too, and is still one bug. Mere
// inaccuracy absorbs nothing, since users waive it.
void FoldIntoWrongFormulas(Files& by_key) {
  for (auto place = by_key.begin(); place != by_key.end();) {
    reports::FindingKey ordinary = place->first;
    ordinary.rule = rules::kAccuracy.id;
    const auto into = place->first.rule.starts_with("accuracy.") ? by_key.find(ordinary) : by_key.end();
    if (into == by_key.end() || into == place || !into->second.exhibit.violation.far_off) {
      ++place;
      continue;
    }
    into->second.Absorb(place->second);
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
  constexpr const char* kReproductions[] = {"confirmed", "needs earlier calls", "intermittent", "not retried"};
  const auto& [test_case, violation, log, reproduction] = filed.exhibit;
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
  filed.dtypes.insert(filed.dtypes.begin(), LeadingDType(test_case.steps[violation.step]));
  for (const DType dtype : filed.dtypes) {
    if (!Contains(finding.dtypes, Name(dtype))) finding.dtypes.push_back(Name(dtype));
  }
  return finding;
}

}  // namespace

void Suspects::Add(Suspect suspect, Product product) {
  const Violation& violation = suspect.violation;
  const Case& test_case = suspect.history.back();
  const Call& call = test_case.steps[violation.step];
  const Key key = {{call.op, violation.symptom, violation.rule, RuleToFileUnder(test_case, violation, product),
                    violation.severity, violation.far_off},
                   LeadingDType(call)};
  Add(key, std::move(suspect));
}

void Suspects::Add(const Key& key, Suspect suspect) {
  const auto [place, added] = suspects_.try_emplace(key, suspect);
  if (added) return;
  Suspect& kept = place->second;
  const uint64_t occurrences = kept.occurrences + suspect.occurrences;
  // Of near misses the worst tells most; of anything else, the smallest.
  const auto merit = [](const Suspect& s) {
    return std::pair(s.violation.far_off ? 0 : -s.violation.ulps, Size(s.history.back()));
  };
  if (merit(suspect) < merit(kept)) kept = std::move(suspect);
  kept.occurrences = occurrences;
}

void Suspects::Merge(const Suspects& more) {
  for (const auto& [key, suspect] : more.suspects_) Add(key, suspect);
}

std::vector<reports::Finding> Triage(const Suspects& suspects, const Subject& subject) {
  const Deadline deadline = Activity::Clock::now() + std::max(kTriageBudget * subject.timeout(), kLeastTriageBudget);
  const Lineup lineup(suspects.all().begin(), suspects.all().end());
  const std::vector<Exhibit> exhibits = InvestigateAll(lineup, subject, deadline);
  std::vector<Filed> filings;
  filings.reserve(lineup.size());
  for (size_t i = 0; i < lineup.size(); ++i)
    filings.push_back({exhibits[i], {lineup[i].first.second}, lineup[i].second.occurrences});

  // Only one of each key is worth running again, but proving unsteady changes its key.
  Files files = FileByKey(filings, subject.product());
  filings.clear();
  for (auto& [key, filed] : files) filings.push_back(std::move(filed));
  subject.InParallel(filings.size(),
                     [&](size_t i, int slot) { CheckSteadiness(filings[i].exhibit, subject, slot, deadline); });
  files = FileByKey(filings, subject.product());
  FoldIntoWrongFormulas(files);

  std::vector<reports::Finding> findings;
  for (const auto& [key, filed] : files) findings.push_back(ToFinding(key, filed, subject));
  return findings;
}

}  // namespace opconform::harness
