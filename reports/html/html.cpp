#include "reports/html/html.h"

#include <fmt/format.h>

#include <algorithm>

#include "html_files.h"
#include "reports/commands.h"
#include "reports/html/view.h"
#include "reports/output.h"
#include "reports/reasons.h"
#include "reports/speed_text.h"
#include "reports/terminal.h"
#include "reports/text.h"

namespace opconform::reports {
namespace {

constexpr size_t kListingBudgetBytes = 600'000;

// A case that was refused, crashed or shrank to another rule is not among those measured under the rule that it broke.
uint64_t CasesUnder(const Results& results, const std::string& rule) {
  uint64_t failing = 0;
  for (const Finding& finding : results.findings) failing += finding.key.rule == rule ? finding.occurrences : 0;
  return std::max(RuleCases(results, rule), failing);
}

View RuleRow(const ResultsIndex& index, const Rule& rule) {
  const Results& results = index.results();
  const Views links =
      FindingLinks(index.FindingsOf(nullptr, [&](const Finding& finding) { return finding.key.rule == rule.id; }));
  const Status status = index.RuleStatus(rule.id);
  return Object({{"id", rule.id},
                 {"anchor", RuleAnchor(rule.id)},
                 {"kind", rule.kind},
                 {"statement", rule.statement},
                 {"source", rule.source},
                 {"cases", Grouped(CasesUnder(results, rule.id))},
                 {"links", links},
                 {"why", status == Status::kNotRun ? WhyNoCase(results, rule.id) : ""},
                 {"badge", Badge(status)}});
}

Views IdleRules(const ResultsIndex& index) {
  const Results& results = index.results();
  std::map<std::string, Views> by_reason;
  for (const Rule& rule : results.rules) {
    if (index.RuleStatus(rule.id) == Status::kNotRun)
      by_reason[WhyNoCase(results, rule.id)].push_back(Object({{"id", rule.id}, {"anchor", RuleAnchor(rule.id)}}));
  }
  return Each(by_reason, [](const auto& group) { return Object({{"why", group.first}, {"ids", group.second}}); });
}

View GapRow(const Gap& gap) {
  const View unrun = gap.in_part ? Badge(Status::kPartlyRun, "run in part") : Badge(Status::kNotRun, "left out");
  return Object({{"badge", gap.blocking ? Badge(Status::kIncomplete, "not judged") : unrun},
                 {"op", gap.op},
                 {"reason", gap.reason},
                 {"cases", gap.cases > 0 ? Grouped(gap.cases) : ""},
                 {"example", gap.example}});
}

View ChangesOf(const Comparison& comparison, const ResultsIndex& index) {
  const auto link = [](const Change& added) {
    return Object({{"title", Title(added)}, {"stem", FindingStem(added.key)}});
  };
  const auto title = [](const Change& gone) { return View(Title(gone)); };
  const auto change = [&](const AccuracyChange& moved) {
    const View worse = moved.regression ? Badge(Status::kFail, "regression") : Badge(Status::kNoted, "worse");
    return Object({{"op_dtype", moved.op_dtype.op + " " + moved.op_dtype.dtype},
                   {"anchor", HasAccuracyRow(index, moved.op_dtype) ? AccuracyAnchor(moved.op_dtype) : ""},
                   {"before", UlpText(moved.before)},
                   {"after", UlpText(moved.after)},
                   {"badge", moved.after < moved.before ? Badge(Status::kPass, "better") : worse}});
  };
  const Run& run = comparison.baseline_run;
  const SpeedComparison& speed = comparison.speed;
  return Object({
      {"badge", Badge(StatusOf(comparison.verdict), Headline(comparison))},
      {"baseline",
       fmt::format("{}, started {}: level {}, seed {}, accuracy {}", NameWithHash(comparison.baseline_target),
                   run.started, LevelsText(run.levels), run.seed, run.accuracy)},
      {"baseline_command", RepeatCommands(run)},
      {"added", Each(comparison.new_causes, link)},
      {"lost", Texts(comparison.lost)},
      {"slowdowns", Texts(speed.slowdowns)},
      {"speed_terms", speed.changes.empty() && speed.obstacle.empty() ? "" : SlowdownTerms(speed)},
      {"fixed", Each(comparison.fixed, title)},
      {"unchecked", Each(comparison.unchecked, title)},
      {"accuracy_changes", Each(comparison.accuracy_changes, change)},
  });
}

View LibraryOf(std::span<const Entry> entries, size_t number, const ResultsIndex& index) {
  const Entry& entry = entries[number];
  const Results& results = entry.results;
  const std::string prefix = AnchorPrefix(entries, number);
  std::set<std::string> labels;
  std::set<std::string> operators;
  for (const Findings& group : index.groups()) {
    labels.emplace(Label(*group[0], results.run));
    operators.insert(group[0]->key.op);
  }
  const auto entry_point = [](const auto& symbol) {
    return Object({{"symbol", symbol.first}, {"path", symbol.second}});
  };
  return Object({
      {"prefix", prefix},
      {"target", results.target.name},
      {"number", entries.size() > 1 ? std::to_string(number + 1) : ""},
      {"overview", OverviewOf(index, prefix)},
      {"changes", entry.comparison ? ChangesOf(*entry.comparison, index) : View(false)},
      {"findings", FindingCards(entry, index, EntryFolder(entries, number), kListingBudgetBytes / entries.size())},
      {"labels", Texts(labels)},
      {"finding_operators", Texts(operators)},
      {"unused_waivers", Texts(results.unused_waivers)},
      {"table", TableOf(results)},
      {"kernel", KernelCoverageOf(results.measurements)},
      {"gaps", Each(GapsByReason(results), GapRow)},
      {"idle_rules", IdleRules(index)},
      {"file_cases", CasesOf(index)},
      {"glossary", GlossaryOf(results)},
      {"notes", Texts(results.run.notes)},
      {"speed", SpeedOf(entries, number)},
      {"measurements", MeasurementsOf(index)},
      {"rules", Each(results.rules, [&](const Rule& rule) { return RuleRow(index, rule); })},
      {"entry_points", Each(results.target.entry_points, entry_point)},
  });
}

// Each file goes by its name with an underscore for the dot: templates as partials, the others as texts.
void AddFiles(View& view) {
  for (const EmbeddedFile& file : kEmbeddedFiles) {
    std::string name(file.name);
    std::ranges::replace(name, '.', '_');
    const kainjow::mustache::partial content = [&file] { return std::string(file.content); };
    view.set(name, file.name.ends_with(".html") ? View(content) : View(content()));
  }
}

}  // namespace

Slot::Slot(const char* key, std::string_view text)
    : name(key), value(text.empty() ? View(false) : View(std::string(text))) {}
Slot::Slot(const char* key, bool flag) : name(key), value(flag) {}
Slot::Slot(const char* key, const Views& list) : name(key), value(list) {}
Slot::Slot(const char* key, const View& view) : name(key), value(view) {}

View Object(std::initializer_list<Slot> slots) {
  View object;
  for (const Slot& slot : slots) {
    object.set(slot.name, slot.value);
    if (slot.value.is_list()) object.set(fmt::format("has_{}", slot.name), slot.value.is_non_empty_list());
  }
  return object;
}

View Badge(Status status, std::string_view word) {
  return Object({{"tone", Slug(Name(status))}, {"word", word.empty() ? Name(status) : word}});
}

View FindingBadge(const Finding& finding, const Run& run) {
  return Badge(FindingStatus(finding, run), Label(finding, run));
}

std::string RuleAnchor(const std::string& rule) { return "rule-" + Slug(rule); }

std::string AnchorPrefix(std::span<const Entry> entries, size_t index) {
  return entries.size() == 1 ? "" : fmt::format("{}-", index + 1);
}

std::string HtmlText(std::span<const Entry> entries) {
  std::vector<ResultsIndex> indexes;
  Views libraries;
  for (const Entry& entry : entries) {
    const size_t number = indexes.size();
    libraries.push_back(LibraryOf(entries, number, indexes.emplace_back(entry.results)));
  }
  const Results& first = entries.front().results;
  const bool several = entries.size() > 1;
  View view = Object({
      {"title", several ? fmt::format("{} libraries", entries.size()) : Headline(first) + ": " + first.target.name},
      {"side_by_side", several ? SideBySide(entries, indexes) : View(false)},
      {"libraries", libraries},
  });
  AddFiles(view);
  kainjow::mustache::mustache report("{{>report_html}}");
  report.set_custom_escape(EscapeMarkup);
  std::string html = report.render(view);
  if (!report.is_valid()) throw std::logic_error("the report's template is broken: " + report.error_message());
  return html;
}

}  // namespace opconform::reports
