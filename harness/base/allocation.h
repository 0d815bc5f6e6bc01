// How a buffer lies in device memory, so that a stray write shows:
//
//   | guard | storage: the views, with filler around and between their elements | slack | guard |
//
// The slack is the rounding to 32 bytes and the 32 more that the vendor's allocator adds. Kernels may touch it, so it
// is not checked; a write just past a view is caught by cases that declare a larger storage. A Placement may leave out
// either guard, or the slack too.
#pragma once

#include <vector>

#include "harness/base/case.h"

namespace opconform::harness {

inline constexpr int64_t kGuardBytes = 512;

struct BufferView {
  const Tensor* tensor;
  bool is_input;  // it starts with its data, and not with poison
};

struct ByteRange {
  int64_t begin;
  int64_t end;
};

struct Allocation {
  std::vector<BufferView> views;  // where they overlap, the contents of a later one replace those of an earlier
  // In bytes from the start of the allocation.
  int64_t storage_begin;
  int64_t storage_end;
  int64_t slack_end;
  int64_t size;
  // What is filled and checked, in order. That is all of it, unless a few elements span gigabytes: then it is the
  // guards and the bytes near each element, so that the rest takes address space but no memory.
  std::vector<ByteRange> used;

  // A framework allocates nothing for a storage of no bytes, and gives it a null address.
  bool HasAddress() const { return storage_end > 0 || size > 1; }
  bool IsSparse() const { return used.size() > 1; }
  int64_t UsedBytes() const;
  // The storage shape that the view's handle is made with.
  Shape DeclaredStorage(const Tensor& view) const;
};

// Of a tensor that has a buffer to itself, and of one of the case's buffers. Both refer to the tensors.
Allocation AllocationOf(BufferView view, Placement placement = Placement::kPadded);
Allocation AllocationOf(const Case& test_case, int buffer);
// Whichever of those holds the call's tensor at that position.
Allocation AllocationOf(const Case& test_case, const Call& call, size_t position);
// The sum of the call's allocations, if they are placed in an arena.
int64_t ArenaSize(const Call& call);

// The memory that a case needs at its peak, on the device and the host together, workspaces aside.
int64_t Footprint(const Case& test_case);

// Whether it has few elements, over 2^31 bytes of storage or more.
bool HasWideSpan(const Tensor& tensor);
// What such tensors of the case allocate. A library that fills what it allocates needs all of it.
int64_t WideSpanBytes(const Case& test_case);

}  // namespace opconform::harness
