#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <tuple>

#include "harness/check/judgement.h"

namespace opconform::harness {

// The violations that look alike before any shrinking, with the best example.
struct FailureGroup {
  // What the worker had run, ending with the case that failed.
  std::span<const Case> history;
  Violation violation;
  std::string log;
  uint64_t occurrences = 1;
  std::map<std::string, double> worst_ulps;  // as in a finding
  std::set<const Case*> cases;               // in a run, those that showed it
  // Of the cases whose values may be misplaced. It counts only if the failure turns out to be one of accuracy.
  reports::Measurements withheld;
};

// Takes the accuracy figures out of an outcome whose values may be misplaced.
reports::Measurements Withhold(Outcome& outcome);

// Of one violation.
FailureGroup GroupOf(std::span<const Case> history, const Violation& violation, std::string log,
                     uint64_t occurrences = 1, reports::Measurements withheld = {});

class FailureGroups {
 public:
  // All but the dtype, which comes last so that the same failure in other dtypes is next to it.
  using Kind = std::tuple<std::string, std::string, std::string, std::string, reports::Severity, bool, bool, bool>;
  using Key = std::pair<Kind, DType>;

  static Key KeyOf(const Case& test_case, const Violation& violation, Product product);

  void Add(FailureGroup group, Product product);
  void Add(const Key& key, FailureGroup group);
  void Merge(const FailureGroups& more);
  // Adds to the figures of a group but keeps its example, unless there is none with that key.
  bool Recount(const Key& key, const FailureGroup& more);
  const std::map<Key, FailureGroup>& all() const { return groups_; }

 private:
  std::map<Key, FailureGroup> groups_;
};

}  // namespace opconform::harness
