// Keeps fuzzing workers going, past the crashes and hangs of the library.
#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>
#include <shared_mutex>

#include "harness/campaign/campaign_state.h"
#include "harness/campaign/folder.h"
#include "harness/run/failure_reducer.h"
#include "harness/run/library_under_test.h"

namespace opconform::harness {

// The fuzzing worker's executable. Throws InputError if it was not built.
std::filesystem::path FuzzerPath();

using Deadline = std::chrono::time_point<Activity::Clock, Seconds>;

class FuzzSupervisor {
 public:
  FuzzSupervisor(const LibraryUnderTest& library, const CampaignFolder& folder, CampaignState& state, uint64_t seed);

  // One job's work. Any number may run at once.
  void Fuzz(int slot, Deadline deadline);
  // Takes out of the corpus the inputs that add nothing to the smaller ones.
  void Prune(Fuzzer fuzzer, int slot);
  void Stop() { stopped_ = true; }

  // Where a device takes one process at a time, ends the workers, and starts none until the lock is released.
  std::unique_lock<std::shared_mutex> ClaimDevices();

 private:
  enum class Ending { kOnTime, kLost, kCannotGoOn };

  Ending Work(int slot, FuzzConfig config);
  Ending Supervise(Worker& worker, int slot, Fuzzer fuzzer);
  void RecordFailure(Fuzzer fuzzer, const FuzzFailure& failure, const std::string& log);
  Case LastCase(Worker& worker, Fuzzer fuzzer) const;
  void RecordLoss(Worker& worker, int slot, Fuzzer fuzzer, const Case& last, Seconds limit);
  void MakeRarer(const Call& call);
  Seconds Limit() const;

  const LibraryUnderTest& library_;
  const CampaignFolder& folder_;
  CampaignState& state_;
  const Decoder decoder_;
  const uint64_t seed_;
  std::atomic<uint64_t> started_ = 0;
  std::atomic<bool> stopped_ = false;
  std::atomic<bool> hung_ = false;
  std::atomic<bool> gave_up_ = false;  // on starting a worker

  std::shared_mutex devices_;          // shared by the workers
  std::atomic<bool> claimed_ = false;  // and someone is waiting for them to end
  std::mutex mutex_;
  std::map<std::string, int> backoff_;
};

}  // namespace opconform::harness
