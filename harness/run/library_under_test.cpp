#include "harness/run/library_under_test.h"

#include <fmt/core.h>

#include <future>
#include "harness/base/excuse.h"
#include "harness/base/kernel_rules.h"
#include "harness/base/review.h"
#include "harness/base/rules.h"
#include "harness/formats/accuracy_file.h"
#include "harness/formats/json.h"
#include "harness/formats/operator_file.h"
#include "harness/operators/python/channel.h"
#include "harness/run/case_list.h"
#include "harness/run/identity.h"
#include "harness/run/machine.h"
#include "harness/run/python_references.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

constexpr Seconds kTimeout{10};
constexpr Seconds kHardwareTimeout{60};
constexpr int kTimeoutsBeforeAHang = 4;
// The pauses between tries to start a device double, and add up to 12.7 s.
constexpr Seconds kFirstPause{0.1};
constexpr Seconds kLastPause{6.4};
// For loading the library and for the very first call, which may load or compile kernels.
constexpr Seconds kLeastStartingLimit{30};
// The time limit grows by its own length with every so many elements.
constexpr double kElementsPerTimeout = 0x1p22;

int JobsAskedFor(const Request& request) {
  if (request.jobs > 0) return request.jobs;
  // Found once, since the workers then use up what is free.
  static const int usual = UsableResources().Jobs(2 * kWorkerBytes);
  return request.target.hardware ? static_cast<int>(request.devices.size()) : usual;
}

RuleList RulesOnKernel(const Operator& op) {
  RuleList own = op.contract().ResultRules();
  own.insert(own.end(), {&rules::kValidCall, &rules::kDeterminism, &rules::kSize, &rules::kRank, &rules::kBroadcast});
  for (const Rule& rule : rules::kKernel) own.push_back(&rule);
  return own;
}

// What the vendor's library answers when it cannot find, load or launch a kernel.
bool IsInternalError(const Reply& reply) { return reply.status / 1000 == 561; }

}  // namespace

Seconds HangLimit(const Request& request) {
  const Seconds usual = request.target.hardware ? kHardwareTimeout : kTimeout;
  return kTimeoutsBeforeAHang * (request.timeout > 0 ? Seconds(request.timeout) : usual);
}

LibraryUnderTest::LibraryUnderTest(const Request& request)
    : request_(request),
      timeout_(HangLimit(request)),
      settings_{.library = request.target.library,
                .support = request.support,
                .hardware = request.target.hardware,
                .matched_by_name = request.target.IsMatchedByName()},
      operators_(OperatorsAskedFor(request)),
      selection_{.dtypes = request.dtypes,
                 .unsafe = request.unsafe,
                 .hardware = request.target.hardware,
                 .kernel = request.target.kernel},
      notes_(request.target.notes) {
  const std::optional<Product> chosen = ProductOfSoc(request.soc_name);
  if (request.target.is_model && !request.soc_name.empty() && chosen != Product::kAtlasA2 &&
      chosen != Product::kAtlasA3)
    throw InputError(fmt::format("the model is of the core of Atlas A2 and A3, so it can say nothing of --soc {}",
                                 request.soc_name));

  const Standards standards = StandardsOf(request.accuracy, request.catalogue);
  settings_.standard = standards.names()[standards.chosen()];
  settings_.accuracy_file = standards.file();
  std::unique_ptr<Worker> worker = StartWorker(0, kOwnExecutable);
  Identify(worker->startup());
  for (const std::string& path : request.target.library.paths) symbols_.emplace_back(path);
  TrySharing();
  // A device that cannot be started should be an error now, not a gap later.
  for (int slot = 1; slot < std::ssize(request.devices); ++slot) StartWorker(slot)->Stop(timeout_);
  // The first worker did not know the product yet.
  if (product() != WorkerSettings().product) worker->Stop(timeout_);
  std::erase_if(operators_, [&](const Operator* op) { return !FindEntryPoints(*op); });
  if (request.every_operator) NoteUndescribedOperators();
  for (const Operator* op : operators_) TryOut(*op, worker);
  worker->Stop(timeout_);
  // Only now, so that the time of the first call is the library's alone.
  std::ranges::move(LoadReferences(request, operators_, product()), std::back_inserter(notes_));
  settings_.python_operators = ThePythonChannel().operators;
}

// The first worker holds the device meanwhile. This is the only start that a device may refuse for that reason.
void LibraryUnderTest::TrySharing() {
  can_share_ = JobsAskedFor(request_) > std::ssize(request_.devices);
  try {
    if (can_share_) StartOnce(0, kOwnExecutable, "[]")->Stop(timeout_);
  } catch (const DeviceUnavailable& error) {
    can_share_ = false;
    notes_.push_back(
        fmt::format("Each device gets one worker at a time, since a second was refused: {}", error.what()));
  }
}

void LibraryUnderTest::Identify(const StartupReply& startup) {
  const Target& target = request_.target;
  identity_ = {.name = target.name,
               .description = target.description,
               .entry_points = startup.origins,
               .overflow_mode = startup.overflow_mode,
               .soc_name = request_.soc_name.empty() ? startup.soc_name : request_.soc_name,
               .toolkit_version = ToolkitVersion(Environment::OfThisProcess()),
               .environment = TargetVariables(target.kernel.has_value())};
  if (target.kernel)
    IdentifySources(std::filesystem::path(target.library.paths[0]).parent_path().parent_path(), identity_);
  const std::optional<Product> product = ProductOfSoc(identity_.soc_name);
  settings_.product = product.value_or(Product::kAtlasA2);
  identity_.product = Name(settings_.product);
  identity_.product_assumed = !product;

  std::vector<std::string> paths = target.library.paths;
  for (const auto& [path, reason] : startup.skipped) {
    std::erase(paths, path);
    notes_.push_back(fmt::format("{} cannot be loaded, and was skipped: {}", path, reason));
  }
  for (std::string& path : paths) path = std::filesystem::weakly_canonical(path);
  for (const auto& [symbol, path] : startup.origins) {
    if (!Contains(paths, path)) paths.push_back(path);
  }
  for (const std::string& path : paths) identity_.files.push_back({path, Sha256(path)});
}

bool LibraryUnderTest::IsOwnSymbol(const std::string& symbol) const {
  const auto origin = identity_.entry_points.find(symbol);
  const auto is_its_file = [&](const std::string& own) {
    return std::filesystem::weakly_canonical(own) == origin->second;
  };
  return origin != identity_.entry_points.end() && std::ranges::any_of(request_.target.library.paths, is_its_file);
}

// Why the entry point cannot be judged as the library's; empty if it can.
std::string LibraryUnderTest::EntryPointProblem(const Prototype& entry) const {
  const std::map<std::string, std::string>& origins = identity_.entry_points;
  for (const std::string& symbol : {entry.plan_name(), entry.name()}) {
    if (IsOwnSymbol(symbol)) continue;
    const auto origin = origins.find(symbol);
    std::string problem = origin == origins.end()
                              ? "the library has no " + symbol
                              : fmt::format("{} comes from {}, not from the library", symbol, origin->second);
    for (const Symbols& file : symbols_) {
      if (const auto near_miss = file.NearMiss(symbol)) return fmt::format("{}: {}", problem, *near_miss);
    }
    if (origin == origins.end()) return problem;
  }
  if (IsOwnSymbol(entry.plan_name()) == IsOwnSymbol(entry.name())) return "";
  return fmt::format("{} comes from {}, but {} from {}", entry.plan_name(), origins.at(entry.plan_name()), entry.name(),
                     origins.at(entry.name()));
}

// Half an entry point, or one that is defined but cannot be called, is a mistake and not an absence.
bool LibraryUnderTest::HasNoTraceOf(const Prototype& entry) const {
  return !IsOwnSymbol(entry.name()) && !IsOwnSymbol(entry.plan_name()) &&
         std::ranges::none_of(symbols_,
                              [&](const Symbols& file) { return file.NearMiss(entry.plan_name()).has_value(); });
}

void LibraryUnderTest::NoteUndescribedOperators() {
  std::set<std::string> undescribed;
  for (const Symbols& file : symbols_) undescribed.merge(file.ExportedOperators());
  for (const Operator* op : request_.catalogue.operators()) {
    for (const bool in_place : op->Forms()) undescribed.erase(op->prototype(in_place).name());
  }
  if (undescribed.empty()) return;
  notes_.push_back(fmt::format("Not judged, for want of a description, which --operators can give: {} ({})",
                               reports::Counted(undescribed.size(), "exported operator"), Join(undescribed, ", ")));
}

bool LibraryUnderTest::FindEntryPoints(const Operator& op) {
  bool stays = false;
  for (const bool in_place : op.Forms()) {
    if (!request_.target.HasForm(in_place)) continue;
    const Prototype& entry = op.prototype(in_place);
    const std::string problem = EntryPointProblem(entry);
    const bool is_own = problem.empty() && IsOwnSymbol(entry.name());
    reports::Demand demand{.reason = problem.empty() ? "the library itself has no " + entry.name() : problem};
    // What a library does not declare is judged only if it has it after all, or if it was asked for by name.
    if (!is_own && !DeclaresForm(request_.support, op, in_place) && (in_place || !Contains(request_.operators, &op))) {
      demand.excuse = rules::kUndeclared.id;
    } else if (is_own || IsRequired(request_, op) || !HasNoTraceOf(entry)) {
      stays = true;
      if (problem.empty()) {
        selection_.forms.emplace(op.name(), in_place);
        if (!is_own) identity_.from_dependencies[entry.name()] = identity_.entry_points.at(entry.name());
        continue;
      }
      demand.asked = true;
      if (!request_.cases) gaps_.push_back({.op = op.name(), .reason = problem});
    }
    unavailable_[{op.name(), in_place}] = demand;
  }
  return stays;
}

Omission LibraryUnderTest::WhyNotConcerned(const Case& test_case) const {
  for (const Call& call : test_case.steps) {
    if (const auto form = unavailable_.find({call.op->name(), call.in_place}); form != unavailable_.end())
      return {form->second.reason, form->second.asked ? std::nullopt : std::optional(Excuse::kNotSelected)};
    if (!Contains(operators_, call.op)) return {"the source folder defines another operator"};
  }
  return {"they are no valid calls of the source folder's dtypes and shapes, and the framework would answer them"};
}

// Times the first call. Leaves out an operator that refuses every plain call, if the product need not offer it or its
// kernels seem not to be installed.
void LibraryUnderTest::TryOut(const Operator& op, std::unique_ptr<Worker>& worker) {
  const bool optional = request_.support.empty() && !Contains(op.signature().products, product());
  std::optional<Reply> refusal;
  for (const Overload& overload : OverloadsOf(op, product())) {
    const Case trial{"trial", {overload.Sample({2, 3}, 0)}};
    if (!selection_.forms.contains({op.name(), overload.in_place}) || !selection_.SuitsKernel(trial) || interrupted)
      continue;
    if (Contains(Review(trial.steps[0], product(), request_.support), &rules::kUndeclared)) continue;
    if (!worker->alive()) worker = StartWorker(0);
    const auto start = Activity::Clock::now();
    const Outcome outcome = worker->Run(trial, hung_ ? timeout_ : std::max(timeout_, kLeastStartingLimit));
    if (worker->alive()) first_call_ = std::max<Seconds>(first_call_, Activity::Clock::now() - start);
    hung_ |= !outcome.violations.empty() && outcome.violations[0].symptom == symptoms::kHang;
    if (!outcome.refusal || !(optional || IsInternalError(*outcome.refusal))) return;
    refusal = refusal.value_or(*outcome.refusal);
  }
  if (!refusal) return;
  std::erase_if(selection_.forms, [&](const auto& form) { return form.first == op.name(); });
  const std::string why = optional ? fmt::format("as it may on the {}", Name(product()))
                                   : "as a toolkit does when the kernel package for its chip is not installed, or "
                                     "ASCEND_OPP_PATH does not lead to it";
  const bool is_owed = !optional || identity_.product_assumed || Contains(request_.operators, &op) || request_.cases;
  const reports::Demand demand{
      .asked = is_owed,
      .excuse = std::string(is_owed ? "" : rules::kProductOpen.id),
      .reason = fmt::format("the library refuses it in every dtype, {} ({})", why, Describe(*refusal))};
  for (const bool in_place : op.Forms()) unavailable_[{op.name(), in_place}] = demand;
  gaps_.push_back({.op = op.name(), .reason = demand.reason, .blocking = is_owed, .excuse = demand.excuse});
}

reports::Results LibraryUnderTest::BlankResults() const {
  reports::Results results{.target = identity_, .run = {.notes = notes_}, .gaps = gaps_};
  reports::Run& run = results.run;
  run.levels = {request_.LevelOfRun()};
  if (request_.purpose == Purpose::kBench && !IsModel()) run.machine = DescribeMachine();
  run.seed = request_.seed;
  run.accuracy = settings_.standard;
  if (IsAccuracyFile(request_.accuracy)) run.limits = CompactJson(ParseJson(request_.accuracy, "the accuracy file"));
  run.standards = StandardsOf(request_.accuracy, request_.catalogue).names();
  for (const Operator* op : operators_) run.operators.push_back(op->name());
  for (const DType dtype : request_.dtypes) run.dtypes.push_back(Name(dtype));
  run.filters = request_.filters;
  run.rules = request_.rules;
  run.narrowed = (request_.NamesOperators() && !request_.target.kernel) || !run.dtypes.empty() ||
                 !run.filters.empty() || !run.rules.empty();
  for (const auto& [op, support] : request_.support) run.declared[op] = Describe(support);
  run.pedantic = request_.pedantic;
  run.unsafe = request_.unsafe;
  run.shard_count = request_.shard_count;
  run.shards = {request_.shard};
  results.table = TableFor(request_, operators_, product(), unavailable_);
  RuleList rules = RulesOfOperators(operators_);
  results.excuses = ExcusesWith(rules);
  for (const Omission& omission : request_.target.omissions) {
    results.gaps.push_back({.op = request_.operators[0]->name(),
                            .reason = omission.reason,
                            .blocking = false,
                            .excuse = std::string(Info(omission.excuse.value()).id)});
  }
  if (request_.target.kernel) rules = RulesOnKernel(*request_.operators[0]);
  for (const Rule* rule : rules) results.rules.push_back(RecordOf(*rule));
  return results;
}

int LibraryUnderTest::jobs() const {
  return can_share_ ? JobsAskedFor(request_)
                    : std::min(JobsAskedFor(request_), static_cast<int>(request_.devices.size()));
}

void LibraryUnderTest::InParallel(size_t count, const std::function<void(size_t, int)>& work) const {
  const auto slots = static_cast<int>(std::min<size_t>(jobs(), count));
  std::atomic<size_t> next = 0;
  std::vector<std::future<void>> threads;
  threads.reserve(slots);
  library_time_.jobs = slots;
  for (int slot = 0; slot < slots; ++slot) {
    threads.push_back(std::async(std::launch::async, [&, slot] {
      for (size_t index = next++; index < count; index = next++) work(index, slot);
      --library_time_.jobs;
    }));
  }
  for (auto& thread : threads) thread.get();
}

std::unique_ptr<Worker> LibraryUnderTest::StartWorker(int slot, const std::string& executable) const {
  return Start(slot, executable, OperatorListText(operators_));
}

std::unique_ptr<Worker> LibraryUnderTest::Start(int slot, const std::string& executable,
                                                const std::string& descriptions) const {
  for (Seconds pause = kFirstPause;; pause *= 2) {
    try {
      std::unique_ptr<Worker> worker = StartOnce(slot, executable, descriptions);
      stayed_unavailable_ = false;
      return worker;
    } catch (const DeviceUnavailable&) {
      // A device that has outlasted all the pauses is not waited for again until it has started.
      if (pause > kLastPause) stayed_unavailable_ = true;
      if (stayed_unavailable_ || !Pause(pause)) throw;
    }
  }
}

std::unique_ptr<Worker> LibraryUnderTest::StartOnce(int slot, const std::string& executable,
                                                    const std::string& descriptions) const {
  WorkerSettings settings = settings_;
  settings.operators = descriptions;
  settings.device = request_.devices[slot % request_.devices.size()];
  return std::make_unique<Worker>(executable, settings, std::max(timeout_, kLeastStartingLimit), &library_time_);
}

Seconds LibraryUnderTest::LimitFor(const Case& test_case, Seconds timeout) const {
  return timeout * (1 + static_cast<double>(Size(test_case)) / kElementsPerTimeout) + 3 * first_call_;
}

}  // namespace opconform::harness
