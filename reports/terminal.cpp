#include "reports/terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "reports/caveats.h"
#include "reports/index.h"
#include "reports/kernel_coverage.h"
#include "reports/reasons.h"
#include "reports/speed_text.h"
#include "reports/status.h"
#include "reports/table_text.h"
#include "reports/text.h"

namespace opconform::reports {
namespace {

// Longer lists are left to the report.
constexpr size_t kMaxListed = 12;
constexpr size_t kLongestLine = 1000;

std::string Paint(std::string_view text, Status status, bool color) {
  constexpr std::string_view kStyles[] = {"33", "32", "33", "33", "1;33", "1;31"};
  return color ? fmt::format("\x1b[{}m{}\x1b[0m", kStyles[static_cast<int>(status)], text) : std::string(text);
}

std::vector<std::string> Lines(std::vector<std::string> texts) {
  for (std::string& text : texts) text = OneLine(text, kLongestLine);
  return texts;
}

std::string Section(std::string_view heading, const std::vector<std::string>& items) {
  if (items.empty()) return "";
  std::string text = fmt::format("\n{}\n", heading);
  for (size_t i = 0; i < std::min(items.size(), kMaxListed); ++i) text += fmt::format("  {}\n", items[i]);
  if (items.size() > kMaxListed) text += fmt::format("  and {} more in the report\n", items.size() - kMaxListed);
  return text;
}

std::string OperatorTable(const ResultsIndex& index, bool color) {
  const Results& results = index.results();
  constexpr std::string_view kRow = "  {:<23} {:>11}  {:<32} {}\n";
  std::string table = fmt::format(kRow, "operator", "valid calls", "worst error", "result");
  for (const std::string& op : index.operators()) {
    const auto* worst = WorstAccuracy(results, op);
    const std::string error =
        worst != nullptr ? fmt::format("{} in {}", WorstErrorText(worst->second), worst->first.dtype) : "-";
    const Status status = index.OperatorStatus(op);
    table += fmt::format(kRow, OneLine(op), Grouped(ValidCalls(results, op)), OneLine(error),
                         Paint(Name(status), status, color));
  }
  return table;
}

std::string SpeedTable(const Measurements& measurements) {
  if (measurements.timings.empty()) return "";
  const auto row = [](const std::string& name, const std::vector<std::string>& cells) {
    return fmt::format("  {:<30}{:>16}\n", OneLine(name), fmt::join(cells, ""));
  };
  std::string table = "\n" + row("largest dense call", TimingHeadings(measurements.timings.begin()->second));
  for (const auto& [op_dtype, group] : GroupTimings(measurements))
    table += row(op_dtype.op + " " + op_dtype.dtype, TimingCells(Representative(group)));
  return table + Section("Cliffs, which fail nothing", CliffLines(measurements));
}

std::string SpeedChanges(const SpeedComparison& speed) {
  if (speed.changes.empty() && speed.obstacle.empty()) return "";
  std::string text = speed.groups.empty() ? "" : "\nCost over that in the baseline, of the median call\n";
  for (const auto& [op_dtype, change] : speed.groups)
    text += fmt::format("  {:<30}{:>6}\n", OneLine(op_dtype.op + " " + op_dtype.dtype), RatioText(change.ratio));
  return text + Section("Slower, a regression", speed.slowdowns) + "\n" + OneLine(SlowdownTerms(speed), kLongestLine) +
         "\n";
}

// In brief, a part is cut to a few short lines, but for the command.
std::string PartText(const FindingPart& part, size_t indent, bool brief) {
  constexpr size_t kBriefLines = 10;
  constexpr size_t kBriefWidth = 300;
  std::string text;
  std::istringstream lines(part.text);
  size_t number = 0;
  for (std::string line; std::getline(lines, line); ++number) {
    if (brief && number == kBriefLines) return text + fmt::format("\n{:{}}...", "", indent + 10);
    text += fmt::format(
        "\n{:{}}{:<10}{}", "", indent, number == 0 ? part.label : "",
        brief && part.label != "replay" && line.size() > kBriefWidth ? OneLine(line, kBriefWidth) : Printable(line));
  }
  return text;
}

// A line for each. One that does not count as the first does says so.
std::string SymptomsText(const Findings& group, const Run& run) {
  std::string text;
  for (const Finding* finding : std::span(group).subspan(1)) {
    text += Title(*finding);
    if (Label(*finding, run) != Label(*group[0], run)) text += fmt::format(" ({})", Label(*finding, run));
    text += '\n';
  }
  return text;
}

// Of a finding that leaves the verdict alone, only what was seen, or why it is waived.
std::vector<std::string> FindingLines(const ResultsIndex& index, bool color) {
  const Run& run = index.results().run;
  std::vector<std::string> lines;
  for (const Findings& group : index.groups()) {
    const Finding& finding = *group[0];
    const Status status = FindingStatus(finding, run);
    std::string line = Paint(fmt::format("{:<9}", Label(finding, run)), status, color) + " " + Title(finding);
    for (const FindingPart& part : PartsOf(finding)) {
      const bool is_enough = finding.waiver ? part.label == "waived" : part.label == "got" || part.label == "problem";
      if (part.in_brief && (status != Status::kNoted || is_enough)) line += PartText(part, 4, true);
    }
    lines.push_back(line + PartText({"symptoms", SymptomsText(group, run), true}, 4, true));
  }
  return lines;
}

std::vector<std::string> GapLines(const Results& results, bool in_part, bool color) {
  std::vector<std::string> lines;
  for (const Gap& gap : GapsByReason(results)) {
    if (gap.in_part != in_part) continue;
    const std::string count = gap.cases > 0 ? Counted(gap.cases, "case") : "";
    const std::string what = count + (count.empty() || gap.op.empty() ? "" : " of ") + gap.op;
    const std::string line = (what.empty() ? "" : OneLine(what) + ":\n    ") + OneLine(gap.reason, kLongestLine);
    lines.push_back(Paint(line, Status::kIncomplete, color && gap.blocking));
  }
  return lines;
}

std::vector<std::string> UnjudgedLines(const Results& results, bool color) {
  std::vector<std::string> lines;
  for (const auto& [reason, blocking, cells] : UnjudgedByReason(results)) {
    const std::string line =
        OneLine(fmt::to_string(fmt::join(cells, "; ")), kLongestLine) + ":\n    " + OneLine(reason, kLongestLine);
    lines.push_back(Paint(line, Status::kIncomplete, color && blocking));
  }
  return lines;
}

std::string ExcusesLine(const Results& results) {
  std::vector<std::string> uses;
  for (const auto& [id, excuse, extent] : ExcusesUsed(results))
    uses.push_back(OneLine(id) + (extent.empty() ? "" : " (" + extent + ")"));
  return uses.empty() ? "" : fmt::format("Excused: {}.\n", fmt::join(uses, ", "));
}

std::string VerdictLine(const ResultsIndex& index, bool color) {
  const Results& results = index.results();
  const uint64_t failures = index.CountFailures();
  std::string detail = failures > 0 ? Counted(failures, "failure") + " in " : "";
  detail += fmt::format("{}, {}", Counted(results.measurements.cases, "case"), DurationText(results.run.seconds));
  for (const std::string& phrase : {CasesNotRun(results), StandardsThatHold(results)})
    detail += phrase.empty() ? "" : "; " + phrase;
  for (const std::string& limitation : Limitations(results)) detail += "; " + limitation;
  return fmt::format("{} ({})\n", Paint(Headline(results), RunStatus(results), color), OneLine(detail, kLongestLine));
}

std::vector<std::string> Titles(const std::vector<Change>& changes) {
  std::vector<std::string> titles(changes.size());
  std::ranges::transform(changes, titles.begin(), [](const Change& change) { return Title(change); });
  return titles;
}

}  // namespace

bool StdoutTakesColor() {
  const auto setting = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value != nullptr ? value : "");
  };
  return isatty(STDOUT_FILENO) != 0 && setting("NO_COLOR").empty() && setting("TERM") != "dumb";
}

std::string Summary(const Results& results, bool color, bool with_findings) {
  const Target& target = results.target;
  const Run& run = results.run;
  const ResultsIndex index(results);
  std::string heading =
      fmt::format("{} as {}{}", target.name, target.product, target.product_assumed ? " (assumed)" : "");
  if (!IsOfAProgram(run))
    heading += fmt::format(", level {}, accuracy {}, seed {}", LevelsText(run.levels), run.accuracy, run.seed);
  const std::string reached = KernelCoverageText(results.measurements);
  return OneLine(heading, kLongestLine) + "\n\n" + OperatorTable(index, color) + SpeedTable(results.measurements) +
         (with_findings ? Section("Findings", FindingLines(index, color)) : "") +
         Section("Not judged", UnjudgedLines(results, color)) + Section("Not run", GapLines(results, false, color)) +
         Section("Run only in part", GapLines(results, true, color)) +
         Section("Waivers that match nothing", Lines(results.unused_waivers)) +
         Section("Notes", Lines(results.run.notes)) +
         Section("Before you rely on this verdict", Lines(Caveats(results))) + "\n" + ExcusesLine(results) +
         (reached.empty() ? "" : reached + "\n") + Basis(results) + "\n" + VerdictLine(index, color);
}

std::string Summary(const Comparison& comparison, bool color) {
  std::vector<std::string> accuracy_changes;
  for (const AccuracyChange& change : comparison.accuracy_changes) {
    const std::string line =
        fmt::format("{} {}: from {} to {} ULP{}", change.op_dtype.op, change.op_dtype.dtype, UlpText(change.before),
                    UlpText(change.after), change.regression ? ", a regression" : "");
    accuracy_changes.insert(change.regression ? accuracy_changes.begin() : accuracy_changes.end(), OneLine(line));
  }
  return Section("New since the baseline", Titles(comparison.new_causes)) +
         Section("Coverage lost, a regression", Lines(comparison.lost)) + Section("Fixed", Titles(comparison.fixed)) +
         Section("In the baseline, and not checked again", Titles(comparison.unchecked)) +
         Section("Accuracy moved", accuracy_changes) + SpeedChanges(comparison.speed) +
         fmt::format("\n{} against the baseline, {}\n",
                     Paint(Headline(comparison), StatusOf(comparison.verdict), color),
                     OneLine(NameWithHash(comparison.baseline_target)));
}

std::string Summary(const Entry& entry, bool color, bool with_findings) {
  return Summary(entry.results, color, with_findings) + (entry.comparison ? Summary(*entry.comparison, color) : "");
}

std::string DescribeFinding(const Finding& finding) {
  std::string text = fmt::format("{}: {}", Name(finding.severity), Title(finding));
  for (const FindingPart& part : PartsOf(finding)) text += PartText(part, 2, false);
  return text + "\n";
}

}  // namespace opconform::reports
