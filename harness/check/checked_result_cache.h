// Remembers judged results, so that a tensor which repeats its inputs need not ask the oracle about every element.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "harness/base/case.h"
#include "harness/check/measured.h"

namespace opconform::harness {

class CheckedResultCache {
 public:
  struct Result {
    double rounding_error = 0;           // in ULP
    std::unique_ptr<Measured> measured;  // null if the output is plainly right
    int64_t repeats = 0;                 // since it was judged
  };
  // Is given each result that was repeated, when it is displaced and at the end.
  using Tally = std::function<void(const Result&)>;

  CheckedResultCache(const Call& call, int record_size, Tally tally);

  // The spans start at element number `index`.
  void Add(int64_t index, std::span<const std::byte> input, std::span<const std::byte> output, Result result);
  // Takes the leading elements whose very input has had that very output before, and says how many they are.
  int64_t TakeRepeats(int64_t index, std::span<const std::byte> input, std::span<const std::byte> output);
  void TallyAll();

  bool IsOfUse() const { return period_ > 0 || !table_.empty(); }

 private:
  int64_t TakeRuns(int64_t index, std::span<const std::byte> input, std::span<const std::byte> output);
  // The entry of the table that holds the input's slot, or would.
  int32_t& EntryOf(const std::byte* input, auto size);
  void SpreadRuns();
  void TallyRepeats(Result& slot);

  int record_size_;
  const DTypeInfo& output_type_;
  Tally tally_;

  // By slot. The bytes lie side by side, so that a whole run is compared at once.
  std::vector<Result> slots_;
  Bytes inputs_;  // records: see input_records.h
  Bytes outputs_;

  // If the inputs have a period, each position in it has a slot. Otherwise a hash table finds the slot of an input.
  int64_t period_ = 0;
  std::vector<int32_t> table_;      // -1 in an empty entry
  std::vector<int64_t> run_edges_;  // by slot: the runs that start there less those that have ended; empty if none
};

}  // namespace opconform::harness
