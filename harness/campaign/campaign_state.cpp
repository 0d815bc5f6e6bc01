#include "harness/campaign/campaign_state.h"

#include "harness/check/evidence.h"
#include "reports/merge.h"

namespace opconform::harness {

void CampaignState::Add(const FuzzUpdate& update, uint64_t edges) {
  const std::scoped_lock lock(mutex_);
  Merge(contents_.measurements, update.measurements);
  reports::AddGaps(contents_.gaps, update.gaps);
  contents_.kernel_runs += update.kernel_runs;
  features_.insert(update.new_features.begin(), update.new_features.end());
  edges_ = std::max(edges_, edges);
}

void CampaignState::Add(const reports::Gap& gap) {
  const std::scoped_lock lock(mutex_);
  reports::AddGap(contents_.gaps, gap);
}

void CampaignState::AddUnjudged(const Case& test_case, const Outcome& outcome) {
  const std::scoped_lock lock(mutex_);
  harness::AddUnjudged(test_case, outcome, product_, contents_.measurements, contents_.gaps);
}

void CampaignState::Add(std::vector<Case> history, const FuzzFailure& failure, const std::string& log) {
  if (Recount(history.back(), failure)) return;
  const std::scoped_lock lock(mutex_);
  contents_.groups.Add(GroupOf(histories_.emplace_back(std::move(history)), failure.violation, log, failure.occurrences,
                               failure.withheld),
                       product_);
}

bool CampaignState::Recount(const Case& test_case, const FuzzFailure& failure) {
  const std::scoped_lock lock(mutex_);
  return contents_.groups.Recount(
      FailureGroups::KeyOf(test_case, failure.violation, product_),
      GroupOf({&test_case, 1}, failure.violation, "", failure.occurrences, failure.withheld));
}

CampaignState::Contents CampaignState::contents() const {
  const std::scoped_lock lock(mutex_);
  return contents_;
}

size_t CampaignState::group_count() const {
  const std::scoped_lock lock(mutex_);
  return contents_.groups.all().size();
}

reports::Coverage CampaignState::coverage() const {
  const std::scoped_lock lock(mutex_);
  return {.runs = contents_.measurements.cases, .features = features_.size(), .edges = edges_};
}

}  // namespace opconform::harness
