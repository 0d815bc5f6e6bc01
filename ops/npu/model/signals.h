// The order between the cores of a launch, kept as vector clocks like that between a core's pipes.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "ops/npu/model/pipes.h"

namespace opconform::ops::model {

// For each core, the instructions that are known to be over. Empty until cores have signalled.
using Seen = std::vector<Clock>;

void Join(Seen& seen, const Seen& other);

// A hardware flag, or a flag in global memory. The nth post of each core goes to its nth round.
struct Signal {
  struct Round {
    int64_t posts = 0;
    Seen seen;
  };

  std::deque<Round> rounds;
  std::map<int64_t, size_t> posts;  // by core
  std::map<int64_t, size_t> waits;
};

// What shows that a core polls a flag of the kernel's own making.
struct Spin {
  std::optional<uint64_t> invalidated;  // since its last load: one cache line, or with 0 all
  int64_t work = 0;                     // its vector instructions and copies, and the stores of all cores
  std::map<uint64_t, int64_t> loads;    // by address, those that reached global memory since `work` changed
  std::pair<uint64_t, int64_t> copied;  // the address of its last copy in, and the stores of all cores before that
  int64_t copies = 0;                   // in a row, for which both were the same
};

struct Signals {
  std::map<int64_t, Spin> spins;  // by core
  std::map<int32_t, Signal> by_id;
  std::map<uint64_t, Signal> by_address;
  std::set<std::pair<uint64_t, int64_t>> prepared;  // The flags and core of each InitDetermineComputeWorkspace.
  std::deque<Seen> snapshots;                       // Logged accesses point to them.
};

}  // namespace opconform::ops::model
