// All that the workers of a campaign have sent in. Any thread may use it.
#pragma once

#include <list>
#include <mutex>
#include <set>
#include <vector>

#include "harness/run/failure_groups.h"
#include "harness/run/wire.h"
#include "reports/results.h"

namespace opconform::harness {

class CampaignState {
 public:
  struct Contents {
    reports::Measurements measurements;
    std::vector<reports::Gap> gaps;
    FailureGroups groups;  // their histories live as long as the state
    uint64_t kernel_runs = 0;
  };

  explicit CampaignState(Product product) : product_(product) {}

  // Its failures are left to the caller, who can decode them.
  void Add(const FuzzUpdate& update, uint64_t edges);
  void Add(const reports::Gap& gap);
  void AddUnjudged(const Case& test_case, const Outcome& outcome);
  // `history` is the failure's own, decoded.
  void Add(std::vector<Case> history, const FuzzFailure& failure, const std::string& log);
  // Counts a failure if one like it is known, and says whether one is.
  bool Recount(const Case& test_case, const FuzzFailure& failure);

  Contents contents() const;
  size_t group_count() const;
  // Without its time.
  reports::Coverage coverage() const;

 private:
  Product product_;
  mutable std::mutex mutex_;
  Contents contents_;
  std::list<std::vector<Case>> histories_;
  std::set<uint32_t> features_;
  uint64_t edges_ = 0;
};

}  // namespace opconform::harness
