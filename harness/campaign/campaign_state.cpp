#include "harness/campaign/campaign_state.h"

#include "harness/check/evidence.h"
#include "reports/merge.h"

namespace opconform::harness {

void CampaignState::Add(const FuzzUpdate& update, uint64_t edges) {
  const std::scoped_lock lock(mutex_);
  Merge(contents_.measurements, update.measurements);
  for (const reports::Gap& gap : update.gaps) reports::AddGap(contents_.gaps, gap);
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

void CampaignState::Add(std::vector<Case> history, const Violation& violation, const std::string& log,
                        uint64_t occurrences) {
  const FailureGroups::Key key = FailureGroups::KeyOf(history.back(), violation, product_);
  const std::scoped_lock lock(mutex_);
  if (contents_.groups.Recount(key, GroupOf(history, violation, "", occurrences))) return;
  contents_.groups.Add(key, GroupOf(histories_.emplace_back(std::move(history)), violation, log, occurrences));
}

bool CampaignState::Recount(const Case& test_case, const Violation& violation, uint64_t occurrences) {
  const std::scoped_lock lock(mutex_);
  return contents_.groups.Recount(FailureGroups::KeyOf(test_case, violation, product_),
                                  GroupOf({&test_case, 1}, violation, "", occurrences));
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
