// Results with their findings grouped by cause, and looked up by operator. A report of a thousand operators would
// otherwise search all findings and gaps for each of its cells.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "reports/status.h"

namespace opconform::reports {

using Findings = std::vector<const Finding*>;

// Refers to the results, which must stay as they are while it lives.
class ResultsIndex {
 public:
  explicit ResultsIndex(const Results& results);
  explicit ResultsIndex(Results&&) = delete;

  const Results& results() const { return results_; }
  // Those asked for, then any other that has calls or findings.
  const std::vector<std::string>& operators() const { return operators_; }

  // The findings of each cause, the gravest group first. A group's first finding stands for it: the cause itself,
  // unless a symptom is graver, as when only the cause is waived.
  const std::vector<Findings>& groups() const { return groups_; }
  const Findings& GroupOf(const Finding& finding) const { return groups_[group_numbers_.at(&finding)]; }
  bool StandsForItsGroup(const Finding& finding) const { return GroupOf(finding)[0] == &finding; }
  // The groups that count.
  uint64_t CountFailures() const;

  // In the order of the groups. Of all operators if `op` is null.
  Findings FindingsOf(const std::string* op, const std::function<bool(const Finding&)>& is_wanted = {}) const;
  Findings FindingsOf(const OperatorDtype& cell) const;
  Findings FindingsOf(const CaseResult& result) const;
  // Merging may have given a finding another of its dtypes, so the key's need only be among them. May be null.
  const Finding* Find(const FindingKey& key) const;
  // Those of the operator, and those of no single one.
  std::vector<const Gap*> GapsOf(const std::string& op) const;
  // With the same operator and reason.
  bool HasGapLike(const Gap& gap) const { return gap_reasons_.contains({gap.op, gap.reason}); }

  // A symptom of another operator's bug is only noted against its own.
  Status BlameOf(const Finding& finding) const;
  Status OperatorStatus(const std::string& op) const;
  Status CellStatus(const OperatorDtype& cell) const;
  // Of the figures alone: a miss is only noted if it is waived.
  Status AccuracyStatus(const std::pair<const OperatorDtype, Accuracy>& measured) const;
  // Of all operators if `op` is null.
  Status RuleStatus(const std::string& rule, const std::string* op = nullptr) const;
  Status CaseStatus(const CaseResult& result) const;

 private:
  void Group();
  Status WorstOf(const Findings& findings, bool was_run) const;

  const Results& results_;
  std::vector<std::string> operators_;
  std::vector<Findings> groups_;
  std::map<const Finding*, size_t> group_numbers_;
  // By operator. The empty name stands for the whole run.
  std::map<std::string, Findings> findings_;
  std::multimap<std::string, const Gap*> gaps_;
  std::set<std::pair<std::string_view, std::string_view>> gap_reasons_;
  std::map<std::string, Status> shortfalls_;
};

}  // namespace opconform::reports
