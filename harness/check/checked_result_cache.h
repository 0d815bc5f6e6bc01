// Remembers judged results, so that a tensor which repeats its inputs need not ask the oracle about every element.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "harness/base/case.h"
#include "oracle/function.h"

namespace opconform::harness {

class CheckedResultCache {
 public:
  struct Result {
    std::array<std::byte, 16 * oracle::kMaxInputs> input{};  // a record: see input_records.h
    std::array<std::byte, 16> output{};
    std::optional<double> rounding_error;  // in ULP, if the output is correctly rounded
    int64_t repeats = -1;                  // since it was judged; negative in an empty slot
  };
  // Is given each result that was repeated, when it is displaced and at the end.
  using Tally = std::function<void(const Result&)>;

  CheckedResultCache(const Call& call, int record_size, Tally tally);

  // The spans start at element number `index`.
  void Add(int64_t index, std::span<const std::byte> input, std::span<const std::byte> output,
           std::optional<double> rounding_error);
  // Takes the leading elements whose very input has had that very output before, and says how many they are.
  int64_t TakeRepeats(int64_t index, std::span<const std::byte> input, std::span<const std::byte> output);
  void TallyAll();

  bool IsOfUse() const { return !slots_.empty(); }

 private:
  int64_t TakeRuns(int64_t index, std::span<const std::byte> input, std::span<const std::byte> output);
  void SpreadRuns();
  void TallyRepeats(Result& slot);

  int record_size_;
  const DTypeInfo& output_type_;
  Tally tally_;
  bool by_position_ = false;  // or else by the input's bits
  std::vector<Result> slots_;

  // By position, the slots' bytes also lie side by side, so that a whole run is compared at once.
  Bytes inputs_;
  Bytes outputs_;
  int64_t empty_slots_ = 0;
  std::vector<int64_t> run_edges_;  // by slot: the runs that start there less those that have ended; empty if none
};

}  // namespace opconform::harness
