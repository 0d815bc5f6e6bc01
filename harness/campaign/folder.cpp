#include "harness/campaign/folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <set>

#include "harness/base/error.h"
#include "harness/formats/document.h"
#include "reports/merge.h"

namespace opconform::harness {

namespace fs = std::filesystem;

namespace {

// libFuzzer names each by its SHA-1. Any other file is the user's.
std::set<fs::path> InputsIn(const fs::path& folder) {
  std::set<fs::path> inputs;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.size() == 40 && name.find_first_not_of("0123456789abcdef") == std::string::npos && entry.is_regular_file())
      inputs.insert(entry);
  }
  return inputs;
}

void RemoveInputsAndFolder(const fs::path& folder) {
  if (!fs::exists(folder)) return;
  for (const fs::path& input : InputsIn(folder)) fs::remove(input);
  if (fs::is_empty(folder)) fs::remove(folder);
}

bool IsEmpty(const fs::path& file) { return fs::is_empty(file); }

}  // namespace

std::optional<reports::Results> CampaignFolder::Earlier(const reports::Run& run) const {
  std::optional<reports::Results> earlier;
  if (const fs::path file = path_ / "results.json"; fs::exists(file)) {
    earlier = ReadResults(file);
    const std::string obstacle = earlier->run.levels != run.levels || earlier->campaigns.size() != 1
                                     ? "its results are not those of one campaign"
                                     : reports::ObstacleToResuming(earlier->run, run);
    if (!obstacle.empty())
      throw CannotResume(fmt::format("cannot resume {}: {}; name another --out", path_.string(), obstacle));
  }
  for (const Fuzzer fuzzer : kFuzzers) fs::create_directories(Corpus(fuzzer));
  return earlier;
}

uint64_t CampaignFolder::CorpusSize() const {
  uint64_t size = 0;
  for (const Fuzzer fuzzer : kFuzzers) size += InputsIn(Corpus(fuzzer)).size();
  return size;
}

void CampaignFolder::RequireRoom() const {
  const fs::path probe = path_ / "corpus" / ".opconform-room";
  const bool written = static_cast<bool>(std::ofstream(probe) << std::string(kLongestInput, '\0') << std::flush);
  const std::string cause = std::generic_category().message(errno);
  std::error_code absent;
  fs::remove(probe, absent);
  if (!written) throw InputError(fmt::format("cannot write to {}: {}", probe.parent_path().string(), cause));
}

void CampaignFolder::RemoveEmptyInputs() const {
  for (const Fuzzer fuzzer : kFuzzers) {
    for (const fs::path& input : InputsIn(Corpus(fuzzer))) {
      if (IsEmpty(input)) fs::remove(input);
    }
  }
}

fs::path CampaignFolder::StartPruning(Fuzzer fuzzer) const {
  RemoveInputsAndFolder(PrunedCorpus(fuzzer));
  fs::create_directories(PrunedCorpus(fuzzer));
  return PrunedCorpus(fuzzer);
}

// The kept inputs go in before the rest go out, so a kill at any point loses none of them.
void CampaignFolder::EndPruning(Fuzzer fuzzer, bool complete) const {
  const std::set<fs::path> all_kept = InputsIn(PrunedCorpus(fuzzer));
  if (complete && std::ranges::none_of(all_kept, IsEmpty)) {
    std::set<fs::path> redundant = InputsIn(Corpus(fuzzer));
    for (const fs::path& kept : all_kept) {
      fs::rename(kept, Corpus(fuzzer) / kept.filename());
      redundant.erase(Corpus(fuzzer) / kept.filename());
    }
    for (const fs::path& input : redundant) fs::remove(input);
  }
  RemoveInputsAndFolder(PrunedCorpus(fuzzer));
}

}  // namespace opconform::harness
