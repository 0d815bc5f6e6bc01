#include "reports/json.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <nlohmann/json.hpp>
#include <utility>

#include "reports/status.h"
#include "reports/table_text.h"
#include "reports/text.h"

namespace opconform::reports {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kFormat = "opconform-results";
constexpr int kVersion = 1;
constexpr int kMaxDepth = 16;
constexpr int kMaxShards = 1 << 20;

// Of a key that was added within the version.
constexpr bool kMayBeAbsent = true;

// Each record lists its fields once, for writing and for reading.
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

void Fields(Is<LibraryFile> auto& file, auto field) {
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
  field("command", run.command);
  field("level", run.level);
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

void Fields(Is<Finding> auto& finding, auto field) {
  Fields(finding.key, field);
  field("severity", finding.severity);
  field("waiver", finding.waiver);
  field("waiver_expires", finding.waiver_expires, kMayBeAbsent);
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

Json& PlaceOf(const Cell& cell, Json& cells) {
  return cells[cell.op][FormName(cell.in_place)][cell.dtype][Name(cell.aspect)];
}

// JSON has no infinity or NaN, so those are the texts "inf", "-inf" and "nan".
// A map from cells, or operators and dtypes, nests by each part of its key, and a map from integers is a list of pairs.
template <typename T>
Json Write(const T& value) {
  Json json;
  if constexpr (std::same_as<T, double>) {
    json = std::isfinite(value) ? Json(value) : Json(std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
  } else if constexpr (std::integral<T> || std::same_as<T, std::string>) {
    json = value;
  } else if constexpr (std::same_as<T, Severity>) {
    json = Name(value);
  } else if constexpr (Optional<T>) {
    if (value) json = Write(*value);
  } else if constexpr (MapFrom<T, OperatorDtype>) {
    json = Json::object();
    for (const auto& [op_dtype, item] : value) json[op_dtype.op][op_dtype.dtype] = Write(item);
  } else if constexpr (MapFrom<T, Cell>) {
    json = Json::object();
    for (const auto& [cell, item] : value) {
      // There are thousands, and most of their fields have the default.
      static const Json kDefaults = Write(typename T::mapped_type());
      const Json fields = Write(item);
      Json& place = PlaceOf(cell, json) = Json::object();
      for (const auto& [name, field] : fields.items()) {
        if (field != kDefaults[name]) place[name] = field;
      }
    }
  } else if constexpr (MapFrom<T, std::string>) {
    json = Json::object();
    for (const auto& [key, item] : value) json[key] = Write(item);
  } else if constexpr (MapFromInteger<T>) {
    json = Json::array();
    for (const auto& [key, item] : value) json.push_back(Json::array({key, Write(item)}));
  } else if constexpr (std::ranges::range<T>) {
    json = Json::array();
    for (const auto& item : value) json.push_back(Write(item));
  } else {
    Fields(value,
           [&](const char* name, const auto& field, bool /*may_be_absent*/ = false) { json[name] = Write(field); });
  }
  return json;
}

// A member to a line, but a list of numbers or a cell on one: they would otherwise fill most of the file.
std::string Layout(const Json& json, const std::string& indent, int levels = kMaxDepth) {
  constexpr int kLevelsOfCells = 4;
  const auto compact = [](const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); };
  if (levels == 0 || !json.is_structured() || json.empty() || (json.is_array() && !json.front().is_object()))
    return compact(json);
  const std::string inner = indent + "  ";
  std::string text;
  for (auto item = json.begin(); item != json.end(); ++item) {
    const std::string key = json.is_object() ? compact(item.key()) + ": " : "";
    const bool has_cells =
        levels > kLevelsOfCells && json.is_object() && (item.key() == "table" || item.key() == "evidence");
    text += fmt::format("{}\n{}{}{}", text.empty() ? "" : ",", inner, key,
                        Layout(*item, inner, has_cells ? kLevelsOfCells : levels - 1));
  }
  return json.is_object() ? fmt::format("{{{}\n{}}}", text, indent) : fmt::format("[{}\n{}]", text, indent);
}

// A value and the way to it, which is spelled out only for an error.
struct Node {
  const Json& json;
  const Node* parent = nullptr;
  std::string_view name;
  size_t index = 0;

  std::string Path() const {
    if (parent == nullptr) return "";
    return name.empty() ? fmt::format("{}[{}]", parent->Path(), index) : fmt::format("{}.{}", parent->Path(), name);
  }
  void Expect(bool condition, std::string_view what) const {
    if (!condition) throw ResultsError(fmt::format("{}: expected {}", parent ? OneLine(Path()) : "top level", what));
  }
  Node Field(std::string_view key) const {
    const auto found = json.find(key);
    if (found == json.end()) Expect(false, fmt::format("an object with \"{}\"", key));
    return {*found, this, key};
  }
  std::vector<Node> Items() const {
    Expect(json.is_array(), "a list");
    std::vector<Node> items;
    items.reserve(json.size());
    for (const Json& item : json) items.push_back({item, this, "", items.size()});
    return items;
  }
  std::vector<Node> Members() const {
    Expect(json.is_object(), "an object");
    std::vector<Node> members;
    for (const auto& [key, member] : json.get_ref<const Json::object_t&>()) members.push_back({member, this, key});
    return members;
  }
};

void Read(const Node& node, double& value) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (node.json.is_number()) {
    value = node.json.get<double>();
    return;
  }
  node.Expect(node.json == "inf" || node.json == "-inf" || node.json == "nan", "a number");
  value = node.json == "inf" ? kInfinity : node.json == "-inf" ? -kInfinity : std::nan("");
}

void Read(const Node& node, bool& value) {
  node.Expect(node.json.is_boolean(), "true or false");
  value = node.json.get<bool>();
}

void Read(const Node& node, uint64_t& value) {
  node.Expect(node.json.is_number_unsigned(), "a whole number, not negative");
  value = node.json.get<uint64_t>();
}

void Read(const Node& node, int& value) {
  node.Expect(node.json.is_number_integer() && std::abs(node.json.get<double>()) <= std::numeric_limits<int>::max(),
              "a whole number of 32 bits");
  value = node.json.get<int>();
}

void Read(const Node& node, std::string& value) {
  node.Expect(node.json.is_string(), "text");
  value = node.json.get<std::string>();
}

void Read(const Node& node, Severity& value) {
  for (const Severity severity : {Severity::kFailure, Severity::kDeviation, Severity::kWarning}) {
    value = severity;
    if (node.json == Name(severity)) return;
  }
  node.Expect(false, "failure, deviation or warning");
}

template <size_t kSize>
void Read(const Node& node, std::array<uint64_t, kSize>& value) {
  node.Expect(node.json.size() == kSize, "one count for each bin");
  for (const Node& item : node.Items()) Read(item, value[item.index]);
}

template <typename T>
void Read(const Node& node, T& value) {
  if constexpr (Optional<T>) {
    if (!node.json.is_null()) Read(node, value.emplace());
  } else if constexpr (MapFrom<T, OperatorDtype>) {
    for (const Node& op : node.Members()) {
      for (const Node& dtype : op.Members()) Read(dtype, value[{std::string(op.name), std::string(dtype.name)}]);
    }
  } else if constexpr (MapFrom<T, Cell>) {
    for (const Node& op : node.Members()) {
      for (const Node& form : op.Members()) {
        const bool in_place = form.name == FormName(true);
        form.Expect(form.name == FormName(in_place), "the name of a form");
        for (const Node& dtype : form.Members()) {
          for (const Node& member : dtype.Members()) {
            const auto* aspect = std::ranges::find(kAspects, member.name, [](Aspect any) { return Name(any); });
            member.Expect(aspect != kAspects.end() && member.json.is_object(), "an aspect");
            Read(member, value[{std::string(op.name), in_place, std::string(dtype.name), *aspect}]);
          }
        }
      }
    }
  } else if constexpr (MapFrom<T, std::string>) {
    for (const Node& member : node.Members()) Read(member, value[std::string(member.name)]);
  } else if constexpr (MapFromInteger<T>) {
    for (const Node& pair : node.Items()) {
      pair.Expect(pair.json.is_array() && pair.json.size() == 2, "a pair");
      typename T::key_type key = 0;
      Read({pair.json[0], &pair, "", 0}, key);
      Read({pair.json[1], &pair, "", 1}, value[key]);
    }
  } else if constexpr (std::ranges::range<T>) {
    value.clear();
    for (const Node& item : node.Items()) Read(item, value.emplace_back());
  } else {
    Fields(value, [&](const char* name, auto& field, bool may_be_absent = false) {
      if (!may_be_absent || node.json.contains(name)) Read(node.Field(name), field);
    });
  }
}

void CheckShards(const Run& run) {
  const std::set<int> shards(run.shards.begin(), run.shards.end());
  if (run.shard_count > kMaxShards || shards.empty() || shards.size() != run.shards.size() || *shards.begin() < 1 ||
      *shards.rbegin() > run.shard_count) {
    throw ResultsError(
        fmt::format(".run.shards: expected different numbers from 1 to shard_count, which is at most {}", kMaxShards));
  }
}

}  // namespace

std::string ResultsText(const Results& results) {
  Json json = {{"format", kFormat}, {"version", kVersion}, {"verdict", Name(VerdictOf(results))}};
  json["partial"] = !Limitations(results).empty();
  json.update(Write(results));
  for (const auto& [cell, demand] : results.table)
    PlaceOf(cell, json["table"])["state"] = Name(ResultOf(cell, results).state);
  return Layout(json, "") + "\n";
}

Results ParseResults(std::string_view text) {
  Json json;
  try {
    json = Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
      if (depth > kMaxDepth) throw ResultsError(fmt::format("nested more than {} deep", kMaxDepth));
      return true;
    });
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw ResultsError(OneLine(message.substr(message.find(' ') + 1)));
  }
  const Node root{json};
  root.Field("format").Expect(root.Field("format").json == kFormat, kFormat);
  root.Field("version").Expect(root.Field("version").json == kVersion, "1, the only version that this release reads");
  Results results;
  Read(root, results);
  CheckShards(results.run);
  return results;
}

}  // namespace opconform::reports
