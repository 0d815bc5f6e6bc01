// Which cases a run asked for.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "reports/results.h"

namespace opconform::reports {

// "quick"
std::string_view Name(RunLevel level);
// "quick + fuzz"
std::string LevelsText(const RunLevels& levels);
// Its only calls are those that a program makes itself.
inline bool IsOfAProgram(const Run& run) { return run.levels == RunLevels{RunLevel::kProgram}; }

// Where its cases came from: "built-in cases", "fuzzed cases", "timed cases" or "cases from files". Merged runs may
// have several.
std::set<std::string_view> KindsOf(const Run& run);
bool HasBuiltInCases(const Run& run);

// One, unless runs that were narrowed in different ways have been merged.
std::vector<Scope> ScopesOf(const Run& run);

// The shards that a sharded run still lacks.
std::vector<int> MissingShards(const Run& run);

// The ways in which it asked for less than all the built-in cases, each a short phrase.
std::vector<std::string> Narrowings(const Run& run);

}  // namespace opconform::reports
