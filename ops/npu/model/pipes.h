// The order between a core's four pipes, kept as vector clocks.
//
// The model runs each instruction at once, so a missing flag cannot show as a wrong result. Instead every instruction
// gets a Moment, and two that touch the same bytes must be ordered by the barriers and flags between them.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string>
#include <vector>

#include "ops/npu/model/api/types.h"

namespace opconform::ops::model {

inline constexpr int kPipes = PIPE_ALL;
const char* NameOf(pipe_t pipe);
// What orders an instruction of one pipe before one of another.
std::string Remedy(pipe_t earlier, pipe_t later);
std::string DescribeHazard(pipe_t earlier, bool wrote, pipe_t later, bool writes);

// A number of instructions on each pipe.
using Clock = std::array<uint64_t, kPipes>;

void Advance(Clock& clock, const Clock& to);

struct Moment {
  pipe_t pipe = PIPE_S;
  uint64_t tick = 0;     // Its number on that pipe, from 1.
  Clock finished{};      // The instructions that are sure to be over when it starts.
  uint64_t flagged = 0;  // The last instruction of its pipe before that pipe set or waited for a flag.

  bool Follows(pipe_t other, uint64_t other_tick) const { return other_tick <= finished[other]; }
};

class Pipes {
 public:
  explicit Pipes(bool auto_sync) : auto_sync_(auto_sync) {}

  Moment Issue(pipe_t pipe);
  void Barrier(pipe_t pipe);
  void Set(AscendC::HardEvent event, int32_t id);
  void Wait(AscendC::HardEvent event, int32_t id);
  // A flag that a call sets and waits for by itself.
  void Order(pipe_t earlier, pipe_t later);

  // What is over once the pipe has done its work so far.
  Clock FinishedAfter(pipe_t pipe) const;
  // The scalar unit has waited for these instructions.
  void Learn(const Clock& finished) { Advance(awaited_[PIPE_S], finished); }

  // The flag that the compiler puts before a scalar access to bytes which that instruction touches.
  void AutoSyncScalar(pipe_t pipe, uint64_t tick);

  int8_t Peek(AscendC::HardEvent event) const;
  int8_t Reserve(AscendC::HardEvent event);
  void Release(AscendC::HardEvent event, int32_t id);

  void RequireNoFlagSet() const;

 private:
  static constexpr int kIds = 8;

  struct Event {
    std::array<std::vector<Clock>, kIds> flags;  // the sets that nothing has waited for
    std::bitset<kIds> reserved;
  };

  Clock FinishedBefore(pipe_t pipe) const;
  std::vector<Clock>& Flag(AscendC::HardEvent event, int32_t id);

  bool auto_sync_;
  Clock issued_{};
  Clock flagged_{};
  std::array<Clock, kPipes> awaited_{};
  std::array<Event, size_t{kPipes} * kPipes> events_;
};

}  // namespace opconform::ops::model
