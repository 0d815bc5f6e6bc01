#include "harness/campaign/ledger.h"

#include "reports/merge.h"

namespace opconform::harness {

void Ledger::Add(const Dispatch& dispatch, uint64_t edges) {
  const std::scoped_lock lock(mutex_);
  Merge(contents_.measurements, dispatch.measurements);
  for (const reports::Gap& gap : dispatch.gaps) reports::AddGap(contents_.gaps, gap);
  contents_.kernel_runs += dispatch.kernel_runs;
  features_.insert(dispatch.new_features.begin(), dispatch.new_features.end());
  edges_ = std::max(edges_, edges);
}

void Ledger::Add(const reports::Gap& gap) {
  const std::scoped_lock lock(mutex_);
  reports::AddGap(contents_.gaps, gap);
}

void Ledger::Add(std::vector<Case> history, const Violation& violation, const std::string& log, uint64_t occurrences) {
  const Suspects::Key key = Suspects::KeyOf(history.back(), violation, product_);
  const std::scoped_lock lock(mutex_);
  if (contents_.suspects.Recount(key, occurrences)) return;
  contents_.suspects.Add(key, {histories_.emplace_back(std::move(history)), violation, log, occurrences});
}

bool Ledger::Recount(const Case& test_case, const Violation& violation, uint64_t occurrences) {
  const std::scoped_lock lock(mutex_);
  return contents_.suspects.Recount(Suspects::KeyOf(test_case, violation, product_), occurrences);
}

Ledger::Contents Ledger::contents() const {
  const std::scoped_lock lock(mutex_);
  return contents_;
}

size_t Ledger::suspect_count() const {
  const std::scoped_lock lock(mutex_);
  return contents_.suspects.all().size();
}

reports::Coverage Ledger::coverage() const {
  const std::scoped_lock lock(mutex_);
  return {.runs = contents_.measurements.cases, .features = features_.size(), .edges = edges_};
}

}  // namespace opconform::harness
