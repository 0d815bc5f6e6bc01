// What a library that was built from kernel source exports beside the ABI: what the model of the core has seen.
#pragma once

#include "acl/acl_base.h"

#ifdef __cplusplus
extern "C" {
#endif

// A variable of the environment. A launch may leave cores out once it has made that many accesses to memory.
#define OPCONFORM_LAUNCH_BUDGET "OPCONFORM_LAUNCH_BUDGET"

typedef enum {
  OPCONFORM_FAULT,         // it also fails the stream's next sync
  OPCONFORM_WARNING,       // irregular, but it may work on a device
  OPCONFORM_UNSUPPORTED,   // the model lacks something that the kernel needs
  OPCONFORM_DECLINED,      // the operator's host code has refused the call
  OPCONFORM_OUTPUT_SHAPE,  // phase 1 has refused the call, since the operator infers another shape for an output
  OPCONFORM_TILED,         // the tiling function has accepted the call; the numbers are the branches that it took
  OPCONFORM_LAUNCHED,      // the kernel has run, to its end or to a fault; likewise
  OPCONFORM_TILING_KEYS,   // the numbers are all that this kernel has
  OPCONFORM_OVER_BUDGET,   // only some cores were run, so the outputs are not whole
} opconformDiagnosticKind;

typedef struct {
  opconformDiagnosticKind kind;
  const char* rule;  // of the model, such as "ub-bounds"
  const char* message;
  size_t output;
  const int64_t* numbers;  // such as the output's shape
  size_t count;
  uint64_t tiling_key;
  uint32_t cores;
} opconformDiagnostic;

// Takes the oldest, or returns 0 if there is none. Its pointers stay valid until this thread calls again.
ACL_FUNC_VISIBILITY int opconformTakeDiagnostic(opconformDiagnostic* diagnostic);

#ifdef __cplusplus
}
#endif
