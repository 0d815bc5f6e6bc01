// A worker's own side: how it starts, and the memory that it shares with its parent.
#pragma once

#include <functional>

#include "harness/check/judgement.h"
#include "harness/device/activity.h"
#include "harness/device/device.h"
#include "harness/run/crash_record.h"
#include "harness/run/recent_inputs.h"

namespace opconform::harness {

// The argument that makes an executable a worker.
inline constexpr const char* kWorkerCommand = "worker";

struct SharedState {
  Activity activity;
  RecentInputs recent_inputs;
  CrashRecord crash;
};

void* MapSharedState(int descriptor);

using WorkerJob =
    std::function<void(Catalogue& catalogue, Device& device, const Criteria& criteria, RecentInputs& recent_inputs)>;

// Starts the library, tells the parent how that went, does the job, and shuts the library down.
int RunWorker(const WorkerJob& job);

// The job of running the cases that it is sent.
int WorkerMain();

}  // namespace opconform::harness
