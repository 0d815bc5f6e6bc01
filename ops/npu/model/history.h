// Who touched which bytes, and when: the evidence for every hazard that the model reports.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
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
  void Forget(int64_t begin, int64_t end);
  // Returns the first of the bytes that holds no value, if any.
  std::optional<int64_t> FindUndefined(int64_t begin, int64_t end) const;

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

// Global memory during one launch. The cores run one after another, so their accesses are logged and then compared.
class GlobalHistory {
 public:
  struct Access {
    const char* call;
    int64_t core;
    Moment moment;
    bool writes;
    uint64_t allocation;
    uint64_t address;
    uint64_t length;
    uint64_t pitch;
    uint64_t bursts;
  };

  struct Conflict {
    Access access;
    const char* rule;
    std::string detail;
  };

  void Record(const Access& access) { log_.push_back(access); }
  std::optional<Conflict> FindConflict() const;

 private:
  std::vector<Access> log_;
};

}  // namespace opconform::ops::model
