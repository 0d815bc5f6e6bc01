// What the results say of a run, an operator or a finding. Every form of report takes its words from here.
#pragma once

#include <ranges>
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

// The entries of a map from operators and dtypes, or from cells, that are of this operator.
template <typename Map>
auto EntriesOf(const Map& map, const std::string& op) {
  return std::ranges::subrange(map.lower_bound({op}), map.lower_bound({op + '\0'}));
}

std::set<std::string> DTypesOf(const Finding& finding);

// "INT32" for "INT32->FLOAT16".
std::string InputDType(const OperatorDtype& op_dtype);

// "FLOAT16" for the same, and for "FLOAT16".
std::string OutputDType(const OperatorDtype& op_dtype);

// Those that gave a result, or a finding in its place.
uint64_t ValidCalls(const Results& results, const std::string& op);
// Of all operators if `op` is null.
uint64_t RuleCases(const Results& results, const std::string& rule, const std::string* op = nullptr);

// Whether it misses the standard that sets the verdict.
bool Misses(const Accuracy& accuracy, const Run& run);
// The entry of `op` with the largest error, or null; one that misses the standard comes before any that meets it.
// `input_dtype` narrows the choice unless it is empty.
const std::pair<const OperatorDtype, Accuracy>* WorstAccuracy(const Results& results, const std::string& op,
                                                              std::string_view input_dtype = {});

Status StatusOf(Verdict verdict);
// Never a pass for a run with limitations.
Status RunStatus(const Results& results);
Status FindingStatus(const Finding& finding, const Run& run);

struct GapCases {
  uint64_t whole = 0;    // not run at all
  uint64_t in_part = 0;  // these also count as run
};
GapCases CountGapCases(const Results& results);

// For a rule that had no case.
std::string WhyNoCase(const Results& results, const std::string& rule);

// "failure", "deviation", "warning", "guessed" or "waived"
std::string_view Label(const Finding& finding, const Run& run);

// The phrases of its shortfalls.
std::vector<std::string> Limitations(const Results& results);

// "Conforms", or words that cannot be taken for a full pass.
std::string Headline(const Results& results);

}  // namespace opconform::reports
