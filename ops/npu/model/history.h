// Which pipes touched which bytes of the Unified Buffer, and when.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "ops/npu/model/pipes.h"

namespace opconform::ops::model {

// One buffer of the Unified Buffer, as runs of bytes with a common past. An access costs a step for each run that it
// covers, whatever its length, and a write joins those runs into one.
class BufferHistory {
 public:
  explicit BufferHistory(int64_t bytes) : runs_{{.end = bytes}} {}

  void Read(int64_t begin, int64_t end, const Moment& now);
  void Write(int64_t begin, int64_t end, const Moment& now);
  // An access of the scalar unit under auto-sync. It is ordered against all others, so it leaves no record.
  void AccessInOrder(int64_t offset, bool writes, Pipes& pipes);

  // Bytes that were written are defined until they are doubted. From then on the core's shadow memory knows.
  void Doubt(int64_t begin, int64_t end, bool forgets_result);
  void ForEachDoubted(int64_t begin, int64_t end, const std::function<void(int64_t, int64_t)>& visit) const;

 private:
  struct Run {
    int64_t end = 0;
    bool defined = false;
    bool unread = false;  // It is the whole of one result, and none of it has been read.
    pipe_t writer = PIPE_S;
    uint64_t written = 0;
    Clock read{};
    uint64_t read_before = 0;  // What the last read replaced in `read`.
  };

  // Makes a run start at `offset`, and returns its index.
  size_t Split(int64_t offset);

  std::vector<Run> runs_;
};

}  // namespace opconform::ops::model
