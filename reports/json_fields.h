// The keys of results.json. Each record lists its fields once, for writing and for reading.
//
// JSON has no infinity or NaN, so those are the texts "inf", "-inf" and "nan". A map from cells, or from operators and
// dtypes, nests by each part of its key, and a map from integers is a list of pairs.
#pragma once

#include <concepts>
#include <string_view>

#include "reports/results.h"

namespace opconform::reports {

inline constexpr std::string_view kResultsFormat = "opconform-results";
inline constexpr int kResultsVersion = 1;

// Of a key that was added within the version.
inline constexpr bool kMayBeAbsent = true;

template <typename T, typename Record>
concept Is = std::same_as<std::remove_const_t<T>, Record>;

void Fields(Is<Sample> auto& sample, auto field) {
  field("ulps", sample.ulps);
  field("input_value", sample.input_value);
  field("input", sample.input);
  field("attributes", sample.attributes);
  field("expected", sample.expected);
  field("actual", sample.actual);
}

void Fields(Is<Accuracy> auto& accuracy, auto field) {
  field("elements", accuracy.elements);
  field("flushed", accuracy.flushed);
  field("ulp_sum", accuracy.ulp_sum);
  field("worst", accuracy.worst);
  field("failures", accuracy.failures);
  field("histogram", accuracy.histogram);
  field("worst_by_binade", accuracy.worst_by_binade);
  field("domain", accuracy.domain, kMayBeAbsent);
  field("swept", accuracy.swept, kMayBeAbsent);
}

void Fields(Is<Statistic> auto& statistic, auto field) {
  field("runs", statistic.runs);
  field("p_value", statistic.p_value);
  field("threshold", statistic.threshold);
  field("detail", statistic.detail);
}

void Fields(Is<Distribution> auto& distribution, auto field) {
  field("samples", distribution.samples);
  field("sum", distribution.sum);
  field("sum_of_squares", distribution.sum_of_squares);
  field("tests", distribution.tests);
  field("histogram", distribution.histogram);
}

void Fields(Is<Tally> auto& tally, auto field) {
  field("hits", tally.hits);
  field("total", tally.total);
}

void Fields(Is<Times> auto& times, auto field) {
  field("medians", times.medians);
  field("fastest", times.fastest);
}

void Fields(Is<WorkCounts> auto& counts, auto field) {
  field("vector_instructions", counts.vector_instructions);
  field("vector_repeats", counts.vector_repeats);
  field("copy_instructions", counts.copy_instructions);
  field("copy_bursts", counts.copy_bursts);
}

void Fields(Is<Timing> auto& timing, auto field) {
  field("operator", timing.op);
  field("dtype", timing.dtype);
  field("layout", timing.layout);
  field("call", timing.call);
  field("elements", timing.elements);
  field("bytes", timing.bytes);
  field("plan", timing.plan);
  field("launch", timing.launch);
  field("copy", timing.copy);
  field("load", timing.load);
  field("by_events", timing.by_events);
  field("counts", timing.counts);
}

void Fields(Is<Floor> auto& floor, auto field) {
  field("small", floor.small, kMayBeAbsent);
  field("large", floor.large, kMayBeAbsent);
  field("share", floor.share, kMayBeAbsent);
  field("binades", floor.binades, kMayBeAbsent);
}

void Fields(Is<Demand> auto& demand, auto field) {
  field("asked", demand.asked, kMayBeAbsent);
  Fields(demand.floor, field);
  field("excuse", demand.excuse, kMayBeAbsent);
  field("reason", demand.reason, kMayBeAbsent);
}

void Fields(Is<Excused> auto& excused, auto field) {
  field("calls", excused.calls);
  field("elements", excused.elements);
}

void Fields(Is<Evidence> auto& evidence, auto field) {
  field("calls", evidence.calls, kMayBeAbsent);
  field("smallest", evidence.smallest, kMayBeAbsent);
  field("largest", evidence.largest, kMayBeAbsent);
  field("elements", evidence.elements, kMayBeAbsent);
  field("binades", evidence.binades, kMayBeAbsent);
  field("failed", evidence.failed, kMayBeAbsent);
  field("declined", evidence.declined, kMayBeAbsent);
  field("excused", evidence.excused, kMayBeAbsent);
}

void Fields(Is<Excuse> auto& excuse, auto field) {
  field("statement", excuse.statement);
  field("source", excuse.source);
  field("makes_partial", excuse.makes_partial);
}

void Fields(Is<SourceFile> auto& file, auto field) {
  field("text", file.text);
  field("lines", file.lines);
}

void Fields(Is<Measurements> auto& measurements, auto field) {
  field("cases", measurements.cases);
  field("calls", measurements.calls);
  field("rule_cases", measurements.rule_cases);
  field("evidence", measurements.evidence, kMayBeAbsent);
  field("information", measurements.information);
  field("accuracy", measurements.accuracy);
  field("distributions", measurements.distributions);
  field("timings", measurements.timings, kMayBeAbsent);
  field("tiling_keys", measurements.tiling_keys, kMayBeAbsent);
  field("sources", measurements.sources, kMayBeAbsent);
}

void Fields(Is<HashedFile> auto& file, auto field) {
  field("path", file.path);
  field("sha256", file.sha256);
}

void Fields(Is<Target> auto& target, auto field) {
  field("name", target.name);
  field("description", target.description);
  field("files", target.files);
  field("entry_points", target.entry_points);
  field("from_dependencies", target.from_dependencies, kMayBeAbsent);
  field("overflow_mode", target.overflow_mode, kMayBeAbsent);
  field("soc_name", target.soc_name);
  field("product", target.product);
  field("product_assumed", target.product_assumed);
  field("toolkit_version", target.toolkit_version);
  field("environment", target.environment);
  field("is_source", target.is_source, kMayBeAbsent);
  field("sources_sha256", target.sources_sha256, kMayBeAbsent);
  field("compiler", target.compiler, kMayBeAbsent);
}

void Fields(Is<Scope> auto& scope, auto field) {
  field("operators", scope.operators);
  field("dtypes", scope.dtypes);
  field("filters", scope.filters);
  field("rules", scope.rules);
}

void Fields(Is<Run> auto& run, auto field) {
  field("tool_version", run.tool_version);
  field("started", run.started);
  field("seconds", run.seconds);
  field("library_seconds", run.library_seconds, kMayBeAbsent);
  field("command", run.command);
  field("directory", run.directory, kMayBeAbsent);
  field("report_commands", run.report_commands, kMayBeAbsent);
  field("inputs", run.inputs, kMayBeAbsent);
  field("level", run.levels);
  field("seed", run.seed);
  field("accuracy", run.accuracy);
  field("limits", run.limits, kMayBeAbsent);
  field("standards", run.standards);
  field("operators", run.operators);
  field("dtypes", run.dtypes);
  field("filters", run.filters, kMayBeAbsent);
  field("rules", run.rules, kMayBeAbsent);
  field("narrowed", run.narrowed);
  field("scopes", run.scopes, kMayBeAbsent);
  field("declared", run.declared, kMayBeAbsent);
  field("ids", run.ids, kMayBeAbsent);
  field("machine", run.machine, kMayBeAbsent);
  field("pedantic", run.pedantic);
  field("unsafe", run.unsafe);
  field("shard_count", run.shard_count);
  field("shards", run.shards);
  field("interrupted", run.interrupted);
  field("superseded", run.superseded, kMayBeAbsent);
  field("notes", run.notes);
}

void Fields(Is<Rule> auto& rule, auto field) {
  field("id", rule.id);
  field("kind", rule.kind);
  field("statement", rule.statement);
  field("source", rule.source);
}

void Fields(Is<FindingKey> auto& key, auto field) {
  field("rule", key.rule);
  field("operator", key.op);
  field("dtype", key.dtype);
  field("symptom", key.symptom);
}

void Fields(Is<ElementPicture> auto& picture, auto field) {
  field("caption", picture.caption);
  field("columns", picture.columns);
  field("marks", picture.marks);
}

void Fields(Is<ErrorAt> auto& error, auto field) {
  field("input", error.input);
  field("ulps", error.ulps);
  field("fails", error.fails);
}

void Fields(Is<Explanation> auto& explanation, auto field) {
  field("summary", explanation.summary);
  field("picture", explanation.picture);
  field("stack", explanation.stack);
  field("limit_ulps", explanation.limit_ulps);
  field("errors", explanation.errors);
}

void Fields(Is<CaseResult> auto& result, auto field) {
  field("name", result.name);
  field("operator", result.op);
  field("was_run", result.was_run);
  field("seconds", result.seconds);
  field("reason", result.reason);
  field("findings", result.findings);
}

void Fields(Is<Example> auto& example, auto field) {
  field("call", example.call);
  field("expected", example.expected);
  field("actual", example.actual);
}

void Fields(Is<Cause> auto& cause, auto field) {
  Fields(cause.key, field);
  field("evidence", cause.evidence);
}

void Fields(Is<Finding> auto& finding, auto field) {
  Fields(finding.key, field);
  field("severity", finding.severity);
  field("waiver", finding.waiver);
  field("waiver_expires", finding.waiver_expires, kMayBeAbsent);
  field("waiver_limit", finding.waiver_limit, kMayBeAbsent);
  field("symptom_of", finding.cause, kMayBeAbsent);
  field("guessed", finding.guessed, kMayBeAbsent);
  field("dtypes", finding.dtypes);
  field("occurrences", finding.occurrences);
  field("call", finding.call);
  field("expected", finding.expected);
  field("actual", finding.actual);
  field("reproduction", finding.reproduction);
  field("log", finding.log);
  field("case", finding.case_json);
  field("reproducer", finding.reproducer);
  field("related", finding.related, kMayBeAbsent);
  field("worst_ulps", finding.worst_ulps, kMayBeAbsent);
  field("far_off", finding.far_off, kMayBeAbsent);
  field("replay", finding.replay, kMayBeAbsent);
  field("examples", finding.examples, kMayBeAbsent);
  field("explanation", finding.explanation, kMayBeAbsent);
}

void Fields(Is<Gap> auto& gap, auto field) {
  field("operator", gap.op);
  field("reason", gap.reason);
  field("cases", gap.cases);
  field("example", gap.example);
  field("blocking", gap.blocking);
  field("in_part", gap.in_part, kMayBeAbsent);
  field("rules", gap.rules, kMayBeAbsent);
  field("excuse", gap.excuse, kMayBeAbsent);
}

void Fields(Is<Coverage> auto& coverage, auto field) {
  field("seconds", coverage.seconds);
  field("runs", coverage.runs);
  field("features", coverage.features);
  field("edges", coverage.edges);
}

void Fields(Is<Campaign> auto& campaign, auto field) {
  field("runs", campaign.runs);
  field("kernel_runs", campaign.kernel_runs);
  field("corpus", campaign.corpus);
  field("coverage", campaign.coverage);
}

void Fields(Is<Results> auto& results, auto field) {
  field("target", results.target);
  field("run", results.run);
  field("findings", results.findings);
  field("gaps", results.gaps);
  field("unused_waivers", results.unused_waivers);
  field("waiver_notes", results.waiver_notes, kMayBeAbsent);
  field("rules", results.rules);
  field("excuses", results.excuses, kMayBeAbsent);
  field("table", results.table, kMayBeAbsent);
  field("campaigns", results.campaigns, kMayBeAbsent);
  field("cases", results.cases, kMayBeAbsent);
  field("measurements", results.measurements);
}

template <typename T, typename Key>
concept MapFrom = std::same_as<typename T::key_type, Key>;
template <typename T>
concept MapFromInteger = std::integral<typename T::key_type>;
template <typename T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

}  // namespace opconform::reports
