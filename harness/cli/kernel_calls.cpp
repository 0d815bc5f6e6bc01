#include "harness/cli/kernel_calls.h"

#include <fmt/core.h>

#include <regex>

#include "harness/base/excuse.h"
#include "harness/base/kernel_rules.h"
#include "harness/base/review.h"
#include "harness/base/text.h"
#include "harness/formats/folder_tests.h"
#include "harness/formats/kernel_definition.h"
#include "harness/operators/kernel/call_search.h"
#include "harness/run/library_under_test.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

using enum Trial::Result;

// The calls are small, and one that a kernel was never meant to get may well not end.
constexpr Seconds kTrialLimit{3};

// What these take, in calls that are declined.
constexpr int64_t kCostOfALaunch = 10;
constexpr int64_t kElementsForACost = 2000;
constexpr int64_t kCostOfACrash = 300;
constexpr int64_t kCostOfAHang = 6000;

// Without the numbers and the tiling data, which differ from call to call.
std::string ComplaintOf(const Violation& violation) {
  static const std::regex kNumber(R"(\b(0x)?[0-9][0-9a-f]*\b(?!: ))");
  return std::regex_replace(violation.actual.substr(0, violation.actual.find("; tiling key")), kNumber, "N");
}

Trial TrialOf(Outcome outcome) {
  Trial trial{.result = kClean, .branches = std::move(outcome.path.branches)};
  // The negative ones stand for the tiling data.
  std::erase_if(trial.branches, [](int64_t branch) { return branch < 0; });
  if (!outcome.omissions.empty()) {
    trial.result = kDeclined;
    trial.complaint = outcome.omissions[0].reason;
  }
  for (const Violation& violation : outcome.violations) {
    if (violation.severity != reports::Severity::kFailure || violation.symptom == symptoms::kWrongValue) continue;
    const rules::KernelRule* rule = rules::FindKernelRule(violation.rule);
    // Buffers are sized by the shapes, so an overflow on one guess says little of the next.
    const bool is_the_kernels = rule != nullptr && !rule->depends_on_arguments && rule->id != "kernel.resources";
    const Trial::Result result = is_the_kernels                            ? kFaulty
                                 : violation.symptom == symptoms::kRefused ? kDeclined
                                                                           : kWentWrong;
    if (result < trial.result) trial.complaint = ComplaintOf(violation);
    trial.result = std::min(trial.result, result);
    if (violation.symptom == symptoms::kCrash) trial.cost += kCostOfACrash;
    if (violation.symptom == symptoms::kHang) trial.cost += kCostOfAHang;
  }
  if (trial.result == kClean && !outcome.details.empty()) trial.outputs = std::move(outcome.details[0].outputs);
  return trial;
}

// Makes calls in a worker, which it starts again after a crash.
class Trials {
 public:
  explicit Trials(const Request& request)
      : settings_{.library = request.target.library, .standard = "cann"}, starting_limit_(HangLimit(request)) {}

  Trial operator()(Call& call, bool launches) {
    if (!worker_ || !worker_->alive()) worker_.emplace("/proc/self/exe", settings_, starting_limit_);
    const Case test_case{.name = "trial", .steps = {call}, .wants_details = launches, .plans_only = !launches};
    Outcome outcome = worker_->Run(test_case, kTrialLimit);
    call = WithOutputShapes(test_case, outcome.inferred).steps[0];
    Trial trial = TrialOf(std::move(outcome));
    if (HasEmptyTensor(call)) return {.complaint = "an output is empty", .branches = std::move(trial.branches)};
    // What a plan can show is a crash of the host code.
    if (!launches && trial.result == kWentWrong) trial.result = kDeclined;
    if (launches) trial.cost += (trial.IsAccepted() ? kCostOfALaunch : 0) + Size(call) / kElementsForACost;
    return trial;
  }

 private:
  WorkerSettings settings_;
  Seconds starting_limit_;
  std::optional<Worker> worker_;
};

void NoteGuesses(const KernelDefinition& definition, const SearchResult& found, Target& target) {
  target.notes.emplace_back(
      "Shapes and attributes were found by trying which the operator accepts, so they are guesses. --operators adds "
      "your own description, and --cases your own calls.");
  target.omissions.push_back({"calls of other kinds than a search found", Excuse::kDeclined});
  if (!found.dropped.empty()) {
    target.omissions.push_back(
        {"guesses that the operator accepts and goes wrong on, which were taken for invalid, such as " +
             reports::OneLine(found.dropped, 600),
         Excuse::kDeclined});
  }
  std::vector<std::string> others;
  target.kernel->tuples.clear();
  for (size_t tuple = 0; tuple < definition.tuples.size(); ++tuple) {
    const auto has_it = [&](const CallPattern& pattern) {
      return !pattern.is_given && Contains(pattern.tuples, tuple);
    };
    if (std::ranges::any_of(found.patterns, has_it)) {
      target.kernel->tuples.push_back(definition.tuples[tuple]);
    } else {
      others.push_back(Join(definition.tuples[tuple], " ", [](DType dtype) { return Name(dtype); }));
    }
  }
  if (!others.empty())
    target.omissions.push_back(
        {"tuples of dtypes in which no call was accepted: " + Join(others, "; "), Excuse::kDeclined});
}

}  // namespace

KernelDefinition WithCallsFound(KernelDefinition definition, const std::filesystem::path& folder, Request& request) {
  Target& target = request.target;
  if (HasOwnApi(folder)) definition = WithMember(definition, "own_api", "true");
  const std::shared_ptr<const Operator> op = MakeDefined(definition);
  const FolderHints hints = ReadFolderTests(folder, definition, *op, target.notes);
  Trials trials(request);
  const SearchResult found = SearchForCalls(*op, definition, hints, std::ref(trials));
  if (const size_t given = std::ranges::count_if(found.patterns, &CallPattern::is_given); given > 0) {
    target.notes.push_back(fmt::format("{} taken from the folder's own tests, in {}.",
                                       given == 1 ? "1 call was" : fmt::format("{} calls were", given),
                                       Join(found.files, " and ")));
  }
  if (std::ranges::count(found.patterns, false, &CallPattern::is_given) > 0) NoteGuesses(definition, found, target);
  target.kernel->broadcasts |= !found.patterns.empty();
  return WithPatterns(definition, found.patterns);
}

}  // namespace opconform::harness
