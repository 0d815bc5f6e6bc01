#include "reports/index.h"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <tuple>

namespace opconform::reports {

ResultsIndex::ResultsIndex(const Results& results) : results_(results) {
  std::set<std::string> listed;
  const auto list = [&](const std::string& op) {
    if (listed.insert(op).second) operators_.push_back(op);
  };
  std::ranges::for_each(results.run.operators, list);
  for (const auto& [op_dtype, calls] : results.measurements.calls) list(op_dtype.op);
  for (const Finding& finding : results.findings) list(finding.key.op), findings_[finding.key.op].push_back(&finding);
  Group();

  for (const Gap& gap : results.gaps) {
    gaps_.emplace(gap.op, &gap);
    gap_reasons_.emplace(gap.op, gap.reason);
  }
  for (const Shortfall& shortfall : ShortfallsOf(results)) {
    if (shortfall.blocking && shortfall.operators.empty()) shortfalls_[""] = Status::kIncomplete;
    for (const std::string& op : shortfall.operators)
      shortfalls_[op] = std::max(shortfalls_[op], shortfall.blocking ? Status::kIncomplete : Status::kPartlyRun);
  }
}

// Merged shards may name causes in a chain or a circle, so the groups are the connected sets.
void ResultsIndex::Group() {
  const std::vector<Finding>& all = results_.findings;
  boost::disjoint_sets_with_storage<> sets(all.size());
  Findings by_weight;
  for (const Finding& finding : all) {
    by_weight.push_back(&finding);
    if (const Finding* cause = finding.cause ? Find(finding.cause->key) : nullptr)
      sets.union_set(static_cast<size_t>(&finding - all.data()), static_cast<size_t>(cause - all.data()));
  }
  std::ranges::sort(by_weight, {}, [&](const Finding* finding) {
    return std::tuple(-static_cast<int>(FindingStatus(*finding, results_.run)), finding->cause.has_value(), finding);
  });
  std::map<size_t, size_t> numbers;
  for (const Finding* finding : by_weight) {
    const auto [number, is_new] =
        numbers.try_emplace(sets.find_set(static_cast<size_t>(finding - all.data())), groups_.size());
    (is_new ? groups_.emplace_back() : groups_[number->second]).push_back(finding);
    group_numbers_[finding] = number->second;
  }
  findings_.clear();
  for (const Finding* finding : FindingsOf(nullptr)) findings_[finding->key.op].push_back(finding);
}

uint64_t ResultsIndex::CountFailures() const {
  return std::ranges::count_if(groups_, [&](const Findings& group) { return Counts(*group[0], results_.run); });
}

Findings ResultsIndex::FindingsOf(const std::string* op, const std::function<bool(const Finding&)>& is_wanted) const {
  Findings found;
  const auto add = [&](const Findings& more) {
    std::ranges::copy_if(more, std::back_inserter(found),
                         [&](const Finding* each) { return !is_wanted || is_wanted(*each); });
  };
  if (op == nullptr) {
    std::ranges::for_each(groups_, add);
  } else if (const auto own = findings_.find(*op); own != findings_.end()) {
    add(own->second);
  }
  return found;
}

Findings ResultsIndex::FindingsOf(const OperatorDtype& cell) const {
  return FindingsOf(&cell.op, [&](const Finding& finding) { return DTypesOf(finding).contains(cell.dtype); });
}

Findings ResultsIndex::FindingsOf(const CaseResult& result) const {
  Findings found;
  for (const FindingKey& key : result.findings) {
    if (const Finding* finding = Find(key); finding != nullptr && std::ranges::count(found, finding) == 0)
      found.push_back(finding);
  }
  std::ranges::sort(found, {}, [&](const Finding* finding) {
    return std::tuple(group_numbers_.at(finding), !StandsForItsGroup(*finding), finding);
  });
  return found;
}

const Finding* ResultsIndex::Find(const FindingKey& key) const {
  const Finding* found = nullptr;
  for (const Finding* finding : FindingsOf(OperatorDtype{key.op, key.dtype})) {
    if (finding->key == key) return finding;
    if (finding->key.rule == key.rule && finding->key.symptom == key.symptom) found = finding;
  }
  return found;
}

std::vector<const Gap*> ResultsIndex::GapsOf(const std::string& op) const {
  std::vector<const Gap*> gaps;
  for (const std::string& name : {op, std::string()}) {
    for (auto [gap, end] = gaps_.equal_range(name); gap != end; ++gap) gaps.push_back(gap->second);
  }
  return gaps;
}

Status ResultsIndex::WorstOf(const Findings& findings, bool was_run) const {
  Status status = was_run ? Status::kPass : Status::kNotRun;
  for (const Finding* finding : findings) status = std::max(status, BlameOf(*finding));
  return status;
}

Status ResultsIndex::BlameOf(const Finding& finding) const {
  const Status status = FindingStatus(finding, results_.run);
  const bool is_anothers = finding.cause && finding.cause->key.op != finding.key.op && !StandsForItsGroup(finding);
  return is_anothers ? std::min(status, Status::kNoted) : status;
}

Status ResultsIndex::OperatorStatus(const std::string& op) const {
  const auto has_cases = [&](const auto& rule) { return rule.second.contains(op); };
  Status status = WorstOf(FindingsOf(&op), ValidCalls(results_, op) > 0 ||
                                               std::ranges::any_of(results_.measurements.rule_cases, has_cases));
  for (const std::string& name : {op, std::string()}) {
    if (status != Status::kNotRun && shortfalls_.contains(name)) status = std::max(status, shortfalls_.at(name));
  }
  return status;
}

Status ResultsIndex::CellStatus(const OperatorDtype& cell) const {
  return WorstOf(FindingsOf(cell), results_.measurements.calls.contains(cell));
}

Status ResultsIndex::AccuracyStatus(const std::pair<const OperatorDtype, Accuracy>& measured) const {
  if (!Misses(measured.second, results_.run)) return Status::kPass;
  const Findings all = FindingsOf(OperatorDtype{measured.first.op, InputDType(measured.first)});
  Findings own = all;
  std::erase_if(own, [](const Finding* finding) { return !IsOfAccuracy(finding->key); });
  return std::max(Status::kNoted, WorstOf(own.empty() ? all : own, true));
}

Status ResultsIndex::RuleStatus(const std::string& rule, const std::string* op) const {
  const Status status = WorstOf(FindingsOf(op, [&](const Finding& finding) { return finding.key.rule == rule; }),
                                RuleCases(results_, rule, op) > 0);
  if (status != Status::kPass) return status;
  const auto cuts_it_short = [&](const Gap& gap) {
    // The cases of a missing shard or entry point were never made, so any rule may have some among them.
    return (gap.blocking && gap.cases == 0 && gap.rules.empty()) || std::ranges::count(gap.rules, rule) > 0;
  };
  const bool is_cut_short = op == nullptr
                                ? std::ranges::any_of(results_.gaps, cuts_it_short)
                                : std::ranges::any_of(GapsOf(*op), [&](const Gap* gap) { return cuts_it_short(*gap); });
  return is_cut_short || results_.run.interrupted ? Status::kPartlyRun : status;
}

Status ResultsIndex::CaseStatus(const CaseResult& result) const {
  if (const Findings findings = FindingsOf(result); !findings.empty()) return FindingStatus(*findings[0], results_.run);
  return !result.was_run ? Status::kNotRun : result.reason.empty() ? Status::kPass : Status::kPartlyRun;
}

}  // namespace opconform::reports
