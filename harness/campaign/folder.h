// The folder of a campaign. Its corpus and its report are all that is needed to go on.
#pragma once

#include <filesystem>
#include <optional>

#include "harness/base/error.h"
#include "harness/generate/decoder.h"
#include "reports/results.h"

namespace opconform::harness {

struct CannotResume : InputError {
  using InputError::InputError;
};

class CampaignFolder {
 public:
  explicit CampaignFolder(const std::filesystem::path& path) : path_(std::filesystem::absolute(path)) {}

  bool HoldsACampaign() const { return is_directory(Corpus(Fuzzer::kCalls)); }

  // The results so far, if there are any. Throws InputError if going on with `run` would lose some of them.
  std::optional<reports::Results> Earlier(const reports::Run& run) const;

  std::filesystem::path Corpus(Fuzzer fuzzer) const { return path_ / "corpus" / Name(fuzzer); }
  uint64_t CorpusSize() const;

  // libFuzzer does not notice when it fails to write an input, and leaves the file empty. This throws InputError with
  // the cause if an input could not be written now.
  void RequireRoom() const;
  // No worker may be running.
  void RemoveEmptyInputs() const;

  // An empty folder for the inputs of a corpus that are worth keeping.
  std::filesystem::path StartPruning(Fuzzer fuzzer) const;
  // Removes that folder and, if it is complete, the inputs that it lacks.
  void EndPruning(Fuzzer fuzzer, bool complete) const;

 private:
  std::filesystem::path PrunedCorpus(Fuzzer fuzzer) const { return Corpus(fuzzer) += ".pruned"; }

  std::filesystem::path path_;
};

}  // namespace opconform::harness
