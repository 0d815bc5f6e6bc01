#include "harness/run/causes.h"

#include <algorithm>
#include <mutex>
#include <regex>

#include "harness/base/error.h"
#include "harness/base/rules.h"
#include "harness/base/text.h"
#include "harness/generate/shrink.h"
#include "harness/run/neighbours.h"
#include "harness/run/shared_trigger.h"

namespace opconform::harness {
namespace {

constexpr size_t kOtherCases = 8;
constexpr int64_t kLargestOtherCase = 1 << 14;
constexpr size_t kMostWalks = 3;
// A chance of one in twenty then comes 96 times in 100.
constexpr int kRunsForAChance = 64;

// Small ones, with as many different sets of features as there are.
std::vector<const Case*> SampleOf(std::vector<const Case*> cases) {
  std::erase_if(cases, [](const Case* each) { return Size(*each) + CallCount(*each) > kLargestOtherCase; });
  std::ranges::sort(cases, {}, [](const Case* each) { return std::pair(SeedOf(0, each->name), Size(*each)); });
  std::vector<const Case*> sample;
  std::set<RuleList> seen;
  for (const bool takes_repeats : {false, true}) {
    for (const Case* each : cases) {
      const bool is_new = seen.insert(Features(*each, static_cast<int>(each->steps.size()) - 1)).second;
      if (sample.size() < kOtherCases && (is_new || takes_repeats) && !Contains(sample, each)) sample.push_back(each);
    }
  }
  return sample;
}

// A cause comes before its symptoms: the graver, then the one with the more ordinary trigger, then the one that is
// filed under its trigger, then the more ordinary kind of result.
auto PlainnessOf(const Suspect& suspect) {
  const Rule* trigger = TriggerOf(suspect.best());
  const bool is_of_size = trigger == &rules::kSize && suspect.key.symptom == symptoms::kImprobable;
  return std::tuple(
      suspect.best().violation.severity,
      is_of_size ? 0 : UnusualnessOf(suspect.best().test_case, suspect.best().violation.step),
      trigger != nullptr && trigger->id != suspect.key.rule,
      std::ranges::find(rules::kByKindOfResult, suspect.key.rule, &Rule::id) - rules::kByKindOfResult.begin(),
      ~suspect.occurrences, suspect.key);
}

// By operator, the plainest first.
using Suspects = std::map<std::string, std::vector<Suspect>>;

// A failure that was not retried is none.
Suspects SuspectsOf(const FailureGroups& groups, const ReducedFailures& reduced, Product product) {
  std::map<reports::FindingKey, Suspect> by_key;
  std::map<FailureKind, const ReducedFailure*> by_kind;
  for (const auto& [group_key, group] : groups.all()) {
    const auto failure = reduced.find(group_key);
    if (failure == reduced.end() || failure->second.reproduction == Reproduction::kNotRetried) continue;
    const FailureKind kind = KindOf(failure->second, product);
    const ReducedFailure*& example = by_kind[kind];
    if (example == nullptr || IsBetterExample(failure->second, *example)) example = &failure->second;
    Suspect& suspect = by_key[kind.key];
    suspect.occurrences += group.occurrences;
    suspect.cases.insert(suspect.cases.end(), group.cases.begin(), group.cases.end());
    if (group.cases.empty()) suspect.cases.push_back(&group.history.back());
  }
  for (const auto& [kind, example] : by_kind) by_key[kind.key].examples.push_back(example);
  Suspects by_operator;
  for (auto& [key, suspect] : by_key) {
    suspect.key = key;
    suspect.cases = SampleOf(std::move(suspect.cases));
    std::ranges::sort(suspect.examples, [](const auto* a, const auto* b) { return IsBetterExample(*a, *b); });
    by_operator[key.op].push_back(std::move(suspect));
  }
  for (auto& [op, suspects] : by_operator) std::ranges::sort(suspects, {}, PlainnessOf);
  return by_operator;
}

// The first that the model of the core names, as in "op_kernel/add.cpp:16"; empty if it names none.
std::string SourceLineOf(const Violation& violation) {
  static const std::regex kLine(R"([\w./-]+\.(h|hpp|cc|cpp|asc):\d+)");
  std::smatch line;
  const bool is_the_models = violation.symptom == symptoms::kKernelFault || violation.symptom == symptoms::kIrregular;
  return is_the_models && std::regex_search(violation.actual, line, kLine) ? line.str() : "";
}

std::set<std::string> OtherOperatorsIn(const ReducedFailure& failure) {
  std::set<std::string> names;
  for (const Call& call : failure.test_case.steps) {
    if (call.op != CallOf(failure).op) names.emplace(call.op->name());
  }
  return names;
}

class CauseFinder {
 public:
  CauseFinder(const Suspects& all, const LibraryUnderTest& library, int slot) : all_(all), reducer_(library, slot) {}

  // Each example must have a cause. Otherwise the key holds a bug of its own too.
  std::optional<reports::Cause> Of(const Suspect& suspect, std::span<const Suspect> plainer) {
    std::optional<reports::Cause> first;
    for (const ReducedFailure* example : suspect.examples) {
      std::optional<reports::Cause> cause = InAnotherOperator(suspect, *example);
      if (!cause) cause = InAnotherDType(suspect, *example, plainer);
      if (!cause) cause = FindSharedTrigger(suspect, *example, plainer, reducer_);
      if (!cause) cause = AtAnEdge(suspect, *example, plainer);
      if (!cause) cause = ByChance(*example, plainer);
      if (!cause) return std::nullopt;
      if (!first) first = cause;
    }
    return first;
  }

 private:
  // Where calls follow each other with no sync, what one spoils is seen only after the next.
  std::optional<reports::Cause> InAnotherOperator(const Suspect& suspect, const ReducedFailure& example) {
    for (const std::string& op : OtherOperatorsIn(example)) {
      if (!all_.contains(op)) continue;
      std::vector<Suspect> alone = all_.at(op);
      std::erase_if(alone, [](const Suspect& other) { return !OtherOperatorsIn(other.best()).empty(); });
      if (auto cause = FindSharedTrigger(suspect, example, alone, reducer_)) return cause;
    }
    return std::nullopt;
  }

  std::optional<reports::Cause> InAnotherDType(const Suspect& suspect, const ReducedFailure& example,
                                               std::span<const Suspect> plainer) {
    const std::string line = SourceLineOf(example.violation);
    for (const Suspect& other : plainer) {
      if (!line.empty() && line == SourceLineOf(other.best().violation))
        return reports::Cause{other.key, "The model stops at the same line for both, " + line + "."};
      if (other.key.rule != suspect.key.rule || other.key.symptom != suspect.key.symptom ||
          line != SourceLineOf(other.best().violation))
        continue;
      // A dtype that is wrong for all inputs fails on any case that it is given, so an inaccuracy must carry over both
      // ways.
      const bool there = CarriesOver(example, other.best());
      if (example.violation.ulps > 0 && TriggerOf(example) == nullptr ? there && CarriesOver(other.best(), example)
                                                                      : there || CarriesOver(other.best(), example))
        return reports::Cause{other.key, "One and the same call fails so in both dtypes."};
    }
    return std::nullopt;
  }

  // Threads and loops make many calls, and so meet a fault that any call has by chance.
  std::optional<reports::Cause> ByChance(const ReducedFailure& example, std::span<const Suspect> plainer) {
    const auto by_chance = std::ranges::find(plainer, rules::kDeterminism.id,
                                             [](const Suspect& other) { return std::string_view(other.key.rule); });
    const bool has_threads = HasConcurrentSteps(example.test_case);
    if (by_chance == plainer.end() || (!has_threads && example.reproduction != Reproduction::kIntermittent))
      return std::nullopt;
    Case serial = example.test_case;
    for (Call& call : serial.steps) {
      call.protocol.launcher = {};
      if (call.protocol.order == Order::kConcurrent) call.protocol.order = Order::kOverlapped;
    }
    // The chance may come only once in a process.
    serial.new_process = by_chance->best().reproduction == Reproduction::kIntermittent;
    for (int run = 0; run < (serial.new_process ? kRunsForAChance : 1); ++run) {
      for (const Violation& violation : reducer_.Try(serial).violations) {
        if (violation.symptom == by_chance->key.symptom || (has_threads && AreAlike(violation, example.violation)))
          return reports::Cause{by_chance->key, "When one thread repeats these calls, they fail by chance too."};
      }
    }
    return std::nullopt;
  }

  bool CarriesOver(const ReducedFailure& from, const ReducedFailure& to) {
    const std::optional<Case> moved = Edited(from.test_case, [&](Case& changed) {
      for (Call& call : changed.steps) ChangeDType(call, LeadingDType(CallOf(to)));
    });
    return moved && std::ranges::any_of(reducer_.Try(*moved).violations, [&](const Violation& violation) {
             return AreAlike(violation, to.violation) && violation.far_off == to.violation.far_off;
           });
  }

  std::optional<reports::Cause> AtAnEdge(const Suspect& suspect, const ReducedFailure& example,
                                         std::span<const Suspect> plainer) {
    constexpr const char* kEvidence =
        "Where the arguments that show this symptom end, those that show the other finding begin, and the library "
        "gives nearly the same wrong answer on both sides.";
    const std::string& symptom = suspect.key.symptom;
    if (!Contains(std::array{symptoms::kWrongValue, symptoms::kGrossError, symptoms::kCrash, symptoms::kRefused},
                  symptom))
      return std::nullopt;
    size_t walks = 0;
    for (const Suspect& other : plainer) {
      // Only a call with many samples can show both.
      if (other.key.symptom == symptoms::kImprobable && FindNeighbour(other.best(), example, reducer_) == suspect.key)
        return reports::Cause{other.key, kEvidence};
      const bool is_comparable = other.key.symptom == symptom ||
                                 (symptom == symptoms::kGrossError && other.key.symptom == symptoms::kWrongValue);
      if (!is_comparable || TriggerOf(other.best()) != nullptr || ++walks > kMostWalks) continue;
      const std::optional<reports::FindingKey> beyond = FindNeighbour(example, other.best(), reducer_);
      if (beyond && std::ranges::count(plainer, *beyond, &Suspect::key) > 0) return reports::Cause{*beyond, kEvidence};
      if (EndAtOneValue(example, other.best(), reducer_))
        return reports::Cause{other.key, "As one argument is moved towards 1, both go away at exactly the same value."};
    }
    return std::nullopt;
  }

  const Suspects& all_;
  FailureReducer reducer_;
};

}  // namespace

Causes FindCauses(const FailureGroups& groups, const ReducedFailures& reduced, const LibraryUnderTest& library) {
  const auto by_operator = SuspectsOf(groups, reduced, library.product());
  std::vector<std::span<const Suspect>> turns;  // each ends with the one to explain
  for (const auto& [op, suspects] : by_operator) {
    for (size_t count = OtherOperatorsIn(suspects[0].best()).empty() ? 2 : 1; count <= suspects.size(); ++count)
      turns.emplace_back(suspects.data(), count);
  }
  Causes causes;
  std::mutex mutex;
  library.InParallel(turns.size(), [&](size_t turn, int slot) {
    const Suspect& suspect = turns[turn].back();
    try {
      const auto cause = CauseFinder(by_operator, library, slot).Of(suspect, turns[turn].first(turns[turn].size() - 1));
      const std::scoped_lock lock(mutex);
      if (cause && !interrupted) causes[suspect.key] = *cause;
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): without a worker, the finding stands alone
    }
  });
  return causes;
}

}  // namespace opconform::harness
