#pragma once

#include <filesystem>
#include <span>

namespace opconform::harness {

// The folder of --out, locked for as long as this lives.
class OutputFolder {
 public:
  // Makes it. Throws if it cannot be written, is in use, has a file of the user's that a report would replace, or holds
  // a campaign and `may_hold_campaign` is false.
  OutputFolder(const std::filesystem::path& path, bool may_hold_campaign);
  OutputFolder(const OutputFolder&) = delete;
  ~OutputFolder();

 private:
  int lock_ = -1;
};

// A folder stands for its results.json.
std::filesystem::path ResultsFile(const std::filesystem::path& input);

// To be called before anything that can fail, so that no earlier verdict is left in `out` to pass for this command's.
// Throws if a report there would replace one of the inputs, which are files or folders of results. Returns
// whether it took a verdict away.
bool SupersedeEarlierReport(const std::filesystem::path& out, std::span<const std::filesystem::path> inputs,
                            bool is_campaign = false);

}  // namespace opconform::harness
