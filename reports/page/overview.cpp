// The first screen of a library, and the table that sets several side by side.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "reports/caveats.h"
#include "reports/output.h"
#include "reports/page/view.h"
#include "reports/speed_text.h"
#include "reports/table_text.h"
#include "reports/terminal.h"
#include "reports/text.h"

namespace opconform::reports {
namespace {

std::vector<std::string> GridDTypes(const Results& results) {
  std::vector<std::string> dtypes;
  const auto add = [&](const std::string& dtype) {
    if (std::ranges::count(dtypes, dtype) == 0) dtypes.push_back(dtype);
  };
  for (const auto& [cell, calls] : results.measurements.calls) add(cell.dtype);
  for (const auto& [cell, evidence] : results.measurements.evidence) {
    if (evidence.failed > 0 && cell.aspect == Aspect::kShapes) add(cell.dtype);
  }
  std::ranges::sort(dtypes, DTypeBefore);
  return dtypes;
}

View CellOf(const Views& badges) { return Object({{"marks", badges}}); }

View Mark(const View& badge, const std::string& href, const std::string& hint) {
  return Object({{"badge", badge}, {"href", href}, {"hint", hint}});
}

// The number is the worst error, has the colour of that, and opens it. Any other finding has a mark of its own.
View GridCell(const Results& results, const OperatorDtype& cell, const std::string& prefix,
              bool lacks_evidence = false) {
  if (CellStatus(results, cell) == Status::kNotRun && !lacks_evidence) return CellOf({});
  const auto calls = results.measurements.calls.find(cell);
  const std::string hint =
      fmt::format("{} {}: {}", cell.op, cell.dtype,
                  Counted(calls == results.measurements.calls.end() ? 0 : calls->second, "valid call"));
  const auto* worst = WorstAccuracy(results, cell.op, cell.dtype);
  const std::vector<const Finding*> others = FindingsByWeight(results, [&](const Finding& finding) {
    const bool is_shown = IsOfAccuracy(finding.key) && worst != nullptr && Misses(worst->second, results.run);
    return finding.key.op == cell.op && DTypesOf(finding).contains(cell.dtype) && !is_shown;
  });
  Views marks;
  if (worst != nullptr) {
    marks.push_back(Mark(Badge(AccuracyStatus(results, *worst), UlpText(worst->second.worst.ulps)),
                         prefix + AccuracyAnchor(worst->first),
                         hint + ", worst error " + WorstErrorText(worst->second)));
  } else if (others.empty() && !lacks_evidence) {
    const bool has_plot = results.measurements.distributions.contains(cell);
    marks.push_back(Mark(Badge(Status::kPass), has_plot ? prefix + DistributionAnchor(cell) : "", hint));
  }
  if (!others.empty()) {
    const Finding& first = *others[0];
    const std::string& rule = first.key.rule;
    marks.push_back(Mark(Badge(FindingStatus(first, results.run), rule.substr(0, rule.find('.'))),
                         prefix + FindingStem(first.key),
                         Title(first) + (others.size() > 1 ? fmt::format(", and {} more", others.size() - 1) : "")));
  }
  if (lacks_evidence && others.empty())
    marks.push_back(Mark(Badge(Status::kPartlyRun, "not judged"), prefix + "judged", hint + ", and not all is judged"));
  return CellOf(marks);
}

Views Facts(const Results& results) {
  const Target& target = results.target;
  const Run& run = results.run;
  std::string product = target.product;
  if (!target.soc_name.empty()) product += fmt::format(" (SoC {})", target.soc_name);
  if (target.product_assumed) product += ", assumed because the product is unknown";
  if (!target.overflow_mode.empty()) product += fmt::format("; overflow mode: {}", target.overflow_mode);
  std::string settings;
  for (const auto& [name, value] : target.environment) settings += fmt::format("{}={}\n", name, value);
  const auto fact = [](const char* name, const std::string& value) {
    return Object({{"name", name}, {"value", value}});
  };
  return {
      fact("Product", product),
      fact("Toolkit", target.toolkit_version.empty() ? "none found" : target.toolkit_version),
      fact("Environment", settings.empty() ? "none set" : settings),
      fact("Level", fmt::format("{}, seed {}{}{}", run.level, run.seed, run.pedantic ? ", pedantic" : "",
                                run.unsafe ? ", unsafe calls included" : "")),
      fact("Accuracy", run.accuracy),
      fact("Started", fmt::format("{}, took {}", run.started, DurationText(run.seconds))),
  };
}

Views Figures(const Results& results) {
  const auto figure = [](uint64_t number, std::string_view name, const char* href, Status status) {
    return Object(
        {{"number", Grouped(number)}, {"name", name}, {"href", href}, {"tone", number > 0 ? Slug(Name(status)) : ""}});
  };
  const auto failures = static_cast<uint64_t>(
      std::ranges::count_if(results.findings, [&](const Finding& finding) { return Counts(finding, results.run); }));
  const uint64_t others = results.findings.size() - failures;
  const auto rules = static_cast<uint64_t>(std::ranges::count_if(
      results.rules, [&](const Rule& rule) { return RuleStatus(results, rule.id) != Status::kNotRun; }));
  const std::vector<Gap> gaps = GapsByReason(results);
  const auto uncounted = static_cast<uint64_t>(std::ranges::count(gaps, uint64_t{0}, &Gap::cases));
  const auto [whole, in_part] = CountGapCases(results);
  Views figures = {
      figure(failures, failures == 1 ? "failure" : "failures", "findings", Status::kFail),
      figure(others, others == 1 ? "other finding" : "other findings", "findings", Status::kNoted),
      figure(results.measurements.cases, results.measurements.cases == 1 ? "case run" : "cases run",
             results.cases.empty() ? "rules" : "cases", Status::kNotRun),
  };
  if (in_part > 0) figures.push_back(figure(in_part, "of them in part", "not-run", Status::kIncomplete));
  figures.push_back(figure(whole, "not run", "not-run", Status::kIncomplete));
  if (uncounted > 0)
    figures.push_back(
        figure(uncounted, uncounted == 1 ? "uncounted gap" : "uncounted gaps", "not-run", Status::kIncomplete));
  figures.push_back(figure(rules, fmt::format("of {} rules run", results.rules.size()), "rules", Status::kNotRun));
  if (!results.measurements.timings.empty()) {
    const size_t cliffs = Cliffs(results.measurements).size();
    figures.push_back(figure(cliffs, cliffs == 1 ? "speed cliff" : "speed cliffs", "speed", Status::kNoted));
  }
  return figures;
}

View ComparisonRow(std::span<const Entry> entries, const std::string& name, auto to_cell) {
  Views cells;
  for (size_t i = 0; i < entries.size(); ++i) cells.push_back(to_cell(entries[i].results, AnchorPrefix(entries, i)));
  return Object({{"name", name}, {"cells", cells}});
}

Views SpeedRows(std::span<const Entry> entries) {
  std::map<OperatorDtype, Views> ratios;
  for (size_t i = 0; i < entries.size(); ++i) {
    for (const auto& [op_dtype, change] : AgainstTheFirst(entries, i).groups) {
      const double ratio = change.ratio;
      ratios.try_emplace(op_dtype, entries.size(), CellOf({})).first->second[i] = CellOf({Mark(
          Object({{"tone", "plain"}, {"word", RatioText(ratio)}}), AnchorPrefix(entries, i) + SpeedAnchor(op_dtype),
          fmt::format("{} {}: {} times the cost", op_dtype.op, op_dtype.dtype, RatioText(ratio)))});
    }
  }
  return Each(ratios, [](const auto& row) {
    return Object({{"name", row.first.op + " " + row.first.dtype}, {"cells", row.second}});
  });
}

}  // namespace

bool DTypeBefore(const std::string& a, const std::string& b) {
  constexpr std::string_view kOrder[] = {"FLOAT16", "BF16",  "FLOAT", "DOUBLE", "COMPLEX32", "COMPLEX64", "COMPLEX128",
                                         "BOOL",    "UINT8", "INT8",  "INT16",  "INT32",     "INT64"};
  return std::pair(std::ranges::find(kOrder, a), a) < std::pair(std::ranges::find(kOrder, b), b);
}

View OverviewOf(const Entry& entry, const std::string& prefix) {
  const Results& results = entry.results;
  const std::vector<std::string> dtypes = GridDTypes(results);
  const std::vector<Shortfall> shortfalls = ShortfallsOf(results);
  std::set<OperatorDtype> unjudged;
  for (const auto& [cell, result] : UnjudgedCells(results)) unjudged.insert({cell.op, cell.dtype});
  const auto row = [&](const std::string& op) {
    return Object({{"op", op},
                   {"badge", Badge(OperatorStatus(results, op, shortfalls))},
                   {"cells", Each(dtypes, [&](const std::string& dtype) {
                      return GridCell(results, {op, dtype}, prefix, unjudged.contains({op, dtype}));
                    })}});
  };
  // Where they do not all fit on the first screen, the worst come first, and a line counts them.
  std::vector<std::string> operators = OperatorsOf(results);
  std::string tally;
  if (operators.size() > kOperatorsOnAScreen) {
    std::map<Status, std::vector<std::string>, std::greater<>> by_status;
    for (const std::string& op : std::exchange(operators, {}))
      by_status[OperatorStatus(results, op, shortfalls)].push_back(op);
    for (const auto& [status, names] : by_status) {
      operators.insert(operators.end(), names.begin(), names.end());
      tally += fmt::format("{}{}: {}", tally.empty() ? "" : "; ", Name(status), Counted(names.size(), "operator"));
    }
  }
  const auto file = [](const LibraryFile& library) {
    return Object({{"path", library.path}, {"sha256", library.sha256}});
  };
  return Object({
      {"headline", Headline(results)},
      {"tone", Slug(Name(RunStatus(results)))},
      {"description", results.target.description},
      {"basis", Basis(results)},
      {"limitations", Texts(Limitations(results))},
      {"caveats", Texts(Caveats(results))},
      {"standards_that_hold", StandardsThatHold(results)},
      {"tally", tally},
      {"figures", Figures(results)},
      {"dtypes", Texts(dtypes)},
      {"rows", Each(operators, row)},
      {"files", Each(results.target.files, file)},
      {"facts", Facts(results)},
      {"command", results.run.command},
  });
}

View SideBySide(std::span<const Entry> entries) {
  std::map<std::string, std::set<std::string, decltype(&DTypeBefore)>> cells;
  std::set<FindingKey> keys;
  Views libraries;
  for (size_t i = 0; i < entries.size(); ++i) {
    const Results& results = entries[i].results;
    for (const auto& [cell, calls] : results.measurements.calls) {
      cells.try_emplace(cell.op, DTypeBefore).first->second.insert(cell.dtype);
    }
    for (const Finding& finding : results.findings) keys.insert(finding.key);
    libraries.push_back(
        Object({{"name", results.target.name},
                {"href", AnchorPrefix(entries, i) + "summary"},
                {"number", std::to_string(i + 1)},
                {"terms", fmt::format("{}, {}, {}", results.target.product, results.run.level, results.run.accuracy)},
                {"badge", Badge(RunStatus(results), Headline(results))}}));
  }
  Views groups;
  for (const auto& operator_cells : cells) {
    const std::string& op = operator_cells.first;
    const auto row = [&](const std::string& dtype) {
      return ComparisonRow(entries, dtype, [&](const Results& results, const std::string& prefix) {
        return GridCell(results, {op, dtype}, prefix);
      });
    };
    groups.push_back(Object({{"group", op}, {"rows", Each(operator_cells.second, row)}}));
  }
  const auto finding_row = [&](const FindingKey& key) {
    return ComparisonRow(entries, Title(key), [&](const Results& results, const std::string& prefix) {
      const auto finding = std::ranges::find(results.findings, key, &Finding::key);
      if (finding == results.findings.end()) return CellOf({});
      Views marks = {Mark(FindingBadge(*finding, results.run), prefix + FindingStem(key), Title(*finding))};
      if (!Reliability(*finding).empty()) marks.push_back(Mark(Badge(Status::kNoted, Reliability(*finding)), "", ""));
      return CellOf(marks);
    });
  };
  if (const Views rows = SpeedRows(entries); !rows.empty())
    groups.insert(groups.begin(), Object({{"group", "speed"}, {"rows", rows}}));
  if (!keys.empty()) groups.insert(groups.begin(), Object({{"group", "findings"}, {"rows", Each(keys, finding_row)}}));
  return Object({{"columns", libraries}, {"groups", groups}, {"span", std::to_string(entries.size() + 1)}});
}

}  // namespace opconform::reports
