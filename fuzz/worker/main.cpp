// opconform-fuzz: the worker of a campaign. It runs libFuzzer over the harness's judges, and tells its parent what it
// sees, so a wrong answer does not end it.
#include <fmt/core.h>
#include <sys/resource.h>

#include <bitset>
#include <cstdio>
#include <cstdlib>

#include "fuzz/budget.h"
#include "fuzz/corpus.h"
#include "fuzz/libfuzzer.h"
#include "fuzz/worker/features.h"
#include "harness/judge/attribution.h"
#include "harness/run/post.h"
#include "harness/run/suspects.h"
#include "harness/run/wire.h"
#include "reports/merge.h"

extern "C" {
// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizers choose these names
[[gnu::weak]] void __lsan_do_leak_check();
// For speed. A finding is run again in an ordinary worker, whose reports say where memory came from.
[[gnu::visibility("default")]] const char* __asan_default_options() {
  return "malloc_context_size=0:quarantine_size_mb=1:max_uar_stack_size_log=16";
}
// NOLINTEND(bugprone-reserved-identifier)
}

namespace opconform::fuzz {
namespace {

using namespace harness;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using End = Dispatch::End;

constexpr std::chrono::milliseconds kDispatchInterval{500};
// A library that leaks gets a new worker before it can exhaust the machine.
constexpr int64_t kMostGrowth = int64_t{768} << 20;

int64_t PeakMemory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss << 10;
}

// libFuzzer reads these after each run, as it does the counters of instrumented code.
[[gnu::used, gnu::section("__libfuzzer_extra_counters")]] alignas(64) uint8_t feature_counters[kFeatureSlots];

class Shift {
 public:
  Shift(Device& device, Criteria criteria, Trail& trail, Orders orders)
      : device_(device),
        criteria_(std::move(criteria)),
        trail_(trail),
        orders_(std::move(orders)),
        decoder_(orders_.selection, criteria_.product) {
    criteria_.significance = kSignificance;
    if (IsPruning()) unpruned_ = ReadCorpus(orders_.corpus);
  }

  // The parent watches for crashes and hangs, so libFuzzer leaves them alone.
  [[noreturn]] void Run() {
    std::vector<std::string> arguments = {"opconform-fuzz",
                                          IsPruning() ? orders_.keepers : orders_.corpus,
                                          fmt::format("-seed={}", orders_.seed % INT32_MAX + 1),
                                          fmt::format("-max_len={}", kLongestInput),
                                          fmt::format("-reduce_inputs={:d}", !IsPruning()),
                                          "-exact_artifact_path=/dev/null",
                                          "-reload=20"};
    for (const char* off :
         {"timeout", "rss_limit_mb", "detect_leaks", "print_funcs", "use_counters", "entropic", "handle_segv",
          "handle_bus", "handle_abrt", "handle_ill", "handle_fpe", "handle_int", "handle_term", "handle_xfsz"})
      arguments.push_back(fmt::format("-{}=0", off));
    arguments.emplace_back("-report_slow_units=1000000");
    RunLibFuzzer(std::move(arguments), std::bind_front(&Shift::Try, this), std::bind_front(&Shift::Mutate, this));
  }

 private:
  bool IsPruning() const { return !orders_.keepers.empty(); }

  // To prune, it hands libFuzzer the old inputs as if they were new ones, and libFuzzer keeps those that add something.
  size_t Mutate(std::span<uint8_t> buffer, size_t size, uint64_t seed) {
    if (!IsPruning()) return MutateGenes(buffer, size, seed);
    if (pruned_ == unpruned_.size()) Finish(End::kDone);
    Input& next = unpruned_[pruned_++];
    next.resize(std::clamp<size_t>(next.size(), 1, buffer.size()));
    std::ranges::copy(next, buffer.begin());
    return next.size();
  }

  bool Try(std::span<const uint8_t> input) {
    const Clock::time_point now = Clock::now();
    if (!mutating) mutating_since_ = now;
    dispatch_.mutating_seconds = Seconds(now - mutating_since_).count();
    if (dispatch_.mutating_seconds >= orders_.mutating_seconds || Seconds(now - start_).count() >= orders_.seconds)
      Finish(IsPruning() ? End::kCutShort : End::kDone);
    if (now - dispatched_ >= kDispatchInterval) {
      if (!IsPruning() && PeakMemory() - memory_at_start_ > kMostGrowth) Finish(End::kDone);
      SendDispatch();
    }
    if (IsPruning() && !mutating) return false;
    const std::optional<Case> test_case = decoder_.Decode(orders_.fuzzer, input);
    if (!test_case || IsHeldBack(*test_case) || (mutating && !IsPruning() && !budget_.Admits(*test_case))) return false;

    trail_.Add(input);
    device_.activity().BeginStep(0);
    const Outcome outcome = Execute(device_, *test_case, criteria_);
    for (const uint32_t feature : FeaturesOf(*test_case, outcome)) {
      feature_counters[feature] = 1;
      if (!known_features_[feature]) dispatch_.new_features.push_back(feature);
      known_features_[feature] = true;
    }
    if (!IsPruning()) Record(*test_case, outcome, input);
    if (outcome.device_lost) Finish(End::kDeviceLost);
    return true;
  }

  bool IsHeldBack(const Case& test_case) {
    return !orders_.rarity.empty() && std::ranges::any_of(test_case.steps, [&](const Call& call) {
      const auto rarity = orders_.rarity.find(KindOf(call, criteria_.product));
      return rarity != orders_.rarity.end() && SplitMix(orders_.seed, draws_++) % (uint64_t{1} << rarity->second) != 0;
    });
  }

  // A violation of a new kind is sent at once, with the calls before it. The rest are counted.
  void Record(const Case& test_case, const Outcome& outcome, std::span<const uint8_t> input) {
    Merge(dispatch_.measurements, outcome.measurements);
    dispatch_.kernel_runs += outcome.measurements.calls.empty() ? 0 : 1;
    for (const Omission& omission : outcome.omissions) reports::AddGap(dispatch_.gaps, GapOf(test_case, omission));
    for (const Violation& violation : outcome.violations) {
      const auto [place, is_new] = sightings_.try_emplace(Suspects::KeyOf(test_case, violation, criteria_.product));
      if (is_new) {
        place->second = {{Input(input.begin(), input.end())}, violation, 0};
        dispatch_.sightings.push_back({trail_.Inputs(), violation});
      } else {
        ++place->second.occurrences;
      }
    }
    if (!dispatch_.sightings.empty()) SendDispatch();
  }

  void SendDispatch() {
    for (auto& [key, sighting] : sightings_) {
      if (sighting.occurrences > 0) dispatch_.sightings.push_back(sighting);
      sighting.occurrences = 0;
    }
    Send(kWorkerSocket, std::exchange(dispatch_, {.mutating_seconds = dispatch_.mutating_seconds}));
    dispatched_ = Clock::now();
  }

  // libFuzzer would take an ordinary exit for a crash.
  [[noreturn]] void Finish(End end) {
    dispatch_.end = end;
    SendDispatch();
    if (end == End::kDeviceLost) std::_Exit(0);
    device_.Shutdown();
    if (__lsan_do_leak_check != nullptr) __lsan_do_leak_check();
    std::_Exit(0);
  }

  Device& device_;
  Criteria criteria_;
  Trail& trail_;
  const Orders orders_;
  const Decoder decoder_;
  const Clock::time_point start_ = Clock::now();
  const int64_t memory_at_start_ = PeakMemory();

  Clock::time_point mutating_since_ = start_;
  Budget budget_;
  uint64_t draws_ = 0;
  std::vector<Input> unpruned_;
  size_t pruned_ = 0;

  Dispatch dispatch_;
  Clock::time_point dispatched_ = start_;
  std::bitset<kFeatureSlots> known_features_;
  std::map<Suspects::Key, Sighting> sightings_;
};

}  // namespace
}  // namespace opconform::fuzz

int main(int argc, char** argv) {
  using namespace opconform::harness;
  try {
    if (argc != 2 || std::string_view(argv[1]) != kWorkerCommand)
      throw InputError("this is a part of `opconform fuzz`; run that");
    return Serve([](Device& device, const Criteria& criteria, Trail& trail) {
      if (auto orders = Receive<Orders>(kWorkerSocket))
        opconform::fuzz::Shift(device, criteria, trail, *std::move(orders)).Run();
    });
  } catch (const std::exception& error) {
    std::fprintf(stderr, "opconform-fuzz: %s\n", error.what());
    return 2;
  }
}
