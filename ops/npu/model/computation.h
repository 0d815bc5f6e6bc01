// A vector call that reads its operands as matrices, computes in double, and rounds once as it writes.
#pragma once

#include "ops/npu/model/core.h"
#include "ops/npu/model/matrix.h"

namespace opconform::ops::model {

// In lanes.
struct Grid {
  int64_t rows;
  int64_t columns;
  int64_t pitch = columns;
};

inline bool IsGiven(const Local& tensor) { return tensor.buffer >= 0; }
inline int64_t LanesInBlock(const Local& tensor) { return kBlockBytes / tensor.lane_bytes; }
inline int64_t RoundUpToBlocks(const Local& tensor, int64_t lanes) { return RoundUp(lanes, LanesInBlock(tensor)); }

double ValueOf(Lane lane, uint64_t bits);
// To nearest, with ties to even. Integers saturate.
Matrix Rounded(const Matrix& values, Lane lane);
// A row with the two int4b_t in each byte.
Matrix Nibbles(const Matrix& bytes);

void RequireReal(const Local& tensor);
// Each row must start a block.
void RequireWholeBlocks(const Local& tensor, int64_t rows, int64_t pitch);

// One instruction, which makes all its reads before its writes.
class Computation {
 public:
  Computation(const char* call, int64_t lanes, int64_t lane_bytes, Overlap allowed);

  Matrix Read(const Local& tensor, Grid grid, int64_t alignment = kBlockBytes);
  Matrix Read(const Local& tensor, int64_t count) { return Read(tensor, {1, count}); }
  // A scalar source has the type `lane`.
  Matrix Read(Source source, Lane lane, int64_t count);
  std::byte* Write(const Local& tensor, const Matrix& values, int64_t alignment = kBlockBytes);

  Core& core() { return core_; }

 protected:
  struct Input {
    Local tensor;
    int64_t bytes;
    Operand operand;
  };

  Core& core_;
  Overlap allowed_;
  std::vector<Input> inputs_;
};

// A call of the high-level API. The vendor does not say which instructions it is made of, so it is granted what a
// sequence of them may have: a barrier on V at each end, and results that it has read itself. It resets the mask.
class LibraryCall : public Computation {
 public:
  // A scratch tensor that is not given is taken from the free Unified Buffer. Null means that it needs none.
  LibraryCall(const char* call, const Local& src, int64_t lanes, const Local* scratch, Overlap allowed);

  // The kernel has let the call use these lanes as scratch.
  void Consume(const Local& tensor, int64_t count) { core_.Forget(tensor, count * tensor.lane_bytes); }
  std::byte* Write(const Local& tensor, const Matrix& values);

 private:
  void CheckScratchAgainst(const Local& operand, int64_t bytes) const;

  const Local* scratch_;
  bool has_written_ = false;
};

}  // namespace opconform::ops::model
