#include "reports/scope.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace opconform::reports {
namespace {

constexpr std::string_view kBuiltIn = "built-in cases";

struct LevelInfo {
  std::string_view name;
  std::string_view kind;
};
constexpr LevelInfo kLevelInfos[] = {{"quick", kBuiltIn},
                                     {"standard", kBuiltIn},
                                     {"exhaustive", kBuiltIn},
                                     {"fuzz", "fuzzed cases"},
                                     {"bench", "timed cases"},
                                     {"cases", "cases from files"},
                                     {"replay", "cases from files"},
                                     {"program", "the program's own calls"}};

// "erfc in FLOAT16: cases for args.null"
std::string ScopeText(const Scope& scope) {
  const auto list = [](const char* before, const std::vector<std::string>& items, const char* between) {
    return items.empty() ? "" : fmt::format("{}{}", before, fmt::join(items, between));
  };
  return list("", scope.operators, ", ") + list(" in ", scope.dtypes, ", ") +
         list(": cases named ", scope.filters, " or ") + list(": cases for ", scope.rules, " or ");
}

}  // namespace

std::string_view Name(RunLevel level) { return kLevelInfos[static_cast<int>(level)].name; }

std::string LevelsText(const RunLevels& levels) {
  std::string text;
  for (const RunLevel level : levels) text.append(text.empty() ? "" : " + ").append(Name(level));
  return text;
}

std::set<std::string_view> KindsOf(const Run& run) {
  std::set<std::string_view> kinds;
  for (const RunLevel level : run.levels) kinds.insert(kLevelInfos[static_cast<int>(level)].kind);
  return kinds;
}

bool HasBuiltInCases(const Run& run) { return KindsOf(run).contains(kBuiltIn); }

std::vector<Scope> ScopesOf(const Run& run) {
  return run.scopes.empty() ? std::vector<Scope>{{run.operators, run.dtypes, run.filters, run.rules}} : run.scopes;
}

std::vector<int> MissingShards(const Run& run) {
  const std::set<int> present(run.shards.begin(), run.shards.end());
  std::vector<int> missing;
  for (int shard = 1; shard <= run.shard_count; ++shard) {
    if (!present.contains(shard)) missing.push_back(shard);
  }
  return missing;
}

std::vector<std::string> Narrowings(const Run& run) {
  std::vector<std::string> phrases;
  if (!MissingShards(run).empty())
    phrases.push_back(fmt::format("{} of {} shards", run.shards.size(), run.shard_count));
  if (run.narrowed) {
    std::vector<std::string> scopes;
    std::ranges::transform(ScopesOf(run), std::back_inserter(scopes), ScopeText);
    phrases.push_back(fmt::format("only {}", fmt::join(scopes, ", and ")));
  }
  if (!HasBuiltInCases(run)) phrases.push_back(fmt::format("only {}", fmt::join(KindsOf(run), " and ")));
  return phrases;
}

}  // namespace opconform::reports
