// One launch on memory from a Heap, and what the model has to say about it.
#pragma once

#include <string>
#include <vector>

#include "ops/npu/direct/api/kernel_call.h"
#include "ops/npu/direct/heap.h"

namespace opconform::ops::direct {

inline constexpr char kUnwrittenOutput[] = "unwritten-output";

enum RemarkKind : uint8_t {
  kWarning,
  kFault,
  kStop,  // a fault after which memory may hold anything
};

struct Remark {
  RemarkKind kind;
  std::string rule;
  std::string message;
};

// With `may_repeat`, a second launch decides whether an undefined scalar matters; that takes a copy of all memory.
// Otherwise such a scalar is a warning. `on_core` is called as each core starts.
std::vector<Remark> CheckedLaunch(Heap& heap, const KernelCall& call, bool may_repeat, void (*on_core)() = nullptr);

// "on core 3, after DataCopy in add.asc:20", or empty if this thread is not inside a kernel.
std::string PlaceInKernel();

}  // namespace opconform::ops::direct
