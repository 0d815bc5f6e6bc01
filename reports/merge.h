// Joining the results of shards, runs and campaigns.
#pragma once

#include <string>
#include <vector>

#include "reports/results.h"

namespace opconform::reports {

struct Part {
  std::string origin;  // names it in an error
  Results results;
};

// One Results for each library, in the order of first appearance. Missing shards become a blocking gap.
// Throws ResultsError for parts that do not belong together, or one that is given twice.
std::vector<Results> MergeByLibrary(const std::vector<Part>& parts);

bool IsSameLibrary(const Target& a, const Target& b);

// The setting that keeps a campaign from going on where another left off, in words; empty if there is none.
std::string ObstacleToResuming(const Run& earlier, const Run& later);
// Adds what the campaign had found before it was resumed. Its waivers must be applied afresh.
void AddEarlierPart(Results& results, Results earlier);

// Adds the gap's cases to an entry with the same operator and reason, or appends it.
void AddGap(std::vector<Gap>& gaps, const Gap& gap);
// The same for each in turn, without a search of all the gaps for each.
void AddGaps(std::vector<Gap>& gaps, const std::vector<Gap>& more);

}  // namespace opconform::reports
