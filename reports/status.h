// What the results say of a run, an operator, a dtype or a rule. Every form of report takes its words from here.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "reports/scope.h"
#include "reports/verdict.h"

namespace opconform::reports {

enum class Status {
  kNotRun,
  kPass,
  kPartlyRun,  // it held, but some of its cases or cells were not judged
  kNoted,      // has findings, but none that counts
  kIncomplete,
  kFail,
};

std::string_view Name(Status status);
std::string_view Name(Severity severity);

// A slug of the target's name, or of the file name of its first library.
std::string ShortName(const Target& target);

// "./libmyops.so (SHA-256 0123456789ab)", which tells two builds of one path apart.
std::string NameWithHash(const Target& target);

// Those asked for, then any other that has calls or findings.
std::vector<std::string> OperatorsOf(const Results& results);

std::set<std::string> DTypesOf(const Finding& finding);

// "INT32" for "INT32->FLOAT16".
std::string InputDType(const OperatorDtype& op_dtype);

// "FLOAT16" for the same, and for "FLOAT16".
std::string OutputDType(const OperatorDtype& op_dtype);

// Those that gave a result, or a finding in its place.
uint64_t ValidCalls(const Results& results, std::string_view op);
// Of all operators if `op` is null.
uint64_t RuleCases(const Results& results, const std::string& rule, const std::string* op = nullptr);

// Whether it misses the standard that sets the verdict.
bool Misses(const Accuracy& accuracy, const Run& run);
// The entry of `op` with the largest error, or null; one that misses the standard comes before any that meets it.
// `input_dtype` narrows the choice unless it is empty.
const std::pair<const OperatorDtype, Accuracy>* WorstAccuracy(const Results& results, std::string_view op,
                                                              std::string_view input_dtype = {});

Status StatusOf(Verdict verdict);
// Never a pass for a run with limitations.
Status RunStatus(const Results& results);
Status OperatorStatus(const Results& results, const std::string& op, std::span<const Shortfall> shortfalls);
Status FindingStatus(const Finding& finding, const Run& run);
Status CellStatus(const Results& results, const OperatorDtype& cell);
// Of the figures alone: a miss is only noted if it is waived.
Status AccuracyStatus(const Results& results, const std::pair<const OperatorDtype, Accuracy>& measured);
// Of all operators if `op` is null.
Status RuleStatus(const Results& results, const std::string& rule, const std::string* op = nullptr);

Status CaseStatus(const Results& results, const CaseResult& result);

struct GapCases {
  uint64_t whole = 0;    // not run at all
  uint64_t in_part = 0;  // these also count as run
};
GapCases CountGapCases(const Results& results);

// For a rule that had no case.
std::string WhyNoCase(const Results& results, const std::string& rule);

// "failure", "deviation", "warning", "guessed" or "waived"
std::string_view Label(const Finding& finding, const Run& run);

// All, or those that are wanted. Those that count come first.
std::vector<const Finding*> FindingsByWeight(const Results& results,
                                             const std::function<bool(const Finding&)>& is_wanted = {});

// One gap for each reason, its operators joined by commas. Those that block come first.
std::vector<Gap> GapsByReason(const Results& results);

// The phrases of its shortfalls.
std::vector<std::string> Limitations(const Results& results);

// "Conforms", or words that cannot be taken for a full pass.
std::string Headline(const Results& results);

}  // namespace opconform::reports
