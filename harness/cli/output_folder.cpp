#include "harness/cli/output_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include "harness/base/error.h"
#include "harness/campaign/folder.h"
#include "reports/output.h"

namespace opconform::harness {

OutputFolder::OutputFolder(const std::filesystem::path& path, bool may_hold_campaign) {
  // Hours of results must not be lost to a folder that cannot take them.
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (!error && access(path.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) throw InputError(fmt::format("cannot write to {}: {}", path.string(), error.message()));
  if (!may_hold_campaign && CampaignFolder(path).HoldsACampaign())
    throw InputError(
        fmt::format("{} holds a fuzz campaign, whose findings would be lost; name another --out", path.string()));
  reports::RequireOnlyOurFiles(path);

  // Some network file systems have no locks, which is no reason to refuse them.
  lock_ = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (flock(lock_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  close(lock_);
  throw InputError(fmt::format("another {} is running in {}; give each its own --out",
                               CampaignFolder(path).HoldsACampaign() ? "campaign" : "opconform", path.string()));
}

OutputFolder::~OutputFolder() { close(lock_); }

std::filesystem::path ResultsFile(const std::filesystem::path& input) {
  std::error_code unreadable;
  return is_directory(input, unreadable) ? input / "results.json" : input;
}

bool SupersedeEarlierReport(const std::filesystem::path& out, std::span<const std::filesystem::path> inputs,
                            bool is_campaign) {
  std::error_code absent;
  // A campaign refuses the folder of a run.
  if (!is_directory(out, absent) || (is_campaign && !CampaignFolder(out).HoldsACampaign())) return false;
  const OutputFolder folder(out, is_campaign);
  for (const std::filesystem::path& input : inputs) {
    if (reports::WouldReplace(out, ResultsFile(input)))
      throw InputError(fmt::format("--out would overwrite the results in {}; name another folder", input.string()));
  }
  return reports::SetSuperseded(out, true);
}

}  // namespace opconform::harness
