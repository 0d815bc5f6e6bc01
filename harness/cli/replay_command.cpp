// `opconform replay`: the cases of findings again, in workers or in this process.
#include <fmt/core.h>

#include <fstream>
#include <set>

#include "harness/base/describe.h"
#include "harness/base/review.h"
#include "harness/check/result_checker.h"
#include "harness/cli/command_context.h"
#include "harness/cli/terminal.h"
#include "harness/execute/execute.h"
#include "harness/formats/accuracy_file.h"
#include "harness/formats/case_file.h"
#include "harness/formats/document.h"
#include "harness/formats/import.h"
#include "harness/formats/tensor_file.h"
#include "harness/run/case_list.h"
#include "harness/run/library_under_test.h"
#include "harness/run/python_references.h"
#include "reports/commands.h"
#include "reports/output.h"
#include "reports/terminal.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

namespace fs = std::filesystem;

struct StoredCase {
  std::string path;
  std::string bytes;
  ReplaySettings settings;
};

// A folder stands for the findings that count in its results.
std::vector<StoredCase> ReadStored(RunOptions& options) {
  std::vector<StoredCase> stored;
  const auto add = [&](const fs::path& path, std::string bytes) -> ReplaySettings& {
    AddCarriedOperators(bytes, path, options.request.catalogue);
    const ReplaySettings settings = ReadReplaySettings(JsonDocument(bytes, path).root(), options.request.catalogue);
    return stored.emplace_back(StoredCase{path, std::move(bytes), settings}).settings;
  };
  for (const fs::path& path : options.case_files) {
    if (std::error_code ignored; !fs::is_directory(path, ignored)) {
      add(path, ReadBytes(path));
      continue;
    }
    const reports::Results results = ReadForReplay(path);
    for (const reports::Finding& finding : results.findings) {
      if (!reports::Counts(finding, results.run)) continue;
      add(path / "findings" / (reports::FindingStem(finding.key) + ".json"), finding.case_json).target =
          reports::TargetFlag(results.target.name, results.target.is_source);
    }
  }
  if (stored.empty())
    throw InputError(
        fmt::format("nothing failed in {}, so there is nothing to replay", options.case_files[0].string()));
  return stored;
}

// A case file never chooses the library, since loading one runs its code.
void RequireTarget(const StoredCase& stored, const RunOptions& options) {
  const std::string& flag = stored.settings.target;
  if (options.target || options.kernel || flag.empty() || flag == reports::TargetFlag("host", false)) return;
  throw InputError(
      fmt::format("no library is named, and {} was found with {}; add that, or --target host for the built-in one",
                  stored.path, flag));
}

// Flags come before what the run that made the finding stored with it.
void ApplyStoredSettings(const std::vector<StoredCase>& stored, RunOptions& options) {
  const ReplaySettings& settings = stored[0].settings;
  for (const StoredCase& other : stored) {
    const ReplaySettings& its = other.settings;
    if (std::tie(its.accuracy, its.soc, its.pedantic, its.support) !=
        std::tie(settings.accuracy, settings.soc, settings.pedantic, settings.support))
      throw InputError(
          fmt::format("{} and {} were judged with different settings; replay them apart", stored[0].path, other.path));
  }
  Request& request = options.request;
  if (!settings.accuracy.empty() && options.accuracy.empty()) {
    StandardsOf(settings.accuracy, request.catalogue);
    request.accuracy = settings.accuracy;
  }
  if (request.soc_name.empty()) request.soc_name = settings.soc;
  if (request.support.empty()) request.support = settings.support;
  request.pedantic |= settings.pedantic;
}

std::vector<Case> CasesIn(const StoredCase& stored, const Catalogue& catalogue) {
  return ReadCases(JsonDocument(stored.bytes, stored.path).root(), catalogue);
}

// A source folder is judged as it was when the finding was made. The operator that the folder defines may be known only
// once that is built.
void ChooseKernelsOperator(const StoredCase& stored, RunOptions& options) try {
  options.request.operator_is_implied = true;
  const std::vector<Case> cases = CasesIn(stored, options.request.catalogue);
  if (cases.empty()) return;
  const Operator& op = *cases[0].steps[0].op;
  options.operators = {op.name()};
  options.matches_name &= !op.contract().ResultRules().empty();
} catch (const InputError&) {
  options.operators.clear();
}

void WriteNpy(const fs::path& path, const Tensor& tensor, std::span<const std::byte> elements) {
  if (!(std::ofstream(path, std::ios::binary) << NpyBytes(tensor, elements) << std::flush))
    throw InputError(fmt::format("cannot write {}", path.string()));
  PrintSummary(fmt::format("Wrote {}\n", reports::Printable(path.string())));
}

// A step that crashed or was refused has only its inputs, and what was expected.
void WriteTensors(const std::string& stem, const Call& call, const StepDetail* detail, Product product) {
  const Prototype& prototype = call.prototype();
  const auto name_at = [&](size_t position) { return stem + prototype.parameters()[position].name; };
  std::vector<Bytes> inputs;
  for (const size_t position : prototype.inputs()) {
    const Tensor* input = call.TensorAt(position);
    if (input == nullptr) continue;
    inputs.push_back(detail != nullptr ? detail->inputs[inputs.size()]
                                       : Generate(input->data, Info(input->dtype), 0, Count(input->shape)));
    WriteNpy(name_at(position) + ".npy", *input, inputs.back());
  }
  for (size_t i = 0; i < prototype.outputs().size() && HasJudgedValues(call, product); ++i) {
    const Bytes expected = RoundedResultOf(call, inputs, i);
    if (!expected.empty()) WriteNpy(name_at(prototype.outputs()[i]) + ".expected.npy", *call.Output(i), expected);
  }
  for (size_t i = 0; detail != nullptr && i < detail->outputs.size(); ++i)
    WriteNpy(name_at(prototype.outputs()[i]) + ".actual.npy", *call.Output(i), detail->outputs[i]);
}

void WriteAllTensors(const std::vector<StoredCase>& stored, const Request& request, const fs::path& folder) {
  constexpr int64_t kMostElements = int64_t{1} << 24;
  const LibraryUnderTest library(request);
  fs::create_directories(folder);
  std::set<std::string> names;
  for (const StoredCase& file : stored) {
    // Files in different folders may have one name.
    const std::string base = fs::path(file.path).stem();
    std::string name = base;
    for (int number = 2; !names.insert(name).second; ++number) name = fmt::format("{}-{}", base, number);
    std::vector<Case> cases = CasesIn(file, request.catalogue);
    for (Case& test_case : cases) {
      if (Size(test_case) > kMostElements)
        throw InputError(fmt::format("--npy takes cases of up to 2^24 elements, and {} has more", file.path));
      test_case.wants_details = true;
      const Outcome outcome = library.MaySend(test_case) ? library.Run(*library.StartWorker(0), test_case) : Outcome();
      const Case as_run = WithOutputShapes(test_case, outcome.inferred);
      const std::string stem =
          (folder / name).string() + (cases.size() > 1 ? fmt::format(".case{}", &test_case - cases.data() + 1) : "");
      for (int step = 0; step < std::ssize(as_run.steps); ++step) {
        const auto detail = std::ranges::find(outcome.details, step, &StepDetail::step);
        WriteTensors(stem + (as_run.steps.size() > 1 ? fmt::format(".step{}.", step + 1) : "."), as_run.steps[step],
                     detail == outcome.details.end() ? nullptr : &*detail, library.product());
      }
    }
  }
}

// With no worker and no signal handler, a debugger, valgrind or a sanitizer sees the library's fault as it happens.
int ReplayInProcess(const Request& request) {
  Activity activity;
  Device device(request.target.library, request.catalogue, request.devices[0], activity);
  const Criteria criteria{
      .product =
          ProductOfSoc(request.soc_name.empty() ? device.SocName() : request.soc_name).value_or(Product::kAtlasA2),
      .standards = StandardsOf(request.accuracy, request.catalogue),
      .support = request.support,
      .hardware = request.target.hardware,
      .matched_by_name = request.target.IsMatchedByName()};
  LoadReferences(request, OperatorsAskedFor(request), criteria.product);
  const Selection selection{.unsafe = request.unsafe, .hardware = request.target.hardware};
  const reports::Run run{.pedantic = request.pedantic};
  bool is_incomplete = false;
  for (const Case& test_case : *request.cases) {
    for (const Call& call : test_case.steps) {
      if (device.library().Entry(call.prototype().plan_name()) == nullptr ||
          device.library().Entry(call.prototype().name()) == nullptr)
        throw InputError("the library has no " + call.prototype().name());
    }
    if (selection.Withholds(test_case, criteria.product))
      throw InputError("the case can harm a real device, so it is sent only with --unsafe");
    const Outcome outcome = Execute(device, test_case, criteria);
    bool fails = false;
    for (const Violation& violation : outcome.violations) {
      const Call& call = test_case.steps[violation.step];
      const reports::Finding finding{
          .key = {violation.rule, call.op->name(), Name(LeadingDType(call)), violation.symptom},
          .severity = violation.severity,
          .call = Describe(WithOutputShapes(test_case, outcome.inferred)),
          .expected = violation.expected,
          .actual = violation.actual,
          .reproduction = "confirmed"};
      PrintSummary(reports::DescribeFinding(finding));
      fails |= reports::Counts(finding, run);
    }
    for (const Omission& omission : outcome.omissions)
      PrintSummary("Not judged: " + reports::OneLine(omission.reason, 1000) + "\n");
    is_incomplete |= !outcome.omissions.empty();
    if (fails) return static_cast<int>(reports::Verdict::kFails);
  }
  device.Shutdown();
  PrintSummary(is_incomplete ? "Incomplete\n" : "No failure in this process\n");
  return static_cast<int>(is_incomplete ? reports::Verdict::kIncomplete : reports::Verdict::kConforms);
}

}  // namespace

int ReplayCommand(RunOptions options) {
  Request& request = options.request;
  const std::vector<StoredCase> stored = ReadStored(options);
  for (const StoredCase& file : stored) RequireTarget(file, options);
  if (options.kernel) ChooseKernelsOperator(stored[0], options);
  CompleteRequest(options);
  ApplyStoredSettings(stored, options);
  std::vector<Case>& all = request.cases.emplace();
  for (const StoredCase& file : stored) {
    const size_t first = all.size();
    const std::vector<Case> cases = CasesIn(file, request.catalogue);
    for (int64_t run = 0; run < file.settings.runs; ++run) all.insert(all.end(), cases.begin(), cases.end());
    // What one file's calls leave behind must not decide another's.
    if (first > 0 && first < all.size()) all[first].new_process = true;
  }
  request.oversized = !options.memory_capped;
  request.purpose = Purpose::kReplay;
  request.jobs = 1;
  if (options.npy) WriteAllTensors(stored, request, *options.npy);
  if (options.in_process) return ReplayInProcess(request);

  CommandContext context(options);
  const reports::Results results = context.Judge();
  std::string details;
  for (const reports::Finding& finding : results.findings) details += reports::DescribeFinding(finding) + "\n";
  return context.Conclude(results, details);
}

}  // namespace opconform::harness
