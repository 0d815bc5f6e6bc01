// A worker's own side: how it takes up its post, and what it shares with its parent.
#pragma once

#include <functional>

#include "harness/judge/judgement.h"
#include "harness/run/trail.h"
#include "harness/target/activity.h"
#include "harness/target/device.h"

namespace opconform::harness {

// The argument that makes an executable a worker.
inline constexpr const char* kWorkerCommand = "worker";

struct Board {
  Activity activity;
  Trail trail;
};

void* MapBoard(int descriptor);

// A worker's main function: starts the library, greets the parent, does the duty, and shuts the library down.
int Serve(const std::function<void(Device& device, const Criteria& criteria, Trail& trail)>& duty);

// Serves by running the cases that it is sent.
int WorkerMain();

}  // namespace opconform::harness
