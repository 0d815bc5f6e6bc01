// What a library that runs on the model of the core says about the calls made so far.
#pragma once

#include "harness/check/judgement.h"
#include "harness/device/device.h"

namespace opconform::harness {

// The case ends, and is not judged.
struct CaseDeclined {
  Omission why;
};

// The case ends, and is to be run again with this shape for an output of the current step.
struct OutputShapeInferred {
  size_t output;
  Shape shape;
};

// Adds faults and warnings as violations. Throws either of the above.
void TakeDiagnostics(Device& device, const Case& test_case, Judgement& judgement);

// Waits for what an ended case has queued, so that the next is not blamed for it.
void DiscardQueuedWork(Device& device);

}  // namespace opconform::harness
