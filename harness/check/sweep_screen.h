// What is particular to a call whose input is a range of bit patterns.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "harness/base/case.h"
#include "harness/check/element_error.h"
#include "oracle/screen.h"
#include "reports/measurements.h"

namespace opconform::harness {

// Finds the runs of a FLOAT sweep that need no closer look.
class SweepScreen {
 public:
  // `tightest` is the least limit of any standard, in ULP.
  SweepScreen(const Call& call, const Computation& computation, double tightest);

  // Takes the next elements, and says how many runs of oracle::kScreenRun it made of them: none, if the call is no
  // such sweep.
  int64_t Screen(std::span<const std::byte> input, std::span<const std::byte> output);

  // Null if an element of the run may fail a standard, or be the worst of the call.
  const oracle::Screening* Passed(int64_t run, double worst_so_far) const;

 private:
  const Computation& computation_;
  double tightest_;
  std::optional<uint32_t> step_;
  std::vector<std::optional<oracle::Screening>> screenings_;
  // An error below the first value is never worth locating exactly.
  double worst_at_least_ = 0.25;
};

// Records how many inputs there are, and the range of them that the call has swept whole.
void NoteWhatWasSwept(const Call& call, reports::Accuracy& accuracy);

}  // namespace opconform::harness
