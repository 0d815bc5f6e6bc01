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
};

reports::FindingKey KeyOf(const Exhibit& exhibit, Product product) {
  const Call& call = exhibit.test_case.steps[exhibit.violation.step];
  return {RuleToFileUnder(exhibit.test_case, exhibit.violation, product), call.op, Name(LeadingDType(call)),
          exhibit.violation.symptom};
}

bool IsBetterEvidence(const Exhibit& a, const Exhibit& b) {
  const auto merit = [](const Exhibit& exhibit) {
    return std::tuple(exhibit.violation.severity, exhibit.reproduction, exhibit.test_case.steps.size(),
                      Size(exhibit.test_case), !exhibit.violation.far_off, -exhibit.violation.ulps);
  };
  return merit(a) < merit(b);
}

// A formula that is plainly wrong for ordinary inputs is wrong for the other kinds too, and is still one bug. Mere
// inaccuracy absorbs nothing, since users waive it.
void FoldIntoWrongFormulas(std::map<reports::FindingKey, Filed>& by_key) {
  for (auto place = by_key.begin(); place != by_key.end();) {
    reports::FindingKey ordinary = place->first;
    ordinary.rule = rules::kAccuracy.id;
    const auto into = place->first.rule.starts_with("accuracy.") ? by_key.find(ordinary) : by_key.end();
    if (into == by_key.end() || into == place || !into->second.exhibit.violation.far_off) {
      ++place;
      continue;
    }
    std::ranges::copy(place->second.dtypes, std::back_inserter(into->second.dtypes));
    into->second.occurrences += place->second.occurrences;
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
  const std::vector<std::pair<Suspects::Key, Suspect>> all(suspects.all().begin(), suspects.all().end());
  // Each suspect's eldest sibling differs from it only in dtype. The eldest go first, in case time runs out.
  std::vector<size_t> eldest(all.size());
  for (size_t i = 0; i < all.size(); ++i)
    eldest[i] = i > 0 && all[i].first.first == all[i - 1].first.first ? eldest[i - 1] : i;
  std::vector<size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(order, [&](size_t i) { return eldest[i] == i; });

  const Deadline deadline = Activity::Clock::now() + std::max(kTriageBudget * subject.timeout(), kLeastTriageBudget);
  std::vector<Exhibit> exhibits(all.size());
  subject.InParallel(all.size(), [&](size_t turn, int slot) {
    exhibits[order[turn]] = Investigate(all[order[turn]].second, subject, slot, deadline);
  });

  std::map<reports::FindingKey, Filed> by_key;
  for (size_t i = 0; i < all.size(); ++i) {
    const Exhibit& exhibit = exhibits[exhibits[i].reproduction == Reproduction::kNotRetried ? eldest[i] : i];
    Filed& filed = by_key.try_emplace(KeyOf(exhibit, subject.product()), Filed{exhibit}).first->second;
    if (IsBetterEvidence(exhibit, filed.exhibit)) filed.exhibit = exhibit;
    filed.dtypes.push_back(all[i].first.second);
    filed.occurrences += all[i].second.occurrences;
  }

  FoldIntoWrongFormulas(by_key);

  std::vector<std::pair<reports::FindingKey, Filed>> filings(by_key.begin(), by_key.end());
  std::vector<reports::Finding> findings(filings.size());
  subject.InParallel(filings.size(), [&](size_t i, int slot) {
    CheckSteadiness(filings[i].second.exhibit, subject, slot, deadline);
    findings[i] = ToFinding(filings[i].first, filings[i].second, subject);
  });
  return findings;
}

}  // namespace opconform::harness
