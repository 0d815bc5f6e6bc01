#include "harness/campaign/shifts.h"

#include <fmt/core.h>

#include <charconv>
#include <thread>

#include "harness/judge/attribution.h"

namespace opconform::harness {
namespace {

// Each round gives both fuzzers a new worker, which bounds what a library can leak. Rounds double in length, since
// reading the corpus takes time but a plain fault should be found soon by either.
constexpr Seconds kFirstRound{5};
constexpr Seconds kLongestRound{300};
constexpr double kShareOfCalls = 0.85;
// Calls that end a worker before it has mutated for this long are made rarer, so that one crash cannot take up the
// campaign.
constexpr Seconds kShortLife{5};
constexpr int kGreatestRarity = 20;
// Once the library has hung, waiting out the full limit each time would leave no time for fuzzing.
constexpr Seconds kLimitAfterAHang{0.5};
// The limit of the largest fuzzed case, over that of a small one.
constexpr double kLargestCase = 1.25;
constexpr Seconds kLongestPruning{120};
constexpr Seconds kFirstPause{1};
constexpr Seconds kLongestPause{128};

// False if it was interrupted.
bool Pause(Seconds length) {
  for (const auto end = Activity::Clock::now() + length; !interrupted && Activity::Clock::now() < end;)
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  return !interrupted;
}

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
  throw InputError(fmt::format("there is no {}; it is built where Clang's libFuzzer is found", path.string()));
}

Shifts::Shifts(const Subject& subject, const CampaignFolder& folder, Ledger& ledger, uint64_t seed)
    : subject_(subject),
      folder_(folder),
      ledger_(ledger),
      decoder_(subject.selection(), subject.product()),
      seed_(seed) {}

void Shifts::Fuzz(int slot, Deadline deadline) {
  const auto now = [] { return Deadline(Activity::Clock::now()); };
  for (Seconds round = kFirstRound; now() < deadline; round = std::min(2 * round, kLongestRound)) {
    // The last round takes in what would be too short for another.
    if (deadline - now() < 2 * round) round = deadline - now();
    for (const Fuzzer fuzzer : kFuzzers) {
      const Deadline end =
          std::min(deadline, now() + round * (fuzzer == Fuzzer::kCalls ? kShareOfCalls : 1 - kShareOfCalls));
      while (now() < end) {
        const Orders orders{
            .fuzzer = fuzzer, .mutating_seconds = (end - now()).count(), .seconds = (deadline - now()).count()};
        if (Work(slot, orders) == Ending::kCannotGoOn) return;
      }
    }
    const std::scoped_lock lock(mutex_);
    for (auto& [kind, rarity] : rarity_) rarity = std::max(rarity - 1, 0);
  }
}

void Shifts::Prune(Fuzzer fuzzer, int slot) {
  const Orders orders{.fuzzer = fuzzer,
                      .mutating_seconds = kLongestPruning.count(),
                      .seconds = kLongestPruning.count(),
                      .keepers = folder_.StartPruning(fuzzer)};
  folder_.EndPruning(fuzzer, Work(slot, orders) == Ending::kOnTime);
}

Seconds Shifts::Limit() const {
  return subject_.LimitFor(
      {}, kLargestCase * (hung_ ? std::min(kLimitAfterAHang, subject_.timeout()) : subject_.timeout()));
}

Shifts::Ending Shifts::Work(int slot, Orders orders) {
  if (stopped_ || interrupted || decoder_.empty()) return Ending::kCannotGoOn;
  orders.selection = subject_.selection();
  orders.corpus = folder_.Corpus(orders.fuzzer);
  orders.seed = SplitMix(seed_, started_++);
  if (const std::scoped_lock lock(mutex_); orders.keepers.empty()) orders.rarity = rarity_;
  // A device may be busy for a while after a worker was killed.
  for (Seconds pause = kFirstPause;; pause *= 2) {
    try {
      const std::unique_ptr<Worker> worker = subject_.StartWorker(slot, FuzzerPath());
      worker->Tell(orders);
      return Supervise(*worker, slot, orders.fuzzer);
    } catch (const InputError& error) {
      orders.seconds -= pause.count();
      if (pause < kLongestPause && orders.seconds > 0 && Pause(pause)) continue;
      if (!interrupted) ledger_.Add(reports::Gap{.reason = error.what(), .blocking = true});
      return Ending::kCannotGoOn;
    }
  }
}

Shifts::Ending Shifts::Supervise(Worker& worker, int slot, Fuzzer fuzzer) {
  using End = Dispatch::End;
  Seconds lifetime{0};
  while (!stopped_) {
    const Seconds limit = Limit();
    const std::optional<Dispatch> dispatch = worker.Listen<Dispatch>(limit);
    if (dispatch) {
      ledger_.Add(*dispatch, EdgesIn(worker.Log()));
      worker.ClearLog();
      lifetime = Seconds(dispatch->mutating_seconds);
      for (const Sighting& sighting : dispatch->sightings) File(fuzzer, sighting, "");
      if (dispatch->end == End::kNotYet) continue;
    }
    if (!dispatch || dispatch->end == End::kDeviceLost) {
      const Case last = LastCase(worker, fuzzer);
      if (!dispatch) FileLoss(worker, slot, fuzzer, last, limit);
      if (lifetime < kShortLife) MakeRarer(last.steps[worker.StepOf(last)]);
      return Ending::kLost;
    }
    if (const std::string trouble = worker.Stop(subject_.timeout()); !trouble.empty())
      ledger_.Add(reports::Gap{"", "the library did not shut down cleanly: " + trouble, 0, worker.Log(), true});
    return dispatch->end == End::kDone ? Ending::kOnTime : Ending::kLost;
  }
  return Ending::kCannotGoOn;
}

std::vector<Case> Shifts::Decode(Fuzzer fuzzer, const std::vector<Input>& inputs) const {
  std::vector<Case> cases;
  for (const Input& input : inputs) {
    if (std::optional<Case> test_case = decoder_.Decode(fuzzer, input)) cases.push_back(*std::move(test_case));
  }
  return cases;
}

void Shifts::File(Fuzzer fuzzer, const Sighting& sighting, const std::string& log) {
  const std::optional<Case> failed = decoder_.Decode(fuzzer, sighting.history.back());
  if (!failed || ledger_.Recount(*failed, sighting.violation, sighting.occurrences)) return;
  ledger_.Add(Decode(fuzzer, sighting.history), sighting.violation, log, sighting.occurrences);
}

Case Shifts::LastCase(const Worker& worker, Fuzzer fuzzer) const {
  const std::vector<Input> trail = worker.trail().Inputs();
  std::optional<Case> last = trail.empty() ? std::nullopt : decoder_.Decode(fuzzer, trail.back());
  if (!last) throw InputError("the fuzzer ended before it ran a case: " + worker.Log());
  return *std::move(last);
}

void Shifts::FileLoss(Worker& worker, int slot, Fuzzer fuzzer, const Case& last, Seconds limit) {
  Outcome outcome = worker.Loss(last, limit);
  // A hang of a new kind must last the full limit.
  const bool hangs = !outcome.violations.empty() && outcome.violations[0].symptom == symptoms::kHang;
  if (hangs && hung_.exchange(true) && !ledger_.Recount(last, outcome.violations[0], 0))
    outcome = subject_.StartWorker(slot)->Run(last, subject_.LimitFor(last, subject_.timeout()));
  ledger_.Add(Dispatch{.measurements = outcome.measurements}, 0);
  for (const Omission& omission : outcome.omissions) ledger_.Add(GapOf(last, omission));
  for (const Violation& violation : outcome.violations)
    File(fuzzer, {worker.trail().Inputs(), violation}, worker.Log());
}

void Shifts::MakeRarer(const Call& call) {
  const std::scoped_lock lock(mutex_);
  int& rarity = rarity_[KindOf(call, subject_.product())];
  rarity = std::min(rarity + 1, kGreatestRarity);
}

}  // namespace opconform::harness
