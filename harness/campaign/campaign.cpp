#include "harness/campaign/campaign.h"

#include <fmt/core.h>

#include <future>

#include "harness/base/error.h"
#include "harness/base/excuse.h"
#include "harness/base/review.h"
#include "harness/campaign/fuzz_supervisor.h"
#include "harness/formats/case_file.h"
#include "harness/formats/document.h"
#include "harness/run/findings.h"
#include "reports/index.h"
#include "reports/merge.h"
#include "reports/output.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

using Clock = Activity::Clock;

constexpr std::chrono::milliseconds kTick{100};
// A new kind of failure is saved at once, and the counts this often.
constexpr Seconds kSavingInterval{15};
constexpr Seconds kRateInterval{2};

// The points grow further apart with time, so that a week has a few hundred.
void Extend(std::vector<reports::Coverage>& curve, const reports::Coverage& now) {
  if (curve.size() >= 2 && curve.back().seconds < 1.05 * curve.end()[-2].seconds + 0.25) curve.pop_back();
  curve.push_back(now);
}

class Campaign {
 public:
  Campaign(const Request& request, const CampaignPlan& plan, const CampaignHooks& hooks)
      : plan_(plan), hooks_(hooks), folder_(plan.out), library_(request), state_(library_.product()) {
    if (!request.unsafe)
      blank_.gaps.push_back({.reason = "calls that can hang or corrupt a real device are sent only with --unsafe",
                             .blocking = false,
                             .excuse = std::string(Info(Excuse::kUnsafe).id)});
    reports::Results completed = blank_;
    hooks_.complete(completed);
    if (std::optional<reports::Results> earlier = folder_.Earlier(completed.run))
      Resume(*std::move(earlier), completed);
  }

  reports::Results Run() {
    supervisor_.emplace(library_, folder_, state_, SplitMix(library_.request().seed, before_.runs));
    start_ = Clock::now();
    deadline_ = start_ + plan_.time;
    Monitor("fuzzing", [&] {
      library_.InParallel(library_.jobs(), [&](size_t /*index*/, int slot) { supervisor_->Fuzz(slot, deadline_); });
    });
    // The workers' last updates may have come after the last tick.
    Extend(record_.coverage, CoverageNow());
    fuzzing_ = false;
    folder_.RemoveEmptyInputs();
    folder_.RequireRoom();
    // Pruning must not be cut short for the sake of triage.
    while (triage_.valid() && !library_.CanShareADevice()) Tick("confirming and shrinking");
    Monitor("pruning the corpus", [&] {
      library_.InParallel(kFuzzers.size(), [&](size_t index, int slot) { supervisor_->Prune(kFuzzers[index], slot); });
    });
    // The triage that is under way may not have had the latest groups.
    for (int round = 0; round < 2; ++round) {
      StartTriage();
      while (triage_.valid()) Tick("confirming and shrinking");
    }
    reports::Results results = Results();
    results.run.interrupted = interrupted;
    return results;
  }

 private:
  // What was never confirmed is tried again. So is everything, if the library or opconform is another build.
  void Resume(reports::Results earlier, const reports::Results& now) {
    const bool same =
        reports::IsSameLibrary(earlier.target, now.target) && earlier.run.tool_version == now.run.tool_version;
    const std::string archive = "earlier-" + reports::Slug(earlier.run.started);
    if (!same) reports::WriteReport(earlier, plan_.out / archive);
    const size_t retried = std::erase_if(earlier.findings, [&](const reports::Finding& finding) {
      return (!same || finding.reproduction == kNotRetried) && FailsAgain(finding);
    });
    if (interrupted) throw InputError("interrupted");
    if (!same) {
      blank_.run.notes.push_back(fmt::format(
          "The corpus is that of another build, whose report is in {}/. Of its findings, {} came back and {} did not.",
          archive, retried, earlier.findings.size()));
      return;
    }
    record_ = std::exchange(earlier.campaigns, {})[0];
    if (!record_.coverage.empty()) before_ = record_.coverage.back();
    earlier_ = std::move(earlier);
  }

  bool FailsAgain(const reports::Finding& finding) {
    const Case test_case =
        ReadCases(JsonDocument(finding.case_json, "a finding's case").root(), library_.request().catalogue).at(0);
    if (!library_.MaySend(test_case)) return false;
    const std::unique_ptr<Worker> worker = library_.StartWorker(0);
    for (int runs = finding.reproduction == kIntermittent ? kIntermittentRuns : 1; runs > 0 && worker->alive();
         --runs) {
      Outcome outcome = library_.Run(*worker, test_case);
      state_.AddUnjudged(test_case, outcome);
      for (const Violation& violation : outcome.violations)
        state_.Add({test_case}, {{}, violation, finding.occurrences, Withhold(outcome)}, worker->Log());
      if (!outcome.violations.empty()) return true;
    }
    return false;
  }

  void Monitor(std::string_view activity, const std::function<void()>& work) {
    std::future<void> working = std::async(std::launch::async, work);
    try {
      while (working.wait_for(kTick) != std::future_status::ready) {
        if (fuzzing_ || library_.CanShareADevice()) StartTriage();
        Tick(activity);
        folder_.RequireRoom();
      }
    } catch (...) {
      // With a full disk there is no point in going on until morning.
      supervisor_->Stop();
      working.wait();
      folder_.RemoveEmptyInputs();
      throw;
    }
    working.get();
  }

  void StartTriage() {
    if (triage_.valid() || state_.group_count() == triaged_.reduced.size() || interrupted) return;
    triage_ = std::async(std::launch::async, [this, all = state_.contents().groups, triage = triaged_]() mutable {
      FailureGroups fresh;
      for (const auto& [key, group] : all.all()) {
        if (!triage.reduced.contains(key)) fresh.Add(key, group);
      }
      const auto devices = supervisor_->ClaimDevices();
      triage.reduced.merge(ReduceAll(fresh, library_));
      Causes causes = FindCauses(all, triage.reduced, library_);
      if (!interrupted) triage.causes = std::move(causes);
      return triage;
    });
  }

  void Tick(std::string_view activity) {
    const Seconds wait = fuzzing_ ? Seconds::zero() : Seconds(kTick);
    const bool triaged = triage_.valid() && triage_.wait_for(wait) == std::future_status::ready;
    if (triaged) triaged_ = triage_.get();
    const Clock::time_point now = Clock::now();
    if (fuzzing_) Extend(record_.coverage, CoverageNow());
    if (triaged || state_.group_count() != saved_groups_ || now - saved_ >= kSavingInterval) Save();

    const reports::Coverage coverage = CoverageNow();
    if (coverage.seconds - rated_.seconds >= kRateInterval.count() || rated_.runs == 0) {
      const reports::Coverage& since = rated_.runs == 0 ? before_ : rated_;
      runs_per_second_ = static_cast<double>(coverage.runs - since.runs) / (coverage.seconds - since.seconds);
      rated_ = coverage;
    }
    hooks_.on_progress(
        {activity, std::max<Seconds>(deadline_ - now, Seconds::zero()), runs_per_second_, coverage, failures_});
  }

  void Save() {
    saved_groups_ = state_.group_count();
    reports::Results results = Results();
    results.run.interrupted = true;
    reports::WriteReport(results, plan_.out);
    saved_ = Clock::now();
    const reports::ResultsIndex index(results);
    failures_ = std::ranges::count_if(index.groups(), [&](const reports::Findings& group) {
      return reports::Counts(*group[0], results.run) && group[0]->reproduction != kNotRetried;
    });
    if (plan_.fail_fast && failures_ > 0) supervisor_->Stop();
  }

  // A resumed campaign finds its features again as it reads its corpus.
  reports::Coverage CoverageNow() const {
    const reports::Coverage own = state_.coverage();
    return {before_.seconds + Seconds(Clock::now() - start_).count(), before_.runs + own.runs,
            std::max(before_.features, own.features), std::max(before_.edges, own.edges)};
  }

  reports::Results Results() const {
    CampaignState::Contents contents = state_.contents();
    reports::Results results = blank_;
    results.measurements = std::move(contents.measurements);
    AddFindings(contents.groups, triaged_, library_, results);
    results.gaps.insert(results.gaps.end(), contents.gaps.begin(), contents.gaps.end());
    results.campaigns = {record_};
    results.campaigns[0].runs += results.measurements.cases;
    results.campaigns[0].kernel_runs += contents.kernel_runs;
    results.campaigns[0].corpus = folder_.CorpusSize();
    if (earlier_) reports::AddEarlierPart(results, *earlier_);
    hooks_.complete(results);
    return results;
  }

  const CampaignPlan& plan_;
  const CampaignHooks& hooks_;
  const CampaignFolder folder_;
  const LibraryUnderTest library_;
  CampaignState state_;
  std::optional<FuzzSupervisor> supervisor_;
  reports::Results blank_ = library_.BlankResults();
  std::optional<reports::Results> earlier_;
  reports::Campaign record_;  // its counts are those of the earlier part
  reports::Coverage before_;

  Clock::time_point start_;
  Deadline deadline_;
  bool fuzzing_ = true;
  Triage triaged_;
  std::future<Triage> triage_;

  Clock::time_point saved_;
  size_t saved_groups_ = 0;
  uint64_t failures_ = 0;
  reports::Coverage rated_;
  double runs_per_second_ = 0;
};

}  // namespace

reports::Results RunCampaign(const Request& request, const CampaignPlan& plan, const CampaignHooks& hooks) {
  FuzzerPath();
  return Campaign(request, plan, hooks).Run();
}

}  // namespace opconform::harness
