// The measured part of the report: a campaign's coverage, errors by operator and dtype, and distributions.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/html/plots.h"
#include "reports/html/view.h"
#include "reports/text.h"

namespace opconform::reports {
namespace {

using Measured = std::pair<const OperatorDtype, Accuracy>;

bool IsMixed(const OperatorDtype& op_dtype) { return InputDType(op_dtype) != op_dtype.dtype; }

std::string DTypeText(const OperatorDtype& op_dtype) {
  return IsMixed(op_dtype) ? std::string(op_dtype.dtype).replace(InputDType(op_dtype).size(), 2, " \u2192 ")
                           : op_dtype.dtype;
}

bool Fails(const Statistic& statistic) { return statistic.p_value < statistic.threshold; }

uint64_t Failures(const Accuracy& accuracy, const std::string& standard) {
  const auto found = accuracy.failures.find(standard);
  return found == accuracy.failures.end() ? 0 : found->second;
}

View StandardCell(const Measured& measured, const std::string& standard, const ResultsIndex& index, bool is_waived) {
  const uint64_t failures = Failures(measured.second, standard);
  const bool decides = standard == index.results().run.accuracy;
  View badge = Badge(Status::kPass, "met");
  if (failures > 0)
    badge = decides ? Badge(index.AccuracyStatus(measured), is_waived ? "waived" : "missed")
                    : Badge(Status::kNoted, "missed");
  if (!measured.second.failures.contains(standard)) badge = Badge(Status::kNotRun);
  return Object(
      {{"badge", badge}, {"decides", decides}, {"hint", failures > 0 ? "missed " + Counted(failures, "time") : ""}});
}

View AccuracyRow(const Measured& measured, const ResultsIndex& index, bool open, bool with_plots) {
  const Run& run = index.results().run;
  Findings misses = index.FindingsOf(OperatorDtype{measured.first.op, InputDType(measured.first)});
  std::erase_if(misses, [&](const Finding* finding) {
    return !Misses(measured.second, run) || (!IsOfAccuracy(finding->key) && finding->key.rule != kUnknownCause);
  });
  const bool is_waived = !misses.empty() && std::ranges::all_of(misses, [](const Finding* finding) {
    return finding->waiver.has_value();
  });
  const OperatorDtype& op_dtype = measured.first;
  const Accuracy& accuracy = measured.second;
  const Sample& worst = accuracy.worst;
  const double mean = accuracy.ulp_sum / std::max(static_cast<double>(accuracy.elements), 1.0);
  return Object({
      {"anchor", AccuracyAnchor(op_dtype)},
      {"dtype", DTypeText(op_dtype)},
      {"open", open},
      {"elements", Grouped(accuracy.elements)},
      {"flushed", accuracy.flushed > 0 ? Counted(accuracy.flushed, "element") : ""},
      {"worst", worst.ulps < 0 ? "" : UlpText(worst.ulps)},
      {"mean", UlpText(mean)},
      {"bound", worst.ulps < 0            ? ""
                : accuracy.IsWorstExact() ? "exact"
                                          : "lower bound"},
      {"input_value", worst.input.substr(0, worst.input.find(" (0x"))},
      {"input", worst.input},
      {"attributes", worst.attributes},
      {"expected", worst.expected},
      {"actual", worst.actual},
      {"verdicts",
       Each(run.standards, [&](const std::string& name) { return StandardCell(measured, name, index, is_waived); })},
      {"links", FindingLinks(misses)},
      {"error_plot", with_plots ? ErrorPlot(accuracy) : ""},
      {"histogram", with_plots ? HistogramPlot(accuracy) : ""},
  });
}

// Pairs of different dtypes are many, so they are folded away unless they miss the standard.
View AccuracyTables(const ResultsIndex& index, const std::string& op) {
  const Results& results = index.results();
  const bool brief = HasManyOperators(index);
  std::vector<const Measured*> subjects;
  for (const Measured& measured : EntriesOf(results.measurements.accuracy, op)) {
    if (HasAccuracyRow(index, measured.first)) subjects.push_back(&measured);
  }
  std::ranges::sort(subjects, [](const Measured* a, const Measured* b) {
    const std::string first = InputDType(a->first);
    const std::string second = InputDType(b->first);
    return first == second ? a->first.dtype < b->first.dtype : DTypeBefore(first, second);
  });
  const auto is_main = [&](const Measured* measured) {
    return !IsMixed(measured->first) || Misses(measured->second, results.run);
  };
  const auto worst = std::ranges::max_element(subjects, {}, [&](const Measured* measured) {
    return std::pair(is_main(measured), measured->second.worst.ulps);
  });
  Views main;
  Views mixed;
  for (const Measured* measured : subjects) {
    (is_main(measured) || !is_main(*worst) ? main : mixed)
        .push_back(AccuracyRow(*measured, index, measured == *worst, !brief || measured == *worst));
  }
  const View folded = Object({{"rows", mixed}, {"count", Counted(mixed.size(), "more pair")}});
  return Object({{"op", op}, {"main", Object({{"rows", main}})}, {"mixed", mixed.empty() ? View(false) : folded}});
}

View StatisticRow(const std::pair<const std::string, Statistic>& test) {
  const auto& [name, statistic] = test;
  return Object({{"name", name},
                 {"runs", Grouped(statistic.runs)},
                 {"p_value", fmt::format("{:.2g}", statistic.p_value)},
                 {"threshold", fmt::format("{:.1e}", statistic.threshold)},
                 {"detail", statistic.detail},
                 {"fails", Fails(statistic)},
                 {"badge", Badge(Fails(statistic) ? Status::kFail : Status::kPass)}});
}

View DistributionCard(const std::pair<const OperatorDtype, Distribution>& measured) {
  const auto& [op_dtype, distribution] = measured;
  const double samples = std::max(static_cast<double>(distribution.samples), 1.0);
  const double mean = distribution.sum / samples;
  const double variance = std::max(distribution.sum_of_squares / samples - mean * mean, 0.0);
  return Object({{"op", op_dtype.op},
                 {"dtype", DTypeText(op_dtype)},
                 {"anchor", DistributionAnchor(op_dtype)},
                 {"moments", fmt::format("{}, standardised: mean {:.5f}, standard deviation {:.5f}",
                                         Counted(distribution.samples, "sample"), mean, std::sqrt(variance))},
                 {"plot", QuantilePlot(distribution)},
                 {"tests", Each(distribution.tests, StatisticRow)}});
}

View CampaignCard(const Campaign& campaign) {
  const Coverage last = campaign.coverage.empty() ? Coverage{} : campaign.coverage.back();
  const double share = static_cast<double>(campaign.kernel_runs) / std::max(static_cast<double>(campaign.runs), 1.0);
  return Object({{"title", fmt::format("{} in {}", Counted(campaign.runs, "run"), DurationText(last.seconds))},
                 {"detail", fmt::format("{:.0f}% reached a kernel. The corpus holds {}.", 100 * share,
                                        Counted(campaign.corpus, "input"))},
                 {"features", Counted(last.features, "feature")},
                 {"features_plot", CoveragePlot(campaign.coverage, &Coverage::features)},
                 {"edges", Counted(last.edges, "edge")},
                 {"edges_plot", CoveragePlot(campaign.coverage, &Coverage::edges)}});
}

}  // namespace

bool HasAccuracyRow(const ResultsIndex& index, const OperatorDtype& op_dtype) {
  const Results& results = index.results();
  if (!results.measurements.accuracy.contains(op_dtype)) return false;
  if (!IsMixed(op_dtype) || !HasManyOperators(index)) return true;
  const Measured* worst = WorstAccuracy(results, op_dtype.op, InputDType(op_dtype));
  return worst != nullptr && worst->first == op_dtype;
}

std::string AccuracyAnchor(const OperatorDtype& op_dtype) {
  return "error-" + Slug(op_dtype.op + " " + op_dtype.dtype);
}

std::string DistributionAnchor(const OperatorDtype& op_dtype) {
  return "distribution-" + Slug(op_dtype.op + " " + op_dtype.dtype);
}

View MeasurementsOf(const ResultsIndex& index) {
  const Results& results = index.results();
  const Measurements& measurements = results.measurements;
  const Run& run = results.run;
  Views operators;
  for (const std::string& op : index.operators()) {
    if (WorstAccuracy(results, op) != nullptr) operators.push_back(AccuracyTables(index, op));
  }
  Views distributions;
  Views mixed_distributions;
  for (const auto& measured : measurements.distributions) {
    const bool fails = std::ranges::any_of(measured.second.tests, [](const auto& test) { return Fails(test.second); });
    (IsMixed(measured.first) && !fails ? mixed_distributions : distributions).push_back(DistributionCard(measured));
  }
  if (distributions.empty()) distributions.swap(mixed_distributions);
  const auto standard = [&](const std::string& name) {
    return Object({{"name", name}, {"decides", name == run.accuracy}});
  };
  const auto tally = [](const std::pair<const std::string, Tally>& entry) {
    return Object(
        {{"name", entry.first}, {"value", Grouped(entry.second.hits) + " of " + Grouped(entry.second.total)}});
  };
  return Object({{"campaigns", Each(results.campaigns, CampaignCard)},
                 {"operators", operators},
                 {"brief", HasManyOperators(index)},
                 {"standard", run.accuracy},
                 {"standards", Each(run.standards, standard)},
                 {"span", std::to_string(run.standards.size() + 6)},
                 {"distributions", distributions},
                 {"mixed_distributions", mixed_distributions},
                 {"information", Each(measurements.information, tally)}});
}

}  // namespace opconform::reports
