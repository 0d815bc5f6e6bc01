#include "reports/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "reports/kernel_coverage.h"
#include "reports/scope.h"
#include "reports/text.h"

namespace opconform::reports {
namespace {

using Names = std::set<std::string>;

// Empty if the evidence reaches the floor.
std::string WhatIsLacking(const Evidence& evidence, const Floor& floor) {
  if (evidence.calls == 0) {
    return evidence.failed > 0     ? "every call failed"
           : evidence.declined > 0 ? "the operator declined every call"
                                   : "no call of this kind was judged";
  }
  if (static_cast<double>(evidence.calls) < floor.share * static_cast<double>(evidence.calls + evidence.declined))
    return fmt::format("the operator accepted under {:.0f}% of the calls", 100 * floor.share);
  if (evidence.largest < floor.large)
    return fmt::format("no call of {} elements or more was judged", Grouped(floor.large));
  if (floor.small > 0 && evidence.smallest > floor.small)
    return fmt::format("no call of {} elements or fewer was judged", Grouped(floor.small));
  return std::popcount(evidence.binades) < floor.binades ? "the inputs span too few orders of magnitude" : "";
}

void AddIfAny(std::vector<Shortfall>& all, const Names& operators, fmt::format_string<std::string> phrase,
              bool blocking) {
  if (operators.empty()) return;
  all.push_back({fmt::format(phrase, fmt::to_string(fmt::join(operators, ", "))),
                 blocking,
                 {operators.begin(), operators.end()}});
}

void AddOfTheRun(const Results& results, std::vector<Shortfall>& all) {
  const Run& run = results.run;
  if (run.superseded) all.push_back({"these are the results of an earlier run; the latest one wrote none", true});
  if (run.interrupted) all.push_back({"the run was interrupted", true});
  if (results.measurements.cases == 0) all.push_back({"no case was judged", true});
  for (std::string& phrase : Narrowings(run)) all.push_back({std::move(phrase)});
  if (results.table.empty() && results.measurements.cases > 0)
    all.push_back({"these results have no table of what was judged"});
}

// Whatever else was asked for, an operator must give some result. No waiver makes up for that.
void AddOperatorsWithoutResult(const Results& results, std::vector<Shortfall>& all) {
  const Measurements& measured = results.measurements;
  Names owing;
  Names failing;
  if (const auto valid = measured.rule_cases.find("call.valid"); valid != measured.rule_cases.end()) {
    for (const auto& [op, cases] : valid->second) failing.insert(op);
  }
  for (const auto& [cell, evidence] : measured.evidence) {
    if (evidence.failed > 0 && cell.aspect != Aspect::kStatuses) failing.insert(cell.op);
  }
  if (MissingShards(results.run).empty() && !results.run.interrupted) {
    for (const auto& [cell, demand] : results.table) {
      if (demand.reason.empty() && demand.excuse.empty() && !failing.contains(cell.op)) owing.insert(cell.op);
    }
  }
  for (const auto& [op_dtype, calls] : measured.calls) owing.erase(op_dtype.op), failing.erase(op_dtype.op);
  AddIfAny(all, failing, "every valid call of {} failed, so nothing was judged of its results", true);
  AddIfAny(all, owing, "no call of {} gave a result, so nothing was judged", true);
}

void AddOfGuesses(const Results& results, std::vector<Shortfall>& all) {
  Names operators;
  for (const Finding& finding : results.findings) {
    if (finding.guessed && !finding.waiver) operators.insert(finding.key.op);
  }
  AddIfAny(all, operators, "{} went wrong on guessed calls, and needs valid ones from --cases", true);
}

void AddOfGaps(const Results& results, std::vector<Shortfall>& all) {
  for (const Gap& gap : results.gaps) {
    if (!gap.blocking || results.run.interrupted) continue;
    all.push_back({"part of what was asked for could not be judged", true, {}, &gap});
    if (!gap.op.empty()) all.back().operators = {gap.op};
  }
}

// A cell is left out here if an earlier shortfall is the cause.
void AddOfCells(const Results& results, std::vector<Shortfall>& all) {
  Names blocked;
  for (const Shortfall& shortfall : all) {
    if (shortfall.blocking) blocked.insert(shortfall.operators.begin(), shortfall.operators.end());
  }
  Names asked;
  Names others;
  for (const auto& [cell, result] : UnjudgedCells(results)) {
    if (!blocked.contains(cell.op)) (result.blocking ? asked : others).insert(cell.op);
  }
  AddIfAny(all, asked, "too little of {} was judged", true);
  std::erase_if(others, [&](const std::string& op) { return asked.contains(op); });
  AddIfAny(all, others, "not all of {} was judged", false);
}

// The kernel may keep a key for another chip, or for an attribute that was never varied, so this does not block.
void AddOfTilingKeys(const Results& results, std::vector<Shortfall>& all) {
  const std::vector<uint64_t> keys = UnreachedKeys(results.measurements);
  if (keys.empty()) return;
  all.push_back({fmt::format("no call reached tiling key{} {}", keys.size() == 1 ? "" : "s", fmt::join(keys, ", "))});
}

void AddOfExcuses(const Results& results, std::vector<Shortfall>& all) {
  Names used;
  for (const Gap& gap : results.gaps) used.insert(gap.excuse);
  for (const auto& [cell, evidence] : results.measurements.evidence) {
    for (const auto& [id, excused] : evidence.excused) used.insert(id);
  }
  std::erase_if(used, [&](const std::string& id) {
    return !results.excuses.contains(id) || !results.excuses.at(id).makes_partial;
  });
  if (!used.empty()) all.push_back({fmt::format("calls were left out under {}", fmt::join(used, ", "))});
}

}  // namespace

std::string_view Name(Verdict verdict) {
  constexpr std::string_view kNames[] = {"conforms", "fails", "incomplete"};
  return kNames[static_cast<int>(verdict)];
}

bool Counts(const Finding& finding, const Run& run) {
  if (finding.waiver) return false;
  return finding.severity == Severity::kFailure || (finding.severity == Severity::kDeviation && run.pedantic);
}

const Evidence& EvidenceOf(const Cell& cell, const Results& results) {
  static const Evidence kNone;
  const auto found = results.measurements.evidence.find(cell);
  return found == results.measurements.evidence.end() ? kNone : found->second;
}

CellResult ResultOf(const Cell& cell, const Results& results) {
  const Demand& demand = results.table.at(cell);
  const Evidence& evidence = EvidenceOf(cell, results);
  std::string lacking = WhatIsLacking(evidence, demand.floor);
  if (lacking.empty()) return {CellState::kJudged};
  if (!demand.excuse.empty()) return {CellState::kExcused};
  if (evidence.calls > 0 && evidence.failed > 0)
    lacking += fmt::format(", and {} failed", Counted(evidence.failed, "call"));
  if (evidence.declined > 0) lacking += "; declare its shapes with --supports, or give valid calls to --cases";
  return {CellState::kNotJudged, demand.reason.empty() ? lacking : demand.reason, demand.asked && evidence.failed == 0};
}

std::vector<std::pair<Cell, CellResult>> UnjudgedCells(const Results& results) {
  const Run& run = results.run;
  if (!HasBuiltInCases(run) || !MissingShards(run).empty() || run.interrupted) return {};
  std::vector<std::pair<Cell, CellResult>> unjudged;
  for (const auto& [cell, demand] : results.table) {
    CellResult result = ResultOf(cell, results);
    if (result.state == CellState::kNotJudged && (demand.asked || !run.narrowed))
      unjudged.emplace_back(cell, std::move(result));
  }
  return unjudged;
}

std::vector<Shortfall> ShortfallsOf(const Results& results) {
  std::vector<Shortfall> all;
  for (const auto add :
       {AddOfTheRun, AddOperatorsWithoutResult, AddOfGuesses, AddOfGaps, AddOfCells, AddOfTilingKeys, AddOfExcuses})
    add(results, all);
  return all;
}

Verdict VerdictOf(bool fails, std::span<const Shortfall> shortfalls) {
  if (fails) return Verdict::kFails;
  return std::ranges::any_of(shortfalls, &Shortfall::blocking) ? Verdict::kIncomplete : Verdict::kConforms;
}

Verdict VerdictOf(const Results& results) {
  const auto counts = [&](const Finding& finding) { return Counts(finding, results.run); };
  return VerdictOf(std::ranges::any_of(results.findings, counts), ShortfallsOf(results));
}

}  // namespace opconform::reports
