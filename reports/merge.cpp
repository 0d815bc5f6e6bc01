#include "reports/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>
#include <sstream>
#include <tuple>
#include <utility>

#include "reports/commands.h"
#include "reports/status.h"
#include "reports/text.h"

namespace opconform::reports {
namespace {

constexpr const char* kOtherLimits = "the limits in the accuracy file differ";
constexpr std::string_view kMissingShards = "missing shards: ";

auto KindOf(const Gap& gap) { return std::tie(gap.op, gap.reason, gap.blocking, gap.in_part, gap.excuse); }

void AddCases(Gap& into, const Gap& more) {
  into.cases += more.cases;
  into.example = std::min(into.example, more.example);
  std::vector<std::string> rules;
  std::ranges::set_union(into.rules, more.rules, std::back_inserter(rules));
  into.rules = std::move(rules);
}

template <typename Item>
void Unite(std::vector<Item>& into, const std::vector<Item>& more) {
  std::set<Item> known(into.begin(), into.end());
  std::ranges::copy_if(more, std::back_inserter(into), [&](const Item& item) { return known.insert(item).second; });
}

// The key's dtype is that of the shrunk case, so two shards may give one bug different keys.
bool IsSameBug(const Finding& a, const Finding& b) {
  if (std::tie(a.key.rule, a.key.op, a.key.symptom) != std::tie(b.key.rule, b.key.op, b.key.symptom)) return false;
  const std::set<std::string> dtypes = DTypesOf(a);
  return std::ranges::any_of(DTypesOf(b), [&](const std::string& dtype) { return dtypes.contains(dtype); });
}

// The example that is kept is the gravest, then one that reproduces, then the shortest. Ties are broken by content, so
// that order does not matter.
Finding Joined(Finding kept, Finding other) {
  const auto rank = [](const Finding& finding) {
    return std::tuple(finding.severity, finding.waiver.has_value(), finding.reproduction != "confirmed",
                      finding.case_json.size(), finding.key, finding.case_json, finding.actual);
  };
  if (rank(other) < rank(kept)) std::swap(kept, other);
  kept.occurrences += other.occurrences;
  kept.related = std::max(kept.related, other.related);
  kept.far_off |= other.far_off;
  kept.cause = std::max(kept.cause, other.cause);
  kept.waiver_limit = std::max(kept.waiver_limit, other.waiver_limit);
  other.examples[other.key.dtype] = {other.call, other.expected, other.actual};
  for (const auto& [dtype, example] : other.examples) {
    Example& known = kept.examples.try_emplace(dtype, example).first->second;
    known = std::min(known, example, [](const Example& a, const Example& b) {
      return std::pair(a.call.size(), a) < std::pair(b.call.size(), b);
    });
  }
  kept.examples.erase(kept.key.dtype);
  kept.guessed = kept.severity == Severity::kWarning && (kept.guessed || other.guessed);
  if (!other.waiver) kept.waiver.reset();
  if (kept.waiver_expires.empty() || (!other.waiver_expires.empty() && other.waiver_expires < kept.waiver_expires))
    kept.waiver_expires = other.waiver_expires;
  KeepLargest(kept.worst_ulps, other.worst_ulps);
  std::set<std::string> dtypes = DTypesOf(kept);
  dtypes.merge(DTypesOf(other));
  dtypes.erase(kept.key.dtype);
  kept.dtypes = {kept.key.dtype};
  kept.dtypes.insert(kept.dtypes.end(), dtypes.begin(), dtypes.end());
  return kept;
}

void AddFindings(std::vector<Finding>& into, const std::vector<Finding>& more) {
  into.insert(into.end(), more.begin(), more.end());
  std::map<std::string, std::vector<Finding>> by_operator;
  for (Finding& finding : std::exchange(into, {})) {
    std::vector<Finding>& known = by_operator[finding.key.op];
    const auto same = std::ranges::partition(known, [&](const Finding& other) { return !IsSameBug(other, finding); });
    Finding joined = std::accumulate(same.begin(), same.end(), std::move(finding), Joined);
    known.erase(same.begin(), same.end());
    known.push_back(std::move(joined));
  }
  for (auto& [op, findings] : by_operator) std::ranges::move(findings, std::back_inserter(into));
  std::ranges::sort(into, {}, &Finding::key);
}

void AddInputs(Run& into, const Run& more) {
  for (const auto& [flag, files] : more.inputs) {
    std::vector<HashedFile>& known = into.inputs[flag];
    std::ranges::copy_if(files, std::back_inserter(known), [&](const HashedFile& file) {
      return std::ranges::count(known, file.sha256, &HashedFile::sha256) == 0;
    });
  }
}

// What shards and separate runs have in common when they are joined.
void AddOutcome(Results& into, const Results& more) {
  for (const auto& [cell, demand] : more.table) {
    Demand& kept = into.table.try_emplace(cell, demand).first->second;
    if (demand.asked || (!kept.asked && demand.reason.empty())) kept = demand;
  }
  into.excuses.insert(more.excuses.begin(), more.excuses.end());
  std::ranges::copy_if(more.rules, std::back_inserter(into.rules),
                       [&](const Rule& rule) { return std::ranges::count(into.rules, rule.id, &Rule::id) == 0; });
  Merge(into.measurements, more.measurements);
  AddFindings(into.findings, more.findings);
  AddGaps(into.gaps, more.gaps);
  std::ranges::sort(into.gaps, {}, KindOf);
  const std::set<std::string> unused(more.unused_waivers.begin(), more.unused_waivers.end());
  std::erase_if(into.unused_waivers, [&](const std::string& waiver) { return !unused.contains(waiver); });
  into.target.entry_points.insert(more.target.entry_points.begin(), more.target.entry_points.end());
  into.target.from_dependencies.insert(more.target.from_dependencies.begin(), more.target.from_dependencies.end());
  Unite(into.waiver_notes, more.waiver_notes);
  into.campaigns.insert(into.campaigns.end(), more.campaigns.begin(), more.campaigns.end());
  into.cases.insert(into.cases.end(), more.cases.begin(), more.cases.end());
  into.run.started = std::min(into.run.started, more.run.started);
  into.run.seconds += more.run.seconds;
  into.run.library_seconds += more.run.library_seconds;
  into.run.interrupted |= more.run.interrupted;
  into.run.superseded |= more.run.superseded;
  Unite(into.run.notes, more.run.notes);
  Unite(into.run.report_commands, more.run.report_commands);
  AddInputs(into.run, more.run);
}

using Settings = std::map<std::string_view, std::string>;

// What gives a verdict its meaning, and so must agree between any two parts.
Settings JudgingSettings(const Run& run) {
  std::string declared;
  for (const auto& [op, subset] : run.declared) declared += fmt::format("{}: {}. ", op, subset);
  return {{"opconform version", run.tool_version},
          {"--supports", declared},
          {"--accuracy", run.accuracy},
          {"--pedantic", run.pedantic ? "on" : "off"}};
}

// What chooses the cases, and so must agree between shards.
Settings CaseSettings(const Run& run) {
  return {{"--level", LevelsText(run.levels)},
          {"--seed", std::to_string(run.seed)},
          {"the number of shards", std::to_string(run.shard_count)},
          {"--op", fmt::to_string(fmt::join(run.operators, ","))},
          {"--dtype", fmt::to_string(fmt::join(run.dtypes, ","))},
          {"--filter", fmt::to_string(fmt::join(run.filters, ","))},
          {"--rule", fmt::to_string(fmt::join(run.rules, ","))},
          {"--unsafe", run.unsafe ? "on" : "off"}};
}

[[noreturn]] void Refuse(const Part& a, const Part& b, std::string_view why) {
  throw ResultsError(OneLine(fmt::format("cannot merge {} and {}: {}", a.origin, b.origin, why), 1000));
}

// Empty if there is none.
std::string Difference(const Settings& ours, const Settings& theirs) {
  for (const auto& [name, value] : ours) {
    if (value != theirs.at(name)) return fmt::format("{} differs ('{}' and '{}')", name, value, theirs.at(name));
  }
  return "";
}

void RequireSame(const Part& a, const Part& b, Settings (*settings)(const Run&)) {
  const std::string difference = Difference(settings(a.results.run), settings(b.results.run));
  if (!difference.empty()) Refuse(a, b, difference);
}

// Results that do not record their limits are taken at their word.
bool LimitsDiffer(const Run& a, const Run& b) { return !a.limits.empty() && !b.limits.empty() && a.limits != b.limits; }

bool IsSharded(const Part& part) { return part.results.run.shard_count > 1; }

std::optional<int> CommonShard(const Run& a, const Run& b) {
  const auto common = std::ranges::find_first_of(a.shards, b.shards);
  return common == a.shards.end() ? std::nullopt : std::optional(*common);
}

std::vector<std::string> CommandsOf(const Run& run) {
  std::vector<std::string> lines;
  std::istringstream text(run.command);
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

// The first release gave runs no ids. Its merged results have a line for the command of each.
bool HaveARunInCommon(const Run& a, const Run& b) {
  const auto meet = [](const auto& these, const auto& those) {
    return std::ranges::find_first_of(these, those) != these.end();
  };
  const auto has_all_ids = [&](const Run& run) { return run.ids.size() >= CommandsOf(run).size(); };
  if (meet(a.ids, b.ids)) return true;
  if (has_all_ids(a) && has_all_ids(b)) return false;
  const bool is_merged = CommandsOf(a).size() > 1 || CommandsOf(b).size() > 1;
  return meet(CommandsOf(a), CommandsOf(b)) && (is_merged || a.started == b.started);
}

void RequireMergeable(const Part& a, const Part& b) {
  const Run& ours = a.results.run;
  const Run& theirs = b.results.run;
  RequireSame(a, b, JudgingSettings);
  if (!ours.machine.empty() && !theirs.machine.empty() && ours.machine != theirs.machine)
    Refuse(a, b, fmt::format("they were timed on different machines ({} and {})", ours.machine, theirs.machine));
  if (LimitsDiffer(ours, theirs)) Refuse(a, b, kOtherLimits);
  const bool are_shards = IsSharded(a) && IsSharded(b);
  if (are_shards) {
    if (a.results.table.empty() != b.results.table.empty())
      Refuse(a, b, "only one has a table of what was judged; run the other again");
    RequireSame(a, b, CaseSettings);
    if (const auto shard = CommonShard(ours, theirs)) Refuse(a, b, fmt::format("both hold shard {}", *shard));
  }
  if (HaveARunInCommon(ours, theirs) && !(are_shards && ours.ids.empty()))
    Refuse(a, b, "they hold the same run, which would be counted twice");
}

// The commands are in the order of the shards' numbers, if there is one for each.
void AddShard(Run& into, const Run& more) {
  std::map<int, std::string> commands;
  for (const Run* run : {&std::as_const(into), &more}) {
    const std::vector<std::string> lines = CommandsOf(*run);
    if (lines.size() != run->shards.size()) commands[run->shards[0]] = run->command;
    for (size_t i = 0; lines.size() == run->shards.size() && i < lines.size(); ++i) commands[run->shards[i]] = lines[i];
  }
  into.command = fmt::to_string(fmt::join(commands | std::views::values, "\n"));
  into.shards.insert(into.shards.end(), more.shards.begin(), more.shards.end());
  std::ranges::sort(into.shards);
}

// Scopes that differ only in their operators become one.
void AddScopes(Run& into, const Run& more) {
  into.scopes = ScopesOf(into);
  const auto rest = [](const Scope& scope) { return std::tie(scope.dtypes, scope.filters, scope.rules); };
  for (const Scope& scope : ScopesOf(more)) {
    const auto alike = std::ranges::find(into.scopes, rest(scope), rest);
    Unite((alike == into.scopes.end() ? into.scopes.emplace_back(scope) : *alike).operators, scope.operators);
  }
}

void AddRun(Run& into, const Run& more) {
  // A campaign or a file of cases does not make up for built-in cases that were left out.
  const int precedence = static_cast<int>(HasBuiltInCases(more)) - static_cast<int>(HasBuiltInCases(into));
  Unite(into.levels, more.levels);
  into.command += "\n" + more.command;
  into.unsafe |= more.unsafe;
  into.machine = std::max(into.machine, more.machine);
  Unite(into.standards, more.standards);
  const auto narrowing = [](auto& run) {
    return std::tie(run.narrowed, run.operators, run.dtypes, run.filters, run.rules, run.scopes);
  };
  if (precedence > 0) narrowing(into) = narrowing(more);
  if (precedence != 0) return;
  AddScopes(into, more);
  into.narrowed &= more.narrowed;
  Unite(into.operators, more.operators);
  for (const auto list : {&Run::dtypes, &Run::filters, &Run::rules}) {
    if ((more.*list).empty()) (into.*list).clear();
    if (!(into.*list).empty()) Unite(into.*list, more.*list);
  }
}

Results MergeOneLibrary(std::vector<const Part*> parts) {
  for (size_t i = 0; i < parts.size(); ++i) {
    for (size_t j = 0; j < i; ++j) RequireMergeable(*parts[j], *parts[i]);
  }
  // Shards go first and in order, so that the outcome does not depend on how they were listed.
  std::ranges::sort(parts, {}, [](const Part* part) {
    return std::tuple(!IsSharded(*part), part->results.run.shards.front(), part);
  });
  Results merged = parts.front()->results;
  for (size_t i = 1; i < parts.size(); ++i) {
    AddOutcome(merged, parts[i]->results);
    (IsSharded(*parts[i]) ? AddShard : AddRun)(merged.run, parts[i]->results.run);
    Unite(merged.run.ids, parts[i]->results.run.ids);
  }
  std::ranges::sort(merged.run.ids);
  std::erase_if(merged.gaps, [](const Gap& gap) { return gap.reason.starts_with(kMissingShards); });
  if (const std::vector<int> missing = MissingShards(merged.run); !missing.empty()) {
    const std::string reason =
        fmt::format("{}number{} {}, so this report holds {} of the {}", kMissingShards, missing.size() == 1 ? "" : "s",
                    fmt::join(missing, ", "), merged.run.shards.size(), merged.run.shard_count);
    merged.gaps.push_back({.reason = reason, .blocking = true});
  }
  return merged;
}

// Paths differ between machines, so a library is known by its contents, the product it was judged as and the model's
// switches. One that was built from source has its paths in it, and is known by what it was built from.
std::set<std::string> Identity(const Target& target) {
  std::set<std::string> identity = {target.product};
  for (const char* name : {"CXXFLAGS", kModelSwitches}) {
    if (target.environment.contains(name)) identity.insert(fmt::format("{}={}", name, target.environment.at(name)));
  }
  if (!target.sources_sha256.empty()) {
    identity.insert({target.sources_sha256, target.compiler});
    return identity;
  }
  for (const HashedFile& file : target.files) identity.insert(file.sha256.empty() ? file.path : file.sha256);
  if (target.files.empty()) identity.insert(target.name);
  return identity;
}

// Shards that complete each other but for the library were meant as one run: a node had another build.
bool AreStrayShards(const Run& a, const Run& b) {
  return a.shard_count > 1 && a.shard_count == b.shard_count && !CommonShard(a, b);
}

}  // namespace

void AddGap(std::vector<Gap>& gaps, const Gap& gap) {
  const auto known = std::ranges::find(gaps, KindOf(gap), KindOf);
  if (known == gaps.end()) {
    gaps.push_back(gap);
  } else {
    AddCases(*known, gap);
  }
}

void AddGaps(std::vector<Gap>& gaps, const std::vector<Gap>& more) {
  // The keys refer to the gaps, which must not move.
  gaps.reserve(gaps.size() + more.size());
  std::map<decltype(KindOf(Gap())), size_t> places;
  for (size_t i = 0; i < gaps.size(); ++i) places.try_emplace(KindOf(gaps[i]), i);
  for (const Gap& gap : more) {
    if (const auto [place, is_new] = places.try_emplace(KindOf(gap), gaps.size()); is_new) {
      gaps.push_back(gap);
    } else {
      AddCases(gaps[place->second], gap);
    }
  }
}

bool IsSameLibrary(const Target& a, const Target& b) { return Identity(a) == Identity(b); }

std::string ObstacleToResuming(const Run& earlier, const Run& later) {
  const auto settings = [](const Run& run) {
    Settings all = CaseSettings(run);
    all.merge(JudgingSettings(run));
    for (const char* free : {"--seed", "opconform version"}) all.erase(free);
    return all;
  };
  return LimitsDiffer(earlier, later) ? kOtherLimits : Difference(settings(earlier), settings(later));
}

void AddEarlierPart(Results& results, Results earlier) {
  for (Finding& finding : earlier.findings) finding.waiver.reset();
  earlier.run.interrupted = earlier.run.superseded = false;
  earlier.run.notes.clear();
  earlier.run.inputs.clear();
  earlier.run.report_commands.clear();
  earlier.waiver_notes.clear();
  // Whatever still stands in the way is among the new gaps.
  for (Gap& gap : earlier.gaps) {
    if (std::exchange(gap.blocking, false)) gap.reason.insert(0, "before the campaign was resumed, ");
  }
  AddOutcome(results, earlier);
  results.run.started = earlier.run.started;
  results.run.ids = earlier.run.ids;
}

std::vector<Results> MergeByLibrary(const std::vector<Part>& parts) {
  std::vector<std::vector<const Part*>> libraries;
  for (const Part& part : parts) {
    const auto library = std::ranges::find(libraries, Identity(part.results.target),
                                           [](const auto& known) { return Identity(known.front()->results.target); });
    (library == libraries.end() ? libraries.emplace_back() : *library).push_back(&part);
  }
  std::vector<Results> merged;
  for (size_t i = 0; i < libraries.size(); ++i) {
    merged.push_back(MergeOneLibrary(libraries[i]));
    for (size_t j = 0; j < i; ++j) {
      if (!AreStrayShards(merged[j].run, merged[i].run)) continue;
      Refuse(*libraries[j].front(), *libraries[i].front(),
             "these shards judged different libraries, sources, compilers or products");
    }
  }
  return merged;
}

}  // namespace opconform::reports
