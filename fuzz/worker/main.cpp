// opconform-fuzz: the worker of a campaign. It runs libFuzzer over the harness's checks, and tells its parent what it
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
#include "harness/base/error.h"
#include "harness/check/attribution.h"
#include "harness/check/evidence.h"
#include "harness/check/values.h"
#include "harness/execute/execute.h"
#include "harness/run/failure_groups.h"
#include "harness/run/wire.h"
#include "harness/run/worker_main.h"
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

using End = FuzzUpdate::End;

constexpr std::chrono::milliseconds kUpdateInterval{500};
constexpr uint64_t kMutationsPerOperatorId = 4;
constexpr uint64_t kMutationsPerVariation = 17;
// A library that leaks gets a new worker before it can exhaust the machine.
constexpr int64_t kMostGrowth = int64_t{768} << 20;

int64_t PeakMemory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss << 10;
}

// libFuzzer reads these after each run, as it does the counters of instrumented code.
[[gnu::used, gnu::section("__libfuzzer_extra_counters")]] alignas(64) uint8_t feature_counters[kFeatureSlots];

class FuzzWorker {
 public:
  FuzzWorker(const Catalogue& catalogue, Device& device, Criteria criteria, RecentInputs& recent_inputs,
             FuzzConfig config)
      : device_(device),
        criteria_(std::move(criteria)),
        recent_inputs_(recent_inputs),
        config_(std::move(config)),
        decoder_(catalogue, config_.selection, criteria_.product) {
    criteria_.significance = kSignificance;
    if (IsPruning()) unpruned_ = ReadCorpus(config_.corpus);
  }

  // The parent watches for crashes and hangs, so libFuzzer leaves them alone.
  [[noreturn]] void Run() {
    std::vector<std::string> arguments = {"opconform-fuzz",
                                          IsPruning() ? config_.pruned_corpus : config_.corpus,
                                          fmt::format("-seed={}", config_.seed % INT32_MAX + 1),
                                          fmt::format("-max_len={}", kLongestInput),
                                          fmt::format("-reduce_inputs={:d}", !IsPruning()),
                                          "-exact_artifact_path=/dev/null",
                                          "-reload=20"};
    for (const char* off :
         {"timeout", "rss_limit_mb", "detect_leaks", "print_funcs", "use_counters", "entropic", "handle_segv",
          "handle_bus", "handle_abrt", "handle_ill", "handle_fpe", "handle_int", "handle_term", "handle_xfsz"})
      arguments.push_back(fmt::format("-{}=0", off));
    arguments.emplace_back("-report_slow_units=1000000");
    RunLibFuzzer(std::move(arguments), std::bind_front(&FuzzWorker::Try, this),
                 std::bind_front(&FuzzWorker::Mutate, this));
  }

 private:
  bool IsPruning() const { return !config_.pruned_corpus.empty(); }

  // To prune, it hands libFuzzer the old inputs as if they were new ones, and libFuzzer keeps those that add something.
  size_t Mutate(std::span<uint8_t> buffer, size_t size, uint64_t seed) {
    if (!IsPruning()) {
      size = MutateChoices(buffer, size, seed);
      if (config_.fuzzer == Fuzzer::kCalls && seed % kMutationsPerVariation == 0)
        size = Decoder::SetVariation(buffer, size, seed);
      return seed % kMutationsPerOperatorId == 0 ? decoder_.SetOperatorId(buffer, size, seed / kMutationsPerOperatorId)
                                                 : size;
    }
    if (pruned_ == unpruned_.size()) Finish(End::kDone);
    Input& next = unpruned_[pruned_++];
    next.resize(std::clamp<size_t>(next.size(), 1, buffer.size()));
    std::ranges::copy(next, buffer.begin());
    return next.size();
  }

  bool Try(std::span<const uint8_t> input) {
    const Clock::time_point now = Clock::now();
    if (!mutating) mutating_since_ = now;
    update_.mutating_seconds = Seconds(now - mutating_since_).count();
    if (update_.mutating_seconds >= config_.mutating_seconds || Seconds(now - start_).count() >= config_.seconds)
      Finish(IsPruning() ? End::kCutShort : End::kDone);
    if (now - last_update_ >= kUpdateInterval) {
      if (!IsPruning() && PeakMemory() - memory_at_start_ > kMostGrowth) Finish(End::kDone);
      SendUpdate();
    }
    if (IsPruning() && !mutating) return false;
    const std::optional<Case> test_case = decoder_.Decode(config_.fuzzer, input);
    if (!test_case || IsHeldBack(*test_case) || (mutating && !IsPruning() && !budget_.Admits(*test_case))) return false;

    recent_inputs_.Add(input);
    device_.activity().BeginStep(0);
    Outcome outcome = Execute(device_, *test_case, criteria_);
    for (const uint32_t feature : FeaturesOf(*test_case, outcome)) {
      feature_counters[feature] = 1;
      if (!known_features_[feature]) update_.new_features.push_back(feature);
      known_features_[feature] = true;
    }
    if (!IsPruning()) Record(*test_case, outcome, input);
    if (outcome.device_lost) Finish(End::kDeviceLost);
    return true;
  }

  bool IsHeldBack(const Case& test_case) {
    return !config_.backoff.empty() && std::ranges::any_of(test_case.steps, [&](const Call& call) {
      const auto backoff = config_.backoff.find(KindOf(call, criteria_.product));
      return backoff != config_.backoff.end() &&
             SplitMix(config_.seed, draws_++) % (uint64_t{1} << backoff->second) != 0;
    });
  }

  // A violation of a new kind is sent at once, with the calls before it. The rest are counted, and the worst kept.
  void Record(const Case& test_case, Outcome& outcome, std::span<const uint8_t> input) {
    reports::Measurements withheld = Withhold(outcome);
    criteria_.Remember(outcome.measurements);
    Merge(update_.measurements, outcome.measurements);
    update_.kernel_runs += outcome.measurements.calls.empty() ? 0 : 1;
    AddUnjudged(test_case, outcome, criteria_.product, update_.measurements, update_.gaps);
    for (const Violation& violation : outcome.violations) {
      const auto [place, is_new] = failures_.try_emplace({FailureGroups::KeyOf(test_case, violation, criteria_.product),
                                                          OperatorDtypeOf(test_case.steps[violation.step])});
      FuzzFailure& worst = place->second;
      if (is_new || violation.ulps > worst.violation.ulps) {
        worst.history = {Input(input.begin(), input.end())};
        worst.violation = violation;
      }
      worst.occurrences = is_new ? 0 : worst.occurrences + 1;
      FuzzFailure& counted =
          is_new ? update_.failures.emplace_back(FuzzFailure{recent_inputs_.Inputs(), violation}) : worst;
      if (violation.MayBeMisplaced()) Merge(counted.withheld, std::exchange(withheld, {}));
    }
    if (!update_.failures.empty()) SendUpdate();
  }

  void SendUpdate() {
    for (auto& [key, failure] : failures_) {
      if (failure.occurrences > 0) update_.failures.push_back(failure);
      failure.occurrences = 0;
      failure.withheld = {};
    }
    Send(kWorkerSocket, std::exchange(update_, {.mutating_seconds = update_.mutating_seconds}));
    last_update_ = Clock::now();
  }

  // libFuzzer would take an ordinary exit for a crash.
  [[noreturn]] void Finish(End end) {
    update_.end = end;
    SendUpdate();
    if (end == End::kDeviceLost) std::_Exit(0);
    Send(kWorkerSocket, ShutdownReply{device_.Shutdown()});
    if (__lsan_do_leak_check != nullptr) __lsan_do_leak_check();
    std::_Exit(0);
  }

  Device& device_;
  Criteria criteria_;
  RecentInputs& recent_inputs_;
  const FuzzConfig config_;
  const Decoder decoder_;
  const Clock::time_point start_ = Clock::now();
  const int64_t memory_at_start_ = PeakMemory();

  Clock::time_point mutating_since_ = start_;
  Budget budget_;
  uint64_t draws_ = 0;
  std::vector<Input> unpruned_;
  size_t pruned_ = 0;

  FuzzUpdate update_;
  Clock::time_point last_update_ = start_;
  std::bitset<kFeatureSlots> known_features_;
  std::map<std::pair<FailureGroups::Key, reports::OperatorDtype>, FuzzFailure> failures_;
};

}  // namespace
}  // namespace opconform::fuzz

int main(int argc, char** argv) {
  using namespace opconform::harness;
  try {
    if (argc != 2 || std::string_view(argv[1]) != kWorkerCommand)
      throw InputError("this is a part of `opconform fuzz`; run that");
    return RunWorker(
        [](const Catalogue& catalogue, Device& device, const Criteria& criteria, RecentInputs& recent_inputs) {
          if (auto config = Receive<FuzzConfig>(kWorkerSocket))
            opconform::fuzz::FuzzWorker(catalogue, device, criteria, recent_inputs, *std::move(config)).Run();
        });
  } catch (const std::exception& error) {
    std::fprintf(stderr, "opconform-fuzz: %s\n", error.what());
    return 2;
  }
}
