// Confirms and shrinks the violations of a run, and gives each its key.
#pragma once

#include <map>

#include "harness/run/failure_groups.h"
#include "harness/run/failure_reducer.h"
#include "harness/run/library_under_test.h"

namespace opconform::harness {

using ReducedFailures = std::map<FailureGroups::Key, ReducedFailure>;

// Makes a bounded number of attempts, and leaves out the groups that it did not get to.
ReducedFailures ReduceAll(const FailureGroups& groups, const LibraryUnderTest& library);

// Wrong values of different kinds may be different bugs, even under one key.
struct FailureKind {
  reports::FindingKey key;
  bool far_off;
  bool extreme_attribute;
  bool guessed;
  auto operator<=>(const FailureKind&) const = default;
};

reports::FindingKey KeyOf(const ReducedFailure& failure, Product product);
FailureKind KindOf(const ReducedFailure& failure, Product product);

}  // namespace opconform::harness
