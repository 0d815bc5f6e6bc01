// The rules that the model of the core enforces on an operator that was built from source. Each id is "kernel." and the
// name under which the library reports it.
#pragma once

#include <array>

#include "harness/base/rule.h"

namespace opconform::harness::rules {

struct KernelRule : Rule {
  constexpr KernelRule(std::string_view its_id, bool by_arguments, std::string_view its_statement)
      : Rule{its_id, RuleKind::kRequired, kStatusSuccess, its_statement, "Ascend C API reference; docs/model.md"},
        depends_on_arguments(by_arguments) {}

  bool depends_on_arguments;  // a correct kernel may break it on a call that it was never meant to get
};

// clang-format off
inline constexpr std::array<KernelRule, 25> kKernel = {{
    {"kernel.unwritten-output", true,  "Every element of each output is written."},
    {"kernel.undefined-read",   true,  "No output, index or branch depends on memory that nothing has written."},
    {"kernel.gm-bounds",        true,  "Global memory is accessed only inside a tensor and its padding."},
    {"kernel.gm-padding",       true,  "Nothing is written just past an output, where its neighbour in a storage may lie."},
    {"kernel.input-write",      false, "No input is written."},
    {"kernel.core-race",        true,  "No core touches global bytes that another writes, unless SyncAll lies between."},
    {"kernel.missing-sync",     false, "A queue, a flag or a barrier orders any two accesses of which one is a write."},
    {"kernel.flag-pairing",     false, "Each SetFlag has one WaitFlag."},
    {"kernel.deadlock",         true,  "Every core ends: what it waits for comes, and its loops advance."},
    {"kernel.resources",        false, "The buffers fit the Unified Buffer, and the core has the queues and event ids."},
    {"kernel.ub-bounds",        true,  "An instruction stays inside its local tensors."},
    {"kernel.ub-alignment",     true,  "Each local operand starts on a boundary of 32 bytes."},
    {"kernel.ub-lifetime",      false, "No local tensor is used after FreeTensor."},
    {"kernel.no-buffer",        false, "A queue or a buffer is used only after InitBuffer."},
    {"kernel.queue-state",      false, "A queue's tensor is allocated, enqueued, dequeued and freed in that order."},
    {"kernel.position",         false, "Queues are VECIN or VECOUT, and buffers lie in the Unified Buffer."},
    {"kernel.leak",             false, "Each AllocTensor has a FreeTensor."},
    {"kernel.double-free",      false, "No tensor is freed twice."},
    {"kernel.operand-overlap",  true,  "A destination is the same as a source, or apart from it."},
    {"kernel.dtype",            false, "An instruction gets only the types and rounding modes that it has."},
    {"kernel.argument",         true,  "Counts and lengths are in range, and are not cut short by the core."},
    {"kernel.unread-result",    false, "No result is overwritten before anything has read it."},
    {"kernel.trap",             true,  "The kernel does not stop itself."},
    {"kernel.tiling",           true,  "The tiling function sets some cores, and a key for which there is a kernel."},
    {"kernel.inferred-shape",   true,  "Shape inference gives the shape that the output must have."},
}};
// clang-format on

inline constexpr Rule kProgramSucceeds{"program.succeeds", RuleKind::kRequired, kStatusSuccess,
                                       "A program that launches its own kernels exits with status 0.",
                                       "docs/kernels.md"};

inline const KernelRule* FindKernelRule(std::string_view id) {
  for (const KernelRule& rule : kKernel) {
    if (rule.id == id) return &rule;
  }
  return nullptr;
}

}  // namespace opconform::harness::rules
