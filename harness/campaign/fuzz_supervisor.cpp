#include "harness/campaign/fuzz_supervisor.h"

#include <fmt/core.h>

#include <charconv>

#include "harness/base/error.h"
#include "harness/check/attribution.h"

namespace opconform::harness {
namespace {

// Each round gives both fuzzers a new worker, which bounds what a library can leak. Rounds double in length, since
// reading the corpus takes time but a plain fault should be found soon by either.
constexpr Seconds kFirstRound{5};
constexpr Seconds kLongestRound{300};
// Calls that end a worker before it has mutated for this long are made rarer, so that one crash cannot take up the
// campaign.
constexpr Seconds kShortLife{5};
constexpr int kGreatestBackoff = 20;
// Once the library has hung, waiting out the full limit each time would leave no time for fuzzing.
constexpr Seconds kLimitAfterAHang{0.5};
// The limit of the largest fuzzed case, over that of a small one.
constexpr double kLargestCase = 1.25;
constexpr Seconds kLongestPruning{120};
constexpr Seconds kFirstPause{1};
constexpr Seconds kLongestPause{128};

// libFuzzer has no call for this, but prints it with each new input.
uint64_t EdgesIn(const std::string& log) {
  constexpr std::string_view kLabel = " cov: ";
  uint64_t edges = 0;
  if (const size_t at = log.rfind(kLabel); at != std::string::npos)
    std::from_chars(log.data() + at + kLabel.size(), log.data() + log.size(), edges);
  return edges;
}

}  // namespace

std::filesystem::path FuzzerPath() {
  std::filesystem::path path = std::filesystem::read_symlink("/proc/self/exe").replace_filename("opconform-fuzz");
  if (std::filesystem::exists(path)) return path;
  throw InputError(fmt::format(
      "there is no {}; it is built where Clang's libFuzzer is found, as in Debian's libclang-rt-dev", path.string()));
}

FuzzSupervisor::FuzzSupervisor(const LibraryUnderTest& library, const CampaignFolder& folder, CampaignState& state,
                               uint64_t seed)
    : library_(library),
      folder_(folder),
      state_(state),
      decoder_(library.request().catalogue, library.selection(), library.product()),
      seed_(seed) {}

void FuzzSupervisor::Fuzz(int slot, Deadline deadline) {
  const auto now = [] { return Deadline(Activity::Clock::now()); };
  for (Seconds round = kFirstRound; now() < deadline; round = std::min(2 * round, kLongestRound)) {
    // The last round takes in what would be too short for another.
    if (deadline - now() < 2 * round) round = deadline - now();
    for (const Fuzzer fuzzer : kFuzzers) {
      const Deadline end = std::min(deadline, now() + round * decoder_.ShareOf(fuzzer));
      while (now() < end) {
        const FuzzConfig config{
            .fuzzer = fuzzer, .mutating_seconds = (end - now()).count(), .seconds = (deadline - now()).count()};
        if (Work(slot, config) == Ending::kCannotGoOn) return;
      }
    }
    const std::scoped_lock lock(mutex_);
    for (auto& [kind, backoff] : backoff_) backoff = std::max(backoff - 1, 0);
  }
}

void FuzzSupervisor::Prune(Fuzzer fuzzer, int slot) {
  if (gave_up_) return;
  const FuzzConfig config{.fuzzer = fuzzer,
                          .mutating_seconds = kLongestPruning.count(),
                          .seconds = kLongestPruning.count(),
                          .pruned_corpus = folder_.StartPruning(fuzzer)};
  folder_.EndPruning(fuzzer, Work(slot, config) == Ending::kOnTime);
}

std::unique_lock<std::shared_mutex> FuzzSupervisor::ClaimDevices() {
  if (library_.CanShareADevice()) return {};
  claimed_ = true;
  std::unique_lock lock(devices_);
  claimed_ = false;
  return lock;
}

Seconds FuzzSupervisor::Limit() const {
  return library_.LimitFor(
      {}, kLargestCase * (hung_ ? std::min(kLimitAfterAHang, library_.timeout()) : library_.timeout()));
}

FuzzSupervisor::Ending FuzzSupervisor::Work(int slot, FuzzConfig config) {
  while (claimed_ && Pause(Seconds(0.01))) {
  }
  const auto asked = Activity::Clock::now();
  const std::shared_lock device(devices_);
  config.seconds -= Seconds(Activity::Clock::now() - asked).count();
  if (stopped_ || interrupted || decoder_.empty()) return Ending::kCannotGoOn;
  config.selection = library_.selection();
  config.corpus = folder_.Corpus(config.fuzzer);
  config.seed = SplitMix(seed_, started_++);
  if (const std::scoped_lock lock(mutex_); config.pruned_corpus.empty()) config.backoff = backoff_;
  // A night of fuzzing is worth a longer wait for a device than a run is.
  for (Seconds pause = kFirstPause;; pause *= 2) {
    try {
      const std::unique_ptr<Worker> worker = library_.StartWorker(slot, FuzzerPath());
      worker->Tell(config);
      return Supervise(*worker, slot, config.fuzzer);
    } catch (const InputError& error) {
      config.seconds -= pause.count();
      if (pause < kLongestPause && config.seconds > 0 && Pause(pause)) continue;
      if (!interrupted) state_.Add(reports::Gap{.reason = error.what(), .blocking = true});
      gave_up_ = true;
      return Ending::kCannotGoOn;
    }
  }
}

FuzzSupervisor::Ending FuzzSupervisor::Supervise(Worker& worker, int slot, Fuzzer fuzzer) {
  using End = FuzzUpdate::End;
  Seconds lifetime{0};
  while (!stopped_) {
    const Seconds limit = Limit();
    const std::optional<FuzzUpdate> update = worker.Listen<FuzzUpdate>(limit);
    if (update) {
      state_.Add(*update, EdgesIn(worker.Log()));
      worker.ClearLog();
      lifetime = Seconds(update->mutating_seconds);
      for (const FuzzFailure& failure : update->failures) RecordFailure(fuzzer, failure, "");
      if (update->end == End::kNotYet && claimed_) return Ending::kLost;
      if (update->end == End::kNotYet) continue;
    }
    if (!update || update->end == End::kDeviceLost) {
      const Case last = LastCase(worker, fuzzer);
      if (!update) RecordLoss(worker, slot, fuzzer, last, limit);
      if (lifetime < kShortLife) MakeRarer(last.steps[worker.StepOf(last)]);
      return Ending::kLost;
    }
    if (const std::string trouble = worker.Stop(library_.timeout()); !trouble.empty())
      state_.Add(reports::Gap{"", "the library did not shut down cleanly: " + trouble, 0, worker.Log(), true});
    return update->end == End::kDone ? Ending::kOnTime : Ending::kLost;
  }
  return Ending::kCannotGoOn;
}

void FuzzSupervisor::RecordFailure(Fuzzer fuzzer, const FuzzFailure& failure, const std::string& log) {
  const std::optional<Case> failed = decoder_.Decode(fuzzer, failure.history.back());
  if (!failed || state_.Recount(*failed, failure)) return;
  std::vector<Case> history;
  for (const Input& input : failure.history) {
    if (std::optional<Case> test_case = decoder_.Decode(fuzzer, input)) history.push_back(*std::move(test_case));
  }
  state_.Add(std::move(history), failure, log);
}

Case FuzzSupervisor::LastCase(Worker& worker, Fuzzer fuzzer) const {
  const std::vector<Input> recent_inputs = worker.recent_inputs().Inputs();
  std::optional<Case> last = recent_inputs.empty() ? std::nullopt : decoder_.Decode(fuzzer, recent_inputs.back());
  if (!last) throw InputError("the fuzzer ended before it ran a case: " + worker.Log());
  return *std::move(last);
}

void FuzzSupervisor::RecordLoss(Worker& worker, int slot, Fuzzer fuzzer, const Case& last, Seconds limit) {
  Outcome outcome = worker.LostOutcome(last, limit);
  // A hang of a new kind must last the full limit.
  const bool hangs = !outcome.violations.empty() && outcome.violations[0].symptom == symptoms::kHang;
  if (hangs && hung_.exchange(true) && !state_.Recount(last, {.violation = outcome.violations[0], .occurrences = 0}))
    outcome = library_.Run(*library_.StartWorker(slot), last);
  state_.Add(FuzzUpdate{.measurements = outcome.measurements}, 0);
  state_.AddUnjudged(last, outcome);
  for (const Violation& violation : outcome.violations)
    RecordFailure(fuzzer, {worker.recent_inputs().Inputs(), violation}, worker.Log());
}

void FuzzSupervisor::MakeRarer(const Call& call) {
  const std::scoped_lock lock(mutex_);
  int& backoff = backoff_[KindOf(call, library_.product())];
  backoff = std::min(backoff + 1, kGreatestBackoff);
}

}  // namespace opconform::harness
