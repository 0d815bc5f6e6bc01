// Which pipes touched which bytes of the Unified Buffer, and when.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <ranges>
#include <vector>

#include "ops/npu/model/pipes.h"

namespace opconform::ops::model {

// Bytes belong to the buffer through which they were written, and hold no value for another.
using Owner = int32_t;
inline constexpr Owner kAnyOwner = -1;  // Memory at an address that the kernel chose, which it may well share.
inline constexpr Owner kNoOwner = -2;

// The Unified Buffer, as runs of bytes with a common past. An access costs a step for each run that it covers,
// whatever its length, and a write joins those runs into one.
class LocalHistory {
 public:
  struct Range {
    int64_t begin;
    int64_t end;
  };

  // Bytes that another pipe may still be reading.
  struct Reading {
    Range range;
    pipe_t pipe;
    uint64_t tick;
  };

  explicit LocalHistory(int64_t bytes) { runs_[bytes]; }

  void Read(Range range, const Moment& now);
  // Whether it harms the reads that it returns depends on the values.
  std::vector<Reading> Write(Range range, Owner owner, const Moment& now);
  // An access of the scalar unit under auto-sync. It is ordered against all others, so it leaves no record.
  void AccessInOrder(int64_t address, bool writes, Pipes& pipes);

  // Bytes that were written are defined until they are doubted. From then on the core's shadow memory knows.
  void Doubt(Range range, Owner owner, bool forgets_result);
  // Visits what is doubted, and what is not the owner's.
  void ForEachDoubted(Range range, Owner owner, const std::function<void(Range, bool owned)>& visit) const;

 private:
  struct Run {
    Owner owner = kNoOwner;
    bool defined = false;
    bool unread = false;  // It is the whole of one result, and none of it has been read.
    pipe_t writer = PIPE_S;
    uint64_t written = 0;
    Clock read{};
    uint64_t read_before = 0;  // What the last read replaced in `read`.
  };
  using Runs = std::map<int64_t, Run>;  // by end

  // Splits runs at both ends of the range, and returns those between.
  std::ranges::subrange<Runs::iterator> Cover(Range range);

  Runs runs_;
};

}  // namespace opconform::ops::model
