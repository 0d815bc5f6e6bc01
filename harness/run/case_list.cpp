#include "harness/run/case_list.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <future>
#include <random>
#include <set>
#include <sstream>

#include "harness/base/error.h"
#include "harness/base/suggestions.h"
#include "harness/base/text.h"
#include "harness/check/attribution.h"
#include "harness/formats/golden.h"
#include "harness/generate/families.h"
#include "harness/generate/fit.h"
#include "harness/generate/timed.h"

namespace opconform::harness {
namespace {

constexpr size_t kOperatorsAtOnce = 5;

// A name matches itself, even if it holds brackets.
bool Matches(const std::string& pattern, const std::string& name) {
  return pattern == name || fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}

RuleList RulesAskedFor(const Request& request) {
  RuleList asked;
  for (const std::string& pattern : request.rules) {
    const size_t before = asked.size();
    std::ranges::copy_if(request.catalogue.Rules(), std::back_inserter(asked),
                         [&](const Rule* rule) { return Matches(pattern, std::string(rule->id)); });
    if (asked.size() == before)
      throw InputError(fmt::format("unknown rule \"{}\"{}; `opconform list rules` shows them", pattern,
                                   SuggestRule(pattern, request.catalogue, /*or_family=*/true)));
  }
  return asked;
}

// The operator and the family, in a name such as erfc/layout/FLOAT/stepped.
std::array<std::string, 2> LeadingWords(const std::string& name) {
  std::istringstream parts(name);
  std::array<std::string, 2> words;
  for (std::string& word : words) std::getline(parts, word, '/');
  return words;
}

std::string SuggestWord(const std::string& pattern, const std::set<std::string>& words) {
  for (const std::string& word : LeadingWords(pattern)) {
    if (std::ranges::none_of(words, std::bind_front(Matches, word))) return SuggestOneOf(word, words);
  }
  return "";
}

std::vector<Case> GeneratedCases(const Request& request, const Operator& op, const Selection& selection,
                                 Product product) {
  const Judged judged = request.target.kernel ? Judged::kSourceFolder : Judged::kLibrary;
  if (request.purpose != Purpose::kBench) {
    return FittedToTarget(BuiltInCases(op, request.catalogue, request.level, request.seed, product, judged), selection,
                          request.support);
  }
  Suite suite(op, request.catalogue, request.level, request.seed, product);
  suite.BeginFamily("speed");
  AddTimedCases(suite);
  return FittedToTarget(suite.TakeCases(), selection, request.support);
}

// Timings go by name, so a name that comes again gets a number.
void TimeAll(std::vector<Case>& cases, Product product) {
  std::map<std::string, int> uses;
  for (Case& test_case : cases) {
    MakeTimed(test_case, product);
    if (const int use = ++uses[test_case.name]; use > 1) test_case.name += fmt::format(" ({})", use);
  }
}

}  // namespace

std::vector<Case> BuiltInCases(const Operator& op, const Catalogue& catalogue, Level level, uint64_t seed,
                               Product product, Judged judged) {
  Suite suite(op, catalogue, level, seed, product);
  suite.BeginFamily("golden");
  for (Case& golden : GoldenCases(op, catalogue)) suite.AddCase(std::move(golden));
  AddAllFamilies(suite, judged);
  return suite.TakeCases();
}

std::vector<const Operator*> OperatorsAskedFor(const Request& request) {
  const Catalogue& catalogue = request.catalogue;
  std::vector<const Operator*> usual = catalogue.From(Origin::kOperatorFile);
  if (usual.empty()) usual = catalogue.From(Origin::kCore);
  std::set<const Operator*> asked(request.operators.begin(), request.operators.end());
  if (asked.empty()) asked.insert(usual.begin(), usual.end());
  std::set<const Operator*> called;
  for (const Case& test_case : request.cases ? std::span(*request.cases) : std::span<const Case>()) {
    for (const Call& call : test_case.steps) called.insert(call.op);
  }
  std::vector<const Operator*> operators = catalogue.operators();
  std::erase_if(operators, [&](const Operator* op) {
    const bool by_default = request.operators.empty() && (request.cases || request.support.contains(op->name()));
    return !(request.every_operator || asked.contains(op) || by_default) || (request.cases && !called.contains(op));
  });
  return operators;
}

bool IsRequired(const Request& request, const Operator& op) {
  return !request.every_operator || Contains(request.operators, &op) || request.support.contains(op.name());
}

// Each round has its own order, so that a slow spell of the machine meets each case only once or twice. A model's
// counts are the same every time.
std::vector<std::vector<Case>> InOrderOfRunning(const Request& request, std::vector<std::vector<Case>> lists,
                                                bool is_model) {
  if (request.purpose != Purpose::kBench) return lists;
  std::vector<Case> all;
  for (std::vector<Case>& cases : lists) std::ranges::move(cases, std::back_inserter(all));
  std::vector<std::vector<Case>> rounds(is_model ? 1 : request.rounds);
  std::mt19937_64 random(request.seed);
  for (std::vector<Case>& round : rounds) std::ranges::shuffle(all, random), round = all;
  return rounds;
}

bool PassesFilters(const Request& request, const std::string& name) {
  return request.filters.empty() ||
         std::ranges::any_of(request.filters, [&](const std::string& pattern) { return Matches(pattern, name); });
}

// A pattern need only match a case of some operator, so they must then be seen together. Few cases are left then.
std::vector<std::vector<const Operator*>> InGroups(const Request& request,
                                                   const std::vector<const Operator*>& operators) {
  if (request.cases || !request.filters.empty()) return {operators};
  std::vector<std::vector<const Operator*>> groups(1);
  for (const Operator* op : operators) {
    if (groups.back().size() == kOperatorsAtOnce) groups.emplace_back();
    groups.back().push_back(op);
  }
  return groups;
}

std::vector<std::vector<Case>> CasesAskedFor(const Request& request, const std::vector<const Operator*>& operators,
                                             const Selection& selection, Product product) {
  const RuleList rules = RulesAskedFor(request);
  std::set<std::string> unmatched(request.filters.begin(), request.filters.end());
  std::set<std::string> words;
  const auto is_left_out = [&](const Case& test_case) {
    if (!unmatched.empty()) std::ranges::move(LeadingWords(test_case.name), std::inserter(words, words.end()));
    std::erase_if(unmatched, [&](const std::string& pattern) { return Matches(pattern, test_case.name); });
    return !PassesFilters(request, test_case.name) ||
           (!rules.empty() && std::ranges::none_of(RulesOf(test_case, product, request.support),
                                                   [&](const Rule* rule) { return Contains(rules, rule); }));
  };

  std::vector<std::vector<Case>> lists;
  if (request.cases) {
    for (const SkippedCase& skipped : request.skipped)
      std::erase_if(unmatched, [&](const std::string& pattern) { return Matches(pattern, skipped.name); });
    std::erase_if(lists.emplace_back(*request.cases), is_left_out);
    if (request.purpose == Purpose::kBench) TimeAll(lists.back(), product);
  } else {
    for (size_t first = 0; first < operators.size(); first += kOperatorsAtOnce) {
      std::vector<std::future<std::vector<Case>>> made;
      for (const Operator* op :
           std::span(operators).subspan(first, std::min(kOperatorsAtOnce, operators.size() - first))) {
        made.push_back(std::async(std::launch::async, GeneratedCases, std::cref(request), std::cref(*op),
                                  std::cref(selection), product));
      }
      for (auto& cases : made) {
        std::erase_if(lists.emplace_back(cases.get()), is_left_out);
        lists.back().shrink_to_fit();
      }
    }
  }
  if (!unmatched.empty())
    throw InputError(fmt::format("no case is named like \"{}\"{}; `opconform list cases` shows the names",
                                 *unmatched.begin(), SuggestWord(*unmatched.begin(), words)));
  return lists;
}

}  // namespace opconform::harness
