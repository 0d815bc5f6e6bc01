#include "reports/junit.h"

#include <fmt/format.h>

#include <algorithm>

#include "reports/caveats.h"
#include "reports/index.h"
#include "reports/status.h"
#include "reports/table_text.h"
#include "reports/terminal.h"
#include "reports/text.h"

namespace opconform::reports {
namespace {

struct Test {
  std::string name;
  std::string outcome;  // "failure", "error", "skipped", or empty for a pass
  std::string message;
  std::string detail;
  double seconds = 0;
};

using Suites = std::map<std::string, std::vector<Test>>;

constexpr const char* kWholeRun = "run";

Test TestOf(std::string name, const Findings& findings, const Entry& entry) {
  Test test{.name = std::move(name)};
  for (const Finding* finding : findings) {
    test.detail += DescribeFinding(*finding);
    if (test.outcome == "failure") continue;
    if (entry.Decides(*finding)) {
      test.outcome = "failure";
      const std::string& summary = finding->explanation.summary;
      test.message = Title(*finding) + (summary.empty() ? "" : ": " + summary);
    } else if (finding->waiver || Counts(*finding, entry.results.run)) {
      test.outcome = "skipped";
      test.message = finding->waiver ? "waived: " + *finding->waiver : "also fails in the baseline";
    } else if (finding->guessed) {
      test.outcome = "error";
      test.message = Title(*finding) + ": " + finding->explanation.summary;
    }
  }
  return test;
}

Test CaseTest(const Entry& entry, const ResultsIndex& index, const CaseResult& result) {
  Test test = TestOf(result.name, index.FindingsOf(result), entry);
  test.seconds = result.seconds;
  if (test.outcome.empty() && !result.reason.empty())
    std::tie(test.outcome, test.message) = std::pair("skipped", result.reason);
  return test;
}

// One test fails for each cause. A rule's test is that of its first cause, and any other has a test named for its key.
void AddRuleTests(const Entry& entry, const ResultsIndex& index, const std::string& rule, const std::string& op,
                  std::vector<Test>& tests) {
  const Findings findings = index.FindingsOf(&op, [&](const Finding& finding) { return finding.key.rule == rule; });
  const size_t first = tests.size();
  for (const Finding* finding : findings) {
    if (!index.StandsForItsGroup(*finding)) continue;
    const FindingKey& key = finding->key;
    tests.push_back(TestOf(tests.size() == first ? rule : fmt::format("{} {} {}", rule, key.dtype, key.symptom),
                           index.GroupOf(*finding), entry));
  }
  if (tests.size() > first) return;
  Test& test = tests.emplace_back(Test{.name = rule});
  if (!findings.empty()) {
    test.outcome = "skipped";
    test.message = "broken by the same cause as " + Title(*index.GroupOf(*findings[0])[0]);
  } else if (const Status status = index.RuleStatus(rule, &op); status != Status::kPass) {
    test.outcome = "skipped";
    test.message = fmt::format("{}: {} held", Name(status), Counted(RuleCases(entry.results, rule, &op), "case"));
  }
}

// A CI server keeps one result for each name.
void NumberRepeatedNames(std::vector<Test>& tests) {
  constexpr size_t kLongestName = 400;
  std::map<std::string, int> uses;
  for (Test& test : tests) {
    const std::string name = test.name = OneLine(test.name, kLongestName);
    while (uses.contains(test.name)) test.name = fmt::format("{} ({})", name, ++uses[name]);
    uses[test.name] = 1;
  }
}

Suites SuitesOf(const Entry& entry) {
  const Results& results = entry.results;
  const ResultsIndex index(results);
  std::set<std::pair<std::string, std::string>> rules;
  for (const auto& [rule, operators] : results.measurements.rule_cases) {
    for (const auto& [op, cases] : operators) rules.emplace(rule, op);
  }
  for (const Finding& finding : results.findings) rules.emplace(finding.key.rule, finding.key.op);

  for (const Gap& gap : results.gaps) {
    for (const std::string& rule : gap.rules) rules.emplace(rule, gap.op);
  }

  const bool passes = entry.Outcome() == Verdict::kConforms;
  Suites suites;
  const auto suite = [&](const std::string& op) -> auto& { return suites[op.empty() ? kWholeRun : op]; };
  for (const auto& [rule, op] : rules) AddRuleTests(entry, index, rule, op, suite(op));
  for (const CaseResult& result : results.cases) suite(result.op + "-cases").push_back(CaseTest(entry, index, result));
  for (const Gap& gap : results.gaps) {
    const bool error = gap.blocking && !passes;
    suite(gap.op).push_back({"not run: " + gap.reason, error ? "error" : "skipped", gap.reason});
  }
  for (const CellGroup& group : UnjudgedGroups(results)) {
    const bool error = group.blocking && !passes;
    suite(group.op).push_back({"not judged: " + group.Title(), error ? "error" : "skipped", group.reason});
  }
  if (entry.comparison) {
    for (const std::string& lost : entry.comparison->lost)
      suite("").push_back({"coverage lost: " + lost, "failure", lost});
    const SpeedComparison& speed = entry.comparison->speed;
    const auto add_speed = [&](const std::string& op, const std::string& name, const SpeedChange& change) {
      if (speed.obstacle.empty())
        suite(op).push_back({"speed of " + name, change.slowdown.empty() ? "" : "failure", change.slowdown});
    };
    for (const auto& [group, change] : speed.groups) add_speed(group.op, group.dtype, change);
    for (const auto& [name, change] : speed.changes) add_speed(results.measurements.timings.at(name).op, name, change);
    if (!speed.obstacle.empty()) suite("").push_back({"speed", "error", speed.obstacle});
    for (const AccuracyChange& change : entry.comparison->accuracy_changes) {
      if (!change.regression) continue;
      const std::string message = fmt::format("from {} to {} ULP", UlpText(change.before), UlpText(change.after));
      suite(change.op_dtype.op).push_back({"worst error in " + change.op_dtype.dtype, "failure", message});
    }
  }
  // A gap has a test of its own.
  const bool finished = std::ranges::none_of(
      ShortfallsOf(results), [](const Shortfall& shortfall) { return shortfall.blocking && shortfall.gap == nullptr; });
  suite("").push_back({"finished", finished ? "" : "error", fmt::to_string(fmt::join(Limitations(results), "; ")),
                       fmt::format("{}\n{}", Basis(results), fmt::join(Caveats(results), "\n"))});
  for (auto& [op, tests] : suites) NumberRepeatedNames(tests);
  return suites;
}

std::string Attribute(std::string_view text) { return EscapeMarkup(OneLine(text, 500)); }

std::string TestXml(const Test& test, const std::string& suite) {
  const std::string start =
      fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.6f}")", suite, Attribute(test.name), test.seconds);
  if (test.outcome.empty() && test.detail.empty()) return start + "/>\n";
  const std::string detail = EscapeMarkup(test.detail);
  const std::string body = test.outcome.empty() ? fmt::format("<system-out>{}</system-out>", detail)
                                                : fmt::format(R"(<{0} message="{1}">{2}</{0}>)", test.outcome,
                                                              Attribute(test.message), detail);
  return fmt::format("{}>\n      {}\n    </testcase>\n", start, body);
}

std::string SuiteXml(const std::string& name, const std::vector<Test>& tests, double seconds) {
  for (const Test& test : tests) seconds += test.seconds;
  const auto count = [&](std::string_view outcome) { return std::ranges::count(tests, outcome, &Test::outcome); };
  std::string xml =
      fmt::format(R"(  <testsuite name="{}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}">)", name,
                  tests.size(), count("failure"), count("error"), count("skipped"), seconds);
  xml += "\n";
  for (const Test& test : tests) xml += TestXml(test, name);
  return xml + "  </testsuite>\n";
}

}  // namespace

std::string JUnitText(std::span<const Entry> entries) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"opconform\">\n";
  for (size_t i = 0; i < entries.size(); ++i) {
    // CI servers track a test by its name, and split that at dots.
    const std::string library =
        (entries.size() > 1 ? fmt::format("{}-", i + 1) : "") + ShortName(entries[i].results.target);
    for (const auto& [op, tests] : SuitesOf(entries[i])) {
      xml += SuiteXml(Attribute(fmt::format("opconform.{}.{}", library, op)), tests,
                      op == kWholeRun ? entries[i].results.run.seconds : 0);
    }
  }
  return xml + "</testsuites>\n";
}

}  // namespace opconform::reports
