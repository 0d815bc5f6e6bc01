// Keeps fuzzing workers going, past the crashes and hangs of the library.
#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>

#include "harness/campaign/folder.h"
#include "harness/campaign/ledger.h"
#include "harness/run/inquiry.h"
#include "harness/run/subject.h"

namespace opconform::harness {

// The fuzzing worker's executable. Throws InputError if it was not built.
std::filesystem::path FuzzerPath();

class Shifts {
 public:
  Shifts(const Subject& subject, const CampaignFolder& folder, Ledger& ledger, uint64_t seed);

  // One job's work. Any number may run at once.
  void Fuzz(int slot, Deadline deadline);
  // Takes out of the corpus the inputs that add nothing to the smaller ones.
  void Prune(Fuzzer fuzzer, int slot);
  void Stop() { stopped_ = true; }

 private:
  enum class Ending { kOnTime, kLost, kCannotGoOn };

  Ending Work(int slot, Orders orders);
  Ending Supervise(Worker& worker, int slot, Fuzzer fuzzer);
  std::vector<Case> Decode(Fuzzer fuzzer, const std::vector<Input>& inputs) const;
  void File(Fuzzer fuzzer, const Sighting& sighting, const std::string& log);
  Case LastCase(const Worker& worker, Fuzzer fuzzer) const;
  void FileLoss(Worker& worker, int slot, Fuzzer fuzzer, const Case& last, Seconds limit);
  void MakeRarer(const Call& call);
  Seconds Limit() const;

  const Subject& subject_;
  const CampaignFolder& folder_;
  Ledger& ledger_;
  const Decoder decoder_;
  const uint64_t seed_;
  std::atomic<uint64_t> started_ = 0;
  std::atomic<bool> stopped_ = false;
  std::atomic<bool> hung_ = false;

  std::mutex mutex_;
  std::map<std::string, int> rarity_;
};

}  // namespace opconform::harness
